#include "core/sim/machine/definedness.h"

#include "core/sim/machine/addresses.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kEveryBit = ~u64{0};

/// A stack address names a different byte in each thread.
std::pair<u64, int> originKey(const Step& step, int lane, u64 address) {
  return {address, layout::slotOf(address) == layout::kLocalSlot ? step.thread(lane) : -1};
}

/// Runs the operation on the undefined bits in place of the values that it moves.
Row movedBits(const Step& step, size_t moved, Mask lanes) {
  std::array<Row, 2> bits{};
  Inputs inputs;
  for (size_t index = 0; index < inputs.size(); ++index)
    inputs[index] = index < moved ? &bits[index] : &step.source(index);
  for (size_t index = 0; index < moved; ++index)
    for (const int lane : Lanes(lanes))
      bits[index][lane] = step.frame.doubts.of(step.instruction.sources[index], lane).bits;
  Row result;
  step.instruction.arithmetic.operation(inputs, step.instruction.mode, lanes, result);
  return result;
}

Doubt resultDoubt(const Step& step, int lane, size_t moved, u64 movedResult) {
  std::array<Doubt, 4> in;
  Doubt out;
  for (size_t index = in.size(); index-- > 0;) {
    in[index] = step.frame.doubts.of(step.instruction.sources[index], lane);
    if (in[index].bits != 0) out = {out.bits | in[index].bits, in[index].origin};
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

QString originText(const Step& step, const Origin& origin) {
  if (origin.cause == Origin::Cause::Shuffle)
    return QString("shuffles a value from lane %1, which takes no part in the shuffle")
        .arg(origin.address);
  return "reads " + placeName(step, origin.address, origin.bytes) +
         (origin.cause == Origin::Cause::InFlight
              ? " before the asynchronous copy to it has been waited for"
              : ", which nothing has written");
}

}  // namespace

void writeWithDoubts(const Step& step, const Row& result) {
  const Instruction& instruction = step.instruction;
  Mask doubtful = 0;
  for (const Operand& source : instruction.sources) doubtful |= step.frame.doubts.lanes(source);
  doubtful &= step.lanes;
  if (doubtful == 0) {
    step.write(instruction.results[0], result);
    return;
  }
  size_t moved = 0;
  if (instruction.arithmetic.spread >= Spread::MovesOne)
    moved = instruction.arithmetic.spread == Spread::MovesOne ? 1 : 2;
  const Row bits = moved != 0 ? movedBits(step, moved, doubtful) : Row{};
  DoubtRow doubts;
  for (const int lane : Lanes(doubtful)) doubts[lane] = resultDoubt(step, lane, moved, bits[lane]);
  step.write(instruction.results[0], result);
  for (const int lane : Lanes(doubtful))
    step.frame.doubts.set(instruction.results[0], lane, doubts[lane]);
}

void reportUndefined(const Step& step, int lane, const Origin& origin, const char* use) {
  const Plan& plan = step.plan();
  step.block.effects->findings.add(
      {Findings::Check::UndefinedUse, origin.site}, step.block.moment(), [&] {
        const QString user = origin.thread == step.thread(lane)
                                 ? "It"
                                 : sentence(plan.threadName(step.thread(lane)));
        const QString text =
            QString("%1 %2. %3 uses the value %4%5.")
                .arg(plan.who(origin.thread, step.block.index), originText(step, origin), user, use,
                     origin.site == step.site ? QString() : plan.onLine(step.site));
        return Fault{Fault::Kind::Uninitialised, sentence(text),
                     plan.lineOf(origin.site != 0 ? origin.site : step.site)};
      });
}

Doubt loadedDoubt(const Step& step, int lane, u64 address, const u8* states, u32 bytes) {
  Doubt doubt;
  for (u32 byte = bytes; byte-- > 0;) {
    if (states[byte] == Written) continue;
    doubt.bits |= u64{0xff} << (8 * byte);
    doubt.origin = {address, step.site, static_cast<u16>(step.thread(lane)), static_cast<u8>(bytes),
                    states[byte] == InFlight ? Origin::Cause::InFlight : Origin::Cause::Unwritten};
    if (states[byte] == Copied)
      doubt.origin = step.block.origins[originKey(step, lane, address + byte)];
  }
  return doubt;
}

void storeDoubt(const Step& step, int lane, u64 address, u8* states, u32 bytes,
                const Doubt& doubt) {
  for (const int byte : Lanes(undefinedBytes(doubt, bytes))) {
    states[byte] = Copied;
    step.block.origins[originKey(step, lane, address + byte)] = doubt.origin;
  }
}

u8 undefinedBytes(const Doubt& doubt, u32 bytes) {
  u8 undefined = 0;
  for (u32 byte = 0; byte < bytes; ++byte)
    if (((doubt.bits >> (8 * byte)) & 0xffU) != 0) undefined |= 1U << byte;
  return undefined;
}

}  // namespace kernelpad::sim
