#include "core/hardware/occupancy.h"

#include <map>

#include "core/model/survey.h"

namespace kernelpad {
namespace {

qint64 roundedUp(qint64 value, qint64 unit) { return (value + unit - 1) / unit * unit; }
qint64 warpsOf(qint64 threads) { return roundedUp(threads, kWarpThreads) / kWarpThreads; }

Occupancy withBlocks(qint64 blocks, qint64 threads, qint64 warpsPerSm) {
  const qint64 warps = blocks * warpsOf(threads);
  return {blocks, warps, static_cast<double>(warps) / static_cast<double>(warpsPerSm)};
}

qint64 blocksByRegisters(const Architecture& sm, const BlockNeeds& needs) {
  if (needs.registersPerThread > *sm.registersPerThread) return 0;
  const qint64 warps = warpsOf(needs.threads);
  const qint64 perWarp = roundedUp(needs.registersPerThread * kWarpThreads, *sm.registerUnit);
  // A launch is accepted only if it would fit four banks evenly, even on 6.0, which has two.
  if (perWarp * roundedUp(warps, 4) > *sm.registersPerBlock) return 0;
  return *sm.registersPerSm / *sm.registerBanks / perWarp * *sm.registerBanks / warps;
}

}  // namespace

Result<Occupancy> occupancyOn(const Architecture& architecture, const BlockNeeds& needs) {
  const Architecture& sm = architecture;
  if (!(sm.blocksPerSm && sm.warpsPerSm && sm.registersPerSm && sm.registersPerBlock &&
        sm.registersPerThread && sm.registerUnit && sm.registerBanks && sm.sharedBytesPerSm &&
        sm.sharedBytesPerBlock && sm.reservedSharedBytes && sm.sharedUnitBytes)) {
    return usageProblem(
        QString("How compute capability %1 divides its registers and shared memory is unknown.")
            .arg(capabilityText(sm.capability)),
        "On such a GPU, its driver gives the occupancy of a compiled kernel.");
  }
  if (needs.threads < 1) return usageProblem("A block has at least one thread.");

  std::map<Resource, qint64> allowed{
      {Resource::Warps,
       needs.threads > kMostBlockThreads ? 0 : *sm.warpsPerSm / warpsOf(needs.threads)},
      {Resource::Blocks, *sm.blocksPerSm}};
  if (needs.registersPerThread > 0) allowed[Resource::Registers] = blocksByRegisters(sm, needs);
  if (needs.sharedBytes > *sm.sharedBytesPerBlock) {
    allowed[Resource::SharedMemory] = 0;
  } else if (const qint64 bytes = needs.sharedBytes + *sm.reservedSharedBytes; bytes > 0) {
    allowed[Resource::SharedMemory] = *sm.sharedBytesPerSm / roundedUp(bytes, *sm.sharedUnitBytes);
  }
  if (sm.barriersPerSm && needs.barriers > 0)
    allowed[Resource::Barriers] = *sm.barriersPerSm / needs.barriers;

  qint64 fewest = *sm.blocksPerSm;
  for (const auto& [resource, blocks] : allowed) fewest = std::min(fewest, blocks);
  Occupancy occupancy = withBlocks(fewest, needs.threads, *sm.warpsPerSm);
  for (const auto& [resource, blocks] : allowed) {
    if (blocks == fewest) occupancy.limitedBy.append(resource);
  }
  return occupancy;
}

std::optional<qint64> bestBlockSize(const Architecture& architecture, BlockNeeds needs,
                                    qint64 mostThreads) {
  std::optional<qint64> best;
  qint64 mostResident = 0;
  for (qint64 warps = warpsOf(mostThreads); warps > 0; --warps) {
    needs.threads = std::min(mostThreads, warps * kWarpThreads);
    const qint64 resident =
        occupancyOn(architecture, needs).value_or(Occupancy()).blocksPerSm * needs.threads;
    if (resident > mostResident) best = needs.threads;
    mostResident = std::max(mostResident, resident);
  }
  return best;
}

Occupancy DriverOccupancy::at(qint64 threads, qint64 warpsPerSm) const {
  return withBlocks(blocksByWarps.value(warpsOf(threads) - 1), threads, warpsPerSm);
}

}  // namespace kernelpad
