#include <algorithm>
#include <cmath>

#include "core/engine/sim/arithmetic/formats.h"
#include "core/engine/sim/code/fragment.h"
#include "core/engine/sim/machine/synchronisation.h"

namespace kernelpad::sim {
namespace {

/// A whole matrix, gathered from a warp's registers. Doubles hold every element type exactly.
class Matrix {
 public:
  Matrix(const Step& step, const Fragment& fragment, size_t firstSource)
      : columns_(fragment.columns), values_(static_cast<size_t>(fragment.rows) * fragment.columns) {
    const Type type = fragment.type;
    for (int element = 0; element < fragment.perLane(); ++element) {
      const Operand source =
          step.instruction.sources[firstSource + element / fragment.perRegister()];
      const int shift = element % fragment.perRegister() * type.bits;
      for (int lane = 0; lane < kLanes; ++lane) {
        const auto [row, column] = fragment.cell(lane, element);
        const u64 bits = step.read(source)[lane] >> shift;
        values_[row * columns_ + column] =
            type.isFloat() ? floatValue(bits, type)
                           : static_cast<double>(static_cast<i64>(type.extend(bits)));
      }
      for (const int lane : Lanes(step.frame.taints.lanes(source))) {
        const Taint taint = step.frame.taints.of(source, lane);
        const auto [row, column] = fragment.cell(lane, element);
        if (((taint.bits >> shift) & type.mask()) != 0)
          undefined_.push_back({{row, column}, taint.origin});
      }
    }
  }

  double at(int row, int column) const { return values_[row * columns_ + column]; }

  /// Of an undefined element in that row and column, either of which may be -1 for any.
  const Origin* taint(int row, int column) const {
    for (const auto& [cell, origin] : undefined_)
      if ((row < 0 || cell.row == row) && (column < 0 || cell.column == column)) return &origin;
    return nullptr;
  }

 private:
  int columns_;
  std::vector<double> values_;
  std::vector<std::pair<Fragment::Cell, Origin>> undefined_;
};

u64 productBits(double sum, const MatrixProduct& product) {
  if (product.d.type.isFloat()) return floatBits(sum, product.d.type);
  const auto whole = static_cast<i64>(sum);
  return product.d.type.mask() &
         (product.saturate ? std::clamp<i64>(whole, INT32_MIN, INT32_MAX) : whole);
}

/// PTX leaves the order and the precision of the sum open. Here it is in order and in doubles.
void multiplyMatrices(const Step& step) {
  const MatrixProduct& product = *step.instruction.product;
  const Matrix a(step, product.a, 0);
  const Matrix b(step, product.b, product.a.registers());
  const Matrix c(step, product.c, product.a.registers() + product.b.registers());
  const Fragment& d = product.d;
  for (int index = 0; index < d.registers(); ++index) {
    Row values{};
    TaintRow taints;
    for (int slot = 0; slot < kLanes * d.perRegister(); ++slot) {
      const int lane = slot % kLanes;
      const int shift = slot / kLanes * d.type.bits;
      const auto [row, column] = d.cell(lane, index * d.perRegister() + slot / kLanes);
      double sum = c.at(row, column);
      for (int k = 0; k < product.a.columns; ++k)
        sum = std::fma(a.at(row, k), b.at(k, column), sum);
      values[lane] |= productBits(sum, product) << shift;
      for (const Origin* origin : {c.taint(row, column), b.taint(-1, column), a.taint(row, -1)})
        if (origin != nullptr)
          taints[lane] = {taints[lane].bits | (d.type.mask() << shift), *origin};
      taints[lane].origin.computed = true;
    }
    step.write(step.instruction.results[index], values);
    for (int lane = 0; lane < kLanes; ++lane)
      step.frame.taints.set(step.instruction.results[index], lane, taints[lane]);
  }
}

/// One half of one lane of an instruction's sources or results.
struct HalfPlace {
  size_t operand = 0;
  int lane = 0;
  int half = 0;
};

HalfPlace dealtFrom(u32 dealing, HalfPlace to) {
  const bool toRows = (dealing & ToRows) != 0;
  const int matrix = toRows ? to.lane / 8 : static_cast<int>(to.operand);
  int row = toRows ? to.lane % 8 : to.lane / 4;
  int column = (toRows ? static_cast<int>(to.operand) * 4 : to.lane % 4 * 2) + to.half;
  if ((dealing & Transposes) != 0) std::swap(row, column);
  if ((dealing & FromRows) != 0)
    return {static_cast<size_t>(column / 4), matrix * 8 + row, column % 4};
  return {static_cast<size_t>(matrix), row * 4 + column / 2, column % 2};
}

template <u32 dealing>
void dealMatricesAs(const Step& step) {
  const Instruction& instruction = step.instruction;
  constexpr int kHalves = (dealing & ToRows) != 0 ? 4 : 2;
  for (size_t matrix = 0; matrix < instruction.results.size(); ++matrix) {
    Row values{};
    TaintRow taints;
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int half = 0; half < kHalves; ++half) {
        const HalfPlace from = dealtFrom(dealing, {matrix, lane, half});
        if (from.operand >= instruction.sources.size()) continue;
        const Operand source = instruction.sources[from.operand];
        const auto moved = [&](u64 bits) {
          return ((bits >> (from.half * 16)) & 0xffffU) << (16 * half);
        };
        values[lane] |= moved(step.read(source)[from.lane]);
        const Taint taint = step.frame.taints.of(source, from.lane);
        if (moved(taint.bits) != 0)
          taints[lane] = {taints[lane].bits | moved(taint.bits), taint.origin};
      }
    }
    step.write(instruction.results[matrix], values);
    for (int lane = 0; lane < kLanes; ++lane)
      step.frame.taints.set(instruction.results[matrix], lane, taints[lane]);
  }
}

void dealMatrices(const Step& step) {
  static constexpr std::array kByDealing{dealMatricesAs<0>, dealMatricesAs<1>, dealMatricesAs<2>,
                                         dealMatricesAs<3>, dealMatricesAs<4>, dealMatricesAs<5>};
  kByDealing[step.instruction.mode.variant](step);
}

}  // namespace

void arriveAtMatrixStep(const Step& step, Path path) {
  if (step.lanes != kAllLanes) {
    path.state = Path::State::Converging;
    step.warp.add(std::move(path));
    return;
  }
  if (step.instruction.action == Action::MultiplyMatrices)
    multiplyMatrices(step);
  else
    dealMatrices(step);
  step.block.ordering.syncLanes(step.warp.index, kAllLanes, true);
  step.warp.add(path.onwards(kAllLanes));
}

}  // namespace kernelpad::sim
