#pragma once

#include <QByteArray>

#include <cstdio>

namespace kernelpad {

/// Takes what is written to stdout or stderr while it lives. The driver prints a kernel's printf
/// and its failed asserts there itself.
class StreamCapture {
 public:
  explicit StreamCapture(FILE* stream);
  ~StreamCapture();
  Q_DISABLE_COPY_MOVE(StreamCapture)

  /// The start of what has been written.
  QByteArray text(qint64 limitBytes);

 private:
  FILE* stream_;
  int original_;
  /// A file in memory, or -1.
  int sink_;
};

}  // namespace kernelpad
