#include "core/ipc/standard_streams.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/descriptor.h"
#include "core/ipc/protocol.h"

namespace kernelpad {

StandardStreams::StandardStreams()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
      output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const int nothing = open("/dev/null", O_RDONLY);
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // A terminal's Ctrl+C reaches workers too, and the client must not take that for a crash.
  std::signal(SIGINT, SIG_IGN);
  write(protocol::greeting());
}

QByteArray StandardStreams::read() const {
  for (;;) {
    char bytes[64 << 10];
    const ssize_t count = ::read(input_, bytes, sizeof bytes);
    if (count >= 0 || errno != EINTR) return {bytes, std::max<ssize_t>(count, 0)};
  }
}

bool StandardStreams::canRead() const {
  pollfd watched{input_, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

bool StandardStreams::write(const QByteArray& bytes) const { return writeAll(output_, bytes) == 0; }

void StandardStreams::exitWhenClosed() const {
  std::thread([descriptor = input_] {
    // The client is a QProcess, so this is a pipe, whose closing is reported unasked.
    pollfd watched{descriptor, 0, 0};
    while (poll(&watched, 1, -1) < 0 && errno == EINTR) {
    }
    std::_Exit(0);
  }).detach();
}

}  // namespace kernelpad
