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

}  // namespace kernelpad
