#include "core/worker/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace kernelpad {
namespace {

/// The main thread may be stuck in the compiler or behind an endless kernel when the client goes.
void exitWhenClosed(int descriptor) {
  std::thread([descriptor] {
    pollfd watched{descriptor, POLLRDHUP, 0};
    while (poll(&watched, 1, -1) < 0 && errno == EINTR) {
    }
    _exit(0);
  }).detach();
}

}  // namespace

Channel::Channel() : input_(dup(STDIN_FILENO)), output_(dup(STDOUT_FILENO)) {
  const int nothing = open("/dev/null", O_RDONLY);
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  exitWhenClosed(input_);
  // A terminal's Ctrl+C reaches workers too, and the client must not take that for a crash.
  std::signal(SIGINT, SIG_IGN);
  write(protocol::greeting());
}

std::optional<protocol::Message> Channel::receive() {
  for (;;) {
    const auto message = reader_.next();
    if (!message) return std::nullopt;
    if (*message && (*message)->kind == protocol::Kind::Yield) continue;
    if (*message) {
      number_ = (*message)->number;
      return *message;
    }
    char bytes[64 << 10];
    const ssize_t count = read(input_, bytes, sizeof bytes);
    if (count > 0) reader_.append(QByteArray(bytes, count));
    if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
  }
}

bool Channel::superseded() const {
  // While a request runs, a Yield is all that a client sends.
  pollfd watched{input_, POLLIN, 0};
  return !reader_.isEmpty() || poll(&watched, 1, 0) > 0;
}

void Channel::update(const QCborValue& body) const {
  write(protocol::frame({number_, protocol::Kind::Update, body}));
}

void Channel::reply(const QCborValue& body) const {
  write(protocol::frame({number_, protocol::Kind::Reply, body}));
}

void Channel::write(const QByteArray& bytes) const {
  for (QByteArrayView rest(bytes); !rest.isEmpty();) {
    const ssize_t count = ::write(output_, rest.data(), static_cast<size_t>(rest.size()));
    if (count < 0 && errno != EINTR) _exit(0);
    if (count > 0) rest = rest.sliced(count);
  }
}

}  // namespace kernelpad
