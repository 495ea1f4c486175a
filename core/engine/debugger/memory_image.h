#pragma once

#include <QByteArray>

#include "core/engine/sim/memory/global_memory.h"

namespace kernelpad::sim {

/// All of global and constant memory at one moment.
class MemoryImage {
 public:
  /// Regions that are as in `earlier`, which may be null, share its copies. Throws std::bad_alloc.
  MemoryImage(const GlobalMemory& memory, const MemoryImage* earlier);

  /// Makes any region that the memory lacks. Throws std::bad_alloc.
  void restore(GlobalMemory& memory) const;
  /// What it takes beyond what it shares.
  u64 ownBytes() const { return ownBytes_; }

 private:
  struct Part {
    /// It has no bytes of its own.
    Region shape;
    QByteArray data;
    QByteArray states;
  };

  /// By slot.
  std::map<u64, std::shared_ptr<const Part>> parts_;
  u64 ownBytes_ = 0;
};

}  // namespace kernelpad::sim
