#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/arithmetic/formats.h"
#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/code/inspection.h"

namespace kernelpad::sim {
namespace {

void decodeMove(Opcode& opcode, Builder& builder) {
  const Type type = opcode.takeType();
  const std::vector<Operand> sources = builder.sources(1, type);
  const std::vector<Operand> results = builder.results(0);
  const auto parts = static_cast<int>(sources.size() * results.size());
  require(builder.termCount() == 2 && (sources.size() == 1 || results.size() == 1) && parts <= 4);
  const int bits = type.width() / parts;
  if (results.size() == 1) {
    builder.move(results[0], builder.packed(sources, bits));
    if (sources.size() == 1) builder.markFusible(Fusible::Copy);
    return;
  }
  const Operand whole = builder.computed("mov", {type}, sources);
  u64 shift = 0;
  for (const Operand& result : results) {
    builder.compute(result, bitArithmetic("shr"), {kU64}, {whole, builder.constant(shift)});
    shift += bits;
  }
}

void decodePackedConversion(Builder& builder, Mode mode) {
  std::vector<Operand> parts;
  for (const size_t index : {2, 1}) {
    parts.push_back(builder.temporary());
    builder.compute(parts.back(), conversion(mode), mode, {builder.source(index, mode.from)});
  }
  if (mode.type.bits < 16) parts.push_back(builder.source(3, kU32));
  builder.move(builder.result(0), builder.packed(parts, mode.type.bits));
}

void decodeConversion(Opcode& opcode, Builder& builder) {
  Mode mode{opcode.takeType(), opcode.takeType()};
  mode.flushSubnormals = opcode.take("ftz");
  mode.saturate = opcode.take("sat");
  if (opcode.take("pack")) {
    opcode.take("b32");
    require(mode.saturate && mode.from == kS32 && mode.type.bits <= 16);
    decodePackedConversion(builder, mode);
    return;
  }
  mode.finite = mode.from.isFloat() && mode.type.isFloat() && opcode.take("satfinite");
  mode.relu = mode.from.isFloat() && mode.type.isFloat() && opcode.take("relu");
  mode.rounding = opcode.take("rna") ? Rounding::NearestAway
                                     : opcode.takeRounding().value_or(Rounding::Nearest);
  // These are newer than any GPU that the simulator has been compared with.
  require(!mode.finite || mode.type.kind != Type::Kind::TensorFloat ||
          mode.rounding == Rounding::NearestAway);
  if (const auto whole = opcode.takeOne({"rni", "rzi", "rmi", "rpi"})) {
    mode.rounding = static_cast<Rounding>(*whole);
    mode.variant = 1;
  }
  // A pair comes of a pair, or of two values.
  const size_t values = mode.type.count / mode.from.count;
  require(values > 0 && builder.termCount() == 1 + values);
  std::vector<Operand> sources{builder.source(1, mode.from)};
  if (values == 2) sources.push_back(builder.source(2, mode.from));
  builder.compute(builder.result(0), conversion(mode), mode, sources);
}

/// Only shared addresses differ from their generic form.
void decodeAddressConversion(Opcode& opcode, Builder& builder) {
  const bool fromGeneric = opcode.take("to");
  const auto space = opcode.takeSpace();
  require(space && opcode.takeType() == kU64);
  const Operand address = builder.source(1, kU64);
  if (space != Space::Shared)
    builder.move(builder.result(0), address);
  else
    builder.compute(builder.result(0), integerArithmetic(fromGeneric ? "sub" : "add"), {},
                    {address, builder.constant(layout::kSharedWindow)});
}

/// The second operand says whether other blocks' shared memory counts as shared.
u64 isInSpace(Operands x, Mode m) {
  const u64 slot = layout::slotOf(tag::removed(x.a));
  Space space = layout::holdsConstants(slot) ? Space::Constant : Space::Global;
  if (slot == layout::kSharedSlot)
    space = layout::rankIn(x.a) && x.b == 0 ? Space::Other : Space::Shared;
  if (slot == layout::kLocalSlot) space = Space::Local;
  if (slot == layout::kParameterSlot && m.variant == static_cast<u32>(Space::Parameter)) return 1;
  return m.variant == static_cast<u32>(space) ? 1 : 0;
}

void decodeSpaceTest(Opcode& opcode, Builder& builder) {
  const bool anyBlock = opcode.take("shared::cluster");
  const auto space = anyBlock ? Space::Shared : opcode.takeSpace();
  require(space.has_value());
  builder.compute(builder.result(0), {activeLanes<isInSpace>},
                  {.variant = static_cast<u32>(*space)},
                  {builder.source(1, kU64), builder.constant(anyBlock ? 1 : 0)});
}

Arithmetic comparison(Type type) {
  return type.isFloat() ? floatArithmetic("<compare>") : integerArithmetic("<compare>");
}

Mode takeComparison(Opcode& opcode) {
  // Each name's position is its set of Relation.
  auto relations = opcode.takeOne({"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu",
                                   "equ", "leu", "gtu", "neu", "geu"});
  if (!relations) relations = opcode.takeOne({"", "lo", "", "ls", "hi", "", "hs"});
  require(relations.value_or(0) != 0);
  return {.type = opcode.takeType(),
          .flushSubnormals = opcode.take("ftz"),
          .variant = static_cast<u32>(*relations)};
}

/// The outcomes of set or setp: one for each packed value, or else one and maybe its opposite.
std::vector<Operand> outcomes(Opcode& opcode, Builder& builder, Mode mode, bool withOpposite) {
  const Operand a = builder.source(1, mode.type);
  const Operand b = builder.source(2, mode.type);
  std::vector<Operand> all{builder.temporary(1)};
  builder.compute(all[0], comparison(mode.type), mode, {a, b});
  if (mode.type.count == 2) {
    const auto upper = [&](Operand pair) {
      return builder.computed("shr", {kU32}, {pair, builder.constant(16)});
    };
    all.push_back(builder.temporary(1));
    builder.compute(all[1], comparison(mode.type), mode, {upper(a), upper(b)});
  } else if (withOpposite) {
    all.push_back(builder.computed("not", {kPredicate}, {all[0]}));
  }
  const auto joint = opcode.takeOne({"and", "or", "xor"});
  require(builder.termCount() == (joint ? 4 : 3));
  if (!joint) return all;
  const Operand other = builder.source(3, kPredicate);
  for (Operand& outcome : all)
    outcome =
        builder.computed(std::array{"and", "or", "xor"}[*joint], {kPredicate}, {outcome, other});
  return all;
}

void decodeSetPredicate(Opcode& opcode, Builder& builder) {
  const Mode mode = takeComparison(opcode);
  const std::vector<Operand> results = builder.results(0);
  if (results.size() == 1 && builder.termCount() == 3) {
    builder.compute(results[0], comparison(mode.type), mode,
                    {builder.source(1, mode.type), builder.source(2, mode.type)});
    return;
  }
  require(results.size() <= 2);
  const std::vector<Operand> all = outcomes(opcode, builder, mode, results.size() == 2);
  for (size_t index = 0; index < results.size(); ++index) builder.move(results[index], all[index]);
}

void decodeSet(Opcode& opcode, Builder& builder) {
  const Type type = opcode.takeType();
  const Operand truth = builder.constant(type.isFloat() ? floatBits(1, type) : ~u64{0});
  std::vector<Operand> parts = outcomes(opcode, builder, takeComparison(opcode), false);
  for (Operand& part : parts)
    part = builder.computed("selp", {}, {truth, builder.constant(0), part});
  builder.move(builder.result(0), builder.packed(parts, 16));
}

void decodeSelectBySign(Opcode& opcode, Builder& builder) {
  const Type type = opcode.takeType();
  const Mode mode{
      .type = opcode.takeType(), .flushSubnormals = opcode.take("ftz"), .variant = Equal | Greater};
  const Operand first = builder.temporary(1);
  builder.compute(first, comparison(mode.type), mode, {builder.source(3, mode.type)});
  builder.compute(builder.result(0), bitArithmetic("selp"), {},
                  {builder.source(1, type), builder.source(2, type), first});
}

}  // namespace

bool decodeData(Opcode& opcode, Builder& builder) {
  return decodeByName({{"mov", decodeMove},
                       {"cvt", decodeConversion},
                       {"cvta", decodeAddressConversion},
                       {"isspacep", decodeSpaceTest},
                       {"setp", decodeSetPredicate},
                       {"set", decodeSet},
                       {"slct", decodeSelectBySign}},
                      opcode, builder);
}

}  // namespace kernelpad::sim
