#pragma once

#include "core/worker/protocol.h"

namespace kernelpad {

/// A worker's end of the protocol. Making one takes over the process: its standard input and output
/// are moved out of the way of libraries that print, and it ends when its client does.
class Channel {
 public:
  Channel();

  /// Waits for the next request. Absent once there will be none.
  std::optional<protocol::Message> receive();
  /// The client no longer wants the answer to the request received last.
  bool superseded() const;
  /// Each answers the request received last.
  void update(const QCborValue& body) const;
  void reply(const QCborValue& body) const;

 private:
  void write(const QByteArray& bytes) const;

  int input_;
  int output_;
  protocol::Reader reader_;
  qint64 number_ = 0;
};

}  // namespace kernelpad
