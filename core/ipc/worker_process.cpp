#include "core/ipc/worker_process.h"

#include "core/base/logging.h"
#include "core/ipc/answer_checks.h"
#include "core/ipc/link.h"
#include "core/ipc/local_stream.h"

namespace kernelpad {
namespace {

constexpr std::chrono::milliseconds kTimeToYield{100};
constexpr qsizetype kLongestGreeting = 200;

}  // namespace

WorkerProcess::WorkerProcess(WorkerLaunch launch, QString machine)
    : launch_(std::move(launch)), machine_(std::move(machine)) {
  deadline_.setSingleShot(true);
  deadline_.setTimerType(Qt::PreciseTimer);
  deadline_.callOnTimeout(this, &WorkerProcess::onDeadline);
}

void WorkerProcess::moveTo(const QString& machine) {
  if (std::exchange(machine_, machine) != machine) stop();
}

void WorkerProcess::enqueue(Call call) {
  dropCallsLike(call);
  waiting_.push_back(std::move(call));
  sendNext();
}

void WorkerProcess::dropCallsLike(const Call& call) {
  std::erase_if(waiting_, [&](const Call& older) { return call.replaces(older); });
  if (running_ && call.replaces(*running_) && running_->onAnswer) {
    running_->onAnswer = nullptr;
    running_->onUpdate = nullptr;
    stream_->write(protocol::frame({number_, protocol::Kind::Yield}));
    CallOptions& options = running_->options;
    options.timeLimit =
        std::max(options.grace - std::chrono::milliseconds(sinceSent_.elapsed()), kTimeToYield);
    if (deadline_.isActive())
      deadline_.start(std::min(options.timeLimit, deadline_.remainingTimeAsDuration()));
  }
}

void WorkerProcess::sendInput(const QByteArray& bytes) {
  if (running_) stream_->write(protocol::frame({number_, protocol::Kind::Bytes, bytes}));
}

void WorkerProcess::extend(std::chrono::milliseconds timeLimit) {
  if (running_) deadline_.start(timeLimit);
}

void WorkerProcess::stop() {
  waiting_.clear();
  running_.reset();
  deadline_.stop();
  retire();
}

void WorkerProcess::close(std::chrono::milliseconds timeLimit, std::function<void()> done) {
  if (stream_ == nullptr) {
    done();
    return;
  }
  // As a call that is never sent, it is answered when the process ends.
  running_ = Call{.onAnswer = [done = std::move(done)](const Body& /*body*/) { done(); }};
  deadline_.start(timeLimit);
  stream_->endInput();
}

void WorkerProcess::retire() {
  if (stream_ != nullptr) std::exchange(stream_, nullptr)->discard();
}

void WorkerProcess::startProcess() {
  qCDebug(logging::worker) << "starting" << launch_.role << launch_.wrapper << machine_;
  stream_ = machine_.isEmpty() ? new LocalStream(launch_, this)
                               : Link::startWorker(machine_, launch_, this);
  greeting_.emplace();
  reader_ = {};
  connect(stream_, &WorkerStream::received, this, &WorkerProcess::read);
  connect(stream_, &WorkerStream::ended, this, [this](const WorkerEnding& ending) {
    outputs_ = ending.outputs;
    fail(ending.failure);
  });
}

void WorkerProcess::sendNext() {
  if (running_ || waiting_.empty()) return;
  if (stream_ == nullptr) startProcess();
  running_ = std::move(waiting_.front());
  waiting_.pop_front();
  stream_->share(running_->options.files);
  stream_->write(
      protocol::frame({++number_, protocol::Kind::Request, requests::write(running_->request)}));
  sinceSent_.start();
  stream_->whenDelivered([this, sent = number_] {
    if (running_ && number_ == sent && !deadline_.isActive())
      deadline_.start(running_->options.timeLimit);
  });
}

void WorkerProcess::onDeadline() {
  // The reply may be on its way, if this process or the network was the one held up. A link that
  // has dropped ends the stream instead, so that no kernel is blamed for it.
  stream_->whenCaughtUp([this, overdue = number_] {
    if (running_ && number_ == overdue && !deadline_.isActive())
      fail({WorkerFailure::Kind::TimedOut, "it took too long"});
  });
}

bool WorkerProcess::passGreeting(QByteArray& bytes) {
  if (!greeting_) return true;
  *greeting_ += bytes;
  const qsizetype length = greeting_->indexOf('\n') + 1;
  if (length == 0 && greeting_->size() < kLongestGreeting) return false;
  const QByteArray line = greeting_->left(length > 0 ? length : kLongestGreeting);
  if (line != protocol::greeting()) {
    fail({WorkerFailure::Kind::NotStarted,
          QString(R"(kpad greeted with "%1" and not "%2")")
              .arg(QString(line.trimmed()), QString(protocol::greeting().trimmed()))});
    return false;
  }
  bytes = std::exchange(greeting_, std::nullopt)->mid(length);
  return true;
}

void WorkerProcess::read(QByteArray bytes) {
  const WorkerStream* source = stream_;
  if (!passGreeting(bytes)) return;
  reader_.append(bytes);
  while (stream_ == source) {  // an answer's handler may end the process
    const auto next = reader_.next();
    if (!next) fail({WorkerFailure::Kind::Malformed, next.error()});
    if (!next || !*next) return;
    const protocol::Message& message = **next;
    if (!running_ || message.number != number_) continue;
    if (!protocol::isSoundAnswer(running_->request, message)) {
      fail({WorkerFailure::Kind::Malformed, "an answer is malformed"});
    } else if (message.kind == protocol::Kind::Reply) {
      answer(message.body);
    } else if (const auto onUpdate = running_->onUpdate) {  // a copy, which outlives stop()
      onUpdate(message.body);
    }
  }
}

void WorkerProcess::fail(const WorkerFailure& failure) {
  qCDebug(logging::worker) << "lost" << launch_.role << failure.reason;
  retire();
  if (running_) answer(tl::unexpected(failure));
}

void WorkerProcess::answer(const Body& body) {
  deadline_.stop();
  const Call answered = *std::exchange(running_, std::nullopt);
  if (body)
    qCDebug(logging::worker) << requests::nameOf(answered.request) << "took" << sinceSent_.elapsed()
                             << "ms";
  if (answered.onAnswer) answered.onAnswer(body);
  sendNext();
}

}  // namespace kernelpad
