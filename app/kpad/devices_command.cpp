#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/sim/sim_device.h"
#include "core/worker/await.h"

namespace kernelpad::cli {
namespace {

void printDevice(const DeviceInfo& device) {
  const auto property = [](const QString& label, const QString& value) {
    printLine("  " + label.leftJustified(25) + value);
  };
  const auto extent = [](const Extent& size) {
    return QStringList{units::count(size.x), units::count(size.y), units::count(size.z)}.join(
        " x ");
  };
  printLine(toned(device.id + ": " + device.name, Tone::Strong));
  if (!device.uuid.isEmpty()) property("UUID", device.uuid);
  property("Compute capability", capabilityText(device.capability));
  if (device.driverVersion) property("Driver's CUDA version", versionText(*device.driverVersion));
  if (device.multiprocessors) property("Multiprocessors", units::count(*device.multiprocessors));
  if (device.memoryBytes) property("Memory", units::bytes(*device.memoryBytes));
  if (device.l2Bytes) property("L2 cache", units::bytes(*device.l2Bytes));
  property("Largest grid", extent(device.limits.grid));
  property("Largest block", extent(device.limits.block));
  property("Threads per block", units::count(device.limits.threadsPerBlock));
  property("Shared memory per block", units::bytes(device.limits.sharedBytesPerBlock));
}

}  // namespace

int devicesCommand(bool asJson) {
  DeviceClient client;
  const DriverSurvey survey = awaitSurvey(client);
  const QList<DeviceInfo> devices = survey.gpus + QList{simulatorInfo()};
  if (asJson) {
    printJson(json::devices(devices, survey.problem));
    return 0;
  }
  if (survey.problem) printLine(phrases::problem(*survey.problem));
  for (const DeviceInfo& device : devices) printDevice(device);
  return 0;
}

}  // namespace kernelpad::cli
