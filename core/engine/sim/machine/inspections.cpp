#include "core/engine/sim/machine/inspections.h"

#include "core/base/units.h"
#include "core/engine/sim/code/inspection.h"
#include "core/engine/sim/machine/addresses.h"
#include "core/engine/sim/machine/definedness.h"

namespace kernelpad::sim {
namespace {

void reportZeroDivisor(const Step& step, int lane) {
  step.block.effects->findings.add(
      {Findings::Check::DivisionByZero, step.site}, step.block.moment(), [&] {
        Fault fault = step.faultOf(
            Fault::Kind::Other, lane,
            "divides an integer by zero. The result is undefined, and a GPU carries on with it.");
        fault.warning = fault.asWritten = true;
        return fault;
      });
}

void inspectDivisor(const Step& step) {
  const Row& divisors = step.source(0);
  const u64 mask = step.instruction.mode.type.mask();
  // An undefined divisor is reported as that, where its quotient is used.
  for (const int lane : Lanes(step.lanes & ~step.frame.taints.lanes(step.instruction.sources[0]))) {
    if ((divisors[lane] & mask) != 0) continue;
    reportZeroDivisor(step, lane);
    return;
  }
}

void inspectFragmentRows(const Step& step) {
  const Instruction& instruction = step.instruction;
  const Access& access = instruction.access;
  const int lane = firstLane(step.lanes);
  const u64 address = step.source(0)[lane] + access.offset;
  const auto stride = static_cast<u32>(step.source(1)[lane]);
  const u64 strideBytes = u64{stride} * instruction.mode.type.bits / 8;
  if (address % access.bytes == 0 && strideBytes % access.bytes == 0) return;
  // An address that is out of bounds too is reported as that.
  const auto unit = static_cast<u32>(instruction.mode.type.bytes());
  Located first;
  locate(step.with(laneBit(lane)), instruction.sources[0], access.offset,
         {.space = access.space, .bytes = unit, .unit = unit, .alignment = 1}, first);
  const QString place = placeName(step, first.addresses[lane], unit);
  const QString what =
      address % access.bytes != 0
          ? QString("at %1, an address that is %2 past a multiple of %3")
                .arg(place, units::counted(static_cast<i64>(address % access.bytes), "byte"))
                .arg(access.bytes)
          : QString("at %1 with a stride of %2, which is %3 and no multiple of %4")
                .arg(place, units::counted(stride, "element"),
                     units::counted(static_cast<i64>(strideBytes), "byte"))
                .arg(access.bytes);
  step.fail(
      Fault::Kind::Misaligned, lane,
      "accesses a wmma fragment " + what +
          ". CUDA asks for an address aligned to 32 bytes, and a stride of a multiple of 16.");
}

void markUnset(const Step& step) {
  const Operand result = step.instruction.results[0];
  step.write(result, Row{});
  for (const int lane : Lanes(step.lanes))
    step.frame.taints.set(result, lane,
                          {~u64{0},
                           {.variable = static_cast<u32>(step.instruction.access.offset),
                            .thread = static_cast<u16>(step.thread(lane))}});
}

QString overrunText(const ptx::SourceVariable& variable, i64 offset, u64 accessBytes) {
  const QString name = QString::fromStdString(variable.name);
  const auto bytes = static_cast<i64>(variable.bytes);
  if (variable.elementBytes == 0)
    return QString("%1 at byte %2 of the local variable %3, which has %4.")
        .arg(units::counted(static_cast<i64>(accessBytes), "byte"), QString::number(offset), name,
             units::counted(bytes, "byte"));
  // A wide access may start inside: name its first element that is outside.
  const bool straddles = offset >= 0 && offset < bytes;
  return QString("%1%2, but the local array %3 has %4.")
      .arg(elementName(name, straddles ? bytes : offset, variable.elementBytes),
           straddles ? QString(" as part of an access of %1 bytes").arg(accessBytes) : QString(),
           name, units::counted(bytes / static_cast<i64>(variable.elementBytes), "element"));
}

void checkWithinVariable(const Step& step, int lane, u32 number, u64 address, bool writes) {
  const u64 bytes = step.instruction.access.bytes;
  // In a recursion each call has the variable, and the nearest is taken to be meant.
  std::optional<i64> nearest;
  for (const Frame* frame = &step.frame; frame != nullptr; frame = frame->caller.get()) {
    const auto found = frame->function->variables.find(number);
    if (found == frame->function->variables.end()) continue;
    const Slot slot = found->second;
    const u64 offset = address - layout::kStackBase - frame->stackOffset - slot.offset;
    if (bytes <= slot.bytes && offset <= slot.bytes - bytes) return;
    if (!nearest || std::abs(static_cast<i64>(offset)) < std::abs(*nearest))
      nearest = static_cast<i64>(offset);
  }
  const ptx::SourceVariable& variable =
      step.plan().program->symbols().sourceVariables()[number - 1];
  failAsWritten(step, lane,
                (writes ? "writes " : "reads ") +
                    (nearest ? overrunText(variable, *nearest, bytes)
                             : "the local variable " + QString::fromStdString(variable.name) +
                                   " after its function has returned."));
}

void removeTags(const Step& step, bool writes) {
  const Instruction& instruction = step.instruction;
  const size_t known = step.plan().program->symbols().sourceVariables().size();
  const Mask lanes = step.lanes & instruction.access.lanes;
  requireDefined(step.with(lanes), instruction.sources[0], "in an address");
  Row bases = step.source(0);
  for (const int lane : Lanes(lanes)) {
    const u32 number = tag::variableIn(bases[lane] | step.source(1)[lane]);
    if (number == kNoVariable || number > known) continue;
    bases[lane] = tag::removed(bases[lane]);
    checkWithinVariable(step, lane, number, bases[lane] + instruction.access.offset, writes);
  }
  // Reading shared memory also shows that a thread went on with its work, and has not just left.
  if (lanes != 0 && layout::slotOf(bases[firstLane(lanes)]) == layout::kSharedSlot)
    step.warp.lastStore = {&instruction, step.site, lanes};
  step.write(instruction.results[0], bases);
}

void reportSuspect(const Step& step) {
  const Symbols& symbols = step.plan().program->symbols();
  const auto& suspect = symbols.annotations().suspects[step.instruction.access.offset];
  const int lane = firstLane(step.lanes);
  if (suspect.variable.empty()) {
    reportZeroDivisor(step, lane);
    return;
  }
  const u32 number =
      symbols.variableNamed(suspect.variable, suspect.line, step.frame.function->index);
  reportUnset(step, lane, number, step.site, [&] {
    return QString("%1 reads %2 before it is set.")
        .arg(step.who(lane), QString::fromStdString(suspect.variable));
  });
}

}  // namespace

void inspect(const Step& step) {
  const auto what = static_cast<Inspection>(step.instruction.mode.variant);
  switch (what) {
    case Inspection::Divisor:
      if (step.plan().checked) inspectDivisor(step);
      break;
    case Inspection::FragmentRows:
      inspectFragmentRows(step);
      break;
    case Inspection::UnsetRegister:
      markUnset(step);
      break;
    case Inspection::TaggedRead:
    case Inspection::TaggedWrite:
      removeTags(step, what == Inspection::TaggedWrite);
      break;
    case Inspection::Suspect:
      reportSuspect(step);
      break;
    case Inspection::Trust:
      step.frame.taints.clear(step.instruction.sources[0], step.lanes);
      break;
  }
}

}  // namespace kernelpad::sim
