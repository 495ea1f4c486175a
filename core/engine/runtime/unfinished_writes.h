#pragma once

#include "core/engine/device/workload.h"
#include "core/engine/runtime/program_memory.h"
#include "core/engine/runtime/stream_order.h"

namespace kernelpad::runtime {

/// The bytes that a GPU might still be writing, so that whoever reads them too soon can be told.
/// Those in the arena have their pages closed, so the host's own reads are seen too.
class UnfinishedWrites {
 public:
  struct Write {
    StreamOrder::Ticket ticket;
    /// "the launch" or "the copy".
    QString what;
    std::optional<CodePlace> place;
    /// In order, and all within one buffer.
    std::vector<DeviceSpan> spans;

    bool touches(wire::Span span) const;
  };

  UnfinishedWrites(ProgramLink& link, ProgramLog& log, const StreamOrder& order)
      : link_(link), log_(log), order_(order) {}

  /// Whether a write to the buffer could be read too soon.
  bool watches(const ProgramBuffer& buffer) const {
    return wire::isInArena(buffer.address) || (buffer.isOnDevice() && order_.hasSeveralStreams());
  }
  void add(const ProgramBuffer& buffer, Write write);
  /// After the host has waited for something.
  void dropFinished();
  void dropAll(const ProgramBuffer& buffer) { writes_.erase(buffer.address); }

  /// Those that the latest work of `stream` might overtake.
  std::vector<const Write*> unorderedWith(const ProgramBuffer& buffer, wire::Size stream) const;
  /// `reader` is what the caller's stream reads the buffer with, such as "This copy".
  void reportOvertaken(const Caller& caller, const QString& reader, const ProgramBuffer& buffer,
                       const Write& write);
  /// The host wants some bytes of a live buffer, whose pages are open afterwards. Returns whether
  /// they should be closed again, as they hold other bytes that it must still wait for.
  bool onHostAccess(const Caller& caller, const ProgramBuffer& buffer, wire::Span span);

 private:
  void closePages(const Write& write, bool closed) const;

  ProgramLink& link_;
  ProgramLog& log_;
  const StreamOrder& order_;
  /// By their buffers' addresses, the oldest first.
  std::map<wire::Address, std::deque<Write>> writes_;
  /// Since the host last waited.
  int harmlessAccesses_ = 0;
};

}  // namespace kernelpad::runtime
