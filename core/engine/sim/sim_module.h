#pragma once

#include "core/engine/device/device.h"
#include "core/engine/sim/plan/plan.h"

namespace kernelpad::sim {

/// Simulated memory, freed with the object.
class SimAllocation final : public Allocation {
 public:
  static Attempt<std::unique_ptr<SimAllocation>> make(GlobalMemory& memory, Space space,
                                                      const AllocationRequest& request);

  SimAllocation(GlobalMemory& memory, Region& region) : memory_(&memory), region_(&region) {}
  SimAllocation(const SimAllocation&) = delete;
  SimAllocation& operator=(const SimAllocation&) = delete;
  ~SimAllocation() override { memory_->release(*region_); }

  DeviceSpan span() const override { return {region_->base, static_cast<qint64>(region_->bytes)}; }
  Region& region() const { return *region_; }

 private:
  GlobalMemory* memory_;
  Region* region_;
};

/// A program with its variables in memory.
class SimModule final : public Module {
 public:
  /// Makes the memory of a __managed__ variable, or gives null if there is no room.
  using ManagedPlacer = std::function<Region*(u64 bytes, const QString& name)>;

  /// With no `placeManaged`, such variables are ordinary ones.
  static Attempt<std::unique_ptr<SimModule>> load(GlobalMemory& memory, const QByteArray& image,
                                                  const QString& sourceName,
                                                  const ManagedPlacer& placeManaged = {});

  SimModule(GlobalMemory& memory, std::string_view text, const QString& sourceName)
      : memory_(&memory), program_(text, sourceName) {}

  Attempt<KernelLimits> kernel(const QByteArray& symbol) override;
  Attempt<qint64> residentBlocks(const Launch& launch) override;
  Attempt<DeviceSpan> variable(const QByteArray& symbol) override;
  /// Refuses a launch that cannot be simulated, or that no GPU would take.
  Attempt<Plan> plan(const Launch& launch, bool checked);

  Attempt<const Kernel*> find(const QByteArray& symbol);
  const Program& program() const { return program_; }
  GlobalMemory& memory() const { return *memory_; }
  /// In place of load(): its variables are those that another copy of the module has placed.
  void shareVariablesOf(const SimModule& other);
  /// The memory of each variable, by its symbol.
  const std::map<std::string, std::unique_ptr<SimAllocation>>& variables() const {
    return variables_;
  }

  /// Gives the variables their first values again.
  Attempt<void> resetVariables();

 private:
  Attempt<void> placeVariables(const ManagedPlacer& placeManaged);
  Attempt<void> placeHeap();
  Attempt<std::shared_ptr<const Region>> makeWorkspace();
  Attempt<void> initialise(const ptx::Variable& variable, Region& region) const;

  GlobalMemory* memory_;
  Program program_;
  std::map<std::string, std::unique_ptr<SimAllocation>> variables_;
  std::unique_ptr<SimAllocation> heap_;
};

}  // namespace kernelpad::sim
