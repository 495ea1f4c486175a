#include "core/engine/gpu/stream_capture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace kernelpad {

// A pipe would fill up and block the driver, and a temporary folder may be full or read-only.
StreamCapture::StreamCapture(FILE* stream)
    : stream_(stream),
      original_(dup(fileno(stream))),
      sink_(memfd_create("capture", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  // Host code that prints in an endless loop must not take all memory.
  constexpr off_t kMostCapturedBytes = 64 << 20;
  if (ftruncate(sink_, kMostCapturedBytes) == 0) fcntl(sink_, F_ADD_SEALS, F_SEAL_GROW);
  std::fflush(stream_);
  dup2(sink_, fileno(stream_));
}

StreamCapture::~StreamCapture() {
  std::fflush(stream_);
  std::clearerr(stream_);
  dup2(original_, fileno(stream_));
  close(original_);
  close(sink_);
}

QByteArray StreamCapture::text(qint64 limitBytes) {
  std::fflush(stream_);
  QByteArray bytes(std::clamp<qint64>(lseek(sink_, 0, SEEK_CUR), 0, limitBytes), Qt::Uninitialized);
  bytes.truncate(pread(sink_, bytes.data(), static_cast<size_t>(bytes.size()), 0));
  return bytes;
}

}  // namespace kernelpad
