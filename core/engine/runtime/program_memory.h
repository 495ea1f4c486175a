#pragma once

#include <deque>

#include "core/engine/runtime/program_log.h"
#include "core/engine/sim/memory/global_memory.h"

namespace kernelpad::runtime {

/// Exact: "1,024 bytes".
QString bytesText(wire::Size bytes);

/// Something that the program allocated, or a variable of its device code.
struct ProgramBuffer {
  wire::Memory kind = wire::Memory::Device;
  QString name;
  wire::Address address = 0;
  wire::Size bytes = 0;
  /// The simulator's memory owns it.
  sim::Region* region = nullptr;
  Caller maker;
  /// A module or a graph owns it, and frees it.
  bool owned = false;
  bool freed = false;
  std::optional<CodePlace> freedAt;
  bool freedByReset = false;

  bool holds(wire::Address start, wire::Size count) const {
    return count <= bytes && start - address <= bytes - count;
  }
  bool isOnDevice() const { return address >= wire::kFirstDeviceAddress; }
};

/// All of a program's memory that CUDA would know of, and the mistakes in making and freeing it.
class ProgramMemory {
 public:
  ProgramMemory(ProgramLink& link, ProgramLog& log);

  wire::Error allocate(const Caller& caller, const wire::Allocate& request, wire::Address& address);
  wire::Error free(const Caller& caller, const wire::Free& request);
  /// As cudaDeviceReset does.
  void freeAll(const Caller& caller);

  /// Null if there is no room.
  sim::Region* placeInArena(wire::Size bytes, const QString& name);
  void addVariable(sim::Region& region);

  /// The one that the address lies in or has most likely strayed from, freed or not. Null for
  /// the host's ordinary memory.
  ProgramBuffer* near(wire::Address address);
  sim::GlobalMemory& simulated() { return simulated_; }
  wire::Size capacity() const { return capacity_; }

  /// After something went `reach` bytes into the buffer, which is too far: blames its allocation if
  /// that lacks a sizeof.
  void explainOverrun(const ProgramBuffer& buffer, wire::Size reach);
  /// The same for any allocation.
  void blameMissingSizeof(const HostCallSite* site, wire::Size bytes, wire::Size reach);
  /// A sentence on why this argument leads to the host's memory, if the source shows that; else
  /// empty.
  QString adviceOnHostArgument(const QString& argument) const;
  void reportLeaks();

 private:
  void openPages(const ProgramBuffer& buffer);
  void checkRoom(const Caller& caller, wire::Size bytes);
  void release(ProgramBuffer& buffer, const Caller& caller);
  void forget(wire::Address address);
  wire::Error refuseFree(const Caller& caller, const wire::Free& request,
                         const ProgramBuffer* buffer);

  ProgramLink& link_;
  ProgramLog& log_;
  wire::Size capacity_;
  sim::GlobalMemory simulated_;
  /// By their addresses.
  std::map<wire::Address, ProgramBuffer> buffers_;
  /// The addresses of freed buffers that are still remembered, the oldest first.
  std::deque<wire::Address> freed_;
  wire::Address nextInArena_ = 0;
};

}  // namespace kernelpad::runtime
