#include "core/analysis/executed_arithmetic.h"

#include <QHash>
#include <QRegularExpression>

#include <map>

#include "core/hardware/arithmetic_units.h"
#include "core/hardware/occupancy.h"

namespace kernelpad {
namespace {

/// The share of the operations that one kind needs to stand for them all.
constexpr double kDecidingShare = 0.8;

/// What an instruction does in one lane.
struct LaneWork {
  Arithmetic kind = Arithmetic::None;
  double operations = 0;
};

/// `parts` are those of an opcode such as HMMA.16816.F32.BF16 or HGMMA.64x128x16.F32.
LaneWork productWork(const QStringList& parts, int capability) {
  static const QRegularExpression shape(R"(\.(?|(\d+)x(\d+)x(\d+)|(16|8)(8)(\d+))\b)");
  static const QRegularExpression type(R"(^(TF32|BF16|E\dM\d|[SU]\d)$)");
  static const QHash<QChar, QString> implied = {{'H', "f16"}, {'D', "f64"}};
  const QRegularExpressionMatch sizes = shape.match(parts.join('.'));
  double operations =
      (parts[0].contains("GMMA") ? 0.5 : 2.0) / kWarpThreads;  // four warps share a GMMA
  for (const int group : {1, 2, 3}) operations *= sizes.captured(group).toDouble();
  const QString inputs = parts.filter(type).value(0, implied.value(parts[0][0])).toLower();
  if (parts.contains("SP") || parts.contains("SF")) return {Arithmetic::Tensor, operations};
  return {tensorArithmeticOf(inputs, parts.contains("F16"), capability), operations};
}

LaneWork laneWorkOf(const QString& opcode, int capability) {
  using enum Arithmetic;
  // The opcode does not show whether a 16-bit instruction has one value or a pair.
  static const QHash<QString, LaneWork> plain = {
      {"FFMA", {Single, 2}}, {"FADD", {Single, 1}},  {"FMUL", {Single, 1}},  {"FMNMX", {Single, 1}},
      {"MUFU", {Single, 1}}, {"FFMA2", {Single, 4}}, {"FADD2", {Single, 2}}, {"FMUL2", {Single, 2}},
      {"DFMA", {Double, 2}}, {"DADD", {Double, 1}},  {"DMUL", {Double, 1}},  {"DMNMX", {Double, 1}},
      {"HFMA2", {Half, 2}},  {"HADD2", {Half, 1}},   {"HMUL2", {Half, 1}},   {"HMNMX2", {Half, 1}},
      {"IMAD", {None, 2}},   {"IADD3", {None, 1}},   {"IADD", {None, 1}},    {"VIADD", {None, 1}},
      {"LOP3", {None, 1}},   {"SHF", {None, 1}},     {"LEA", {None, 1}},     {"IMNMX", {None, 1}},
      {"VIMNMX", {None, 1}}, {"IDP", {Unclear, 8}}};
  const QStringList parts = opcode.split('.');
  if (parts[0].endsWith("MMA")) return productWork(parts, capability);
  // These convert a 16-bit float, and move an integer.
  if (opcode.startsWith("HADD2.F32") || opcode.startsWith("IMAD.MOV")) return {};
  return plain.value(parts[0]);
}

using OperationsByKind = std::map<Arithmetic, double>;

/// Absent if a matrix product ran whose size the opcode does not give, as with tcgen05.
std::optional<OperationsByKind> operationsIn(const Profile& metrics, int capability) {
  QHash<QString, double> lanes;
  for (const LineCounts& line : metrics.lines) {
    for (const InstructionCounts& instruction : line.instructions) {
      const Counts& counts = instruction.counts;
      lanes[instruction.opcode] += counts[Counter::ActiveLanes].value_or(
          kWarpThreads * counts[Counter::Instructions].value_or(0));
    }
  }
  OperationsByKind operations;
  for (const auto& [opcode, count] : lanes.asKeyValueRange()) {
    if (count <= 0) continue;
    const LaneWork work = laneWorkOf(opcode, capability);
    if (isTensor(work.kind) && work.operations <= 0) return std::nullopt;
    operations[work.kind] += count * work.operations;
  }
  return operations;
}

}  // namespace

Arithmetic executedArithmetic(const VariantResult& variant, Arithmetic compiled, int capability) {
  // Code for integers alone may still divide by way of floats.
  if (!variant.diagnosis || variant.diagnosis->metrics.simulated || compiled == Arithmetic::None)
    return compiled;
  OperationsByKind operations =
      operationsIn(variant.diagnosis->metrics, capability).value_or(OperationsByKind());
  // ptxas also loads constants with HFMA2.
  if (compiled == Arithmetic::Single || compiled == Arithmetic::Double)
    operations.erase(Arithmetic::Half);
  // All code works out addresses, so integers count only where nothing else can do the stated work.
  const double integers = std::exchange(operations[Arithmetic::None], 0);
  double all = 0;
  double onTensorCores = 0;
  for (const auto& [kind, count] : operations) {
    all += count;
    if (isTensor(kind)) onTensorCores += count;
  }
  if (all <= 0) return isTensor(compiled) && integers > 0 ? Arithmetic::Unclear : compiled;
  const double stated = variant.workFlops.value_or(0);
  if (all < stated / 100 && integers >= stated / 2) return Arithmetic::None;
  for (const auto& [kind, count] : operations) {
    if (count >= kDecidingShare * all) return kind;
  }
  return onTensorCores >= kDecidingShare * all ? Arithmetic::Tensor : Arithmetic::Unclear;
}

}  // namespace kernelpad
