#pragma once

#include "core/engine/runtime/unfinished_writes.h"

namespace kernelpad::runtime {

/// Checks copies and fills, and carries them out.
class Transfers {
 public:
  struct Outcome {
    wire::Error error = wire::Error::None;
    /// On a GPU, the call would return only once its stream has got this far.
    bool waits = false;
  };

  Transfers(ProgramLink& link, ProgramLog& log, ProgramMemory& memory, StreamOrder& order,
            UnfinishedWrites& unfinished)
      : link_(link), log_(log), memory_(memory), order_(order), unfinished_(unfinished) {}

  Outcome copy(const Caller& caller, const wire::Copy& request);
  Outcome fill(const Caller& caller, const wire::Fill& request);

 private:
  struct End;

  End endOf(const wire::Side& side, const wire::Box& box, const QString& variable);
  wire::Error checkDirection(const Caller& caller, wire::Direction direction, const End& to,
                             const End& from);
  wire::Error checkEnd(const Caller& caller, const End& end, const wire::Box& box, bool written);
  void checkLength(const Caller& caller, const End& end, const wire::Box& box);
  void move(const End& to, const End& from, const wire::Box& box) const;

  ProgramLink& link_;
  ProgramLog& log_;
  ProgramMemory& memory_;
  StreamOrder& order_;
  UnfinishedWrites& unfinished_;
};

}  // namespace kernelpad::runtime
