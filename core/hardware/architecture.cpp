#include "core/hardware/architecture.h"

#include "core/base/csv.h"

namespace kernelpad {
namespace {

Architecture fromRow(const QHash<QString, QString>& row) {
  Architecture architecture{row.value("cc").remove('.').toInt(), true, {}, row["architecture"]};
  for (const ArchitectureFigure& figure : architectureFigures()) {
    if (!row[figure.key].isEmpty()) architecture.*figure.member = row[figure.key].toLongLong();
  }
  architecture.carveoutsKibibytes = row["smem_carveouts_kib"].split(' ', Qt::SkipEmptyParts);
  architecture.firstToolkit = row["first_toolkit"];
  architecture.lastToolkit = row["last_toolkit"];
  architecture.targetSuffixes = row["suffix_targets"].split(' ', Qt::SkipEmptyParts);
  architecture.features = row["features"];
  architecture.remarks = row["remarks"];
  return architecture;
}

}  // namespace

std::span<const ArchitectureFigure> architectureFigures() {
  using A = Architecture;
  static constexpr ArchitectureFigure kFigures[] = {
      {"fp32_lanes_per_sm", "FP32 lanes per SM", &A::fp32Lanes},
      {"fp64_lanes_per_sm", "FP64 lanes per SM", &A::fp64Lanes},
      {"max_blocks_per_sm", "Resident blocks per SM", &A::blocksPerSm},
      {"max_warps_per_sm", "Resident warps per SM", &A::warpsPerSm},
      {"max_threads_per_sm", "Resident threads per SM", &A::threadsPerSm},
      {"regs_per_sm", "Registers per SM", &A::registersPerSm},
      {"max_regs_per_block", "Registers per block", &A::registersPerBlock},
      {"max_regs_per_thread", "Registers per thread", &A::registersPerThread},
      {"smem_per_sm_bytes", "Shared memory per SM", &A::sharedBytesPerSm, true},
      {"max_smem_per_block_optin_bytes", "Shared memory per block", &A::sharedBytesPerBlock, true},
      {"reserved_smem_per_block_bytes", "Reserved per block", &A::reservedSharedBytes, true},
      {"reg_alloc_unit_per_warp", "Register allocation unit", &A::registerUnit},
      {"warp_alloc_granularity", "Warp allocation unit", &A::registerBanks},
      {"smem_alloc_unit_bytes", "Shared allocation unit", &A::sharedUnitBytes, true},
      {"barriers_per_sm", "Barriers per SM", &A::barriersPerSm},
  };
  return kFigures;
}

const QList<Architecture>& architectures() {
  static const QList<Architecture> table = [] {
    QList<Architecture> rows;
    for (const auto& row : csv::resourceTable("hardware/architectures.csv"))
      rows.append(fromRow(row));
    std::ranges::sort(rows, {}, &Architecture::capability);
    return rows;
  }();
  return table;
}

Architecture architectureFor(int capability) {
  const auto row = std::ranges::find(architectures(), capability, &Architecture::capability);
  return row != architectures().end() ? *row : Architecture{capability};
}

Architecture architectureOf(const DeviceInfo& gpu) {
  using A = Architecture;
  Architecture row = architectureFor(gpu.capability);
  if (gpu.simulated) return row;
  row.answeredBy = gpu.name;
  for (const auto& [attribute, member] :
       {std::pair{Attribute::BlocksPerSm, &A::blocksPerSm},
        {Attribute::ThreadsPerSm, &A::threadsPerSm},
        {Attribute::RegistersPerSm, &A::registersPerSm},
        {Attribute::RegistersPerBlock, &A::registersPerBlock},
        {Attribute::SharedBytesPerSm, &A::sharedBytesPerSm},
        {Attribute::SharedBytesPerBlockOptIn, &A::sharedBytesPerBlock},
        {Attribute::ReservedSharedBytesPerBlock, &A::reservedSharedBytes}}) {
    if (const std::optional<qint64> answer = gpu.positive(attribute)) row.*member = answer;
  }
  if (row.threadsPerSm) row.warpsPerSm = *row.threadsPerSm / 32;
  if (const auto ratio = singleToDoubleRatioOf(gpu); ratio && row.fp32Lanes)
    row.fp64Lanes = *row.fp32Lanes / *ratio;
  return row;
}

std::optional<qint64> singleToDoubleRatioOf(const DeviceInfo& gpu) {
  // Cards of this capability have ratios of 3 or 24, by their model.
  constexpr int kVariesByCard = 35;
  const Architecture row = architectureFor(gpu.capability);
  const std::optional<qint64> reported = gpu.positive(Attribute::SingleToDoubleRatio);
  if (!row.fp32Lanes || !row.fp64Lanes || (gpu.capability == kVariesByCard && reported))
    return reported;
  return *row.fp32Lanes / *row.fp64Lanes;
}

QList<Architecture> architecturesWith(const QList<DeviceInfo>& gpus) {
  QList<Architecture> rows = architectures();
  for (const DeviceInfo& gpu : gpus) {
    auto place = std::ranges::lower_bound(rows, gpu.capability, {}, &Architecture::capability);
    if (place == rows.end() || place->capability != gpu.capability) place = rows.insert(place, {});
    if (place->answeredBy.isEmpty()) *place = architectureOf(gpu);
  }
  return rows;
}

}  // namespace kernelpad
