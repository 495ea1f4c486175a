#include "core/engine/sim/effects/global_state.h"

#include "core/engine/sim/checks/global_races.h"

namespace kernelpad::sim {

GlobalState::GlobalState(const Plan& plan, int workers) : plan_(&plan), arenas_(workers) {
  for (const Region* region : plan.writable) follow(*region);
}

void GlobalState::follow(const Region& region) {
  if (follows(region)) return;
  const u64 slot = region.slot;
  buffers_.resize(std::max<size_t>(buffers_.size(), slot + 1));
  buffers_[slot].followed = &region;
  if (plan_->notesWrites) buffers_[slot].written = std::make_unique<WrittenBytes>(region.bytes);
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
  const Buffer& buffer = buffers_[access.region->slot];
  if (access.writes && buffer.written) buffer.written->add(access);
  if (const auto& history = buffer.history)
    findRaces(access, changed, payload.data,
              {*plan_, *history, arenas_[caller.worker], caller.findings});
  return changed != 0;
}

std::vector<DeviceSpan> GlobalState::written() const {
  std::vector<DeviceSpan> spans;
  for (const Buffer& buffer : buffers_)
    if (buffer.written) buffer.written->appendTo(spans, buffer.followed->base);
  return spans;
}

}  // namespace kernelpad::sim
