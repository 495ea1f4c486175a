#include "core/engine/sim/effects/global_state.h"

#include "core/engine/sim/checks/global_races.h"

namespace kernelpad::sim {

GlobalState::GlobalState(const Plan& plan, int workers) : plan_(&plan), arenas_(workers) {
  for (const Region* region : plan.writable) follow(*region);
}

void GlobalState::follow(const Region& region) {
  if (follows(region)) return;
  const u64 slot = layout::slotOf(region.base);
  buffers_.resize(std::max<size_t>(buffers_.size(), slot + 1));
  buffers_[slot].followed = true;
  ++followed_;
  if (plan_->checked && !plan_->allowedRaces.contains(region.name))
    buffers_[slot].history = std::make_unique<AccessHistory>(region.bytes);
}

bool GlobalState::perform(const GlobalAccess& access, const Payload& payload, const Caller& caller,
                          const Exchange& exchange) {
  Mask changed = 0;
  if (access.writes)
    changed = access.instruction->update == nullptr
                  ? applyStore(access, payload)
                  : applyUpdate(access, payload, exchange, *plan_, caller.findings);
  if (const auto& history = buffers_[layout::slotOf(access.region->base)].history)
    findRaces(access, changed, payload.data,
              {*plan_, *history, arenas_[caller.worker], caller.findings});
  return changed != 0;
}

}  // namespace kernelpad::sim
