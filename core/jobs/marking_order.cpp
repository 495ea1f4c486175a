#include "core/jobs/marking_order.h"

#include <QCryptographicHash>
#include <QDir>
#include <QDirIterator>

#include "core/base/bytes.h"
#include "core/source/input_files.h"
#include "core/source/submission_access.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

/// The files that a submission's kernels may come from.
QStringList sourcesOf(const QList<FoundSubmission>& submissions) {
  constexpr qsizetype kMostInFolder = 2000;
  QStringList paths;
  QMap<QString, bool> foldersAndWhetherOwn;
  for (const FoundSubmission& found : submissions) {
    const Submission& one = found.submission;
    if (one.text || one.path.isEmpty()) continue;
    paths << one.path;
    const bool own = !one.ownFolder.isEmpty();
    foldersAndWhetherOwn[own ? one.ownFolder : QFileInfo(one.path).path()] = own;
  }
  for (const auto& [folder, own] : foldersAndWhetherOwn.asKeyValueRange()) {
    QDirIterator files(folder, QDir::AllEntries | QDir::NoDotAndDotDot,
                       QDirIterator::Subdirectories);
    for (qsizetype seen = 0; seen < kMostInFolder && files.hasNext(); ++seen) {
      const QString path = files.next();
      if (hasHeaderSuffix(path) || (own && path.endsWith(".cu", Qt::CaseInsensitive)))
        paths << path;
    }
  }
  return paths;
}

}  // namespace

quint64 seedOf(const MarkingOrder& order) {
  QByteArrayList digests;
  const auto add = [&](const QByteArray& bytes) {
    digests << QCryptographicHash::hash(bytes, QCryptographicHash::Sha256);
  };
  add((order.exercise.text + order.solution.value_or("")).toUtf8());
  for (const FoundSubmission& found : order.submissions)
    add(found.submission.text.value_or("").toUtf8());
  for (const QString& path : sourcesOf(order.submissions)) {
    if (!QFileInfo(path).isSymLink()) add(readFile(path, kMaxSourceBytes).value_or(""));
  }
  std::ranges::sort(digests);
  // Short enough to be typed.
  return 1 +
         fromBytes<quint64>(QCryptographicHash::hash(digests.join(), QCryptographicHash::Sha256)) %
             999'999'999;
}

QByteArray keyOfTrial(const MarkingOrder& order) {
  return QCryptographicHash::hash(cbor::write(order.exercise).toCbor() +
                                      order.solution.value_or("").toUtf8() + bytesOf(order.steps) +
                                      bytesOf(order.seconds),
                                  QCryptographicHash::Sha256);
}

void MarkingOrder::protect(ProtectedFiles& files) const {
  protectInputs(files, exercise.name, exercise.text, exercise.includeFolders);
  if (solution) files.add(solutionPathOf(exercise.name), "the exercise's solution");
  for (const QString& path : sourcesOf(submissions)) files.add(path, "part of a submission");
}

Result<MarkingOrder> markingOrderFor(const CompileRequest& exercise, const QStringList& paths) {
  MarkingOrder order{exercise};
  order.exercise.name = QDir::cleanPath(exercise.name);
  if (const QString path = solutionPathOf(order.exercise.name); QFileInfo::exists(path)) {
    const Result<TextFile> solution = readTextFile(path);
    KERNELPAD_TRY(solution);
    order.solution = solution->text;
  }
  return findSubmissions(paths, order.exercise).map([&](const FoundSubmissions& found) {
    order.submissions = found.submissions;
    order.warnings = found.warnings;
    return order;
  });
}

}  // namespace kernelpad
