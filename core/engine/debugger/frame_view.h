#pragma once

#include "core/engine/debugger/step_watcher.h"

namespace kernelpad::sim {

/// The variables of one call, and memory as its lanes see it, while a warp stands at a step.
class FrameView {
 public:
  struct Variable {
    ShownValue::Kind kind = ShownValue::Kind::Local;
    std::string name;
    u64 line = 0;
    const ptx::DebugType* type = nullptr;
    /// Generic, and the same in all lanes. Absent if the compiler does not say.
    std::optional<u64> address;
    /// Null for one that is not the function's own.
    const ptx::StatementRange* scope = nullptr;
    /// False while the call stands before its declaration.
    bool declared = true;
  };

  /// `frame` is the step's or one that called it, and is at `instruction`. It keeps references.
  FrameView(const SourceMap& map, const Step& step, const Frame& frame,
            const Instruction& instruction);

  const SourceMap& map() const { return map_; }
  const Step& step() const { return step_; }
  const SourceMap::Code& code() const { return map_.codeOf(*frame_.function); }
  /// Those of the function that are in scope. One that hides another comes after it.
  const std::vector<Variable>& locals() const { return locals_; }
  /// Absent for a shared one that the kernel lacks.
  std::optional<Variable> variableOf(const SourceMap::Global& global) const;
  /// The kernel's shared variables that the debug information lacks, as arrays of raw words.
  std::vector<Variable> untypedShared() const;

  /// Known if the lane has a thread that has not exited.
  ValueState presenceOf(int lane) const;
  /// Known if, besides, the lane is in this call and in the scope.
  ValueState presenceIn(const ptx::StatementRange& scope, int lane) const;
  /// Absent unless all the bytes lie in one buffer, shared variable or stack.
  std::optional<ByteView> bytesAt(u64 address, u64 count, int lane) const;
  /// The shared variable of this block that an address lies in or nearest to, or null.
  const SharedPlacement* sharedNear(u64 address) const;
  /// "x + 12", "&sum" or "null". `unit` is the size of what it points to.
  QString pointerText(u64 address, u64 unit) const;

 private:
  std::optional<Variable> localOf(const ptx::ScopedVariable& variable, int line) const;
  const ptx::DebugType* sized(const ptx::DebugType* type) const;
  u64 bytesOf(const SharedPlacement& placement) const;
  QString localPointerText(u64 address, u64 unit) const;

  const SourceMap& map_;
  const Step& step_;
  const Frame& frame_;
  /// Where each lane is in the call's function; kNoStatement if it is not in this call.
  std::array<u32, kLanes> statements_{};
  Mask live_ = liveLanesOf(map_, step_);
  std::vector<Variable> locals_;
};

inline u64 addressOf(const SharedPlacement& placement) {
  return layout::kSharedWindow + placement.variable->address;
}

}  // namespace kernelpad::sim
