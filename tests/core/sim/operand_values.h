#pragma once

#include <QList>

#include <random>

#include "core/engine/sim/ptx/type.h"

/// Operands as their bits. The recorded outputs go with exactly these.
namespace kernelpad::test {

/// Zeros, ones, extremes, ties, subnormals, infinities and NaN, as far as the type has them.
QList<quint64> edgeValues(sim::Type type);
/// Any bits half of the time, and otherwise a value of the size that programs use.
quint64 randomValue(sim::Type type, std::mt19937_64& random);

}  // namespace kernelpad::test
