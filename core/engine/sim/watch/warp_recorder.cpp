#include "core/engine/sim/watch/warp_recorder.h"

#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/watch/access_record.h"

namespace kernelpad::sim {
namespace {

constexpr qint64 kMostStepsEachSide = 128;
constexpr qint64 kMostSharedBytesEachSide = qint64{4} << 20;

WarpState stateOf(const Warp& warp) {
  if (warp.live == 0) return WarpState::Exited;
  const bool waits = !warp.paths.empty() && std::ranges::all_of(warp.paths, [](const Path& path) {
    return path.state >= Path::State::AtBarrier;
  });
  return waits ? WarpState::AtBarrier : WarpState::Running;
}

bool waitsAtBarrier(const Instruction& instruction) {
  if (instruction.action == Action::AsyncMeeting)
    return asyncOperationOf(instruction) <= AsyncOperation::AwaitCluster;
  return instruction.action == Action::Barrier && instruction.collective != Collective::Arrive;
}

/// The line of the first instruction from here on that has one.
int nextLineOf(const Plan& plan, const Path& path) {
  const Instruction* next = path.next;
  while (path.frame->siteOf(*next) == 0 && next->action < Action::Branch) ++next;
  return plan.lineOf(path.frame->siteOf(*next)).value_or(0);
}

}  // namespace

WarpRecorder::WarpRecorder(const Plan& plan, const TraceQuery& query)
    : plan_(plan),
      query_(query),
      reach_(std::min(kMostStepsEachSide,
                      kMostSharedBytesEachSide / static_cast<qint64>(2 * plan.sharedBytes() + 1))) {
  trace_.place = query.place;
  for (const auto& [variable, offset] : plan.kernel->shared) {
    const u64 bytes =
        variable->kind == SharedVariable::Kind::Dynamic ? plan.dynamicSharedBytes : variable->bytes;
    if (variable->kind != SharedVariable::Kind::Reserved && bytes > 0)
      trace_.sharedArrays.append(
          {variable->name, static_cast<qint64>(offset), static_cast<qint64>(bytes)});
  }
}

void WarpRecorder::copyShared(const Block& block) {
  const auto update = [this](QByteArray& copy, const std::vector<u8>& bytes) {
    const QByteArrayView now(bytes.data(), static_cast<qsizetype>(plan_.sharedBytes()));
    if (now != copy) copy = now.toByteArray();
  };
  if (trace_.sharedArrays.isEmpty() || (trace_.found && trace_.total > trace_.sought + reach_))
    return;
  update(shared_, block.shared.data);
  update(sharedWritten_, block.shared.states);
  open_->shared = shared_;
  open_->sharedWritten = sharedWritten_;
}

void WarpRecorder::open(const Step& step, int line) {
  close();
  ended_ = false;
  open_ = WarpStep{line, step.lanes, step.warp.live, QList<int>(kLanes)};
  for (const Path& path : step.warp.paths) {
    for (const int lane : Lanes(path.lanes)) open_->waitingAt[lane] = nextLineOf(plan_, path);
  }
  for (const Warp& warp : step.block.warps)
    open_->warps.append(&warp == &step.warp ? WarpState::Running : stateOf(warp));
  copyShared(step.block);
}

bool WarpRecorder::isSought(const WarpStep& step) const {
  using Seek = TraceQuery::Seek;
  if (query_.seek == Seek::Step) return trace_.total == query_.step;
  if (query_.seek == Seek::Instant || trace_.total <= query_.step) return false;
  return query_.seek == Seek::Barrier
             ? step.barrier
             : step.line == query_.line && (step.line != previousLine_ || step.access);
}

void WarpRecorder::close() {
  if (!open_) return;
  if (!trace_.found) {
    trace_.sought = trace_.total;
    trace_.found = isSought(*open_);
  }
  previousLine_ = open_->line;
  if (trace_.total++ <= trace_.sought + reach_) kept_.push_back(std::move(*open_));
  open_.reset();
  for (; trace_.first < trace_.sought - reach_; ++trace_.first) kept_.pop_front();
}

void WarpRecorder::noteBranch(const Step& step) {
  const Instruction& instruction = step.instruction;
  Mask taking = step.lanes;
  if (instruction.guard)
    taking &= trueLanes(step.read(*instruction.guard)) ^ (instruction.guardNegated ? kAllLanes : 0);
  if (taking != step.lanes) open_->branching = taking;
  // Each turn of a loop on one line is a step.
  ended_ = open_->branching != 0 || (taking != 0 && instruction.edges.front().backward);
}

void WarpRecorder::beforeInstruction(const Step& step) {
  const Instruction& instruction = step.instruction;
  if (follows(step)) {
    const int line = plan_.lineOf(step.site).value_or(open_ ? open_->line : 0);
    const bool touches =
        instruction.action >= Action::Load && instruction.action <= Action::AsyncCopy &&
        instruction.access.space != Space::Parameter && instruction.access.space != Space::Local;
    if (open_ && open_->line == 0 && !open_->access && !ended_) open_->line = line;
    if (!open_ || ended_ || line != open_->line || step.lanes != open_->active ||
        (touches && open_->access))
      open(step, line);
    if (waitsAtBarrier(instruction)) {
      ended_ = open_->barrier = true;
      open_->warps[step.warp.index] = WarpState::AtBarrier;
    }
    if (instruction.action == Action::Branch) noteBranch(step);
  }
  if (query_.seek != TraceQuery::Seek::Instant ||
      step.block.steps != static_cast<u64>(query_.place.instructions))
    return;
  trace_.found = true;
  trace_.sought = trace_.total;
  if (!query_.place.warp) trace_.place.warp = step.warp.index;
}

void WarpRecorder::onAccess(const Step& step, const Located& located, u32 bytes,
                            WarpAccess::Kind kind) {
  if (!follows(step)) return;
  std::optional<WarpAccess> access = recordAccess(step, located, bytes, kind);
  if (!access) return;
  // An asynchronous copy both reads and writes.
  if (open_->access) open(step, open_->line);
  open_->access = std::move(access);
}

void WarpRecorder::afterInstruction(const Step& step) {
  const Action action = step.instruction.action;
  if (follows(step) && action >= Action::Store && action <= Action::Async) copyShared(step.block);
}

WarpTrace WarpRecorder::finish() {
  close();
  for (WarpStep& step : kept_) trace_.steps.append(std::move(step));
  for (qsizetype at = trace_.steps.size() - 1; at > 0; --at) {
    WarpStep& step = trace_.steps[at];
    if (step.shared.isSharedWith(trace_.steps[at - 1].shared) &&
        step.sharedWritten.isSharedWith(trace_.steps[at - 1].sharedWritten))
      step.shared = step.sharedWritten = {};
  }
  return trace_;
}

void WriterSearch::onAccess(const Step& step, const Located& located, u32 bytes,
                            WarpAccess::Kind kind) {
  if (kind == WarpAccess::Kind::Load) return;
  for (const int lane : Lanes(located.global)) {
    if (located.addresses[lane] < address_ + bytes_ && address_ < located.addresses[lane] + bytes)
      last_ = {step.block.moment().instant(step.warp.index), lane};
  }
}

void WriterSearch::onBulkWrite(const Step& step, u64 address, u32 bytes) {
  if (address < address_ + bytes_ && address_ < address + bytes)
    last_ = {step.block.moment().instant(step.warp.index), firstLane(step.lanes)};
}

}  // namespace kernelpad::sim
