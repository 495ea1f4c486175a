#pragma once

#include <functional>

#include "core/engine/device/view.h"
#include "core/engine/sim/code/program.h"
#include "core/engine/sim/memory/global_memory.h"
#include "core/model/device_info.h"

namespace kernelpad::sim {

class Watcher;

/// What all blocks of a launch have in common. Nothing changes it while they run.
struct Plan {
  const Program* program = nullptr;
  const Kernel* kernel = nullptr;
  const GlobalMemory* memory = nullptr;
  Extent grid;
  Extent block;
  u64 dynamicSharedBytes = 0;
  std::vector<u8> arguments;
  /// Whether to count, and to look for the faults that a launch survives.
  bool checked = false;
  /// The bytes of stack that a GPU would give each thread.
  u64 stackLimit = 0;
  /// Not owned, and mostly null.
  Watcher* watcher = nullptr;
  /// As in Launch.
  u64 seed = 0;
  QStringList allowedRaces;
  /// Where the kernel is expected to write. Only accesses to these can race.
  std::vector<const Region*> writable;
  /// As in Launch.
  QList<const View*> views;
  /// Null if the module never calls malloc.
  const Region* heap = nullptr;
  /// It divides the grid.
  Extent cluster{1, 1, 1};
  bool explicitCluster = false;
  /// Only a cooperative launch has one. grid.sync() counts its blocks there.
  std::shared_ptr<const Region> workspace;
  /// It is a launch of a whole program, so its mistakes are mended in host code.
  bool inProgram = false;
  /// Whether to note which bytes it writes.
  bool notesWrites = false;
  /// For a part of a watched launch. Memory is as the turns before this one left it.
  u64 firstTurn = 0;
  /// If set, it is asked before each turn at which no earlier block waits, and may end the run.
  std::function<bool(u64 turn)> endsAt;

  u64 blockCount() const { return grid.x * grid.y * grid.z; }
  /// How many blocks make a Cluster.
  u32 blocksTogether() const {
    return kernel->asynchronous ? static_cast<u32>(cluster.volume()) : 1;
  }
  u64 clusterCount() const { return blockCount() / blocksTogether(); }
  /// The index of a block of a Cluster. It rises with both.
  u64 blockOf(u64 clusterIndex, u32 rank) const;
  int threadCount() const { return static_cast<int>(block.x * block.y * block.z); }
  size_t warpCount() const { return (threadCount() + kLanes - 1) / kLanes; }
  u64 sharedBytes() const { return kernel->dynamicSharedOffset + dynamicSharedBytes; }
  std::optional<int> lineOf(u32 site) const { return program->symbols().lineOf(site); }

  /// "thread 5", or "thread (5, 1)" in a block of two dimensions.
  QString threadName(int thread) const;
  QString blockName(u64 index) const;
  /// "thread 5 of block 2".
  QString who(int thread, u64 blockIndex) const;
  /// " on line 12", " on line 12 (tile.cuh:3)", " on line 3 of tile.cuh", or nothing.
  QString onLine(u32 site) const;
  /// The text becomes a sentence.
  Fault faultAt(Fault::Kind kind, const QString& text, u32 site, u32 otherSite = 0) const;
  Fault warningAt(Fault::Kind kind, const QString& text, u32 site, u32 otherSite = 0) const;
  /// The last that starts at or before an offset in a block's shared memory. There must be one.
  const SharedPlacement& sharedAt(u64 offset) const;
};

std::array<u64, 3> axesOf(const Extent& extent);
/// The x, y and z of the item at `index`, with x running fastest.
std::array<u64, 3> coordinates(u64 index, const Extent& extent);

/// "a[12]". It takes `unit` bytes to an element.
QString elementName(const QString& array, i64 offset, u64 unit);
/// Where its elements' size is unknown, they are taken to be as wide as the access.
QString elementName(const Region& region, u64 address, u64 accessBytes);

/// With its first letter in upper case.
QString sentence(QString text);

}  // namespace kernelpad::sim
