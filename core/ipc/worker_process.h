#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include <chrono>
#include <deque>

#include "core/base/cbor.h"
#include "core/ipc/protocol.h"
#include "core/ipc/requests.h"
#include "core/ipc/worker_stream.h"

namespace kernelpad {

/// A worker's reply, or why there is none.
template <class Answer>
using Outcome = tl::expected<requests::Reply<Answer>, WorkerFailure>;

/// The answer, or the worker's own problem, or what `explain` makes of its failure.
template <class Answer, class Explain>
Result<Answer> answerIn(const Outcome<Answer>& outcome, const Explain& explain) {
  if (!outcome) return tl::unexpected(outcome.error().link.value_or(explain(outcome.error())));
  if (outcome->answer) return *outcome->answer;
  return tl::unexpected(outcome->problem.value_or(Problem()));
}

struct CallOptions {
  /// From when the request has reached the worker's machine.
  std::chrono::milliseconds timeLimit{};
  /// How long it may go on once a newer call waits to replace it, before the process is ended.
  std::chrono::milliseconds grace = timeLimit;
  /// The local files that the worker will read.
  QStringList files;
  /// Keeps calls of one request from replacing each other, if theirs differ.
  int queue = 0;
};

/// A client's end of one worker, which it starts when there is work and replaces when it is lost.
/// Calls run in order. A newer call replaces an older one of the same request, which is then
/// never answered.
class WorkerProcess : public QObject {
 public:
  /// `machine` names a Link, or is empty for this machine.
  explicit WorkerProcess(WorkerLaunch launch, QString machine = {});
  ~WorkerProcess() override { stop(); }

  /// Stops, unless that is its machine already.
  void moveTo(const QString& machine);

  /// Either function may be null.
  template <class Request>
  void call(const Request& request, const CallOptions& options,
            std::function<void(const Outcome<typename Request::Answer>&)> onAnswer,
            std::function<void(const typename Request::Update&)> onUpdate = {}) {
    enqueue({request, options,
             [onAnswer = std::move(onAnswer)](const Body& body) {
               if (onAnswer)
                 onAnswer(body.map(cbor::read<requests::Reply<typename Request::Answer>>));
             },
             [onUpdate = std::move(onUpdate)](const QCborValue& body) {
               if (onUpdate) onUpdate(cbor::read<typename Request::Update>(body));
             }});
  }
  /// As if a newer call of this request had come: those that wait are dropped, and a running one is
  /// asked to yield.
  template <class Request>
  void withdraw() {
    dropCallsLike({Request()});
  }
  /// For the standard input of the program that the running call runs. No bytes end that input.
  void sendInput(const QByteArray& bytes);
  /// Gives the running call this long from now.
  void extend(std::chrono::milliseconds timeLimit);
  /// Ends the process, and drops every call unanswered.
  void stop();
  /// Asks the process to end by itself, and calls `done` once it has, or has been ended for being
  /// late.
  void close(std::chrono::milliseconds timeLimit, std::function<void()> done);
  /// Ends the process between two calls; those that wait go to a new one.
  void retire();

  bool busy() const { return running_ || !waiting_.empty(); }
  /// On its own machine; 0 if there is none.
  qint64 processId() const { return stream_ != nullptr ? stream_->processId() : 0; }
  /// Those of the launch, as the last process that ended by itself left them.
  const QByteArrayList& outputs() const { return outputs_; }

 private:
  using Body = tl::expected<QCborValue, WorkerFailure>;

  struct Call {
    requests::Any request;
    CallOptions options;
    /// Both are null once it has been replaced.
    std::function<void(const Body&)> onAnswer;
    std::function<void(const QCborValue&)> onUpdate;

    bool replaces(const Call& older) const {
      return request.index() == older.request.index() && options.queue == older.options.queue;
    }
  };

  void enqueue(Call call);
  void dropCallsLike(const Call& call);
  void startProcess();
  void sendNext();
  void onDeadline();
  /// False until the greeting is whole and right. It takes the greeting off `bytes`.
  bool passGreeting(QByteArray& bytes);
  void read(QByteArray bytes);
  void fail(const WorkerFailure& failure);
  void answer(const Body& body);

  WorkerLaunch launch_;
  QString machine_;
  /// A child of this object. Those that are being ended stay its children until they have.
  WorkerStream* stream_ = nullptr;
  /// What has come of it; absent once all has.
  std::optional<QByteArray> greeting_;
  protocol::Reader reader_;
  QByteArrayList outputs_;

  std::optional<Call> running_;
  std::deque<Call> waiting_;
  qint64 number_ = 0;
  QTimer deadline_;
  QElapsedTimer sinceSent_;
};

}  // namespace kernelpad
