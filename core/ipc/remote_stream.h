#pragma once

#include <QPointer>

#include "core/ipc/link.h"

namespace kernelpad {

/// A worker on another machine, as one of the numbered streams of its link.
class RemoteStream : public WorkerStream {
 public:
  /// With no link it does nothing.
  RemoteStream(Link* link, const WorkerLaunch& launch, QObject* parent);
  ~RemoteStream() override { leaveLink(); }

  void share(const QStringList& paths) override;
  void write(const QByteArray& bytes) override { send(protocol::Kind::Bytes, bytes); }
  void endInput() override { send(protocol::Kind::EndInput); }
  void whenDelivered(const std::function<void()>& done) override { whenCaughtUp(done); }
  void whenCaughtUp(const std::function<void()>& done) override;
  void discard() override;
  qint64 processId() const override { return processId_; }

  const QString& role() const { return role_; }
  /// False if the message makes no sense.
  bool take(const protocol::Message& message);
  /// Ends it for want of a link.
  void strand(const Problem& problem);

 private:
  void send(protocol::Kind kind, const QCborValue& body = {});
  void leaveLink();

  /// Null once it has ended.
  QPointer<Link> link_;
  QString role_;
  qint64 number_ = 0;
  qint64 processId_ = 0;
};

}  // namespace kernelpad
