#include "core/ipc/channel.h"

namespace kernelpad {

Channel::Channel() { streams_.exitWhenClosed(); }

std::optional<requests::Any> Channel::receive() {
  for (;;) {
    const auto message = reader_.next();
    if (!message) return std::nullopt;
    if (*message && (*message)->kind != protocol::Kind::Request) continue;
    if (*message) {
      number_ = (*message)->number;
      return requests::read((*message)->body);
    }
    const QByteArray bytes = streams_.read();
    if (bytes.isEmpty()) return std::nullopt;
    reader_.append(bytes);
  }
}

bool Channel::superseded() const {
  // While a request runs, a Yield is all that a client sends.
  return !reader_.isEmpty() || streams_.canRead();
}

QByteArrayList Channel::takeInput() {
  if (streams_.canRead()) reader_.append(streams_.read());
  QByteArrayList pieces;
  for (auto next = reader_.next(); next && *next; next = reader_.next())
    if ((*next)->kind == protocol::Kind::Bytes) pieces.append((*next)->body.toByteArray());
  return pieces;
}

void Channel::send(protocol::Kind kind, const QCborValue& body) const {
  if (!streams_.write(protocol::frame({number_, kind, body}))) std::_Exit(0);
}

}  // namespace kernelpad
