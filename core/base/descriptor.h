#pragma once

#include <QByteArrayView>
#include <QDeadlineTimer>

#include <utility>

namespace kernelpad {

/// Owns a file descriptor, which is negative where there is none.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  bool isOpen() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

/// Gives 0, or the system's error number. That is ETIMEDOUT where a descriptor that does not block
/// has no room by the deadline.
int writeAll(int descriptor, QByteArrayView bytes,
             QDeadlineTimer deadline = QDeadlineTimer::Forever);

/// A write past the limit on file size, or into a pipe whose reader has gone, then fails with an
/// error instead of ending the process.
void ignoreWriteSignals();

}  // namespace kernelpad
