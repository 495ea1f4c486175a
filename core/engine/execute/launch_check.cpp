#include "core/engine/execute/launch_check.h"

#include "core/base/units.h"

namespace kernelpad {
namespace {

tl::unexpected<Fault> refused(const QString& message) {
  return fault(Fault::Kind::Launch, message);
}

Attempt<void> checkExtent(const QString& what, const Extent& extent, const Extent& limit) {
  for (const auto& [axis, member] :
       {std::pair{'x', &Extent::x}, {'y', &Extent::y}, {'z', &Extent::z}}) {
    const QString value =
        QString("The %1's %2 is %3").arg(what, QChar(axis), units::count(extent.*member));
    if (extent.*member < 1) return refused(value + "; it must be at least 1.");
    if (extent.*member > limit.*member) {
      return refused(value + "; this device's limit is " + units::count(limit.*member) + '.');
    }
  }
  return {};
}

}  // namespace

Attempt<void> checkLaunch(const Launch& launch, const KernelLimits& kernel,
                          const DeviceInfo& device) {
  const LaunchLimits& limits = device.limits;
  KERNELPAD_TRY(checkExtent("grid", launch.grid, limits.grid));
  KERNELPAD_TRY(checkExtent("block", launch.block, limits.block));

  const qint64 threads = launch.block.x * launch.block.y * launch.block.z;
  const QString size = QString("The block has %1 threads; ").arg(units::count(threads));
  if (threads > limits.threadsPerBlock) {
    return refused(size + "this device's limit is " + units::count(limits.threadsPerBlock) +
                   " threads per block.");
  }
  if (threads > kernel.threadsPerBlock) {
    const QString registers =
        kernel.registers ? QString(" or its %1 registers a thread").arg(*kernel.registers) : "";
    return refused(size + QString("this kernel's limit is %1, set by its __launch_bounds__%2.")
                              .arg(units::count(kernel.threadsPerBlock), registers));
  }
  if (launch.dynamicSharedBytes < 0) {
    return refused(QString("The shared memory size is %1 bytes; it cannot be negative.")
                       .arg(units::count(launch.dynamicSharedBytes)));
  }
  if (launch.dynamicSharedBytes > limits.sharedBytesPerBlock - kernel.staticSharedBytes) {
    return refused(
        QString("The block asks for %1 bytes of dynamic shared memory, beside %2 static; "
                "this device's limit is %3 bytes per block.")
            .arg(units::count(launch.dynamicSharedBytes), units::count(kernel.staticSharedBytes),
                 units::count(limits.sharedBytesPerBlock)));
  }
  return {};
}

}  // namespace kernelpad
