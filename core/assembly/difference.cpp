#include "core/assembly/difference.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

QStringList withoutNumbers(const QList<AssemblyLine>& lines) {
  static const QRegularExpression numbered(R"((%[a-z]+|\bU?[RPB]|L_)\d+|\.reuse| )");
  QStringList texts;
  for (const AssemblyLine& line : lines) texts.append(QString(line.text).replace(numbered, "\\1"));
  return texts;
}

}  // namespace

std::optional<QList<ComparedLine>> compare(const QList<AssemblyLine>& before,
                                           const QList<AssemblyLine>& after) {
  const auto changes = changesBetween(withoutNumbers(before), withoutNumbers(after));
  if (!changes) return std::nullopt;
  QList<ComparedLine> lines;
  for (const auto& [kind, index] : *changes)
    lines.append({(kind == LineChange::Kind::Removed ? before : after)[index], kind});
  return lines;
}

}  // namespace kernelpad
