#include "core/engine/sim/sim_module.h"

#include "core/base/problem.h"
#include "core/base/units.h"
#include "core/engine/sim/arithmetic/formats.h"
#include "core/engine/sim/launch/reached_regions.h"
#include "core/engine/sim/memory/layout.h"
#include "core/engine/sim/ptx/lexer.h"
#include "core/hardware/sim_info.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kMostArgumentBytes = 32764;
/// CUDA's, for each thread.
constexpr u64 kDefaultStackBytes = 1024;
/// From this compute capability on, a target has clusters, and this much shared memory for a block.
constexpr int kHopper = 90;
constexpr qint64 kHopperSharedBytes = qint64{227} * 1024;

bool fits(const Extent& extent, const Extent& limit) {
  return extent.x >= 1 && extent.y >= 1 && extent.z >= 1 && extent.x <= limit.x &&
         extent.y <= limit.y && extent.z <= limit.z;
}

/// A block has 65,536 registers in four banks, and a warp takes them from one bank, by 256.
u64 threadsByRegisters(u64 registers) {
  constexpr u64 kRegisterBanks = 4;
  return 65536 / kRegisterBanks / alignUp(std::min<u64>(registers, 256) * kLanes, 256) *
         kRegisterBanks * kLanes;
}

KernelLimits limitsOf(const Kernel& kernel, int capability) {
  auto most = static_cast<u64>(simulatorInfo().limits.threadsPerBlock);
  const u64 registers = kernel.resources.registers;
  if (registers != 0) most = std::min(most, threadsByRegisters(registers));
  KernelLimits limits{static_cast<qint64>(std::min(kernel.maxThreads.value_or(most), most)),
                      static_cast<qint64>(kernel.staticSharedBytes)};
  if (registers != 0) limits.registers = static_cast<qint64>(registers);
  if (capability < kHopper) return limits;
  if (const auto& size = kernel.clusters.size)
    limits.requiredCluster =
        Extent{static_cast<qint64>((*size)[0]), static_cast<qint64>((*size)[1]),
               static_cast<qint64>((*size)[2])};
  limits.needsCluster = kernel.clusters.needed;
  limits.blocksPerCluster = static_cast<qint64>(std::min<u64>(
      kernel.clusters.mostBlocks.value_or(kMostBlocksInCluster), kMostBlocksInCluster));
  limits.sharedBytesPerBlock = kHopperSharedBytes;
  return limits;
}

bool dividesGrid(const Extent& cluster, const Extent& grid) {
  return fits(cluster, {kMostBlocksInCluster, kMostBlocksInCluster, kMostBlocksInCluster}) &&
         cluster.volume() <= kMostBlocksInCluster && grid.x % cluster.x == 0 &&
         grid.y % cluster.y == 0 && grid.z % cluster.z == 0;
}

/// The simulator's own memory safety rests on these, so it does not take them on trust.
bool withinLimits(const Launch& launch, const Kernel& kernel, const KernelLimits& own) {
  const LaunchLimits device = simulatorInfo().limits;
  const qint64 shared = own.sharedBytesPerBlock.value_or(device.sharedBytesPerBlock);
  const u64 mostShared = kernel.asynchronous ? u64{1} << layout::kSharedOffsetBits : 3 * shared;
  return fits(launch.grid, device.grid) && fits(launch.block, device.block) &&
         launch.block.volume() <= own.threadsPerBlock && launch.dynamicSharedBytes >= 0 &&
         launch.dynamicSharedBytes <= shared - own.staticSharedBytes &&
         kernel.dynamicSharedOffset + launch.dynamicSharedBytes <= mostShared;
}

Attempt<std::vector<u8>> packArguments(const Launch& launch, const Function& entry) {
  if (launch.arguments.size() != std::ssize(entry.parameters))
    return fault(Fault::Kind::Launch,
                 QString("The kernel takes %1, but the launch gives %2.")
                     .arg(units::counted(std::ssize(entry.parameters), "argument"))
                     .arg(launch.arguments.size()));
  std::vector<u8> bytes;
  for (qsizetype index = 0; index < launch.arguments.size(); ++index) {
    const QByteArray& argument = launch.arguments[index].bytes;
    const Slot slot = entry.parameters[index];
    if (slot.offset + slot.bytes > kMostArgumentBytes)
      return fault(Fault::Kind::Launch, "The kernel's parameters take more than 32,764 bytes.");
    if (static_cast<u64>(argument.size()) != slot.bytes)
      return fault(Fault::Kind::Launch,
                   QString("Argument %1 has %2 bytes, but the kernel takes %3.")
                       .arg(index + 1)
                       .arg(argument.size())
                       .arg(slot.bytes));
    bytes.resize(slot.offset);
    bytes.insert(bytes.end(), argument.begin(), argument.end());
  }
  return bytes;
}

}  // namespace

