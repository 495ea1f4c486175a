#include "core/engine/compile/program_builder.h"

#include <QCryptographicHash>
#include <QDir>
#include <QRegularExpression>

#include "core/assembly/symbols.h"
#include "core/base/cbor.h"
#include "core/base/replacing.h"
#include "core/data/data_file.h"
#include "core/engine/compile/trait_finder.h"
#include "core/model/data_path.h"
#include "core/source/input_files.h"
#include "core/source/python_line.h"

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

/// A variable that is among these is only declared. NVRTC emits one for every constant at file
/// scope, such as one that a tune value decides, and thousands for CuTe's templates.
QSet<QString> wordsThatStandOnce(const QString& ptx) {
  static const QRegularExpression word(R"(\b[A-Za-z_]\w*)");
  QSet<QString> once;
  QSet<QString> again;
  for (const QRegularExpressionMatch& match : word.globalMatch(ptx))
    (once.contains(match.captured()) ? again : once).insert(match.captured());
  return once - again;
}

QString withoutUnusedVariables(const QString& ptx) {
  static const QRegularExpression variable(R"((?m)^\.global(?: \.align \d+)? \.\w+ (\w+).*;\n)");
  if (!ptx.contains(variable)) return ptx;
  const QSet<QString> unused = wordsThatStandOnce(ptx);
  return replacedEach(ptx, variable, [&](const QRegularExpressionMatch& match) {
    return unused.contains(match.captured(1)) ? QString() : match.captured();
  });
}

/// A variable or a buffer may hold a view's handle, and then any launch may use it.
QList<qint64> viewsUsedBy(const LaunchLine& launch, const Experiment& experiment,
                          const MacroTable& macros) {
  static const QRegularExpression tooPlain(
      R"(^(unsigned\s*)?(__|__nv_|u)?(float|double|half|bfloat16|char|short|int(8_t|16_t|32_t)?)?[1-4]?$)");
  QByteArray text = launch.arguments.text;
  for (const Storage& storage : experiment.storage) {
    if (storage.initial && !(storage.type && tooPlain.match(storage.type->text).hasMatch()))
      text += ' ' + storage.initial->text;
  }
  std::vector<Token> tokens = tokenize(text);
  NameSet expanded;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const MacroTable::Definition* macro = macros.find(tokens[at].text);
    if (macro != nullptr && expanded.insert(tokens[at].text).second)
      tokens.insert(tokens.end(), macro->body.begin(), macro->body.end());
  }
  QList<qint64> used;
  for (qsizetype at = 0; at < experiment.views.size(); ++at) {
    if (mentions(tokens, {viewOf(experiment.views[at].name.text)})) used.append(at);
  }
  return used;
}

ProgramView describeView(const ViewLine& view, const Experiment& experiment, int line) {
  const qsizetype storages = experiment.storage.size();
  const auto bufferOf = [&](const ViewLine& each) {
    return experiment.placeOfBuffer(each.buffer.text).value_or(0);
  };
  ProgramView described{view.name.text, line,         view.kind,
                        bufferOf(view), view.texture, view.box.size()};
  described.rank = experiment.storage[described.buffer].dimensions.size();
  for (const qint64 slot : experiment.slotsSwappedWith(view.name.text))
    described.mayShow += experiment.slotsSwappedWith(experiment.views[slot - storages].buffer.text);
  return described;
}

/// The code does not show which texture a read is of. So where it has both kinds of read, a line
/// with options is taken to be for tex1D.
bool isForFetching(const ProgramView& view, const QString& ptx) {
  static const QRegularExpression fetch(R"(\btex\.1d\.v\d\.\w+\.s32\b)");
  const QRegularExpression otherRead(QString(R"(\b(?:tex|tld4)\.(?:\w+\.)?%1d\.v\d\.\w+\.%2\b)")
                                         .arg(view.rank)
                                         .arg(view.rank == 1 ? "f32" : "[fs]32"));
  return ptx.contains(fetch) &&
         (!ptx.contains(otherRead) || (view.rank == 1 && view.texture.plain));
}

