#include "core/engine/tracing/record_stream.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace kernelpad::tracing {

void RecordStream::read() {
  char bytes[256 << 10];
  const ssize_t count = recv(descriptor(), bytes, sizeof bytes, MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) ended_ = true;
  if (count <= 0) return;
  if (taken_ > unread_.size() / 2) unread_ = unread_.sliced(std::exchange(taken_, 0));
  unread_.append(bytes, count);
}

std::optional<TracerRecord> RecordStream::next() {
  constexpr qsizetype kHeaderBytes = sizeof(records::Header);
  while (unread_.size() - taken_ >= kHeaderBytes) {
    const QByteArrayView rest = QByteArrayView(unread_).sliced(taken_);
    const auto header = fromBytes<records::Header>(rest);
    if (header.kind > records::Kind::Answered || header.bytes > 2 * records::kMostReadBytes) {
      ended_ = true;
      break;
    }
    if (rest.size() - kHeaderBytes < header.bytes) break;
    taken_ += kHeaderBytes + header.bytes;
    const TracerRecord record{header.kind, rest.sliced(kHeaderBytes, header.bytes)};
    if (record.kind != records::Kind::Named) return record;
    symbols_.append(record.after<records::Named>().toByteArray());
  }
  return std::nullopt;
}

std::optional<TracerRecord> RecordStream::awaitNext(const QDeadlineTimer& deadline) {
  constexpr int kMillisecondsToWait = 100;
  for (;;) {
    if (std::optional<TracerRecord> record = next()) return record;
    if (ended_ || deadline.hasExpired()) return std::nullopt;
    pollfd watched{descriptor(), POLLIN, 0};
    poll(&watched, 1, kMillisecondsToWait);
    read();
  }
}

void RecordStream::send(const records::Order& order, const QByteArray& name) const {
  const QByteArray bytes = bytesOf(order) + name;
  ::send(descriptor(), bytes.constData(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace kernelpad::tracing
