#include "tests/core/sim/operand_values.h"

#include <cmath>

#include "core/engine/sim/arithmetic/formats.h"

namespace kernelpad::test {
namespace {

QList<quint64> floatEdges(sim::Type type) {
  const auto bits = [type](double value) -> quint64 { return sim::floatBits(value, type); };
  const quint64 infinity = bits(HUGE_VAL);
  const quint64 leastNormal = infinity & -infinity;
  QList<quint64> values{0,
                        1,
                        leastNormal - 1,
                        leastNormal,
                        bits(0.5),
                        bits(1) - 1,
                        bits(1),
                        bits(1) + 1,
                        bits(1.5),
                        bits(2.5),
                        bits(255.5),
                        bits(0x1p31),
                        bits(0x1p63),
                        infinity - 1,
                        infinity};
  for (const quint64 positive : QList(values)) values.append(positive | type.topBit());
  return values << (infinity | leastNormal >> 1) << (infinity | type.topBit() | 1);
}

}  // namespace

QList<quint64> edgeValues(sim::Type type) {
  if (type == sim::kPredicate) return {0, 1};
  if (type.isFloat()) {
    const QList<quint64> halves = floatEdges({type.kind, type.bits});
    QList<quint64> values = halves;
    for (qsizetype at = 0; type.count == 2 && at < values.size(); ++at)
      values[at] |= halves[(at + 7) % halves.size()] << type.bits;
    return values;
  }
  const quint64 top = type.topBit();
  QList<quint64> values{0,   1,       2,           3,           15,           16,
                        31,  32,      33,          63,          64,           127,
                        128, 255,     256,         0x800000,    0x1000001,    top - 1,
                        top, top + 1, ~quint64{0}, ~quint64{1}, ~quint64{128}};
  for (quint64& value : values) value = type.extend(value);
  return values;
}

quint64 randomValue(sim::Type type, std::mt19937_64& random) {
  if (type.count == 2) {
    const quint64 low = randomValue({type.kind, type.bits}, random);
    return low | randomValue({type.kind, type.bits}, random) << type.bits;
  }
  const quint64 bits = random();
  const quint64 choice = random();
  if (choice % 2 == 0) return type.extend(bits);
  if (!type.isFloat())
    return type.extend(static_cast<qint64>(type.extend(bits)) >> (choice / 2 % type.bits));
  const double fraction = static_cast<double>(static_cast<qint64>(bits)) * 0x1p-63;
  return sim::floatBits(std::ldexp(fraction, static_cast<int>(choice / 2 % 12) - 2), type);
}

}  // namespace kernelpad::test
