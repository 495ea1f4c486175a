#pragma once

#include "core/run/fault.h"
#include "core/sim/code/function.h"
#include "core/sim/code/symbols.h"

namespace kernelpad::sim {

/// A shared variable as one kernel lays it out.
struct SharedPlacement {
  const SharedVariable* variable = nullptr;
  /// In the block's shared memory. It decides the banks.
  u64 offset = 0;
};

/// A kernel with all that it can reach decoded.
struct Kernel {
  const Function* entry = nullptr;
  std::optional<u64> maxThreads;
  /// A dynamic array is the last.
  std::vector<SharedPlacement> shared;
  /// As CUDA reports it, without what is reserved.
  u64 staticSharedBytes = 0;
  u64 dynamicSharedOffset = 0;
  /// Why it cannot be launched.
  std::optional<Fault> refusal;
};

/// A module's code. Each function is decoded when a kernel that can reach it is first asked for.
class Program {
 public:
  /// Throws ptx::SyntaxError.
  Program(std::string_view text, const QString& sourceName);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const ptx::Module& syntax() const { return syntax_; }
  Symbols& symbols() { return symbols_; }
  const Symbols& symbols() const { return symbols_; }

  /// Null if there is none. The module's variables must have been placed.
  const Kernel* kernel(const std::string& name);
  /// Null unless it is a device function that has been decoded in full.
  const Function* function(u64 index) const;

 private:
  const Function& decoded(u32 index);
  std::vector<u32> addressedFunctions() const;
  void layOutShared(const std::set<u32>& variables, Kernel& kernel) const;

  ptx::Module syntax_;
  Symbols symbols_;
  std::vector<std::unique_ptr<Function>> functions_;
  std::map<u32, Kernel> kernels_;
};

}  // namespace kernelpad::sim
