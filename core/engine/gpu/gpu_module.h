#pragma once

#include <QHash>

#include "core/engine/device/device.h"
#include "core/engine/gpu/gpu_context.h"
#include "core/hardware/occupancy.h"

namespace kernelpad {

class GpuModule final : public Module {
 public:
  static Attempt<std::unique_ptr<Module>> load(GpuContext& context, const QByteArray& image);

  /// Takes ownership of `module`.
  GpuModule(GpuContext& context, CUmodule module) : context_(context), module_(module) {}
  ~GpuModule() override;
  Q_DISABLE_COPY_MOVE(GpuModule)

  Attempt<KernelLimits> kernel(const QByteArray& symbol) override;
  Attempt<qint64> residentBlocks(const Launch& launch) override;
  Attempt<DeviceSpan> variable(const QByteArray& symbol) override;

  Attempt<DriverOccupancy> occupancy(const QByteArray& symbol, qint64 dynamicSharedBytes,
                                     const LaunchLimits& limits);

  /// Queues a launch of a GpuModule's kernel, and does not wait for it.
  static Attempt<void> enqueue(const Launch& launch, CUstream stream = nullptr);

 private:
  struct Function {
    CUfunction handle = nullptr;
    /// The dynamic shared memory that it has been allowed.
    qint64 allowedSharedBytes = 0;
    bool allowsLargeClusters = false;
  };

  /// The pointer lasts until the next call.
  Attempt<Function*> function(const QByteArray& symbol);

  Attempt<void> allowShared(Function& kernel, qint64 dynamicBytes);
  /// The launch's kernel, with every opt-in made that the launch needs.
  Attempt<CUfunction> readyFor(const Launch& launch);

  GpuContext& context_;
  CUmodule module_;
  bool pinned_ = context_.pinsModules();
  QHash<QByteArray, Function> functions_;
};

}  // namespace kernelpad
