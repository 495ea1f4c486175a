#pragma once

#include "core/engine/runtime/transfer_checks.h"
#include "core/engine/runtime/unfinished_writes.h"

namespace kernelpad::runtime {

/// Carries out copies and fills in the simulator.
class Transfers {
 public:
  struct Outcome {
    wire::Error error = wire::Error::None;
    /// On a GPU, the call would return only once its stream has got this far.
    bool waits = false;
  };

  Transfers(ProgramLink& link, ProgramLog& log, ProgramMemory& memory, StreamOrder& order,
            UnfinishedWrites& unfinished)
      : link_(link),
        log_(log),
        memory_(memory),
        order_(order),
        unfinished_(unfinished),
        checks_(log, memory) {}

  Outcome copy(const Caller& caller, const wire::Copy& request);
  Outcome fill(const Caller& caller, const wire::Fill& request);

 private:
  void move(const TransferEnd& to, const TransferEnd& from, const wire::Box& box) const;

  ProgramLink& link_;
  ProgramLog& log_;
  ProgramMemory& memory_;
  StreamOrder& order_;
  UnfinishedWrites& unfinished_;
  TransferChecks checks_;
};

}  // namespace kernelpad::runtime
