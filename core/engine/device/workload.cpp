#include "core/engine/device/workload.h"

namespace kernelpad {
namespace {

// Each kind of step has these two.
QList<Launch> launchesIn(const Launch& launch) { return {launch}; }
qsizetype kernelsIn(const Launch& /*launch*/) { return 1; }

}  // namespace

QList<DeviceAddress> Argument::addresses() const {
  constexpr qsizetype kAddressBytes = sizeof(DeviceAddress);
  QList<DeviceAddress> words;
  if (type == Type::Real) return words;
  for (qsizetype at = 0; at + kAddressBytes <= bytes.size(); at += kAddressBytes)
    words.append(fromBytes<DeviceAddress>(QByteArrayView(bytes).sliced(at)));
  return words;
}

QList<Launch> Workload::launches() const {
  QList<Launch> all;
  for (const WorkloadStep& step : steps)
    all += std::visit([](const auto& each) { return launchesIn(each); }, step);
  return all;
}

bool Workload::hasCalls() const {
  return std::ranges::any_of(
      steps, [](const WorkloadStep& step) { return std::get<Launch>(step).isCall(); });
}

qsizetype Workload::kernelCount() const {
  qsizetype count = 0;
  for (const WorkloadStep& step : steps)
    count += std::visit([](const auto& each) { return kernelsIn(each); }, step);
  return count;
}

qint64 Workload::stackBytes() const {
  qint64 most = 0;
  for (const Launch& launch : launches()) most = std::max(most, launch.stackBytes);
  return most;
}

}  // namespace kernelpad