/// It takes the symbols of its launches from the front of `symbols`, and counts `calls` on.
ProgramVariant describeVariant(const Variant& variant, const Experiment& experiment,
                               const SourceSet& sources, QByteArrayList& symbols, int& calls) {
  const SourceFile& file = sources.sources()[0].file;
  ProgramVariant described{variant.name.text, {}, variant.graph};
  for (const LaunchLine& launch : variant.launches) {
    const QByteArray symbol = launch.call ? QByteArray() : symbols.takeFirst();
    described.launches.append(
        {launch.call ? QString(spell(tokenize(launch.kernel.text))) : demangleFunction(symbol).name,
         symbol,
         file.lineAt(launch.kernel.span.offset),
         sizingLets(launch, experiment),
         {},
         launch.cooperative,
         launch.cluster.has_value(),
         viewsUsedBy(launch, experiment, sources.macros()),
         launch.call ? std::optional(calls++) : std::nullopt});
  }
  for (const Step& step : variant.steps)
    described.stepLines.append(file.lineAt(step.first.span.offset));
  return described;
}

}  // namespace

void describeCode(Program& program, const QByteArray& kernelsPtx, const QByteArray& harnessPtx) {
  program.callsPrintf = kernelsPtx.contains("vprintf");
  if (!program.variables.isEmpty()) {
    const QSet<QString> unused = wordsThatStandOnce(QString::fromLatin1(kernelsPtx));
    program.variables.removeIf([&](const QByteArray& symbol) {
      return unused.contains(symbol) && !program.called.variables.contains(symbol);
    });
  }

  for (ProgramView& view : program.views)
    view.texture.onlyFetched = isForFetching(view, kernelsPtx + harnessPtx);
  findTraits(program, kernelsPtx);
  // Comments, and the kernels that have no part in sizing and filling buffers.
  static const QRegularExpression irrelevant(
      R"((?m)^\s*//.*$|^(?:\.\w+ )*\.entry (?!kernelpad_(?:fill|want|shapes))[^;{]*(?:;|\{(?s:.*?)^\}))");
  QCryptographicHash hash(QCryptographicHash::Sha256);
  hash.addData(
      withoutUnusedVariables(QString::fromLatin1(harnessPtx).remove(irrelevant)).toLatin1());
  for (const ProgramStorage& storage : std::as_const(program.storage)) {
    hash.addData(storage.name.toUtf8());
    hash.addData(cbor::write(storage.members).toCbor());
    for (const DataPath& data : {DataPath(storage.initialFile), DataPath(storage.wantedFile)})
      hash.addData(cbor::write(FileStamp::of(data.file)).toCbor() + data.array.toUtf8());
  }
  for (const ProgramView& view : std::as_const(program.views))
    hash.addData(cbor::write(view.texture).toCbor() + QByteArray::number(view.buffer));
  program.contentsKey = hash.result();
}

QList<FileStamp> findLoadedFiles(const SourceSet& sources, const Experiment& experiment,
                                 QList<Diagnostic>& diagnostics) {
  const SourceFile& file = sources.sources()[0].file;
  QList<FileStamp> stamps;
  const auto require = [&](const Fragment& value, const QString& path, const QString& what) {
    if (stamps.emplace_back(FileStamp::of(path)).exists()) return;
    diagnostics.append(file.diagnostic(
        value.span, QFileInfo::exists(path)
                        ? QDir::cleanPath(path) + " is a folder, a pipe or a device, and not a file"
                        : "there is no file " + QDir::cleanPath(path)));
    if (QFileInfo(file.name()).isRelative())
      diagnostics.last().hint = "Save this file in the folder that has " + what + '.';
  };
  for (const Fragment& value : experiment.loads())
    require(value, DataPath(fileLoadedBy(value, sources)).file, "the data");
  for (const Expectation& expectation : experiment.expectations) {
    if (const std::optional<PythonCall> call = pythonCallOf(expectation.value, experiment, sources))
      require(expectation.value, call->file, "the reference");
  }
  return stamps;
}

