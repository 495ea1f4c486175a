#pragma once

#include <QList>

namespace kernelpad {

/// Decides how many more samples a timing needs. It reads no clock of its own.
class Settling {
 public:
  /// `runMilliseconds` is what one run has been seen to take on the host's clock.
  explicit Settling(double runMilliseconds);

  /// 0 when the timing is finished.
  int nextBatch() const;
  /// `milliseconds` is what the batch took on the host's clock.
  void add(const QList<double>& microseconds, double milliseconds);

  /// Without those of the warm-up, so empty at first.
  const QList<double>& samples() const { return samples_; }
  bool settled() const { return settled_; }

 private:
  QList<double> samples_;
  double millisecondsPerSample_;
  double spentMilliseconds_ = 0;
  bool warm_;
  bool settled_ = false;
};

}  // namespace kernelpad
