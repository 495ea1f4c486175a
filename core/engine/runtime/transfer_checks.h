#pragma once

#include "core/engine/device/workload.h"
#include "core/engine/runtime/buffer_ledger.h"

namespace kernelpad::runtime {

/// One end of a copy, or what a fill writes.
struct TransferEnd : wire::Side {
  /// Null for the host's ordinary memory.
  ProgramBuffer* buffer = nullptr;
  QString name;
  bool onDevice = false;
  /// From its first byte to its last. It saturates.
  wire::Size reach = 0;

  /// Otherwise the program itself has allocated its bytes.
  bool isCudas() const { return buffer != nullptr && buffer->kind != wire::Memory::Registered; }
  wire::Size offsetOf(wire::Size slice, wire::Size row) const {
    return address - (buffer != nullptr ? buffer->address : 0) + slice * slicePitch + row * pitch;
  }
  std::vector<DeviceSpan> spans(const wire::Box& box) const;
};

/// Names the mistakes in copies and fills, on either device. Each check gives the error that a GPU
/// has for the call, which is none for some mistakes.
class TransferChecks {
 public:
  TransferChecks(ProgramLog& log, BufferLedger& memory) : log_(log), memory_(memory) {}

  /// The destination, and then the source.
  std::pair<TransferEnd, TransferEnd> endsOf(const Caller& caller, const wire::Copy& request);
  TransferEnd endOf(const Caller& caller, const wire::Fill& request);

  wire::Error check(const Caller& caller, const wire::Copy& request, const TransferEnd& to,
                    const TransferEnd& from);
  wire::Error check(const Caller& caller, const wire::Fill& request, const TransferEnd& to);

 private:
  TransferEnd endOf(const wire::Side& side, const wire::Box& box, const QString& variable);
  wire::Error checkDirection(const Caller& caller, wire::Direction direction, const TransferEnd& to,
                             const TransferEnd& from);
  wire::Error checkEnd(const Caller& caller, const TransferEnd& end, const wire::Box& box,
                       bool written);
  void checkLength(const Caller& caller, const TransferEnd& end, const wire::Box& box);

  ProgramLog& log_;
  BufferLedger& memory_;
};

inline bool isEmpty(const wire::Box& box) {
  return box.width == 0 || box.height == 0 || box.depth == 0;
}

}  // namespace kernelpad::runtime
