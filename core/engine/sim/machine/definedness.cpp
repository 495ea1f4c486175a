#include "core/engine/sim/machine/definedness.h"

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/inspection.h"
#include "core/engine/sim/machine/addresses.h"
#include "core/engine/sim/machine/cluster.h"
#include "core/engine/sim/machine/synchronisation.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kEveryBit = ~u64{0};

/// A stack address names a different byte in each thread.
Origin& originAt(const Step& step, int lane, u64 address) {
  if (layout::slotOf(address) == layout::kLocalSlot)
    return step.block.origins[{address, step.thread(lane)}];
  Block& owner = ownerOf(step, address);
  return owner.origins[{&owner == &step.block ? address : layout::inOwnBlock(address), -1}];
}

/// Runs the operation on the undefined bits in place of the values that it moves.
Row movedBits(const Step& step, size_t moved, Mask lanes) {
  std::array<Row, 2> bits{};
  Inputs inputs;
  for (size_t index = 0; index < inputs.size(); ++index)
    inputs[index] = index < moved ? &bits[index] : &step.source(index);
  for (size_t index = 0; index < moved; ++index)
    for (const int lane : Lanes(lanes))
      bits[index][lane] = step.frame.taints.of(step.instruction.sources[index], lane).bits;
  Row result;
  step.instruction.arithmetic.operation(inputs, step.instruction.mode, lanes, result);
  return result;
}

Taint resultTaint(const Step& step, int lane, size_t moved, u64 movedResult) {
  std::array<Taint, 4> in;
  Taint out;
  for (size_t index = in.size(); index-- > 0;) {
    in[index] = step.frame.taints.of(step.instruction.sources[index], lane);
    if (in[index].bits != 0) out = {out.bits | in[index].bits, in[index].origin};
  }
  static const Operation kCopy = bitArithmetic("mov").operation;
  if (step.instruction.arithmetic.operation != kCopy) {
    out.origin.altered = true;
    if (out.origin.site == 0) out.origin.site = step.site;
  }
  const Spread spread = step.instruction.arithmetic.spread;
  if (spread == Spread::And || spread == Spread::Or) {
    // A defined 0 decides an and, and a defined 1 an or.
    const u64 flip = spread == Spread::Or ? kEveryBit : 0;
    out.bits &=
        ((step.source(0)[lane] ^ flip) | in[0].bits) & ((step.source(1)[lane] ^ flip) | in[1].bits);
    return out;
  }
  if (spread == Spread::Bitwise) return out;
  if (spread == Spread::Select && in[2].bits == 0)
    return in[(step.source(2)[lane] & 1U) != 0 ? 0 : 1];
  u64 steering = 0;
  for (size_t index = moved; index < in.size(); ++index) steering |= in[index].bits;
  if (steering == 0) return {movedResult, out.origin};
  out.bits = spread == Spread::Upwards ? out.bits | -out.bits : kEveryBit;
  out.origin.computed = true;
  return out;
}

QString shuffleText(const Origin& origin) {
  const auto mask = static_cast<Mask>(origin.address >> 32);
  const auto lane = static_cast<int>(origin.address % kLanes);
  return QString("shuffles a value from lane %1, which %2")
      .arg(lane)
      .arg(hasLane(mask, lane) ? "the mask " + maskText(mask) + " names but which never calls it"
                               : "the mask " + maskText(mask) + " leaves out");
}

QString unsetText(const Step& step, const Origin& origin) {
  if (origin.variable == kUnnamedVariable) return "reads a value that nothing has set";
  const ptx::SourceVariable& variable =
      step.plan().program->symbols().sourceVariables()[origin.variable - 1];
  QString name = QString::fromStdString(variable.name);
  if (variable.elementBytes != 0)
    name = elementName(name, static_cast<i64>(origin.address), variable.elementBytes);
  if (origin.bytes < (variable.elementBytes != 0 ? variable.elementBytes : variable.bytes))
    name.prepend("a part of ");
  return "reads " + name + " before it is set";
}

/// Names the source variable at the origin's address, if there is one.
void findVariable(const Step& step, Origin& origin) {
  const u64 place = origin.address - layout::kStackBase;
  const Frame* frame = &step.frame;
  while (frame->caller && place < frame->stackOffset) frame = frame->caller.get();
  for (const auto& [number, slot] : frame->function->variables) {
    const u64 offset = place - frame->stackOffset - slot.offset;
    if (offset >= slot.bytes) continue;
    origin.address = offset;
    origin.variable = number;
    return;
  }
}

QString originText(const Step& step, const Origin& origin) {
  if (origin.cause == Origin::Cause::Shuffle) return shuffleText(origin);
  if (origin.variable != kNoVariable) return unsetText(step, origin);
  return "reads " + placeName(step, origin.address, origin.bytes) +
         (origin.cause == Origin::Cause::InFlight
              ? " before the asynchronous copy to it has been waited for"
              : ", which nothing has written");
}

}  // namespace

