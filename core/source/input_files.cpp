#include "core/source/input_files.h"

#include <QDir>

#include "core/model/data_path.h"
#include "core/source/python_line.h"
#include "core/source/text_file.h"

namespace kernelpad {

QStringList inputFoldersOf(const QString& name, const Experiment& experiment,
                           const QStringList& given) {
  const QDir folder = QFileInfo(name).absoluteDir();
  QStringList folders{folder.path()};
  for (const QString& written : experiment.options.includeFolders)
    folders.append(folder.absoluteFilePath(written));
  for (const QString& each : given) folders.append(QFileInfo(each).absoluteFilePath());
  return folders;
}

QString findInputFile(const QString& written, const SourceSet& sources) {
  // The first is the file's own.
  const QStringList& folders = sources.folders().user;
  const auto holder = std::ranges::find_if(
      folders, [&](const QString& folder) { return QDir(folder).exists(written); });
  return QDir(holder != folders.end() ? *holder : folders.first()).filePath(written);
}

QString fileLoadedBy(const Fragment& value, const SourceSet& sources) {
  const std::optional<QString> path = loadedPath(value);
  if (!path) return {};
  const DataPath data(*path);
  return data.movedTo(findInputFile(data.file, sources));
}

void protectInputs(ProtectedFiles& files, const QString& name, const QString& text,
                   const QStringList& includeFolders) {
  const QString title = QFileInfo(name).fileName();
  if (QFileInfo(name).isAbsolute()) files.add(name, "the source file");
  const SourceFile file(name, bytesToCompile(text));
  QList<Diagnostic> ignored;
  const Experiment experiment = parseExperiment(file, ignored);
  const SourceSet sources(file, {inputFoldersOf(name, experiment, includeFolders)});
  for (const FileStamp& header : sources.dependencies()) {
    if (header.exists()) files.add(header.path, "a header of " + title);
  }
  if (!sources.included(Include::Kind::Opaque).isEmpty()) {
    files.addSuffixes({"h", "hh", "hpp", "hxx", "cuh", "cu", "inc", "inl", "def"},
                      "perhaps the header that a macro names in " + title);
  }
  for (const Fragment& value : experiment.loads()) {
    if (const QString path = DataPath(fileLoadedBy(value, sources)).file; QFileInfo::exists(path))
      files.add(path, "data that " + title + " loads");
  }
  for (const Expectation& expectation : experiment.expectations) {
    if (const std::optional<PythonCall> call = pythonCallOf(expectation.value, experiment, sources))
      files.add(call->file, "a reference of " + title);
  }
}

}  // namespace kernelpad
