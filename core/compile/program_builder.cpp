#include "core/compile/program_builder.h"

#include "core/assembly/symbols.h"

namespace kernelpad {
namespace {

/// The lets that the text names, directly or through others, and that name no let themselves.
/// `lets` are those that the text can see.
void collectRootLets(const QByteArray& text, std::span<const Let> lets, QStringList& visited,
                     QStringList& roots) {
  const auto find = [](std::span<const Let> among, const Token& token) {
    return std::ranges::find_if(among,
                                [&](const Let& let) { return let.name.text == token.bytes(); });
  };
  for (const Token& token : tokenize(text)) {
    const auto let = find(lets, token);
    if (let == lets.end() || visited.contains(let->name.text)) continue;
    visited.append(let->name.text);
    const std::span<const Let> earlier(lets.begin(), let);
    const auto isLet = [&](const Token& word) { return find(earlier, word) != earlier.end(); };
    if (std::ranges::none_of(tokenize(let->value.text), isLet)) roots.append(let->name.text);
    collectRootLets(let->value.text, earlier, visited, roots);
  }
}

QStringList sizingLets(const LaunchLine& launch, const Experiment& experiment) {
  const std::vector<Token> configuration = tokenize(launch.configuration.text);
  QStringList visited;
  QStringList roots;
  collectRootLets(spell(splitAtCommas(configuration).front()), experiment.lets, visited, roots);
  if (roots.isEmpty()) collectRootLets(launch.arguments.text, experiment.lets, visited, roots);
  return roots;
}

}  // namespace

Program describeProgram(const SourceFile& file, const Experiment& experiment,
                        const QByteArrayList& symbols, const QByteArrayList& harnessSymbols) {
  Program program;
  program.sourceName = file.name();
  program.hasWorkBytes = experiment.workBytes.has_value();
  program.hasWorkFlops = experiment.workFlops.has_value();

  qsizetype name = 0;
  for (const Variant& variant : experiment.variants) {
    ProgramVariant& described = program.variants.emplace_back(ProgramVariant{variant.name.text});
    for (const LaunchLine& launch : variant.launches) {
      const QByteArray& symbol = symbols[name++];
      described.launches.append({demangleFunction(symbol).name, symbol,
                                 file.lineAt(launch.kernel.span.offset),
                                 sizingLets(launch, experiment)});
    }
  }
  for (const Storage& storage : experiment.storage) {
    ProgramStorage described{storage.name.text, file.lineAt(storage.name.span.offset),
                             storage.initial.has_value()};
    for (const Expectation& expectation : experiment.expectations) {
      if (expectation.name.text != storage.name.text) continue;
      described.expectLine = file.lineAt(expectation.name.span.offset);
      described.hasTolerance = expectation.tolerance.has_value();
    }
    if (!storage.isBuffer()) {
      described.symbol = symbols[name];
      described.harnessSymbol = harnessSymbols[name++];
    }
    program.storage.append(described);
  }
  return program;
}

}  // namespace kernelpad