void writeWithTaints(const Step& step, const Row& result) {
  const Instruction& instruction = step.instruction;
  Mask tainted = 0;
  for (const Operand& source : instruction.sources) tainted |= step.frame.taints.lanes(source);
  tainted &= step.lanes;
  if (tainted == 0) {
    step.write(instruction.results[0], result);
    return;
  }
  size_t moved = 0;
  if (instruction.arithmetic.spread >= Spread::MovesOne)
    moved = instruction.arithmetic.spread == Spread::MovesOne ? 1 : 2;
  const Row bits = moved != 0 ? movedBits(step, moved, tainted) : Row{};
  TaintRow taints;
  for (const int lane : Lanes(tainted)) taints[lane] = resultTaint(step, lane, moved, bits[lane]);
  step.write(instruction.results[0], result);
  for (const int lane : Lanes(tainted))
    step.frame.taints.set(instruction.results[0], lane, taints[lane]);
}

void reportUnset(const Step& step, int lane, u32 variable, u32 site,
                 const std::function<QString()>& describe) {
  const Symbols& symbols = step.plan().program->symbols();
  // A variable has a number in each function that it is inlined into, but one declaration.
  Findings::Topic topic{Findings::Check::UnsetValue, site};
  if (variable != kUnnamedVariable) {
    const ptx::SourceVariable& declared = symbols.sourceVariables()[variable - 1];
    topic = {Findings::Check::UnsetVariable,
             static_cast<u32>(mix(declared.line, std::hash<std::string>()(declared.name)))};
  }
  step.block.effects->findings.add(topic, step.block.moment(), [&] {
    return symbols.placed({.kind = Fault::Kind::Uninitialised,
                           .message = sentence(describe()),
                           .warning = true,
                           .asWritten = true,
                           .parties = {step.party(lane)}},
                          site);
  });
}

void reportUndefined(const Step& step, int lane, const Origin& origin, const char* use) {
  const Plan& plan = step.plan();
  const u32 site = origin.site != 0 ? origin.site : step.site;
  const auto describe = [&] {
    const QString user =
        origin.thread == step.thread(lane) ? "It" : sentence(plan.threadName(step.thread(lane)));
    return QString("%1 %2. %3 uses the value %4%5.")
        .arg(plan.who(origin.thread, step.block.index), originText(step, origin), user, use,
             site == step.site ? QString() : plan.onLine(step.site));
  };
  if (origin.variable != kNoVariable) reportUnset(step, lane, origin.variable, site, describe);
  // The first pass knows better which other values matter: here, even a choice is a branch.
  const ptx::Annotations& build = plan.program->symbols().annotations();
  if (build.secondPass && (!build.forDebugger || origin.variable != kNoVariable)) return;
  step.block.effects->findings.add(
      {Findings::Check::UndefinedUse, origin.site}, step.block.moment(), [&] {
        const bool shuffled = origin.cause == Origin::Cause::Shuffle;
        return plan.program->symbols().placed(
            {.kind = shuffled ? Fault::Kind::Barrier : Fault::Kind::Uninitialised,
             .message = sentence(describe()),
             .asWritten = !shuffled && layout::slotOf(origin.address) == layout::kLocalSlot,
             .address = shuffled ? std::nullopt : std::optional<quint64>(origin.address),
             .parties = {{static_cast<qint64>(step.block.index), origin.thread}}},
            site);
      });
}

Taint loadedTaint(const Step& step, int lane, u64 address, const u8* states, u32 bytes) {
  Taint taint;
  std::optional<u32> first;
  for (u32 byte = bytes; byte-- > 0;) {
    if (states[byte] == Written) continue;
    taint.bits |= u64{0xff} << (8 * byte);
    first = byte;
  }
  if (!first) return taint;
  if (states[*first] == Copied) {
    taint.origin = originAt(step, lane, address + *first);
    return taint;
  }
  taint.origin = {
      .address = address,
      .site = step.site,
      .thread = static_cast<u16>(step.thread(lane)),
      .bytes = static_cast<u8>(bytes),
      .cause = states[*first] == InFlight ? Origin::Cause::InFlight : Origin::Cause::Unwritten};
  if (layout::slotOf(address) == layout::kLocalSlot) findVariable(step, taint.origin);
  return taint;
}

void storeTaint(const Step& step, int lane, u64 address, u8* states, u32 bytes,
                const Taint& taint) {
  Origin origin = taint.origin;
  if (origin.site == 0) origin.site = step.site;
  for (const int byte : Lanes(undefinedBytes(taint, bytes))) {
    states[byte] = Copied;
    originAt(step, lane, address + byte) = origin;
  }
}

u8 undefinedBytes(const Taint& taint, u32 bytes) {
  u8 undefined = 0;
  for (u32 byte = 0; byte < bytes; ++byte)
    if (((taint.bits >> (8 * byte)) & 0xffU) != 0) undefined |= 1U << byte;
  return undefined;
}

}  // namespace kernelpad::sim
