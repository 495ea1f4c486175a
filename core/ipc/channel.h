#pragma once

#include "core/ipc/protocol.h"
#include "core/ipc/standard_streams.h"

namespace kernelpad {

/// A worker's end of the protocol. Making one takes over the process, which then ends when its
/// client does.
class Channel {
 public:
  Channel();

  /// Waits for the next request. Absent once there will be none.
  std::optional<protocol::Message> receive();
  /// The client no longer wants the answer to the request received last.
  bool superseded() const;
  /// Each answers the request received last.
  void update(const QCborValue& body) const { send(protocol::Kind::Update, body); }
  void reply(const QCborValue& body) const { send(protocol::Kind::Reply, body); }

 private:
  void send(protocol::Kind kind, const QCborValue& body) const;

  StandardStreams streams_;
  protocol::Reader reader_;
  qint64 number_ = 0;
};

}  // namespace kernelpad
