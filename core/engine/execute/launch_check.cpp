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
    if (extent.*member < 1)
      return refused(value + "; it must be at least 1." +
                     (what == "grid" && extent.*member == 0
                          ? " Dividing integers rounds down, so n / threads is 0 for a small n."
                          : ""));
    if (extent.*member > limit.*member) {
      return refused(
          value + "; this device's limit is " + units::count(limit.*member) +
          (what == "block" ? " threads. Use more blocks of fewer threads." : " blocks."));
    }
  }
  return {};
}

QString extentText(const Extent& extent) {
  return QString("(%1, %2, %3)").arg(extent.x).arg(extent.y).arg(extent.z);
}

Attempt<void> checkCluster(const Launch& launch, const KernelLimits& kernel) {
  const std::optional<Extent> cluster = launch.cluster ? launch.cluster : kernel.requiredCluster;
  if (!cluster && kernel.needsCluster)
    return refused("The kernel needs a cluster's size. End the line with cluster(X, Y, Z).");
  if (!cluster) return {};
  const qint64 most = kernel.blocksPerCluster;
  if (most == 0)
    return refused(
        "Clusters need compute capability 9.0 or later. For the simulator, add: //> options "
        "-arch=sm_90");
  KERNELPAD_TRY(checkExtent("cluster", *cluster, {most, most, most}));
  if (kernel.requiredCluster && *cluster != *kernel.requiredCluster) {
    return refused(QString("The cluster is %1, and the kernel's __cluster_dims__ say %2.")
                       .arg(extentText(*cluster), extentText(*kernel.requiredCluster)));
  }
  if (cluster->volume() > most)
    return refused(
        QString("The cluster has %1 blocks; the limit is %2.").arg(cluster->volume()).arg(most));
  const Extent& grid = launch.grid;
  if (grid.x % cluster->x == 0 && grid.y % cluster->y == 0 && grid.z % cluster->z == 0) return {};
  return refused(QString("The grid is %1, which is no multiple of the cluster, %2.")
                     .arg(extentText(grid), extentText(*cluster)));
}

Attempt<void> checkResidence(const Launch& launch) {
  const Attempt<qint64> resident = launch.module->residentBlocks(launch);
  KERNELPAD_TRY(resident);
  if (launch.grid.volume() <= *resident) return {};
  return refused(QString("The grid has %1 blocks. A cooperative launch needs all to run at once, "
                         "and this device holds %2. A grid of sm_count blocks always fits.")
                     .arg(units::count(launch.grid.volume()), units::count(*resident)));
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
  const qint64 mostShared = kernel.sharedBytesPerBlock.value_or(limits.sharedBytesPerBlock);
  if (launch.dynamicSharedBytes > mostShared - kernel.staticSharedBytes) {
    return refused(
        QString("The block asks for %1 bytes of dynamic shared memory, beside %2 static; "
                "this device's limit is %3 bytes per block.")
            .arg(units::count(launch.dynamicSharedBytes), units::count(kernel.staticSharedBytes),
                 units::count(mostShared)));
  }
  KERNELPAD_TRY(checkCluster(launch, kernel));
  return launch.cooperative ? checkResidence(launch) : Attempt<void>();
}

}  // namespace kernelpad
