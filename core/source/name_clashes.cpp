#include "core/source/name_clashes.h"

#include "core/source/name_places.h"
#include "core/source/vocabulary.h"

namespace kernelpad {
namespace {

bool isBuiltInTerm(const QByteArray& name, TermPlace place) {
  const QList<Term>& terms = builtInTerms(place);
  return std::ranges::find(terms, QString(name), &Term::name) != terms.end();
}

/// The first of `names` in a declaration that has one of `offsets`. Members of an object count as
/// neither, since they hide nothing.
std::optional<qsizetype> neighbourAmong(const QSet<QByteArray>& names, const Source& source,
                                        const QSet<qsizetype>& offsets) {
  for (const Declaration& declaration : source.outline.declarations) {
    const Tokens tokens = declaration.tokens;
    std::optional<qsizetype> neighbour;
    bool renamed = false;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (!tokens[at].isIdentifier() || followsMemberAccess(tokens, at)) continue;
      renamed = renamed || offsets.contains(tokens[at].offset);
      if (!neighbour && names.contains(tokens[at].bytes())) neighbour = tokens[at].offset;
    }
    if (renamed && neighbour) return neighbour;
  }
  return std::nullopt;
}

}  // namespace

QString clashOf(const QByteArray& name, const QByteArray& newName, const SourceSet& set,
                const Source& source, const QList<qsizetype>& offsets) {
  const SourceFile& file = source.file;
  const auto inUseAt = [&](qsizetype offset) {
    return QString("%1 is in use already, on line %2 of %3.")
        .arg(QString(newName), QString::number(file.lineAt(offset)),
             QFileInfo(file.name()).fileName());
  };
  if (isBuiltInTerm(newName, TermPlace::Code)) return newName + " is one of CUDA's own names.";
  QSet<QByteArray> names{newName};
  for (const Source& each : set.sources()) {
    if (!macroDefinitions(each.file, newName).isEmpty()) return newName + " is a macro.";
    for (const auto& [macro, offset] : usesInMacros(each, newName)) names.insert(macro);
  }
  const QSet<qsizetype> renamed(offsets.begin(), offsets.end());
  if (const auto neighbour = neighbourAmong(names, source, renamed)) return inUseAt(*neighbour);

  const QList<qsizetype> inLines = usesInLines(file, name);
  if (std::ranges::none_of(inLines, [&](qsizetype at) { return renamed.contains(at); })) return {};
  if (isBuiltInTerm(newName, TermPlace::DirectiveExpression))
    return newName + " has a meaning of its own in //> lines.";
  const QList<qsizetype> taken = usesInLines(file, newName);
  return taken.isEmpty() ? QString() : inUseAt(taken.first());
}

}  // namespace kernelpad
