#include "core/assembly/difference.h"

#include <QHash>
#include <QRegularExpression>

namespace kernelpad {
namespace {

/// Equal lines get equal numbers.
std::vector<qsizetype> keysOf(const QList<AssemblyLine>& lines, QHash<QString, qsizetype>& known) {
  static const QRegularExpression numbered(R"((%[a-z]+|\bU?[RPB]|L_)\d+|\.reuse| )");
  std::vector<qsizetype> keys;
  for (const AssemblyLine& line : lines) {
    const QString key = QString(line.text).replace(numbered, "\\1");
    if (!known.contains(key)) known.insert(key, known.size());
    keys.push_back(known[key]);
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

std::optional<QList<ComparedLine>> compare(const QList<AssemblyLine>& before,
                                           const QList<AssemblyLine>& after) {
  QHash<QString, qsizetype> known;
  std::vector<Front> fronts;
  const std::optional<size_t> arrived =
      searchFronts(keysOf(before, known), keysOf(after, known), fronts);
  if (!arrived) return std::nullopt;

  using Change = ComparedLine::Change;
  QList<ComparedLine> lines;
  qsizetype x = before.size();
  qsizetype y = after.size();
  size_t index = *arrived;
  for (fronts.pop_back(); !fronts.empty(); fronts.pop_back()) {
    const bool removal = comesByRemoval(fronts.back(), index);
    index -= removal ? 1 : 0;
    for (; x > fronts.back()[index] + (removal ? 1 : 0); --x) lines.prepend({after[--y]});
    lines.prepend(removal ? ComparedLine{before[--x], Change::Removed}
                          : ComparedLine{after[--y], Change::Added});
  }
  while (y > 0) lines.prepend({after[--y]});
  return lines;
}

}  // namespace kernelpad
