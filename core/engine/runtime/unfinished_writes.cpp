#include "core/engine/runtime/unfinished_writes.h"

namespace kernelpad::runtime {

bool UnfinishedWrites::Write::touches(wire::Span span) const {
  const auto after = std::ranges::upper_bound(
      spans, span.address, {}, [](const DeviceSpan& own) { return own.address + own.bytes; });
  return after != spans.end() && after->address < span.address + span.bytes;
}

void UnfinishedWrites::closePages(const Write& write, bool closed) const {
  const DeviceSpan& first = write.spans.front();
  const DeviceSpan& last = write.spans.back();
  if (wire::isInArena(first.address))
    link_.allow({first.address, last.address + last.bytes - first.address}, !closed);
}

void UnfinishedWrites::add(const ProgramBuffer& buffer, Write write) {
  // Older ones are forgotten, which can only hide a mistake.
  constexpr size_t kMostForABuffer = 64;
  if (write.spans.empty() || !watches(buffer)) return;
  std::deque<Write>& writes = writes_[buffer.address];
  const auto isSame = [](const DeviceSpan& one, const DeviceSpan& other) {
    return one.address == other.address && one.bytes == other.bytes;
  };
  std::erase_if(writes, [&](const Write& earlier) {
    return earlier.ticket.stream == write.ticket.stream &&
           std::ranges::equal(earlier.spans, write.spans, isSame);
  });
  if (writes.size() == kMostForABuffer) {
    closePages(writes.front(), false);
    writes.pop_front();
  }
  closePages(write, true);
  writes.push_back(std::move(write));
}

void UnfinishedWrites::dropFinished() {
  harmlessAccesses_ = 0;
  const auto isFinished = [&](const Write& write) { return order_.hostHasWaitedFor(write.ticket); };
  for (auto& [address, writes] : writes_) {
    for (const Write& write : writes)
      if (isFinished(write)) closePages(write, false);
    if (std::erase_if(writes, isFinished) == 0) continue;
    // They may share pages with those that were opened.
    for (const Write& write : writes) closePages(write, true);
  }
  std::erase_if(writes_, [](const auto& ofBuffer) { return ofBuffer.second.empty(); });
}

std::vector<const UnfinishedWrites::Write*> UnfinishedWrites::unorderedWith(
    const ProgramBuffer& buffer, wire::Size stream) const {
  std::vector<const Write*> found;
  const auto known = writes_.find(buffer.address);
  if (known == writes_.end()) return found;
  for (const Write& write : known->second)
    if (!order_.comesBefore(write.ticket, stream)) found.push_back(&write);
  return found;
}

void UnfinishedWrites::reportOvertaken(const Caller& caller, const QString& reader,
                                       const ProgramBuffer& buffer, const Write& write) {
  log_.add(Mistake::Unsynchronised, caller,
           QString("%1 reads %2, which %3%4 may still be writing in another stream. Put both in "
                   "one stream, or make this one wait with cudaStreamWaitEvent.")
               .arg(reader, buffer.name, write.what, ProgramLog::onLine(write.place, caller.place)),
           write.place);
}

bool UnfinishedWrites::onHostAccess(const Caller& caller, const ProgramBuffer& buffer,
                                    wire::Span span) {
  // Each costs the program two signals, so a loop over a page must not be watched for long.
  constexpr int kMostWatchedAccesses = 256;
  std::deque<Write>& writes = writes_[buffer.address];
  const auto early = std::ranges::find_if(writes.rbegin(), writes.rend(),
                                          [&](const Write& write) { return write.touches(span); });
  if (early == writes.rend()) {
    link_.allow(span, true);
    return !writes.empty() && ++harmlessAccesses_ <= kMostWatchedAccesses;
  }
  log_.add(Mistake::Unsynchronised, caller,
           QString("The host uses %1 while %2%3 may still be writing it. Wait first, with %4.")
               .arg(buffer.name, early->what, ProgramLog::onLine(early->place, caller.place),
                    early->ticket.stream == 0 ? "cudaDeviceSynchronize" : "cudaStreamSynchronize"),
           early->place);
  writes.clear();
  link_.allow({buffer.address, buffer.bytes}, true);
  return false;
}

}  // namespace kernelpad::runtime
