#include "core/model/executable.h"

#include <algorithm>

namespace kernelpad {

std::optional<CodePlace> LineTable::placeOf(quint64 address) const {
  const qsizetype row =
      std::ranges::upper_bound(addresses, static_cast<qint64>(address)) - addresses.begin() - 1;
  if (lines.value(row) == 0) return std::nullopt;
  return CodePlace{files.value(fileIndices.value(row)), lines[row]};
}

}  // namespace kernelpad
