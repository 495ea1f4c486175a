#include "core/hardware/arithmetic_units.h"

#include <QHash>

namespace kernelpad {
namespace {

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its rows read best in this order
struct ArithmeticUnit {
  Arithmetic arithmetic;
  Ceilings::Figure Ceilings::* figure;
  int firstCapability = 0;
};

constexpr ArithmeticUnit kArithmeticUnits[] = {{Arithmetic::None, &Ceilings::int32},
                                               {Arithmetic::Half, &Ceilings::fp16, 53},
                                               {Arithmetic::Single, &Ceilings::fp32},
                                               {Arithmetic::Double, &Ceilings::fp64},
                                               {Arithmetic::TensorFp16, &Ceilings::tensorFp16, 70},
                                               {Arithmetic::TensorInt8, &Ceilings::tensorInt8, 72},
                                               {Arithmetic::TensorTf32, &Ceilings::tensorTf32, 80},
                                               {Arithmetic::TensorBf16, &Ceilings::tensorBf16, 80},
                                               {Arithmetic::TensorFp64, &Ceilings::tensorFp64, 80},
                                               {Arithmetic::TensorFp8, &Ceilings::tensorFp8, 89}};

/// The chips for data centres, whose tensor cores also have FP64.
bool hasFullTensorCores(int capability) {
  return capability == 80 || capability == kHopper || capability == 100;
}

/// Whether no instruction does it faster than those in resources/device/ceilings.cu. Blackwell has
/// tcgen05 up to 11.0, and from 12.0 makes FP8 products faster if they are scaled by blocks.
bool hasFastestInstruction(Arithmetic tensor, int capability) {
  if (tensor == Arithmetic::TensorFp64) return true;
  if (capability == 120 || capability == 121) return tensor != Arithmetic::TensorFp8;
  return capability <= kHopper && (tensor != Arithmetic::TensorInt8 || capability != 72);
}

/// Empty if it can be measured.
QString whyNotMeasurable(Ceilings::Figure Ceilings::* figure, int capability) {
  const auto* unit = std::ranges::find(kArithmeticUnits, figure, &ArithmeticUnit::figure);
  if (unit == std::end(kArithmeticUnits)) return {};
  if (capability < unit->firstCapability) return "This GPU has no units for it.";
  if (unit->arithmetic == Arithmetic::TensorFp64 && !hasFullTensorCores(capability))
    return "This GPU is not known to have units for it.";
  if (isTensor(unit->arithmetic) && !hasFastestInstruction(unit->arithmetic, capability))
    return "Kernelpad has no kernel with this GPU's fastest instructions for it.";
  return {};
}

}  // namespace

const CeilingFigure* ceilingFigureOf(Arithmetic arithmetic) {
  const auto* unit = std::ranges::find(kArithmeticUnits, arithmetic, &ArithmeticUnit::arithmetic);
  if (unit == std::end(kArithmeticUnits)) return nullptr;
  return &*std::ranges::find(ceilingFigures(), unit->figure, &CeilingFigure::member);
}

Arithmetic tensorArithmeticOf(const QString& inputs, bool sumsInHalf, int capability) {
  static const QHash<QString, Arithmetic> kinds = {
      {"tf32", Arithmetic::TensorTf32}, {"f16", Arithmetic::TensorFp16},
      {"bf16", Arithmetic::TensorBf16}, {"e4m3", Arithmetic::TensorFp8},
      {"e5m2", Arithmetic::TensorFp8},  {"s8", Arithmetic::TensorInt8},
      {"u8", Arithmetic::TensorInt8},   {"f64", Arithmetic::TensorFp64}};
  if (sumsInHalf && !hasFullTensorCores(capability)) return Arithmetic::Tensor;
  return kinds.value(inputs, Arithmetic::Tensor);
}

bool isMeasurable(Ceilings::Figure Ceilings::* figure, int capability) {
  return whyNotMeasurable(figure, capability).isEmpty();
}

bool coversAllArithmetic(const Ceilings& measured) {
  return !measured.measuredAt.isEmpty() && measured.shared.has_value();
}

QString whyUnmeasured(const CeilingFigure& figure, const Ceilings& measured, int capability) {
  if (!isMeasurable(figure.member, capability)) return whyNotMeasurable(figure.member, capability);
  if (!coversAllArithmetic(measured)) return "It has not been measured yet.";
  if (std::ranges::count(kArithmeticUnits, figure.member, &ArithmeticUnit::figure) == 0)
    return "The driver does not report what measuring it needs.";
  return "The compiler lacked the instructions for it. Measure again with a newer NVRTC.";
}

}  // namespace kernelpad
