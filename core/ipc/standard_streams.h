#pragma once

#include <QByteArray>

namespace kernelpad {

/// A worker's standard input and output, moved out of the way of libraries that print and of
/// children that would inherit them. Making one greets the client.
class StandardStreams {
 public:
  StandardStreams();

  int inputDescriptor() const { return input_; }
  /// Waits for some bytes. Empty once there will be none.
  QByteArray read() const;
  bool canRead() const;
  /// False if the client has gone.
  bool write(const QByteArray& bytes) const;
  /// Ends the process as soon as the client goes, whatever its main thread is stuck in.
  void exitWhenClosed() const;

 private:
  int input_;
  int output_;
};

}  // namespace kernelpad
