#pragma once

#include "core/engine/runtime/program_memory.h"
#include "core/engine/sim/sim_module.h"

namespace kernelpad::runtime {

struct ProgramKernel {
  sim::SimModule* module = nullptr;
  const sim::Kernel* code = nullptr;
  QByteArray symbol;
  KernelLimits limits;
  /// With its namespaces and template arguments, and without.
  QString name;
  QString bareName;
  QString file;
  /// Its module has volatile stores, or atomics or fences for the whole system, so it may talk with
  /// the host as it runs.
  bool talksToHost = false;
  /// The symbols that its code names, and that of the functions that it can call.
  std::set<std::string> names;
};

/// A program's device code, loaded into the simulator, and the device that it seems to run on.
class ProgramKernels {
 public:
  ProgramKernels(const Executable& executable, ProgramMemory& memory)
      : executable_(executable), memory_(memory) {}

  Attempt<void> load();
  /// As cudaDeviceReset does. It is put off until they are used, since most programs then end.
  void resetVariables() { needsReset_ = true; }
  void finishReset();

  /// Gives the bytes of each parameter too.
  wire::Error find(const wire::FindKernel& request, const QByteArray& symbol,
                   wire::KernelFacts& facts, QByteArray& parameterBytes);
  wire::Error find(const wire::FindVariable& request, const QByteArray& symbol, wire::Span& span);
  /// Null if there is none.
  const ProgramKernel* at(wire::Size id) const {
    return id < kernels_.size() ? &kernels_[id] : nullptr;
  }

  wire::DeviceFacts device() const;
  wire::Error occupancy(const wire::Occupancy& request, int& blocks) const;

 private:
  const Executable& executable_;
  ProgramMemory& memory_;
  std::vector<std::unique_ptr<sim::SimModule>> modules_;
  std::deque<ProgramKernel> kernels_;
  bool needsReset_ = false;
};

}  // namespace kernelpad::runtime
