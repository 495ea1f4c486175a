#include "core/engine/gpu/kernel_spans.h"

#include <algorithm>
#include <span>

namespace kernelpad {

std::optional<QList<double>> timedSpans(const std::vector<cuda::KernelInterval>& intervals,
                                        qsizetype samples, qsizetype untimed, qsizetype timed) {
  const auto sound = [](const cuda::KernelInterval& interval) {
    return interval.startNanoseconds > 0 && interval.endNanoseconds > interval.startNanoseconds;
  };
  const qsizetype each = untimed + timed;
  if (timed < 1 || std::ssize(intervals) != samples * each ||
      !std::ranges::all_of(intervals, sound))
    return std::nullopt;
  QList<double> microseconds;
  for (qsizetype sample = 0; sample < samples; ++sample) {
    const auto kernels = std::span(intervals).subspan(sample * each + untimed, timed);
    const quint64 end =
        std::ranges::max(kernels, {}, &cuda::KernelInterval::endNanoseconds).endNanoseconds;
    microseconds.append(static_cast<double>(end - kernels.front().startNanoseconds) / 1000);
  }
  return microseconds;
}

std::optional<double> busyMicroseconds(const std::vector<cuda::KernelInterval>& intervals) {
  quint64 busy = 0;
  quint64 reached = 0;
  for (const cuda::KernelInterval& each : intervals) {
    if (each.startNanoseconds == 0 || each.endNanoseconds < each.startNanoseconds)
      return std::nullopt;
    if (each.endNanoseconds <= reached) continue;
    busy += each.endNanoseconds - std::max(reached, each.startNanoseconds);
    reached = each.endNanoseconds;
  }
  return static_cast<double>(busy) / 1000;
}

}  // namespace kernelpad
