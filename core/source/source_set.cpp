#include "core/source/source_set.h"

#include <QDir>

#include "core/source/experiment.h"
#include "core/source/library_headers.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

constexpr size_t kMostHeaders = 2000;

}  // namespace

const Declaration* Source::declarationAt(qsizetype offset) const {
  const auto found = std::ranges::upper_bound(
      outline.declarations, offset, {},
      [](const Declaration& declaration) { return declaration.tokens.back().end(); });
  return found != outline.declarations.end() && found->tokens[0].offset <= offset ? &*found
                                                                                  : nullptr;
}

int KernelDefinition::firstLine() const {
  const Declaration* whole = source->declarationAt(kernel->nameSpan.offset);
  return whole == nullptr ? line() : source->file.lineAt(whole->tokens[0].offset);
}

SourceSet::SourceSet(const SourceFile& file, IncludeFolders folders, const QList<HeaderText>& kept)
    : folders_(std::move(folders)) {
  const QDir own = QFileInfo(file.name()).absoluteDir();
  for (const HeaderText& header : kept)
    kept_.insert(QDir::cleanPath(own.filePath(header.path)), header.text);
  sources_.push_back({file});
  indexOfPath_.insert(QFileInfo(file.name()).canonicalFilePath(), 0);
  for (size_t index = 0; index < sources_.size(); ++index) read(index);
  macros_.findDeviceMacros();
  for (Source& source : sources_) {
    source.outline = splitDeclarations(source.code, macros_);
    source.kernels = scanKernels(source.file);
  }
}

QList<HeaderText> SourceSet::headerTexts() const {
  const QDir own = QFileInfo(sources_[0].file.name()).absoluteDir();
  QList<HeaderText> headers;
  for (size_t index = 1; index < sources_.size(); ++index)
    headers.append(
        {own.relativeFilePath(sources_[index].file.name()), sources_[index].file.text()});
  return headers;
}

QStringList SourceSet::included(Include::Kind kind) const {
  QStringList names;
  for (const Source& source : sources_) {
    for (const Include& include : source.includes) {
      if (include.kind == kind) names.append(include.name);
    }
  }
  names.removeDuplicates();
  return names;
}

void SourceSet::read(size_t index) {
  Source& source = sources_[index];
  source.code = codeTokens(source.file.tokens());
  source.hashLines = preprocessorLines(liveTokens(source.file.tokens()));
  const QString folder = QFileInfo(source.file.name()).absolutePath();
  int conditions = 0;
  for (const std::vector<Token>& line : source.hashLines) {
    macros_.add(line);
    if (line.size() < 2) continue;
    conditions += static_cast<int>(line[1].text.starts_with("if")) -
                  static_cast<int>(line[1].text == "endif");
    if (line[1].text != "include" || line.size() < 3) continue;
    source.includes.append(resolve(line, folder));
    source.includes.last().conditional = conditions > 0;
  }
}

Include SourceSet::resolve(const std::vector<Token>& line, const QString& folder) {
  const QString written = spell(Tokens(line).subspan(2));
  const bool quoted = written.startsWith('"');
  Include include{Include::Kind::Opaque, spanOf(line)};
  const qsizetype end = written.indexOf(quoted ? '"' : '>', 1);
  if ((!quoted && !written.startsWith('<')) || end < 2) return include;
  include.name = written.mid(1, end - 1).replace('\\', '/');

  const auto holdsIt = [&](const QString& place) {
    return QFileInfo(QDir(place), include.name).isFile();
  };
  const bool inCuda =
      QDir::isRelativePath(include.name) && std::ranges::any_of(folders_.cuda, holdsIt);
  const bool library = inCuda || isSystemHeader(include.name);
  // An -I for the toolkit or the system must not make their headers the user's own.
  QStringList places = library ? QStringList() : folders_.user;
  if (quoted || !library) places.insert(quoted ? 0 : places.size(), folder);
  for (const QString& place : std::as_const(places)) {
    const QFileInfo header(QDir(place), include.name);
    const bool isKept = kept_.contains(QDir::cleanPath(header.absoluteFilePath()));
    if (!isKept && (!header.exists() || header.isDir())) continue;
    needsOwnFolderAsInclude_ |= !quoted && place == folders_.user.value(0);
    load(header, place, include);
    return include;
  }
  if (isDeviceHeader(include.name)) {
    include.kind = inCuda ? Include::Kind::Device : Include::Kind::Missing;
  } else {
    include.kind = library ? Include::Kind::Host : Include::Kind::Missing;
  }
  for (const QString& place : std::as_const(places)) {
    const FileStamp absent{QDir::cleanPath(QDir(place).filePath(include.name))};
    if (library || absentPaths_.contains(absent.path)) continue;
    absentPaths_.insert(absent.path);
    dependencies_.append(absent);
  }
  return include;
}

void SourceSet::load(const QFileInfo& header, const QString& folder, Include& include) {
  const QString path = QDir::cleanPath(header.absoluteFilePath());
  if (header.isFile() && isLibraryHeader(folder, include.name)) {
    include.kind = Include::Kind::Device;
    if (!libraryFolders_.contains(folder)) libraryFolders_.append(folder);
    dependencies_.append(FileStamp::of(path));
    return;
  }
  const QString identity = header.exists() ? header.canonicalFilePath() : path;
  if (!indexOfPath_.contains(identity)) {
    dependencies_.append(FileStamp::of(path));
    Result<TextFile> file =
        usageProblem(QString("A file may include %1 local headers at most.").arg(kMostHeaders));
    if (sources_.size() <= kMostHeaders)
      file = kept_.contains(path) ? TextFile{kept_[path]} : readHeaderFile(header.filePath());
    if (!file) {
      include.kind = Include::Kind::Unreadable;
      include.name = file.error().message;
      return;
    }
    indexOfPath_.insert(identity, sources_.size());
    sources_.push_back({SourceFile(path, bytesToCompile(file->text))});
  }
  include.kind = Include::Kind::Local;
  include.source = indexOfPath_[identity];
}

}  // namespace kernelpad
