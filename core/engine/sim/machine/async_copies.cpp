#include <algorithm>

#include "core/engine/sim/machine/accesses.h"
#include "core/engine/sim/machine/cluster_traffic.h"
#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/global_traffic.h"
#include "core/engine/sim/machine/traffic.h"

namespace kernelpad::sim {
namespace {

/// Messages count in words, as a copy says nothing of its elements.
constexpr u32 kCopyUnit = 4;

/// Reads what each lane copies. The rest of its copy stays zero.
void readCopies(const Step& step, std::array<PendingCopy, kLanes>& copies) {
  const u32 bytes = step.instruction.access.bytes;
  const Row& wanted = step.source(2);
  Located all;
  all.offsets = {};
  for (Mask left = step.lanes; left != 0;) {
    const auto count = static_cast<u32>(wanted[firstLane(left)]);
    if (count > bytes)
      step.fail(Fault::Kind::Other, firstLane(left),
                QString("asks for %1 bytes in an asynchronous copy of %2.").arg(count).arg(bytes));
    Mask alike = 0;
    for (const int lane : Lanes(left))
      if (static_cast<u32>(wanted[lane]) == count) alike |= laneBit(lane);
    left &= ~alike;
    if (count == 0) continue;
    Located from;
    locate(step.with(alike), step.instruction.sources[1], 0,
           {Space::Global, count, kCopyUnit, false, bytes}, from);
    // The race check knows only accesses of a whole width, and must not be told of too much.
    readGlobal(step, from, std::bit_floor(count));
    for (const Piece& piece : from.pieces()) all.add(piece);
    for (const int lane : Lanes(alike)) {
      all.addresses[lane] = copies[lane].globalAddress = from.addresses[lane];
      all.offsets[lane] = from.offsets[lane];
      copies[lane].readBytes = count;
      std::copy_n(from.data(lane), count, copies[lane].data.begin());
      std::copy_n(from.states(lane), count, copies[lane].states.begin());
    }
  }
  countRead(step, all, bytes);
}

void land(const Step& waiting, int lane, const PendingCopy& copy,
          std::optional<SharedStamp> agent = {}) {
  Step step = waiting.with(laneBit(lane));
  step.site = copy.site;
  if (copy.readBytes != 0) {
    // The source too may be read at any time until now.
    const u32 bytes = std::bit_floor(copy.readBytes);
    Located from;
    locate(step, broadcast(copy.globalAddress), {Space::Generic, bytes, kCopyUnit}, from);
    readGlobal(step, from, bytes);
  }
  Located to;
  locate(step, broadcast(copy.sharedAddress), {Space::Generic, copy.bytes, kCopyUnit, true}, to);
  std::copy_n(copy.data.begin(), copy.bytes, to.data(lane));
  std::fill_n(to.states(lane), copy.bytes, Written);
  for (u32 offset = 0; offset < copy.bytes && step.plan().checked; offset += kCopyUnit) {
    const Taint taint =
        loadedTaint(step, lane, copy.globalAddress + offset, &copy.states[offset], kCopyUnit);
    storeTaint(step, lane, copy.sharedAddress + offset, to.states(lane) + offset, kCopyUnit, taint);
  }
  step.block.progressed = true;
  if (!agent) {
    checkSharedWrite(step, to, copy.bytes, kCopyUnit, 0);
    return;
  }
  agent->site = threadStamp(step, lane).site;
  AgentAccess access(step, ownerOf(step, copy.sharedAddress), *agent, true, kCopyUnit);
  access.land(to.offsets[lane], copy.bytes);
  access.report();
}

}  // namespace

void startAsyncCopy(const Step& step) {
  const u32 bytes = step.instruction.access.bytes;
  requireDefined(step, step.instruction.sources[2], "as the size of a copy");
  Located to;
  locate(step, step.instruction.sources[0], 0, {Space::Shared, bytes, kCopyUnit, true}, to);
  std::array<PendingCopy, kLanes> copies;
  for (const int lane : Lanes(step.lanes)) {
    copies[lane] = {.sharedAddress = to.addresses[lane],
                    .bytes = bytes,
                    .site = step.site,
                    .group = step.warp.committedGroups[lane]};
    copies[lane].states.fill(Written);
  }
  readCopies(step, copies);
  countWrite(step, to, bytes);
  // The bytes may change at any time from now until the wait, so both count as writes.
  checkSharedWrite(step, to, bytes, kCopyUnit, 0);
  step.warp.usedCopies = true;
  for (const int lane : Lanes(step.lanes)) {
    std::fill_n(to.states(lane), bytes, InFlight);
    // A copy that is never waited for must not pile up behind its successors.
    std::erase_if(step.warp.copies[lane], [&](const PendingCopy& copy) {
      return copy.sharedAddress == to.addresses[lane] && copy.bytes == bytes;
    });
    step.warp.copies[lane].push_back(copies[lane]);
  }
}

void commitAsyncCopies(const Step& step) {
  for (const int lane : Lanes(step.lanes)) ++step.warp.committedGroups[lane];
}

void awaitAsyncCopies(const Step& step) {
  for (const int lane : Lanes(step.lanes)) {
    std::vector<PendingCopy>& copies = step.warp.copies[lane];
    const auto mayStay = static_cast<u32>(step.source(0)[lane]);
    auto copy = copies.begin();
    for (; copy != copies.end() && copy->group + mayStay < step.warp.committedGroups[lane]; ++copy)
      land(step, lane, *copy);
    copies.erase(copies.begin(), copy);
  }
}

void landAsyncCopies(const Step& step, const SharedStamp& stamp) {
  const int lane = firstLane(step.lanes);
  for (const PendingCopy& copy : step.warp.copies[lane]) land(step, lane, copy, stamp);
  step.warp.copies[lane].clear();
}

}  // namespace kernelpad::sim
