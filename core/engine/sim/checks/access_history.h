#pragma once

#include <atomic>
#include <memory_resource>

#include "core/engine/sim/checks/access_stamp.h"
#include "core/engine/sim/memory/layout.h"

namespace kernelpad::sim {

/// One stamp for each byte of a sector. All zeros is none.
///
/// Most sectors are taken whole by neighbouring lanes, and then the first lane's stands for all.
class SectorSteps {
 public:
  static constexpr int kWholeShift = 5;

  bool empty() const { return !split_ && who_.sync == SyncKind::None; }
  /// Whether one stamp tells how all of it stands to a run of lanes of this width.
  bool isRunOf(int widthShift) const { return empty() || (!split_ && shift_ == widthShift); }
  /// Bytes that agree in all but so many low bits of their offset have one stamp.
  int shift() const { return empty() ? kWholeShift : shift_; }

  AccessStamp at(u32 byte) const {
    if (split_) return cells_[byte >> shift_];
    return empty() ? AccessStamp{} : AccessStamp{when_, who_}.movedBy(byte >> shift_);
  }

  /// Call it before reading one that will change. A fresh page that is first read gets copied when
  /// it is written, which interrupts every other thread.
  void touch() { touched_ = true; }

  /// It must be a run already, of any width.
  void setRun(const AccessStamp& first, int widthShift) {
    when_ = first.when;
    who_ = first.who;
    shift_ = static_cast<u8>(widthShift);
  }

  /// For one cell, no wider than those that it has. Its parts live as long as the arena.
  void set(u32 byte, int widthShift, const AccessStamp& step, std::pmr::memory_resource& arena) {
    if (!split_ || widthShift < shift_) splitInto(widthShift, arena);
    cells_[byte >> shift_] = step;
  }

 private:
  void splitInto(int widthShift, std::pmr::memory_resource& arena);

  union {
    AccessStamp::When when_;
    AccessStamp* cells_;
  };
  AccessStamp::Who who_;
  u8 shift_;
  bool split_;
  volatile bool touched_;
};

/// The accesses to one buffer, in one launch, that a later access could race with.
/// Several host threads may use it at once, for different sectors.
class AccessHistory {
 public:
  /// Of each kind it keeps the last, and the one most likely to be unordered with what comes.
  enum Plane : u8 { Store, OtherStore, Update, OtherUpdate, Read, OtherRead, PlaneCount };

  /// Pages cost nothing until they are touched. Throws std::bad_alloc.
  explicit AccessHistory(u64 bytes);
  AccessHistory(const AccessHistory&) = delete;
  AccessHistory& operator=(const AccessHistory&) = delete;
  ~AccessHistory();

  /// A bit for each plane that may hold anything. The others need not be looked at.
  u32 usedPlanes() const { return used_.load(std::memory_order_relaxed); }
  const SectorSteps& at(int plane, u32 sector) const { return sectors_[plane * count_ + sector]; }
  SectorSteps& change(int plane, u32 sector) {
    if (!hasLane(usedPlanes(), plane)) used_.fetch_or(laneBit(plane), std::memory_order_relaxed);
    return sectors_[plane * count_ + sector];
  }

 private:
  size_t mappedBytes() const { return PlaneCount * count_ * sizeof(SectorSteps); }

  size_t count_;
  SectorSteps* sectors_;
  std::atomic<u32> used_ = 0;
};

}  // namespace kernelpad::sim
