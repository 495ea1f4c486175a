#include "core/analysis/sweep.h"

#include <map>

namespace kernelpad {
namespace {

double workOf(const SweepPoint& point) {
  return point.result.workFlops.value_or(point.result.workBytes.value_or(1));
}

/// Whether any two ranked points for which `groupOf` gives the same differ in their work.
template <class GroupOf>
bool worksDifferWithin(const QList<SweepPoint>& points, GroupOf groupOf) {
  std::map<qsizetype, double> works;
  return std::ranges::any_of(points, [&](const SweepPoint& point) {
    return !point.failed() && point.result.timing &&
           works.try_emplace(groupOf(point), workOf(point)).first->second != workOf(point);
  });
}

}  // namespace

std::optional<double> SweepPoint::cost() const {
  if (failed() || !result.timing) return std::nullopt;
  return result.timing->median() / (workOf(*this) > 0 ? workOf(*this) : 1);
}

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

bool Sweep::worksDiffer() const {
  return worksDifferWithin(points, [](const SweepPoint& /*point*/) { return 0; });
}

bool Sweep::ranksByRate() const {
  return worksDifferWithin(
      points, [this](const SweepPoint& point) { return space.problemOf(point.combination); });
}

QList<QList<qsizetype>> Sweep::rankings() const {
  std::map<qsizetype, QList<std::pair<double, qsizetype>>> bySize;
  for (qsizetype index = 0; index < points.size(); ++index) {
    if (const std::optional<double> cost = points[index].cost())
      bySize[space.problemOf(points[index].combination)].append({*cost, index});
  }
  QList<QList<qsizetype>> all;
  for (auto& [size, costs] : bySize) {
    std::ranges::sort(costs);
    QList<qsizetype>& indices = all.emplace_back();
    for (const auto& ranked : std::as_const(costs)) indices.append(ranked.second);
  }
  return all;
}

QList<qsizetype> Sweep::leaders() const {
  constexpr qsizetype kFewestLeaders = 2;
  constexpr double kReach = 1.05;
  QList<qsizetype> all;
  for (const QList<qsizetype>& ranking : rankings()) {
    QList<qsizetype> indices = ranking.mid(0, kMostLeaders);
    while (indices.size() > kFewestLeaders &&
           points[indices.last()].cost() > kReach * points[indices.first()].cost().value_or(0))
      indices.removeLast();
    all += indices;
  }
  return all;
}

QList<qsizetype> Sweep::winners() const {
  if (stage != Stage::Finished) return {};
  QList<qsizetype> indices;
  for (const QList<qsizetype>& ranking : rankings()) {
    const auto best =
        std::ranges::find_if(ranking, [this](qsizetype index) { return points[index].remeasured; });
    if (best != ranking.end()) indices.append(*best);
  }
  return indices;
}

const SweepPoint* Sweep::best() const {
  const QList<qsizetype> indices = winners();
  return indices.isEmpty() ? nullptr : &points[indices.first()];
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
