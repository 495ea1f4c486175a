#pragma once

#include <QElapsedTimer>

namespace kernelpad::test {

class Stopwatch {
 public:
  Stopwatch() { timer_.start(); }
  double milliseconds() const { return static_cast<double>(timer_.nsecsElapsed()) / 1e6; }

 private:
  QElapsedTimer timer_;
};

}  // namespace kernelpad::test
