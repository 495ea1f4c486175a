#pragma once

#include <QObject>

#include <functional>
#include <optional>

#include "core/base/problem.h"

namespace kernelpad {

/// Why a request got no reply. The process is gone, and the next request starts a new one.
struct WorkerFailure {
  enum class Kind { NotStarted, Ended, TimedOut, Malformed, Unreachable };

  Kind kind = Kind::Ended;
  /// A clause, such as "it crashed or was killed".
  QString reason;
  /// What became of the link to its machine. Set for Unreachable, in place of the reason.
  std::optional<Problem> link;

  KERNELPAD_FIELDS(kind, reason)
};

/// How to start a worker, on whichever machine.
struct WorkerLaunch {
  QString role;
  /// A tool that runs it, with its arguments; else empty.
  QStringList wrapper;
  /// Those of the tool's arguments that name files which it writes. They become temporary paths.
  QStringList outputs;

  /// For each output. Together they fit in a message.
  static constexpr qint64 kMostOutputBytes = qint64{120} << 20;
  KERNELPAD_FIELDS(role, wrapper, outputs)
};

struct WorkerEnding {
  WorkerFailure failure;
  /// The contents of the launch's outputs. One that is missing or too large is empty.
  QByteArrayList outputs;

  KERNELPAD_FIELDS(failure, outputs)
};

/// The standard input and output of one worker's process, here or on another machine.
class WorkerStream : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  /// Makes sure that the worker can read these local files before it gets the next bytes.
  virtual void share(const QStringList& paths) = 0;
  virtual void write(const QByteArray& bytes) = 0;
  virtual void endInput() = 0;
  /// Each calls `done` unless the stream ends first: the one once what was written has reached the
  /// worker's machine, and the other once all that the worker has said by now has been received.
  virtual void whenDelivered(const std::function<void()>& done) = 0;
  virtual void whenCaughtUp(const std::function<void()>& done) = 0;
  /// Ends the process, and deletes this object when it has. No more signals come.
  virtual void discard() = 0;
  /// On its own machine; 0 until that is known.
  virtual qint64 processId() const = 0;

 signals:
  /// Neither comes before control returns to the event loop.
  void received(const QByteArray& bytes);
  void ended(const kernelpad::WorkerEnding& ending);
};

}  // namespace kernelpad
