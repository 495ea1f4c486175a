#pragma once

#include "core/engine/sim/machine/block.h"

namespace kernelpad::sim {

/// One instruction as some lanes of a warp run it.
struct Step {
  Block& block;
  Warp& warp;
  Frame& frame;
  const Instruction& instruction;
  /// Those whose guard holds.
  Mask lanes;
  u32 site;

  const Plan& plan() const { return *block.plan; }
  SiteCounts& counts() const { return block.effects->counts[site]; }
  int thread(int lane) const { return warp.index * kLanes + lane; }
  QString who(int lane) const { return plan().who(thread(lane), block.index); }

  const Row& read(Operand operand) const {
    if (operand.isRegister()) return frame.registers[operand.index];
    if (operand.bank == Operand::Bank::Constant) return frame.function->constants[operand.index];
    return warp.specials[operand.index];
  }

  const Row& source(size_t index) const { return read(instruction.sources[index]); }

  /// The lanes' values become defined.
  void write(Operand result, const Row& values) const {
    Row& row = frame.registers[result.index];
    if (lanes == kAllLanes)
      row = values;
    else
      copyLanes(values, lanes, row);
    frame.taints.clear(result, lanes);
  }

  Step with(Mask some) const { return {block, warp, frame, instruction, some, site}; }

  FaultParty party(int lane) const { return {static_cast<qint64>(block.index), thread(lane)}; }

  /// The message is the thread's name, then `what`.
  Fault faultOf(Fault::Kind kind, int lane, const QString& what) const {
    Fault fault = plan().faultAt(kind, who(lane) + ' ' + what, site);
    if (instruction.siteInHeader != 0)
      fault.inHeader = plan().program->symbols().headerOf(instruction.siteInHeader);
    fault.instant = block.moment().instant(warp.index);
    fault.parties = {party(lane)};
    return fault;
  }

  /// Ends the launch.
  [[noreturn]] void fail(Fault::Kind kind, int lane, const QString& what) const {
    throw Fatal{faultOf(kind, lane, what)};
  }
};

/// The step that a path is waiting at.
inline Step stepAt(Block& block, Warp& warp, const Path& path) {
  return {block, warp, *path.frame, *path.next, path.lanes, path.frame->siteOf(*path.next)};
}

}  // namespace kernelpad::sim
