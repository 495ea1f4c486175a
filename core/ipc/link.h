#pragma once

#include <chrono>
#include <map>

#include "core/ipc/launcher.h"
#include "core/ipc/outbox.h"
#include "core/ipc/worker_stream.h"

namespace kernelpad {

class RemoteStream;

struct LinkPatience {
  /// For the greeting, which a queue may hold up for hours.
  std::optional<std::chrono::milliseconds> start;
  /// The far end gives a sign of life every second.
  std::chrono::milliseconds silence = std::chrono::seconds(15);
};

/// The one connection to a remote machine, which carries all its workers. So one login or one job
/// serves them all, and a worker that a kernel has ended is replaced with no new wait.
///
/// Values name a machine and never its command. Workers find its link by that name while it exists.
class Link : public QObject {
  Q_OBJECT

 public:
  enum class State { Idle, Connecting, Connected, Failed };

  explicit Link(Machine machine, LinkPatience patience = {});
  ~Link() override;

  /// Null if there is none, as for the empty name of this machine.
  static Link* named(const QString& name);
  /// Opens the link of this name if it is idle. One that has failed is left for the user to open.
  static void wake(const QString& name);
  /// A stream that ends at once, unless the machine's link is connected or connecting.
  static WorkerStream* startWorker(const QString& name, const WorkerLaunch& launch,
                                   QObject* parent);

  /// Each does nothing if the link is that way already.
  void open();
  void close();

  const Machine& machine() const { return machine_; }
  State state() const { return state_; }
  /// Set while it has failed.
  const std::optional<Problem>& problem() const { return problem_; }
  /// That is why it has failed. Trying again and again could lock the account.
  bool loginWasRefused() const { return loginWasRefused_; }
  /// The state in a sentence or two, with what a queue has said.
  QString describe() const;
  /// A worker other than a monitor is running there.
  bool inUse() const;
  /// The command's; 0 if it is not running.
  qint64 processId() const { return launcher_ != nullptr ? launcher_->processId() : 0; }

 signals:
  void changed();

 private:
  friend class RemoteStream;

  void send(const protocol::Message& message);
  void drain();
  void read(const QByteArray& bytes);
  /// False if it makes no sense.
  bool dispatch(const protocol::Message& message);
  void beat();
  void cut(const QString& why, const QString& remedy = {});
  void end(const std::optional<Problem>& problem);

  Machine machine_;
  LinkPatience patience_;
  State state_ = State::Idle;
  std::optional<Problem> problem_;
  bool loginWasRefused_ = false;
  /// A child of this object. Those that are being ended stay its children until they have.
  Launcher* launcher_ = nullptr;
  protocol::Reader reader_;
  std::optional<Outbox> outbox_;
  /// Of streams and of pulses.
  qint64 lastNumber_ = 0;
  std::map<qint64, RemoteStream*> streams_;
  /// What to do when each pulse comes back.
  std::map<qint64, std::function<void()>> echoes_;
  QTimer heart_;
  QTimer startLimit_;
  /// Beats, and not time: a laptop that slept has heard nothing for hours.
  int silentBeats_ = 0;
};

}  // namespace kernelpad
