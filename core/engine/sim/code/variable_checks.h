#pragma once

#include "core/engine/sim/code/builder.h"

namespace kernelpad::sim {

/// Adds to one function of the second pass the steps that watch its source variables.
class VariableChecks {
 public:
  explicit VariableChecks(Builder& builder);

  /// These two go round the decoding of each statement.
  void before(const ptx::Statement& statement);
  void after(const ptx::Statement& statement);
  /// Once the code is whole, and its edges count instructions.
  void markUnsetRegisters();

 private:
  /// An element outside an array that a line names with a constant index.
  struct Overrun {
    u32 variable = 0;
    /// In the depot.
    Slot element;
  };

  void trust(Operand operand);
  void findOverruns(u32 number);
  void tagOverrun(const ptx::Statement& statement);

  Builder* builder_;
  /// Variables' numbers, by their offsets in the depot and by the names of their registers.
  std::map<u64, u32> inDepot_;
  std::map<std::string, u32> inRegisters_;
  std::set<u32> suspectSites_;
  /// By line.
  std::multimap<u64, Overrun> overruns_;
};

}  // namespace kernelpad::sim
