#include "core/analysis/sweep.h"

namespace kernelpad {
namespace {

double workOf(const SweepPoint& point) {
  return point.result.workFlops.value_or(point.result.workBytes.value_or(1));
}

bool isRanked(const SweepPoint& point) { return !point.failed() && point.result.timing; }

double costOf(const SweepPoint& point) {
  return point.result.timing->median() / (workOf(point) > 0 ? workOf(point) : 1);
}

}  // namespace

bool Sweep::ok() const {
  return stage == Stage::Finished && !problem && std::ranges::none_of(points, &SweepPoint::failed);
}

Problem::Cause Sweep::cause() const {
  if (problem) return problem->cause;
  const bool machine = std::ranges::any_of(points, [](const SweepPoint& point) {
    return point.machine || point.result.blamesMachine();
  });
  return machine ? Problem::Cause::Machine : Problem::Cause::UserCode;
}

QList<SweepPoint> Sweep::pointsInOrder() const {
  QList<SweepPoint> sorted = points;
  std::ranges::stable_sort(sorted, {}, &SweepPoint::combination);
  return sorted;
}

bool Sweep::ranksByRate() const {
  const auto first = std::ranges::find_if(points, isRanked);
  return std::ranges::any_of(points, [&](const SweepPoint& point) {
    return isRanked(point) && workOf(point) != workOf(*first);
  });
}

QList<qsizetype> Sweep::ranking() const {
  QList<std::pair<double, qsizetype>> costs;
  for (qsizetype index = 0; index < points.size(); ++index) {
    if (isRanked(points[index])) costs.append({costOf(points[index]), index});
  }
  std::ranges::sort(costs);
  QList<qsizetype> indices;
  for (const auto& [cost, index] : std::as_const(costs)) indices.append(index);
  return indices;
}

QList<qsizetype> Sweep::leaders() const {
  constexpr qsizetype kFewestLeaders = 2;
  constexpr double kReach = 1.05;
  QList<qsizetype> indices = ranking().mid(0, kMostLeaders);
  while (indices.size() > kFewestLeaders &&
         costOf(points[indices.last()]) > kReach * costOf(points[indices.first()]))
    indices.removeLast();
  return indices;
}

const SweepPoint* Sweep::best() const {
  if (stage != Stage::Finished) return nullptr;
  for (const qsizetype index : ranking()) {
    if (points[index].remeasured) return &points[index];
  }
  return nullptr;
}

bool isSameModel(const DeviceInfo& one, const DeviceInfo& other) {
  // MIG instances of one card differ only in the last.
  return one.simulated == other.simulated && one.name == other.name &&
         one.capability == other.capability && one.multiprocessors == other.multiprocessors;
}

Result<QList<DeviceInfo>> devicesToSpreadOver(const QList<DeviceInfo>& chosen) {
  QList<DeviceInfo> devices;
  for (const DeviceInfo& device : chosen) {
    if (!isSameModel(device, chosen.first())) {
      return usageProblem(
          QString("%1 and %2 are not of one model, so their times cannot be compared.")
              .arg(chosen.first().title(), device.title()),
          "Sweep each model by itself.");
    }
    const auto isIt = [&](const DeviceInfo& kept) {
      return kept.key() == device.key() || (!kept.uuid.isEmpty() && kept.uuid == device.uuid);
    };
    if (std::ranges::none_of(devices, isIt)) devices.append(device);
  }
  std::ranges::stable_sort(devices, {}, &DeviceInfo::driverVersion);
  return devices;
}

}  // namespace kernelpad
