#include <algorithm>

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/code/inspection.h"

namespace kernelpad::sim {
namespace {

size_t sourceCount(std::string_view name) {
  static constexpr std::string_view kByCount[] = {
      " abs neg not cnot popc clz bfind brev rcp sqrt rsqrt sin cos lg2 ex2 tanh testp ",
      " add addc sub subc mul mul24 div rem min max and or xor shl shr bmsk szext copysign ",
      " mad madc mad24 fma sad selp shf fns bfe prmt dp4a dp2a vabsdiff2 vabsdiff4 vshl vshr ",
      " lop3 bfi "};
  const std::string word = ' ' + std::string(name) + ' ';
  for (size_t count = 1; count <= std::size(kByCount); ++count)
    if (kByCount[count - 1].find(word) != std::string_view::npos) return count;
  return 0;
}

std::optional<Fusible> fusibleAs(std::string_view name, Mode mode) {
  if (name == "mul" && !mode.saturate) return Fusible::Product;
  if (name == "add") return Fusible::Sum;
  if (name == "sub") return Fusible::Difference;
  if (name == "neg" && !mode.saturate) return Fusible::Negation;
  return std::nullopt;
}

void decodeFloat(Opcode& opcode, Builder& builder, Mode mode, const std::vector<Operand>& sources) {
  require(mode.type.kind != Type::Kind::TensorFloat);
  const std::optional<Rounding> rounding = opcode.takeRounding();
  mode.rounding = rounding.value_or(Rounding::Nearest);
  mode.flushSubnormals = opcode.take("ftz");
  mode.saturate = opcode.take("sat");
  mode.relu = mode.type.bits == 16 && opcode.take("relu");
  if (opcode.name() == "min" || opcode.name() == "max") mode.variant = opcode.take("NaN") ? 1 : 0;
  if (opcode.name() == "testp") {
    // Zero counts as normal here.
    static constexpr u32 kClasses[] = {0b00111, 0b01000, 0b01111, 0b10000, 0b00101, 0b00010};
    const auto test =
        opcode.takeOne({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    require(test.has_value());
    mode.variant = kClasses[*test];
  }
  const std::string name = opcode.takeRest();
  const Arithmetic exact = hostArithmetic(name, mode);
  const bool onHost = exact.operation != nullptr;
  require(onHost || mode.rounding == Rounding::Nearest);
  builder.compute(builder.result(0), onHost ? exact : floatArithmetic(name), mode, sources);
  builder.function().code.back().hostRounded = mode.rounding != Rounding::Nearest;
  if (const auto part = fusibleAs(name, mode); part && !rounding) builder.markFusible(*part);
}

/// add.cc, addc, sub.cc, subc, mad.cc and madc. As on a GPU, a subtraction adds the complement, so
/// its flag means "no borrow". The compiler's 128-bit division reads that flag with addc.
void decodeCarried(Opcode& opcode, Builder& builder, Mode mode, std::vector<Operand> sources,
                   bool setsCarry) {
  const std::string_view name = opcode.name();
  require(name.starts_with("add") || name.starts_with("sub") || name == "mad" || name == "madc");
  if (name.starts_with("mad")) {
    const bool high = opcode.take("hi");
    require(high || opcode.take("lo"));
    sources = {builder.computed(high ? "mad.hi" : "mad.lo", mode, {sources[0], sources[1]}),
               sources[2]};
  }
  if (name.starts_with("sub")) sources[1] = builder.computed("<complement>", mode, {sources[1]});
  if (name.ends_with('c')) sources.push_back(builder.carryFlag());
  if (name == "sub") sources.push_back(builder.constant(1));
  const Operand sum = builder.computed("<add with carry>", mode, sources);
  if (setsCarry)
    builder.compute(builder.carryFlag(), integerArithmetic("<carry of add>"), mode, sources);
  builder.move(builder.result(0), sum);
}

/// The one form of vshl and vshr that CUB has used: a shift and an addition.
void decodeVideoShift(Opcode& opcode, Builder& builder, Mode mode,
                      const std::vector<Operand>& sources) {
  require(mode.type == kU32 && opcode.takeType() == kU32 && opcode.takeType() == kU32);
  require(opcode.take("clamp") && opcode.take("add"));
  const Operand shifted = builder.computed(opcode.name().substr(1), mode, {sources[0], sources[1]});
  builder.compute(builder.result(0), integerArithmetic("add"), mode, {shifted, sources[2]});
}

void decodeInteger(Opcode& opcode, Builder& builder, Mode mode, std::vector<Operand> sources) {
  const std::string_view stem = opcode.name();
  if (stem.starts_with("dp")) mode.from = opcode.takeType();
  if (stem.starts_with("vabsdiff")) {
    mode.type = opcode.takeType();
    mode.from = opcode.takeType();
    mode.variant = opcode.take("add") ? 1 : 0;
  }
  if (stem == "prmt") {
    // For each named mode, the four selectors that the third operand picks from.
    static constexpr u64 kSelectors[] = {0x6543543243213210, 0x0123701267015670,
                                         0x3333222211110000, 0x3333322232113210,
                                         0x3210221011100000, 0x3232101032321010};
    if (const auto named = opcode.takeOne({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}))
      sources[2] = builder.computed("<pick selector>", mode,
                                    {builder.constant(kSelectors[*named]), sources[2]});
  }
  if ((stem == "div" || stem == "rem") &&
      (builder.term(2).kind == ptx::Term::Kind::Name || builder.term(2).value == 0)) {
    Instruction check = inspection(Inspection::Divisor, mode.type);
    check.sources = {sources[1]};
    builder.append(std::move(check));
  }
  std::string name = opcode.takeRest();
  if (name.starts_with("mul")) name.replace(0, 3, "mad");
  const Arithmetic bits = bitArithmetic(name);
  builder.compute(builder.result(0), bits.operation != nullptr ? bits : integerArithmetic(name),
                  mode, sources);
}

}  // namespace

bool decodeArithmetic(Opcode& opcode, Builder& builder) {
  const std::string_view name = opcode.name();
  const size_t count = sourceCount(name);
  if (count == 0) return false;
  require(builder.termCount() == count + 1);
  const Mode mode{opcode.takeType()};
  std::vector<Operand> sources;
  for (size_t index = 1; index <= count; ++index)
    sources.push_back(builder.source(index, name == "selp" && index == 3 ? kPredicate : mode.type));

  if (mode.type.isFloat() && name != "selp")
    decodeFloat(opcode, builder, mode, sources);
  else if (const bool sets = opcode.take("cc");
           sets || name == "addc" || name == "subc" || name == "madc")
    decodeCarried(opcode, builder, mode, sources, sets);
  else if (name.starts_with("vsh"))
    decodeVideoShift(opcode, builder, mode, sources);
  else
    decodeInteger(opcode, builder, mode, sources);
  return true;
}

}  // namespace kernelpad::sim
