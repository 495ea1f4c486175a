#include "core/engine/debugger/step_watcher.h"

#include "core/engine/sim/code/async_operation.h"

namespace kernelpad::sim {
namespace {

void forgetVariable(const Step& step, const ptx::ScopedVariable& variable) {
  const Function& function = *step.frame.function;
  const u64 offset = function.depotOffset + variable.offset;
  if (offset + variable.type->bytes > function.stackBytes) return;
  for (const int lane : Lanes(step.lanes))
    std::fill_n(step.warp.stacks[lane].states + step.frame.stackOffset + offset,
                variable.type->bytes, Unwritten);
}

}  // namespace

std::optional<Stop> StopFinder::see(const Step& step, const SourceMap::Statement& statement) {
  const u32 index = step.instruction.statement;
  const int depth = step.frame.depth;
  if (index != 0 && !statement.stops) return std::nullopt;
  if (step.lanes == latest_.lanes && depth == latest_.depth && statement.at == latest_.at &&
      index >= latestStatement_) {
    latestStatement_ = index;
    return std::nullopt;
  }
  if (std::cmp_greater_equal(depth, marks_.size())) marks_.resize(depth + 1);
  for (const int lane : Lanes(std::exchange(latest_.lanes, 0)))
    marks_[latest_.depth][lane].last = latestStatement_;
  std::array<Mark, kLanes>& marks = marks_[depth];
  for (const int lane : Lanes(index == 0 ? step.lanes : 0)) marks[lane] = {};
  if (!statement.stops) return std::nullopt;

  bool starts = false;
  bool resumes = false;
  for (const int lane : Lanes(step.lanes)) {
    Mark& mark = marks[lane];
    if (mark.at != statement.at || (index < mark.last && index >= mark.first)) {
      mark = {statement.at, index};
      starts = true;
    }
    resumes = std::exchange(depths_[lane], depth) > depth || resumes;
  }
  latest_ = {count_, step.block.steps, statement.at, step.lanes, depth, !starts};
  latestStatement_ = index;
  if (!starts && !resumes) return std::nullopt;
  ++count_;
  return latest_;
}

void StepWatcher::beforeInstruction(const Step& step) {
  const SourceMap::Statement* statement = map_.statementOf(*step.frame.function, step.instruction);
  if (statement != nullptr)
    for (const ptx::ScopedVariable* variable : statement->begun) forgetVariable(step, *variable);
  if (!follows(step)) return;
  if (statement != nullptr) {
    auto& [block, finder] = finders_[&step.warp];
    if (std::exchange(block, step.block.index) != step.block.index) finder = {};
    if (const std::optional<Stop> stop = finder.see(step, *statement)) onStop(step, *stop);
  }
  onInstruction(step);
}

bool isOfWarp(const Step& step, const DebugPlace& place) {
  return step.warp.index == place.warp && step.block.index == static_cast<u64>(place.block);
}

bool waitsAtBarrier(const Instruction& instruction) {
  if (instruction.action == Action::AsyncMeeting)
    return asyncOperationOf(instruction) <= AsyncOperation::AwaitCluster;
  return instruction.action == Action::Barrier && instruction.collective != Collective::Arrive;
}

std::pair<const Frame*, const Instruction*> usersFrame(const SourceMap& map, const Frame* frame,
                                                       const Instruction* instruction) {
  while (frame != nullptr && map.codeOf(*frame->function).statements.empty())
    std::tie(frame, instruction) = std::pair(frame->caller.get(), frame->call);
  return {frame, instruction};
}

int nextLineOf(const SourceMap& map, const Path& path) {
  auto [frame, next] = usersFrame(map, path.frame.get(), path.next);
  if (frame == nullptr) return 0;
  const std::vector<Instruction>& code = frame->function->code;
  // Jumps may go round in a circle.
  for (size_t left = code.size(); left > 0 && next != &code.back(); --left) {
    const SourceMap::Statement* statement = map.statementOf(*frame->function, *next);
    if (statement != nullptr && statement->stops) return statement->at.line;
    if (next->action == Action::Return || next->action == Action::Exit) break;
    next = next->action == Action::Branch ? &code[next->edges.front().target] : next + 1;
  }
  return 0;
}

Mask liveLanesOf(const SourceMap& map, const Step& step) {
  Mask live = step.warp.live;
  for (const Path& path : step.warp.paths)
    if (path.frame->depth == 0 && nextLineOf(map, path) == 0) live &= ~path.lanes;
  return live;
}

}  // namespace kernelpad::sim
