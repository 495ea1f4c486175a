#pragma once

#include <list>

#include "core/engine/sim/code/function.h"
#include "core/engine/sim/code/symbols.h"
#include "core/engine/sim/ptx/pointer_flow.h"
#include "core/model/fault.h"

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
  ptx::ClusterRules clusters;
  ptx::Annotations::Resources resources;
  /// As in Function, of any that it can reach.
  bool asynchronous = false;
  bool syncsGrid = false;
  /// A dynamic array is the last.
  std::vector<SharedPlacement> shared;
  /// As CUDA reports it, without what is reserved.
  u64 staticSharedBytes = 0;
  u64 dynamicSharedOffset = 0;
  /// Why it cannot be launched.
  std::optional<Fault> refusal;
  /// Where the pointers come from that it reads and writes through.
  ptx::PointerUse pointers;

  /// By their indices in the module. Null for all but the device functions that it can reach.
  std::vector<const Function*> functions;
  /// Kernels that share a variable may give it different offsets. So each has its own copies of the
  /// variables, and of the functions that name any.
  std::list<SharedVariable> ownVariables;
  std::list<Function> ownFunctions;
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

 private:
  const Function& decoded(u32 index);
  std::vector<u32> addressedFunctions() const;
  /// Returns each variable's address.
  std::map<u32, u64> layOutShared(const std::set<u32>& variables, const ptx::Function& entry,
                                  Kernel& kernel) const;
  void link(u32 entry, const std::set<u32>& reached, Kernel& kernel);

  ptx::Module syntax_;
  Symbols symbols_;
  std::vector<std::unique_ptr<Function>> functions_;
  std::map<u32, Kernel> kernels_;
};

}  // namespace kernelpad::sim
