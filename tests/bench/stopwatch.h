#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include <algorithm>
#include <utility>

namespace kernelpad::test {

class Stopwatch {
 public:
  Stopwatch() { timer_.start(); }
  double milliseconds() const { return static_cast<double>(timer_.nsecsElapsed()) / 1e6; }

 private:
  QElapsedTimer timer_;
};

/// A timer that should fire every millisecond is late by as long as its thread was busy.
class StallMeter {
 public:
  StallMeter() {
    beat_.setTimerType(Qt::PreciseTimer);
    beat_.callOnTimeout(
        [this] { longest_ = std::max(longest_, std::exchange(sinceBeat_, {}).milliseconds()); });
    beat_.start(1);
  }

  double longestMilliseconds() const { return longest_; }

 private:
  double longest_ = 0;
  Stopwatch sinceBeat_;
  QTimer beat_;
};

}  // namespace kernelpad::test
