#pragma once

#include <QByteArrayList>

#include "core/base/fields.h"

namespace kernelpad {

/// What most of some code's floating-point instructions are.
enum class Arithmetic {
  None,
  Half,
  Single,
  Double,
  Unclear,
  /// On tensor cores, with inputs of several types or of one that has no ceiling.
  Tensor,
  TensorTf32,
  TensorFp16,
  TensorBf16,
  TensorFp8,
  TensorInt8,
  TensorFp64
};

constexpr bool isTensor(Arithmetic arithmetic) { return arithmetic >= Arithmetic::Tensor; }

/// The arithmetic of two pieces of code, either of which may do most of the work.
constexpr Arithmetic combined(Arithmetic one, Arithmetic other) {
  if (isTensor(one) && isTensor(other)) return one == other ? one : Arithmetic::Tensor;
  if (isTensor(one) || isTensor(other)) return isTensor(one) ? one : other;
  if (one == Arithmetic::None) return other;
  return other == Arithmetic::None || other == one ? one : Arithmetic::Unclear;
}

/// What a kernel's pointers come from.
struct PointerSources {
  /// Positions among its parameters.
  QList<qint64> parameters;
  /// The symbols of __device__ variables.
  QByteArrayList variables;
  /// Some come from memory, as from a table.
  bool fromTables = true;
  /// Some are textures or surfaces.
  bool images = true;

  bool anyUntraced() const { return fromTables || images; }
  KERNELPAD_FIELDS(parameters, variables, fromTables, images)
};

/// What a kernel's code shows without being run. The defaults claim nothing.
struct KernelTraits {
  Arithmetic inLoops = Arithmetic::Unclear;
  Arithmetic outsideLoops = Arithmetic::None;
  /// For one thread, if it took every branch.
  double flopsOutsideLoops = 0;
  /// Of its accesses to global memory.
  PointerSources reads;
  PointerSources writes;
  /// It calls grid.sync().
  bool syncsGrid = false;

  KERNELPAD_FIELDS(inLoops, outsideLoops, flopsOutsideLoops, reads, writes, syncsGrid)
};

}  // namespace kernelpad
