#include "core/base/line_changes.h"

#include <QHash>

namespace kernelpad {
namespace {

/// Equal lines get equal numbers.
std::vector<qsizetype> keysOf(const QStringList& lines, QHash<QString, qsizetype>& known) {
  std::vector<qsizetype> keys;
  for (const QString& line : lines) {
    if (!known.contains(line)) known.insert(line, known.size());
    keys.push_back(known[line]);
  }
  return keys;
}

/// Myers's search: with d changes, how far into `before` each of the d + 1 diagonals reaches. The
/// one at index i has i removals.
using Front = std::vector<int>;

bool comesByRemoval(const Front& earlier, size_t index) {
  return index == earlier.size() || (index > 0 && earlier[index - 1] >= earlier[index]);
}

/// Fills `fronts`, and gives the index in the last at which both lists are used up.
std::optional<size_t> searchFronts(const std::vector<qsizetype>& a, const std::vector<qsizetype>& b,
                                   std::vector<Front>& fronts) {
  for (size_t changes = 0; changes <= kMostChangedLines; ++changes) {
    fronts.emplace_back(changes + 1);
    for (size_t index = 0; index <= changes; ++index) {
      size_t x = 0;
      if (changes > 0) {
        const Front& earlier = fronts[changes - 1];
        x = comesByRemoval(earlier, index) ? earlier[index - 1] + 1 : earlier[index];
      }
      size_t y = x + changes - 2 * index;
      for (; x < a.size() && y < b.size() && a[x] == b[y]; ++y) ++x;
      fronts[changes][index] = static_cast<int>(x);
      if (x == a.size() && y == b.size()) return index;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<QList<LineChange>> changesBetween(const QStringList& before,
                                                const QStringList& after) {
  QHash<QString, qsizetype> known;
  std::vector<Front> fronts;
  const std::optional<size_t> arrived =
      searchFronts(keysOf(before, known), keysOf(after, known), fronts);
  if (!arrived) return std::nullopt;

  using Kind = LineChange::Kind;
  QList<LineChange> lines;
  qsizetype x = before.size();
  qsizetype y = after.size();
  size_t index = *arrived;
  for (fronts.pop_back(); !fronts.empty(); fronts.pop_back()) {
    const bool removal = comesByRemoval(fronts.back(), index);
    index -= removal ? 1 : 0;
    for (; x > fronts.back()[index] + (removal ? 1 : 0); --x) lines.prepend({Kind::Same, --y});
    lines.prepend(removal ? LineChange{Kind::Removed, --x} : LineChange{Kind::Added, --y});
  }
  while (y > 0) lines.prepend({Kind::Same, --y});
  return lines;
}

}  // namespace kernelpad