Attempt<std::unique_ptr<SimAllocation>> SimAllocation::make(GlobalMemory& memory, Space space,
                                                            const AllocationRequest& request) {
  const QString name = request.name.isEmpty() ? "(unnamed)" : request.name;
  Region* region =
      memory.allocate(space, request.bytes, name, std::max<qint64>(request.elementBytes, 0));
  if (region != nullptr) {
    region->numeric = request.numeric;
    return std::make_unique<SimAllocation>(memory, *region);
  }
  if (std::cmp_less_equal(request.bytes, memory.freeBytes())) {
    return machineFault("This machine has too little free memory for " +
                        units::bytes(request.bytes) + " more.");
  }
  return tl::unexpected(
      Fault{.kind = Fault::Kind::Launch,
            .message = QString("The simulator has no room for %1 more%2: %3 of its memory is free.")
                           .arg(units::bytes(request.bytes),
                                request.name.isEmpty() ? QString() : ", for " + name,
                                units::bytes(static_cast<qint64>(memory.freeBytes()))),
            .tooLarge = true});
}

Attempt<std::unique_ptr<SimModule>> SimModule::load(GlobalMemory& memory, const QByteArray& image,
                                                    const QString& sourceName,
                                                    const ManagedPlacer& placeManaged) {
  if (image.startsWith("\177ELF"))
    return fault(Fault::Kind::Unsupported, "The simulator runs PTX, and this is machine code.");
  try {
    auto module = std::make_unique<SimModule>(
        memory, std::string_view(image.constData(), image.size()), sourceName);
    if (const auto placed = module->placeVariables(placeManaged); !placed)
      return tl::unexpected(placed.error());
    return module;
  } catch (const ptx::SyntaxError& error) {
    return fault(Fault::Kind::Unsupported,
                 QString("The simulator cannot read the PTX: %1.").arg(error.what()));
  }
}

Attempt<void> SimModule::placeVariables(const ManagedPlacer& placeManaged) {
  std::vector<std::pair<const ptx::Variable*, Region*>> placed;
  for (const ptx::Variable& variable : program_.syntax().variables) {
    if ((variable.space != Space::Global && variable.space != Space::Constant) || variable.external)
      continue;
    if (program_.symbols().variable(variable.name) != &variable) continue;
    Region* managed = variable.managed && placeManaged
                          ? placeManaged(variable.bytes, plainName(variable.name))
                          : nullptr;
    // PTX declares most arrays as bytes, whatever their elements are.
    const auto allocation =
        (managed != nullptr ? std::make_unique<SimAllocation>(*memory_, *managed)
                            : SimAllocation::make(*memory_, variable.space,
                                                  {static_cast<qint64>(variable.bytes),
                                                   plainName(variable.name), 0}))
            .map([&](std::unique_ptr<SimAllocation> made) {
              return &(variables_[variable.name] = std::move(made))->region();
            });
    if (!allocation) return tl::unexpected(allocation.error());
    program_.symbols().place(variable, (*allocation)->base);
    placed.emplace_back(&variable, *allocation);
  }
  for (const auto& [variable, region] : placed)
    if (auto done = initialise(*variable, *region); !done) return done;
  return program_.symbols().function("malloc") ? placeHeap() : Attempt<void>();
}

void SimModule::shareVariablesOf(const SimModule& other) {
  for (const auto& [symbol, variable] : other.variables_)
    program_.symbols().place(*program_.symbols().variable(symbol), variable->region().base);
}

Attempt<void> SimModule::resetVariables() {
  for (const auto& [name, allocation] : variables_) {
    Region& region = allocation->region();
    std::fill_n(region.data.data(), region.bytes, 0);
    KERNELPAD_TRY(initialise(*program_.symbols().variable(name), region));
  }
  return {};
}

Attempt<void> SimModule::placeHeap() {
  return SimAllocation::make(*memory_, Space::Global, {Heap::kRegionBytes, "heap", 0})
      .map([this](std::unique_ptr<SimAllocation> made) {
        heap_ = std::move(made);
        heap_->region().heap = std::make_unique<Heap>();
      });
}

