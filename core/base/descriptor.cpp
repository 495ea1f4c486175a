#include "core/base/descriptor.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace kernelpad {

Descriptor::~Descriptor() {
  if (isOpen()) close(number_);
}

int writeAll(int descriptor, QByteArrayView bytes, QDeadlineTimer deadline) {
  while (!bytes.isEmpty()) {
    const ssize_t count = write(descriptor, bytes.data(), static_cast<size_t>(bytes.size()));
    if (count >= 0) {
      bytes = bytes.sliced(count);
    } else if (errno == EAGAIN) {
      if (deadline.hasExpired()) return ETIMEDOUT;
      pollfd watched{descriptor, POLLOUT, 0};
      poll(&watched, 1, static_cast<int>(deadline.remainingTime()));
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

void ignoreWriteSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace kernelpad
