#include "core/analysis/process_history.h"

#include <cmath>

namespace kernelpad {
namespace {

template <class T>
float orUnknown(const std::optional<T>& value) {
  return value ? static_cast<float>(*value) : NAN;
}

ProcessPoint joined(ProcessPoint first, const ProcessPoint& second) {
  // Each stands for its own span, and for the two seconds before it.
  const auto weight = [](const ProcessPoint& point) {
    return static_cast<float>(point.span.length() + 2000);
  };
  const float share = weight(second) / (weight(first) + weight(second));
  for (const auto value : {&ProcessPoint::gpuPercent, &ProcessPoint::cpuPercent,
                           &ProcessPoint::gpuBytes, &ProcessPoint::hostBytes}) {
    if (std::isnan(first.*value)) first.*value = second.*value;
    if (!std::isnan(second.*value)) first.*value = std::lerp(first.*value, second.*value, share);
  }
  first.span.end = second.span.end;
  return first;
}

/// Joins the two neighbours that are closest for their age, and not across a gap while others can.
void shorten(std::vector<ProcessPoint>& points) {
  const qint64 now = points.back().span.end;
  const auto cost = [&](size_t at) {
    const auto length = static_cast<double>(points[at + 1].span.end - points[at].span.start);
    return std::pair(points[at + 1].afterGap,
                     length / static_cast<double>(now - points[at].span.start + 1));
  };
  size_t best = 0;
  for (size_t at = 1; at + 1 < points.size(); ++at) {
    if (cost(at) < cost(best)) best = at;
  }
  points[best] = joined(points[best], points[best + 1]);
  points.erase(points.begin() + static_cast<ptrdiff_t>(best) + 1);
}

}  // namespace

void ProcessHistory::add(const MachineSample& sample, qint64 time) {
  for (const GpuSample& gpu : sample.gpus) {
    if (!gpu.processes) continue;
    for (auto track = tracks_.lower_bound({{.pid = -1}, gpu.index});
         track != tracks_.end() && track->first.gpu == gpu.index; ++track) {
      if (track->first.process.machine == gpu.machine) track->second.ended = true;
    }
    for (const GpuProcess& process : *gpu.processes) {
      Track& track = tracks_[{ProcessKey::of(gpu.machine, process), gpu.index}];
      const bool afterGap = !track.points.empty() &&
                            time - track.points.back().span.end > GpuHistory::kFreshMilliseconds;
      track.latest = process;
      track.ended = false;
      if (track.points.size() == kMostPoints) shorten(track.points);
      track.points.push_back({{time, time},
                              orUnknown(process.smPercent),
                              orUnknown(process.cpuPercent),
                              orUnknown(process.memoryBytes),
                              orUnknown(process.hostMemoryBytes),
                              afterGap});
    }
  }
  if (tracks_.size() > kMostEnded) forgetOldest();
}

void ProcessHistory::forgetOldest() {
  std::multimap<qint64, decltype(tracks_)::iterator> ended;
  for (auto track = tracks_.begin(); track != tracks_.end(); ++track) {
    if (track->second.ended) ended.emplace(track->second.points.back().span.end, track);
  }
  for (; ended.size() > kMostEnded; ended.erase(ended.begin()))
    tracks_.erase(ended.begin()->second);
}

const ProcessHistory::Track* ProcessHistory::find(const ProcessOnGpu& key) const {
  const auto found = tracks_.find(key);
  return found != tracks_.end() ? &found->second : nullptr;
}

}  // namespace kernelpad