Attempt<void> SimModule::initialise(const ptx::Variable& variable, Region& region) const {
  std::fill_n(region.states.data(), region.bytes, Written);
  u8* next = region.data.data();
  for (const ptx::Term& term : variable.initialiser) {
    u64 value = term.value;
    if (term.kind == ptx::Term::Kind::Name) {
      const auto address = program_.symbols().address(term.name);
      if (!address)
        return fault(Fault::Kind::Unsupported,
                     QString("The simulator cannot start %1 as the address of %2.")
                         .arg(region.name, plainName(term.name)));
      value += *address;
    } else if (term.kind == ptx::Term::Kind::Double && variable.type.isFloat()) {
      value = floatBits(std::bit_cast<double>(value), variable.type);
    }
    if (term.byteMask != 0) value = (value & term.byteMask) >> std::countr_zero(term.byteMask);
    writeBytes(next, value, variable.type.bytes());
    next += variable.type.bytes();
  }
  return {};
}

Attempt<const Kernel*> SimModule::find(const QByteArray& symbol) {
  if (const Kernel* found = program_.kernel(symbol.toStdString())) return found;
  return fault(Fault::Kind::Launch,
               QString("There is no kernel %1.").arg(QString::fromUtf8(symbol)));
}

Attempt<KernelLimits> SimModule::kernel(const QByteArray& symbol) {
  return find(symbol).map(
      [this](const Kernel* found) { return limitsOf(*found, program_.syntax().capability); });
}

Attempt<qint64> SimModule::residentBlocks(const Launch& launch) {
  // Those of an H100. Its kernel may have other registers than this target's, so they do not count.
  constexpr qint64 kMultiprocessors = 132;
  constexpr qint64 kBlocks = 32;
  constexpr qint64 kWarps = 64;
  constexpr qint64 kReservedBytes = 1024;
  return kernel(launch.symbol).map([&](const KernelLimits& limits) {
    const qint64 warps = std::max<qint64>((launch.block.volume() + kLanes - 1) / kLanes, 1);
    const qint64 shared = limits.staticSharedBytes + std::max<qint64>(launch.dynamicSharedBytes, 0);
    return kMultiprocessors *
           std::min({kBlocks, kWarps / warps,
                     (kHopperSharedBytes + kReservedBytes) / (shared + kReservedBytes)});
  });
}

Attempt<std::shared_ptr<const Region>> SimModule::makeWorkspace() {
  return SimAllocation::make(*memory_, Space::Global, {8, "grid.sync()", 4})
      .map([](std::shared_ptr<SimAllocation> made) {
        Region& region = made->region();
        std::fill_n(region.states.data(), region.bytes, Written);
        return std::shared_ptr<const Region>(made, &region);
      });
}

Attempt<DeviceSpan> SimModule::variable(const QByteArray& symbol) {
  const auto found = variables_.find(symbol.toStdString());
  if (found != variables_.end()) return found->second->span();
  return fault(Fault::Kind::Launch,
               QString("There is no variable %1.").arg(QString::fromUtf8(symbol)));
}

Attempt<Plan> SimModule::plan(const Launch& launch, bool checked) {
  const auto found = find(launch.symbol);
  if (!found) return tl::unexpected(found.error());
  const Kernel& chosen = **found;
  if (chosen.refusal) return tl::unexpected(*chosen.refusal);
  const KernelLimits limits = limitsOf(chosen, program_.syntax().capability);
  const std::optional<Extent> cluster = launch.cluster ? launch.cluster : limits.requiredCluster;
  if (!withinLimits(launch, chosen, limits) || (cluster && !dividesGrid(*cluster, launch.grid)))
    return fault(Fault::Kind::Launch, "The launch is beyond the simulator's limits.");
  if (chosen.entry->stackBytes > layout::kMostStackBytes)
    return fault(Fault::Kind::Launch,
                 QString("The kernel needs %1 of local memory a thread, and the limit is %2.")
                     .arg(units::bytes(static_cast<qint64>(chosen.entry->stackBytes)),
                          units::bytes(layout::kMostStackBytes)));
  auto arguments = packArguments(launch, *chosen.entry);
  if (!arguments) return tl::unexpected(arguments.error());
  Plan made{&program_,
            &chosen,
            memory_,
            launch.grid,
            launch.block,
            static_cast<u64>(launch.dynamicSharedBytes),
            std::move(*arguments),
            checked,
            launch.stackBytes > 0 ? static_cast<u64>(launch.stackBytes) : kDefaultStackBytes};
  made.seed = launch.seed;
  made.allowedRaces = launch.allowedRaces;
  made.views = launch.views;
  made.writable = regionsReached(chosen.pointers.written, launch, made);
  made.cluster = cluster.value_or(made.cluster);
  made.explicitCluster = cluster.has_value();
  if (launch.cooperative) {
    const auto workspace = makeWorkspace();
    if (!workspace) return tl::unexpected(workspace.error());
    made.workspace = *workspace;
  }
  if (heap_) {
    made.heap = &heap_->region();
    made.heap->heap->reclaim();
  }
  return made;
}

}  // namespace kernelpad::sim
