#include "core/model/comparison.h"

#include <cmath>
#include <numeric>

#include "core/model/statistics.h"

namespace kernelpad {
namespace {

/// With fewer, even rounds that all agree would do so by chance once in a hundred times.
constexpr qsizetype kFewestRounds = 8;
constexpr qsizetype kMostRounds = 256;
constexpr double kBudgetMilliseconds = 1000;
/// The same code can differ by less than these, only by where it lies in memory.
constexpr double kLeastRatio = 1.015;
constexpr double kLeastMicroseconds = 0.064;

/// Of the middle half. Unlike a median it is finer than the steps of the GPU's timer.
double middleMean(QList<double> samples) {
  std::ranges::sort(samples);
  const qsizetype cut = (samples.size() + 1) / 4;
  return std::accumulate(samples.begin() + cut, samples.end() - cut, 0.0) /
         static_cast<double>(samples.size() - 2 * cut);
}

/// How many of the lowest and of the highest lie outside a 99 % interval of the median: the sign
/// test's, which assumes nothing of their distribution.
qsizetype outsideInterval(qsizetype rounds) {
  double exactly = std::pow(0.5, rounds);
  double atMost = exactly;
  for (qsizetype outside = 0;; ++outside) {
    exactly *= static_cast<double>(rounds - outside) / static_cast<double>(outside + 1);
    atMost += exactly;
    if (atMost > 0.005) return outside;
  }
}

}  // namespace

void PairedRounds::add(const QList<double>& microseconds,
                       const QList<double>& baselineMicroseconds) {
  baseline_.append(middleMean(baselineMicroseconds));
  ratios_.append(middleMean(microseconds) / baseline_.last());
}

double PairedRounds::threshold() const {
  return std::max(kLeastRatio, 1 + kLeastMicroseconds / distributionOf(baseline_).median);
}

bool PairedRounds::wantsMore(double milliseconds) const {
  if (ratios_.size() < kFewestRounds) return true;
  if (ratios_.size() >= kMostRounds || milliseconds > kBudgetMilliseconds) return false;
  const Comparison soFar = outcome();
  const auto undecided = [&](double edge) {
    return soFar.lowRatio <= edge && edge <= soFar.highRatio;
  };
  return undecided(threshold()) || undecided(1 / threshold());
}

Comparison PairedRounds::outcome() const {
  QList<double> sorted = ratios_;
  std::ranges::sort(sorted);
  const qsizetype outside = outsideInterval(sorted.size());
  Comparison comparison{.ratio = quantile(sorted, 0.5),
                        .lowRatio = sorted[outside],
                        .highRatio = sorted[sorted.size() - 1 - outside],
                        .baselineMicroseconds = distributionOf(baseline_).median,
                        .rounds = sorted.size()};
  if (sorted.size() < kFewestRounds) return comparison;
  if (comparison.lowRatio > 1 && comparison.ratio > threshold()) comparison.change = Change::Slower;
  if (comparison.highRatio < 1 && comparison.ratio < 1 / threshold())
    comparison.change = Change::Faster;
  return comparison;
}

}  // namespace kernelpad
