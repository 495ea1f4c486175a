#include "core/engine/debugger/access_record.h"

#include "core/engine/sim/checks/access_costs.h"
#include "core/engine/sim/machine/cluster.h"
#include "core/engine/sim/memory/layout.h"

namespace kernelpad::sim {
namespace {

kernelpad_layout::Scalar scalarOf(Type type) {
  using kernelpad_layout::Scalar;
  if (type.kind == Type::Kind::BrainFloat) return Scalar::BrainFloat;
  if (type.isFloat()) return Scalar::Float;
  return type.isSigned() ? Scalar::Signed : Scalar::Unsigned;
}

QByteArray valueOf(const Step& step, const Located& located, int lane, u32 bytes,
                   WarpAccess::Kind kind) {
  const Instruction& instruction = step.instruction;
  if (instruction.action == Action::AsyncCopy) return {};
  if (kind == WarpAccess::Kind::Load) {
    const bool defined = std::any_of(located.states(lane), located.states(lane) + bytes,
                                     [](u8 state) { return state == Written; });
    return defined ? QByteArrayView(located.data(lane), bytes).toByteArray() : QByteArray();
  }
  QByteArray value;
  for (size_t source = 1; value.size() < static_cast<qsizetype>(bytes); ++source) {
    if (hasLane(step.frame.taints.lanes(instruction.sources[source]), lane)) return {};
    value.append(reinterpret_cast<const char*>(&step.source(source)[lane]),
                 instruction.mode.type.bytes());
  }
  return value;
}

/// The name of what holds the lane's address, and the offset in it.
std::pair<QString, u64> holderOf(const Step& step, const Located& located, int lane) {
  if (!hasLane(located.shared, lane)) {
    const Region& region = *step.plan().memory->near(located.addresses[lane]);
    return {region.name, located.addresses[lane] - region.base};
  }
  const auto& [variable, start] = step.plan().sharedAt(located.offsets[lane]);
  const Block& owner = ownerOf(step, located.addresses[lane]);
  const QString where = &owner == &step.block ? "" : " of " + step.plan().blockName(owner.index);
  return {variable->name + where, located.offsets[lane] - start};
}

}  // namespace

std::optional<WarpAccess> recordAccess(const Step& step, const Located& located, u32 bytes,
                                       WarpAccess::Kind kind) {
  const Instruction& instruction = step.instruction;
  WarpAccess access{WarpAccess::Space::Global, kind, bytes, scalarOf(instruction.mode.type),
                    std::min<qint64>(bytes, (instruction.mode.type.bits + 7) / 8)};
  // A generic pointer may lead lanes to different spaces, and one of them is shown.
  Mask lanes = located.global;
  if (lanes == 0 && located.shared != 0) {
    lanes = located.shared;
    access.space = WarpAccess::Space::Shared;
  } else if (lanes == 0 && instruction.access.space == Space::Constant) {
    lanes = step.lanes;
    access.space = WarpAccess::Space::Constant;
  }
  if (lanes == 0) return std::nullopt;
  Offsets sharedOffsets{};
  for (const int lane : Lanes(lanes)) {
    const auto [name, offset] = holderOf(step, located, lane);
    if (!access.arrays.contains(name)) access.arrays.append(name);
    if (access.space == WarpAccess::Space::Shared) sharedOffsets[lane] = located.offsets[lane];
    access.lanes.append({lane, access.arrays.indexOf(name), static_cast<qint64>(offset),
                         static_cast<qint64>(sharedOffsets[lane]),
                         valueOf(step, located, lane, bytes, kind)});
  }
  if (access.space != WarpAccess::Space::Shared) return access;
  SharedRequest request =
      kind == WarpAccess::Kind::Load ? SharedRequest::Load : SharedRequest::Store;
  if (instruction.access.matrixRows) request = SharedRequest::MatrixRows;
  const SharedCost cost = sharedCost(sharedOffsets, lanes, bytes, request);
  access.wavefronts = cost.wavefronts;
  access.fewestWavefronts = cost.fewest;
  return access;
}

}  // namespace kernelpad::sim
