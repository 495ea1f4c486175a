#include "core/engine/sim/checks/findings.h"

#include <set>

namespace kernelpad::sim {

void Findings::absorb(Findings& later) {
  found_.merge(later.found_);
  later.found_.clear();
}

QList<Fault> Findings::sorted() const {
  std::multimap<std::pair<bool, Moment>, const Fault*> order;
  std::set<u32> racing;
  std::set<Check> failed;
  for (const auto& [topic, finding] : found_) {
    failed.insert(topic.check);
    if (topic.check == Check::SharedRace) racing.insert({topic.site, topic.otherSite});
  }
  const bool split = failed.contains(Check::SplitBarrier);
  const bool missed = split || failed.contains(Check::BypassedBarrier);
  for (const auto& [topic, finding] : found_) {
    const auto next = found_.upper_bound(topic);
    if (next != found_.end() &&
        next->first == Topic{topic.check, topic.site, topic.otherSite, next->first.distance})
      continue;
    // Threads that miss a barrier race with the others, and are out of step at later barriers.
    if (missed && (topic.check == Check::SharedRace || topic.check == Check::AbandonedBarrier))
      continue;
    if (topic.check == Check::BypassedBarrier && split) continue;
    // A copy that is read too early has mostly not been waited for at all.
    if (topic.check == Check::LateVisit && racing.contains(topic.site) && finding.second.warning)
      continue;
    // A read that comes too early finds nothing written, but the missing barrier is the cause.
    if (topic.check == Check::UndefinedUse && racing.contains(topic.site)) continue;
    order.emplace(std::pair(finding.second.warning, finding.first), &finding.second);
  }
  QList<Fault> faults;
  for (const auto& [key, fault] : order) faults.emplace_back(*fault).instant = key.second.instant();
  return faults;
}

}  // namespace kernelpad::sim
