#include "core/engine/execute/settling.h"

#include <algorithm>
#include <cmath>

#include "core/model/statistics.h"

namespace kernelpad {
namespace {

// A run this long has warmed the GPU itself, and another would only keep the user waiting.
constexpr double kSelfWarmingMilliseconds = 100;
constexpr double kBatchMilliseconds = 10;
constexpr double kLargestBatch = 64;
// Clocks need this long under load before a steady median means anything.
constexpr double kLeastMilliseconds = 25;
constexpr qsizetype kFewestSamples = 3;

constexpr double kRelativePrecision = 0.005;
constexpr double kTimerStepMicroseconds = 0.064;  // two ticks of the GPU's timer

qsizetype samplesToSettle(double millisecondsPerSample) {
  return millisecondsPerSample > 10 ? 5 : 20;
}

double budgetMilliseconds(double millisecondsPerSample) {
  return std::clamp(100 * millisecondsPerSample, 120.0, 2000.0);
}

/// The width of the median's 95 % confidence interval, from the order statistics.
double medianUncertainty(QList<double> samples) {
  std::ranges::sort(samples);
  const double reach = 0.98 / std::sqrt(static_cast<double>(samples.size()));
  return quantile(samples, 0.5 + reach) - quantile(samples, 0.5 - reach);
}

}  // namespace

Settling::Settling(double runMilliseconds)
    : millisecondsPerSample_(runMilliseconds), warm_(runMilliseconds >= kSelfWarmingMilliseconds) {}

int Settling::nextBatch() const {
  const bool spent = spentMilliseconds_ >= budgetMilliseconds(millisecondsPerSample_);
  if (settled_ || (spent && samples_.size() >= kFewestSamples)) return 0;
  // The first batches are small, so that there is a figure to show at once.
  const double most = samples_.isEmpty() ? kFewestSamples : kLargestBatch;
  return static_cast<int>(std::clamp(kBatchMilliseconds / millisecondsPerSample_, 1.0, most));
}

void Settling::add(const QList<double>& microseconds, double milliseconds) {
  // The warm-up's own cost is no guide: it includes starting the profiler.
  if (!std::exchange(warm_, true)) return;
  samples_ += microseconds;
  spentMilliseconds_ += milliseconds;
  millisecondsPerSample_ = milliseconds / static_cast<double>(microseconds.size());
  if (samples_.size() < samplesToSettle(millisecondsPerSample_)) return;

  const qsizetype half = samples_.size() / 2;
  const QList<double> early = samples_.first(half);
  const QList<double> late = samples_.sliced(half);
  const double median = distributionOf(late).median;
  const double precision = std::max(2 * kRelativePrecision * median, kTimerStepMicroseconds);
  if (std::abs(distributionOf(early).median - median) > precision + medianUncertainty(late)) {
    samples_ = late;  // the clocks were still moving
  } else {
    settled_ = spentMilliseconds_ >= kLeastMilliseconds && medianUncertainty(samples_) <= precision;
  }
}

}  // namespace kernelpad
