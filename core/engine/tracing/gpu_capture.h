#pragma once

#include "core/engine/runtime/program_device.h"
#include "core/engine/tracing/record_stream.h"

namespace kernelpad::tracing {

/// Counts the launches that tracers offer, and reads the data of the one that is chosen.
class GpuCapture {
 public:
  explicit GpuCapture(const runtime::ProgramSurroundings& around) : around_(around) {}

  /// Answers a records::Offered. After the chosen one, it throws EndOfProgram.
  void take(const TracerRecord& offer, RecordStream& stream);

 private:
  const runtime::ProgramSurroundings& around_;
  /// Those of the chosen kernel so far.
  qint64 launches_ = 0;
};

}  // namespace kernelpad::tracing
