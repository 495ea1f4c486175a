#pragma once

#include <QList>

#include <map>

#include "core/engine/sim/base/lanes.h"
#include "core/model/fault.h"

namespace kernelpad::sim {

/// Thrown when a launch cannot go on.
struct Fatal {
  Fault fault;
  /// What was found before it may only follow from it.
  bool explainsAll = false;
};

/// When something happened, in an order that does not depend on the host's threads.
struct Moment {
  u64 block = 0;
  u64 step = 0;

  auto operator<=>(const Moment&) const = default;
  /// The caller knows the launch.
  Instant instant(std::optional<qint64> warp = std::nullopt) const {
    return {0, static_cast<qint64>(block), static_cast<qint64>(step), warp};
  }
};

/// The faults that a launch survives. Of those with one topic, only the first is kept.
class Findings {
 public:
  enum class Check : u8 {
    UndefinedUse,
    UndefinedAtomic,
    /// Its site is a hash of the variable's declaration.
    UnsetVariable,
    UnsetValue,
    DivisionByZero,
    StackLimit,
    BypassedWarpFunction,
    SharedRace,
    VolatileRace,
    GlobalRace,
    SplitBarrier,
    BypassedBarrier,
    AbandonedBarrier,
    EarlyBarrier,
    EarlyArrival,
    EarlySums,
    UnfencedSums,
    Lockstep,
    MissingProxyFence,
    EarlyVisit,
    LateVisit
  };

  struct Topic {
    Check check;
    u32 site = 0;
    u32 otherSite = 0;
    /// Of a race: how far apart its threads are. Only the farthest is told, whose remedy cures all.
    int distance = 0;

    auto operator<=>(const Topic&) const = default;
  };

  /// `describe` gives the Fault, and is called only for a new topic.
  template <class Describe>
  void add(Topic topic, Moment moment, Describe describe) {
    if (topic.site < topic.otherSite) std::swap(topic.site, topic.otherSite);
    if (!found_.contains(topic)) found_.emplace(topic, std::pair(moment, describe()));
  }

  /// Takes over the findings of later blocks.
  void absorb(Findings& later);
  /// Errors before warnings, each in the order in which they happened.
  QList<Fault> sorted() const;

 private:
  std::map<Topic, std::pair<Moment, Fault>> found_;
};

}  // namespace kernelpad::sim
