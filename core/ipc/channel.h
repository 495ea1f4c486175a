#pragma once

#include "core/base/cbor.h"
#include "core/ipc/protocol.h"
#include "core/ipc/requests.h"
#include "core/ipc/standard_streams.h"

namespace kernelpad {

/// A worker's end of the protocol. Making one takes over the process, which then ends when its
/// client does.
class Channel {
 public:
  Channel();

  /// Replies to each request with what `server.answer(request)` returns, until there are no more.
  template <class Server>
  void serve(Server& server) {
    const auto reply = [&]<class Request>(const Request& request) {
      requests::Reply<typename Request::Answer> answered;
      if constexpr (requires { server.answer(request); }) {
        answered = server.answer(request);
      } else {
        answered.problem = {.message = QString("This worker takes no %1.").arg(Request::kName)};
      }
      send(protocol::Kind::Reply, cbor::write(answered));
    };
    while (const std::optional<requests::Any> request = receive()) std::visit(reply, *request);
  }

  /// The client no longer wants the answer to the request that is being served.
  bool superseded() const;
  /// What the client has sent for a program's standard input, without waiting. An empty item ends
  /// it.
  QByteArrayList takeInput();
  /// Becomes readable when the client sends something.
  int inputDescriptor() const { return streams_.inputDescriptor(); }
  /// For that request.
  void update(const QCborValue& body) const { send(protocol::Kind::Update, body); }

 private:
  /// Waits for the next request. Absent once there will be none.
  std::optional<requests::Any> receive();
  void send(protocol::Kind kind, const QCborValue& body) const;

  StandardStreams streams_;
  protocol::Reader reader_;
  qint64 number_ = 0;
};

}  // namespace kernelpad
