#pragma once

#include <vector>

#include "core/engine/runtime/buffer_ledger.h"
#include "core/engine/tracing/record_stream.h"

namespace kernelpad::tracing {

using runtime::Caller;
using runtime::ProgramBuffer;

/// A program's memory on a GPU. CUDA gives a freed address out again, and libraries allocate
/// unseen, so what the tracer says of a call's addresses has the last word.
class GpuBuffers : public runtime::BufferLedger {
 public:
  GpuBuffers(runtime::ProgramLog& log, const Executable& executable)
      : BufferLedger(log), executable_(executable) {}

  /// Before a call is checked. With `frees`, freed pinned memory stays known although the host can
  /// still read it.
  void learn(std::vector<records::Target> targets, bool frees);
  const ProgramBuffer& allocate(const Caller& caller, const wire::Allocate& made);
  /// After a free that succeeded. Gives the buffer as it was, if it was known.
  std::optional<ProgramBuffer> free(const Caller& caller, wire::Address address);

  ProgramBuffer* near(wire::Address address) override;
  bool isDeviceAddress(wire::Address address) override;
  bool hostHasMemoryAt(wire::Address address) const override;
  bool hasVariable(const QString& name) const override;

 private:
  void clear(wire::Span span);

  const Executable& executable_;
  std::vector<records::Target> targets_;
};

}  // namespace kernelpad::tracing