void takeSizesFromFiles(Experiment& experiment, const SourceSet& sources,
                        QList<Diagnostic>& diagnostics) {
  static const QRegularExpression vector(
      R"((?:char|short|int|long|float|double|half|bfloat16|fp8x)([234])(?:_\w+)?\s*$)");
  for (Storage& buffer : experiment.storage) {
    if (!buffer.type || !buffer.initial || !buffer.dimensions.isEmpty()) continue;
    const SourceSpan span = buffer.initial->span;
    const auto report = [&](const Problem& problem) {
      diagnostics.append(sources.sources()[0].file.diagnostic(span, problem.message));
      diagnostics.last().hint = problem.remedy;
    };
    const Result<QList<qint64>> sizes =
        dimensionsOfDataFile(fileLoadedBy(*buffer.initial, sources), buffer.name.text,
                             vector.match(buffer.type->text).captured(1).toInt());
    if (!sizes) {
      report(sizes.error());
      continue;
    }
    if (sizes->size() > layout::kMostDimensions) {
      report({.message = QString("the array has %1 dimensions, and a buffer has 6 at most")
                             .arg(sizes->size()),
              .remedy = "Give the buffer one size, which is the number of elements."});
    }
    for (const qint64 size : sizes->isEmpty() ? QList<qint64>{1} : *sizes)
      buffer.dimensions.append({QByteArray::number(size), span, false});
  }
}

Program describeProgram(const SourceSet& sources, const Experiment& experiment,
                        const QByteArrayList& symbols, const QByteArrayList& harnessSymbols) {
  const SourceFile& file = sources.sources()[0].file;
  Program program;
  program.sourceName = file.name();
  for (const Requirement& requirement : experiment.requirements)
    program.requirements.append(
        {requirement.count.text, file.lineAt(requirement.count.span.offset), requirement.relation});
  for (const auto& [key, value] : experiment.amounts)
    program.amounts.append({key, file.lineAt(value.span.offset)});
  for (const auto& [key, value] : experiment.names)
    program.names.append({key, file.lineAt(value.span.offset),
                          value.text.mid(value.text.lastIndexOf(':') + 1).trimmed()});
  QByteArrayList unused = symbols;
  int calls = 0;
  for (const Variant& variant : experiment.variants)
    program.variants.append(describeVariant(variant, experiment, sources, unused, calls));
  qsizetype name = symbols.size() - unused.size();
  for (const ViewLine& view : experiment.views)
    program.views.append(describeView(view, experiment, file.lineAt(view.name.span.offset)));
  for (const Storage& storage : experiment.storage) {
    ProgramStorage described{storage.name.text, file.lineAt(storage.name.span.offset),
                             storage.initial.has_value()};
    if (storage.initial) described.initialFile = fileLoadedBy(*storage.initial, sources);
    if (const Expectation* expectation = experiment.expectationFor(storage)) {
      described.expectLine = file.lineAt(expectation->name.span.offset);
      described.toleranceForm = expectation->toleranceForm();
      described.wantedFile = fileLoadedBy(expectation->value, sources);
      described.python = pythonCallOf(expectation->value, experiment, sources);
    }
    described.scratch = experiment.isScratch(storage.name);
    described.swapsWith = experiment.slotsSwappedWith(storage.name.text);
    described.swapsWith.removeAll(program.storage.size());
    for (const Show& show : experiment.shows) {
      if (show.name.text == storage.name.text) described.view = show.view;
    }
    if (storage.plainlyManaged) described.symbol = described.harnessSymbol = storage.name.text;
    if (storage.needsSymbol()) {
      described.symbol = symbols[name];
      described.harnessSymbol = harnessSymbols[name++];
    }
    program.storage.append(described);
  }
  return program;
}

}  // namespace kernelpad
