#include "core/ipc/remote_stream.h"

#include "core/base/cbor.h"
#include "core/ipc/answer_checks.h"

namespace kernelpad {

RemoteStream::RemoteStream(Link* link, const WorkerLaunch& launch, QObject* parent)
    : WorkerStream(parent), link_(link), role_(launch.role) {
  if (!link_) return;
  number_ = ++link_->lastNumber_;
  link_->streams_[number_] = this;
  send(protocol::Kind::Start, cbor::write(launch));
}

void RemoteStream::send(protocol::Kind kind, const QCborValue& body) {
  if (link_) link_->send({number_, kind, body});
}

void RemoteStream::share(const QStringList& paths) {
  if (!link_) return;
  for (const QString& path : paths) link_->outbox_->addFile(path);
}

void RemoteStream::whenCaughtUp(const std::function<void()>& done) {
  if (!link_) return;
  const qint64 pulse = ++link_->lastNumber_;
  link_->echoes_[pulse] = [self = QPointer(this), done] {
    if (self && self->link_) done();
  };
  link_->send({pulse, protocol::Kind::Pulse});
}

void RemoteStream::leaveLink() {
  send(protocol::Kind::Kill);
  if (link_) link_->streams_.erase(number_);
  link_ = nullptr;
}

void RemoteStream::discard() {
  blockSignals(true);
  leaveLink();
  deleteLater();
}

bool RemoteStream::take(const protocol::Message& message) {
  if (message.kind == protocol::Kind::Start && message.body.isInteger()) {
    processId_ = message.body.toInteger();
  } else if (message.kind == protocol::Kind::Bytes && message.body.isByteArray()) {
    emit received(message.body.toByteArray());
  } else if (message.kind == protocol::Kind::Ended && protocol::isSoundEnding(message.body)) {
    leaveLink();
    emit ended(cbor::read<WorkerEnding>(message.body));
  } else {
    return false;
  }
  return true;
}

void RemoteStream::strand(const Problem& problem) {
  link_ = nullptr;
  // Later, because whoever hears of it may start a worker, or the link may be on its way out.
  QTimer::singleShot(0, this, [this, problem] {
    emit ended({{WorkerFailure::Kind::Unreachable, problem.message, problem}});
  });
}

}  // namespace kernelpad
