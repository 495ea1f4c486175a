#include "core/engine/debugger/view_taker.h"

#include "core/engine/debugger/access_record.h"
#include "core/engine/debugger/shown_values.h"

namespace kernelpad::sim {
namespace {

constexpr qsizetype kMostAccessesOfLine = 64;

WarpState stateOfWarp(const Warp& warp) {
  if (warp.live == 0) return WarpState::Exited;
  const bool waits = !warp.paths.empty() && std::ranges::all_of(warp.paths, [](const Path& path) {
    return path.state >= Path::State::AtBarrier;
  });
  return waits ? WarpState::AtBarrier : WarpState::Running;
}

}  // namespace

std::vector<std::pair<const Frame*, const Instruction*>> callsOf(const SourceMap& map,
                                                                 const Step& step) {
  std::vector<std::pair<const Frame*, const Instruction*>> calls;
  for (auto call = usersFrame(map, &step.frame, &step.instruction); call.first != nullptr;
       call = usersFrame(map, call.first->caller.get(), call.first->call))
    calls.push_back(call);
  return calls;
}

QList<SharedArray> sharedArraysOf(const Plan& plan) {
  QList<SharedArray> arrays;
  for (const auto& [variable, offset] : plan.kernel->shared) {
    const u64 bytes =
        variable->kind == SharedVariable::Kind::Dynamic ? plan.dynamicSharedBytes : variable->bytes;
    if (variable->kind != SharedVariable::Kind::Reserved && bytes > 0)
      arrays.append({variable->name, static_cast<qint64>(offset), static_cast<qint64>(bytes)});
  }
  return arrays;
}

void ViewTaker::onStop(const Step& step, const Stop& stop) {
  if (frame_ != nullptr) {
    if (stop.depth < depth_ || (stop.depth == depth_ && !stop.resumed)) throw SeenEnough{};
    return;
  }
  const Mask before = std::exchange(lanesBefore_, stop.lanes);
  if (stop.number != query_.place.step) return;
  frame_ = &step.frame;
  depth_ = stop.depth;
  view.step = {.line = stop.at.line,
               .active = stop.lanes,
               .live = liveLanesOf(map_, step),
               .waitingAt = QList<int>(kLanes),
               .rejoined = (stop.lanes & before) != 0 && (stop.lanes & ~before) != 0,
               .resumed = stop.resumed};
  view.sharedArrays = sharedArraysOf(step.plan());
  takeLanes(step);
  takeShared(step);
  takeVariables(step);
}

void ViewTaker::takeLanes(const Step& step) {
  for (const Path& path : step.warp.paths) {
    const int line = nextLineOf(map_, path);
    for (const int lane : Lanes(path.lanes)) view.step.waitingAt[lane] = line;
  }
  for (const Warp& warp : step.block.warps)
    view.step.warps.append(&warp == &step.warp ? WarpState::Running : stateOfWarp(warp));
}

void ViewTaker::takeShared(const Step& step) {
  if (view.sharedArrays.isEmpty()) return;
  const auto bytes = static_cast<qsizetype>(step.plan().sharedBytes());
  view.step.shared = QByteArrayView(step.block.shared.data.data(), bytes).toByteArray();
  view.step.sharedWritten = QByteArrayView(step.block.shared.states.data(), bytes).toByteArray();
}

void ViewTaker::takeVariables(const Step& step) {
  const auto calls = callsOf(map_, step);
  for (const auto& [frame, instruction] : calls) {
    const SourceMap::Code& code = map_.codeOf(*frame->function);
    const SourceMap::Statement* statement = map_.statementOf(*frame->function, *instruction);
    view.frames.append({code.name, map_.named(statement->at), code.first.line, code.lastLine});
  }
  view.frame = std::clamp<qint64>(query_.frame, 0, std::ssize(calls) - 1);
  const FrameView frame(map_, step, *calls[view.frame].first, *calls[view.frame].second);
  view.values = shownValues(frame, query_);
  takeArray(frame);
}

void ViewTaker::takeArray(const FrameView& frame) {
  view.array = shownArray(frame, query_.array, query_.place.lane, arrayAddress_);
  for (const ShownValue& value : std::as_const(view.values)) {
    if (!view.array && value.kind == ShownValue::Kind::Shared && value.isArray)
      view.array = shownArray(frame, value.expression, query_.place.lane, arrayAddress_);
  }
}

bool ViewTaker::isOnTheLine(const Step& step) const {
  return frame_ != nullptr && follows(step) &&
         usersFrame(map_, &step.frame, &step.instruction).first == frame_;
}

void ViewTaker::onInstruction(const Step& step) {
  if (!isOnTheLine(step)) return;
  const Instruction& instruction = step.instruction;
  if (waitsAtBarrier(instruction)) {
    view.step.barrier = true;
    view.step.warps[step.warp.index] = WarpState::AtBarrier;
  }
  if (instruction.action != Action::Branch || !instruction.guard || &step.frame != frame_ ||
      step.lanes != view.step.active)
    return;
  const Mask taking = step.lanes & (trueLanes(step.read(*instruction.guard)) ^
                                    (instruction.guardNegated ? kAllLanes : 0));
  if (taking != 0 && taking != step.lanes) view.step.branching = taking;
}

void ViewTaker::onAccess(const Step& step, const Located& located, u32 bytes,
                         WarpAccess::Kind kind) {
  if (!isOnTheLine(step)) return;
  wroteShared_ = wroteShared_ || (located.shared != 0 && kind != WarpAccess::Kind::Load);
  if (view.accesses.size() >= kMostAccessesOfLine) return;
  if (std::optional<WarpAccess> access = recordAccess(step, located, bytes, kind)) {
    access->build = WarpAccess::Build::Debug;
    view.accesses.append(std::move(*access));
  }
  if (!view.array || !view.array->shared) return;
  const auto unit = static_cast<u64>(view.array->elementBytes);
  for (const int lane : Lanes(located.shared)) {
    for (u64 byte = 0; byte < bytes; byte += unit) {
      const u64 index = (located.addresses[lane] + byte - arrayAddress_) / unit;
      if (std::cmp_less(index, view.array->texts.size()))
        view.array->touched << static_cast<qint64>(index);
    }
  }
}

void ViewTaker::afterInstruction(const Step& step) {
  if (std::exchange(wroteShared_, false)) takeShared(step);
}

}  // namespace kernelpad::sim
