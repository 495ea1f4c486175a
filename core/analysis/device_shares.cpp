#include "core/analysis/device_shares.h"

namespace kernelpad {
namespace {

/// The length of a union of intervals, which come in the order of their starts.
struct CoveredTime {
  double length = 0;
  double end = 0;

  void add(double start, double duration) {
    length += std::max(0.0, start + duration - std::max(start, end));
    end = std::max(end, start + duration);
  }
};

}  // namespace

std::optional<DeviceShares> sharesOf(const QList<ProgramEvent>& events) {
  std::optional<double> first;
  CoveredTime kernels;
  CoveredTime all;
  for (const ProgramEvent& event : events) {
    if (!event.stream || !event.start || !event.duration) continue;
    if (!first) first = event.start;
    all.add(*event.start, *event.duration);
    if (event.kind == ProgramEvent::Kind::Launch) kernels.add(*event.start, *event.duration);
  }
  if (!first || all.end <= *first) return std::nullopt;
  return DeviceShares{kernels.length, std::max(0.0, all.length - kernels.length),
                      std::max(0.0, all.end - *first - all.length)};
}

}  // namespace kernelpad
