#include "core/source/answer_files.h"

#include <QDir>
#include <QRegularExpression>
#include <QSet>

#include "core/source/experiment.h"
#include "core/source/kernel_scanner.h"
#include "core/source/submission_access.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

QString wholePathOf(const QString& path) {
  return QDir::cleanPath(QFileInfo(path).absoluteFilePath());
}

}  // namespace

AnswerFiles::AnswerFiles(const CompileRequest& exercise)
    : exerciseName_(QFileInfo(exercise.name).fileName()), handout_(exercise.text.simplified()) {
  const SourceFile file(exercise.name, bytesToCompile(exercise.text));
  QList<Diagnostic> ignored;
  for (const Variant& variant : parseExperiment(file, ignored).variants) {
    for (const LaunchLine& launch : variant.launches)
      kernels_
          << QString(launch.kernel.text).section('<', 0, 0).section("::", -1).trimmed().toUtf8();
  }
}

bool AnswerFiles::hasExercisesName(const QString& path) const {
  return QFileInfo(path).fileName().compare(exerciseName_, Qt::CaseInsensitive) == 0;
}

bool AnswerFiles::hasKernel(const QString& path) const {
  return std::ranges::any_of(partsOf(path),
                             [this](const QString& part) { return factsOf(part).definesKernel; });
}

bool AnswerFiles::includes(const QString& path, const QString& header) const {
  return std::ranges::any_of(partsOf(path), [&](const QString& part) {
    return std::ranges::any_of(factsOf(part).includes,
                               [&](const QString& name) { return header.endsWith(name); });
  });
}

QStringList AnswerFiles::answersAmong(const QStringList& files) const {
  QStringList answers = withoutParts(files);
  answers.removeIf([this](const QString& path) { return isHandout(path) || !hasKernel(path); });
  return answers;
}

QStringList AnswerFiles::likeliestOf(QStringList files) const {
  const auto prefer = [&](const auto& wanted) {
    if (files.size() > 1 && std::ranges::any_of(files, wanted))
      files.removeIf([&](const QString& path) { return !wanted(path); });
  };
  prefer([](const QString& path) { return !path.endsWith(".solution.cu", Qt::CaseInsensitive); });
  prefer([this](const QString& path) { return hasKernel(path); });
  const QStringList whole = withoutParts(files);
  prefer([&](const QString& path) { return whole.contains(path); });
  prefer([this](const QString& path) { return !isHandout(path); });
  prefer([this](const QString& path) { return hasExercisesName(path); });
  qsizetype least = std::numeric_limits<qsizetype>::max();
  for (const QString& path : std::as_const(files)) least = std::min(least, path.count('/'));
  prefer([&](const QString& path) { return path.count('/') == least; });
  return files;
}

AnswerFiles::Facts AnswerFiles::factsOf(const QString& path) const {
  const QString key = wholePathOf(path);
  if (facts_.contains(key)) return facts_[key];
  const QString text =
      QFileInfo(key).isSymLink() ? QString() : readTextFile(key).value_or(TextFile()).text;
  const SourceFile file({}, bytesToCompile(text));
  Facts facts{.handout = text.simplified() == handout_};
  facts.definesKernel = std::ranges::any_of(scanKernels(file), [this](const ScannedKernel& kernel) {
    return kernel.body.length > 0 && kernels_.contains(kernel.name);
  });
  static const QRegularExpression quoted(R"re((?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)")re");
  for (const QRegularExpressionMatch& match : quoted.globalMatch(text))
    facts.includes << match.captured(1);
  facts_.insert(key, facts);
  return facts;
}

QStringList AnswerFiles::partsOf(const QString& path) const {
  constexpr qsizetype kMostParts = 100;
  QStringList parts{wholePathOf(path)};
  const QString top = QFileInfo(parts.first()).path() + '/';
  for (qsizetype at = 0; at < parts.size(); ++at) {
    const QDir folder = QFileInfo(parts[at]).dir();
    for (const QString& name : factsOf(parts[at]).includes) {
      const QString part = QDir::cleanPath(folder.filePath(name));
      const bool isCode = hasHeaderSuffix(part) || part.endsWith(".cu", Qt::CaseInsensitive);
      if (parts.size() < kMostParts && isCode && part.startsWith(top) && !parts.contains(part))
        parts << part;
    }
  }
  return parts;
}

QStringList AnswerFiles::withoutParts(QStringList files) const {
  QSet<QString> included;
  for (const QString& path : std::as_const(files)) {
    for (const QString& part : partsOf(path).mid(1)) included.insert(part);
  }
  files.removeIf([&](const QString& path) { return included.contains(wholePathOf(path)); });
  return files;
}

}  // namespace kernelpad
