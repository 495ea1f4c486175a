#pragma once

#include "core/engine/runtime/buffer_ledger.h"
#include "core/engine/sim/memory/global_memory.h"

namespace kernelpad::runtime {

/// A program's memory in the simulator.
class ProgramMemory : public BufferLedger {
 public:
  /// Unless `lent` is null, the program works in that memory, and finds its named regions there.
  ProgramMemory(ProgramLink& link, ProgramLog& log, sim::GlobalMemory* lent = nullptr);
  ~ProgramMemory() override;
  Q_DISABLE_COPY_MOVE(ProgramMemory)

  wire::Error allocate(const Caller& caller, const wire::Allocate& request, wire::Address& address);
  wire::Error free(const Caller& caller, const wire::Free& request);

  /// Null if there is no room.
  sim::Region* placeInArena(wire::Size bytes, const QString& name);
  void addVariable(sim::Region& region);

  ProgramBuffer* near(wire::Address address) override;
  bool isDeviceAddress(wire::Address address) override {
    return address >= wire::kFirstDeviceAddress;
  }
  bool hostHasMemoryAt(wire::Address address) const override;
  bool hasVariable(const QString& name) const override;

  sim::GlobalMemory& simulated() { return simulated_; }
  wire::Size capacity() const { return capacity_; }

 private:
  void openPages(const ProgramBuffer& buffer);
  void checkRoom(const Caller& caller, wire::Size bytes);
  void release(ProgramBuffer& buffer, const Caller& caller) override;
  void forget(wire::Address address) override;

  ProgramLink& link_;
  wire::Size capacity_;
  sim::GlobalMemory own_;
  sim::GlobalMemory& simulated_;
  wire::Address nextInArena_ = 0;
};

}  // namespace kernelpad::runtime
