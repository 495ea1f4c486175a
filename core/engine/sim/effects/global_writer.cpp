#include "core/engine/sim/effects/global_writer.h"

namespace kernelpad::sim {
namespace {

template <size_t bytes>
Mask storeLanes(const GlobalAccess& access, const Payload& payload) {
  u8* const data = access.region->data.data();
  u8* const states = access.region->states.data();
  const Payload from = payload;
  Mask changed = 0;
  for (const int lane : Lanes(access.lanes)) {
    const size_t offset = access.offsets[lane];
    const u8* value = from.data + lane * bytes;
    changed |= static_cast<Mask>(std::memcmp(data + offset, value, bytes) != 0) << lane;
    std::memcpy(data + offset, value, bytes);
    if (from.states == nullptr)
      std::memset(states + offset, Written, bytes);
    else
      std::memcpy(states + offset, from.states + lane * bytes, bytes);
  }
  return changed;
}

void reportUnwritten(const GlobalAccess& access, int lane, const Plan& plan, Findings& findings) {
  const AccessStamp step = access.stepOf(lane);
  findings.add({Findings::Check::UndefinedAtomic, step.who.site}, access.moment, [&] {
    const Region& region = *access.region;
    const QString text =
        QString("%1 updates %2 atomically, but nothing has given it a first value.")
            .arg(plan.who(step.thread(), access.moment.block),
                 elementName(region, region.base + access.offsets[lane], access.bytes));
    Fault fault = plan.faultAt(Fault::Kind::Uninitialised, text, step.who.site);
    fault.address = region.base + access.offsets[lane];
    return fault;
  });
}

}  // namespace

Mask applyStore(const GlobalAccess& access, const Payload& payload) {
  static constexpr std::array kByWidth{storeLanes<1>, storeLanes<2>, storeLanes<4>, storeLanes<8>,
                                       storeLanes<16>};
  return kByWidth[std::countr_zero(access.bytes)](access, payload);
}

Mask applyUpdate(const GlobalAccess& access, const Payload& payload, const Exchange& exchange,
                 const Plan& plan, Findings& findings) {
  const Instruction& instruction = *access.instruction;
  const u32 bytes = access.bytes;
  const u64 mask = lowBits(u64{8} * bytes);
  Mode mode = instruction.mode;
  // In global memory, and only there, a float atomic flushes subnormals. A bulk copy does not.
  mode.flushSubnormals = mode.type == kF32 && instruction.action == Action::Atomic;
  // Unoptimised code passes on every result, so only the first pass knows whether one is used.
  const bool usesOld =
      mode.variant != 1 || (exchange.previous != nullptr && !plan.program->symbols().secondPass());
  Mask changed = 0;
  for (const int lane : Lanes(access.lanes)) {
    u8* data = &access.region->data[access.offsets[lane]];
    u8* states = &access.region->states[access.offsets[lane]];
    const u64 old = readBytes(data, bytes);
    const u64 value =
        instruction.update({old, readBytes(payload.data + size_t{bytes} * lane, bytes),
                            exchange.thirds != nullptr ? (*exchange.thirds)[lane] : 0},
                           mode);
    if (exchange.previous != nullptr) (*exchange.previous)[lane] = old;
    // Launches in different streams may well add to one counter.
    if (plan.checked && usesOld && *states != InFlight &&
        readBytes(states, bytes) != (kAllWritten & mask))
      reportUnwritten(access, lane, plan, findings);
    if (((old ^ value) & mask) != 0) changed |= laneBit(lane);
    writeBytes(data, value, bytes);
    writeBytes(states, kAllWritten, bytes);
  }
  return changed;
}

}  // namespace kernelpad::sim
