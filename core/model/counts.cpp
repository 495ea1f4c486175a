#include "core/model/counts.h"

namespace kernelpad {

const QString Counts::kFieldNames = counterKeys().join(',');

std::optional<qint64> Counts::sum(std::initializer_list<Counter> ids) const {
  qint64 total = 0;
  for (const Counter id : ids) {
    if (!(*this)[id]) return std::nullopt;
    total += count(id);
  }
  return total;
}

void Counts::add(const Counts& other) {
  const Counts before = *this;
  for (const CounterInfo& info : kCounters) {
    const std::optional<double>& added = other[info.id];
    if (!added) continue;
    const std::optional<double>& own = before[info.id];
    if (!own || !info.weight) {
      (*this)[info.id] = own.value_or(0) + *added;
      continue;
    }
    const double ownWeight = before[*info.weight].value_or(0);
    const double addedWeight = other[*info.weight].value_or(0);
    if (addedWeight > 0)
      (*this)[info.id] = (*own * ownWeight + *added * addedWeight) / (ownWeight + addedWeight);
  }
}

}  // namespace kernelpad
