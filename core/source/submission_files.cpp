#include "core/source/submission_files.h"

#include <QDir>
#include <QRegularExpression>

#include "core/base/units.h"
#include "core/source/foreign_text.h"
#include "core/source/library_headers.h"
#include "core/source/pasted_characters.h"
#include "core/source/submission_access.h"
#include "core/source/submission_text.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

constexpr qsizetype kMostSubmittedHeaders = 100;

/// It can name nothing outside the folder in which it is looked for.
bool staysInItsFolder(const QString& name) {
  static const QRegularExpression form(R"(\A[\w+-][\w.+-]*(?:/[\w+-][\w.+-]*)*\z)");
  return name.contains(form);
}

Result<QString> submittedText(const QString& path) {
  return readTextFile(path)
      .map([](const TextFile& file) { return file.text; })
      .map_error([&](Problem problem) {
        problem.message.replace(path, QFileInfo(path).fileName());
        return problem;
      });
}

/// The compiler never sees a submission's comments, so it cannot say this.
std::optional<Diagnostic> findUnclosedComment(const SourceFile& file) {
  if (file.tokens().empty()) return std::nullopt;
  const Token& last = file.tokens().back();
  if (!last.text.starts_with("/*") || last.text.substr(2).ends_with("*/")) return std::nullopt;
  return file.diagnostic({last.offset, 2}, "This comment has no */, so it hides all that follows.");
}

class SubmissionReader {
 public:
  SubmissionReader(const Submission& submission, const CompiledExercise& exercise,
                   const QStringList& courseFolders, const QStringList& cudaFolders)
      : submission_(submission),
        access_(submission, exercise, courseFolders),
        courseFolders_(courseFolders),
        cudaFolders_(cudaFolders) {}

  tl::expected<SubmissionFiles, Diagnostic> read() {
    const Result<QString> original = ownText();
    if (!original) return refusal(original.error());
    const auto text = plainText(submission_.path, SubmissionFiles::kMainFile, *original);
    KERNELPAD_TRY(text);
    SubmissionFiles files{*original, *text};
    qint64 bytes = 0;
    for (qsizetype at = 0; at < headers_.size(); ++at) {
      const QString path = headers_[at];
      const Result<QString> header = submittedText(path);
      if (!header) return refusal(header.error());
      bytes += header->size();
      if (bytes > kMaxSourceBytes)
        return refusal({.message = "The headers are larger than the limit of " +
                                   units::bytes(kMaxSourceBytes) + " in all."});
      const auto plain = plainText(path, nameOfHeader(at), *header);
      KERNELPAD_TRY(plain);
      files.headers.append({nameOfHeader(at), QString::fromUtf8(*plain)});
    }
    files.pasted = pasted_;
    return files;
  }

 private:
  struct Search {
    /// Empty if none was found that it may read.
    QString path;
    bool refused = false;
  };

  static tl::unexpected<Diagnostic> refusal(const Problem& problem) {
    return tl::unexpected(Diagnostic{.message = problem.message, .hint = problem.remedy});
  }

  Result<QString> ownText() const {
    if (submission_.text)
      return checkTextLimits(*submission_.text, "The file").map([this] {
        return *submission_.text;
      });
    if (!access_.mayReadItself())
      return usageProblem("The file is a link to another.", "Hand in the file itself.");
    return submittedText(submission_.path);
  }

  QString nameOfHeader(qsizetype index) const {
    static const QRegularExpression odd(R"([^\w.+-])");
    return QString("%1/%2/%3")
        .arg(SubmissionFiles::kFolder, QString::number(index),
             QFileInfo(headers_[index]).fileName().replace(odd, "_"));
  }

  Search search(const QString& name, bool quoted, const QString& includer) const {
    QStringList folders = courseFolders_;
    if (includer.startsWith('/')) folders.prepend(QFileInfo(includer).path());
    if (!quoted && (isSystemHeader(name) || isInCuda(name))) folders.clear();
    bool allowed = false;
    bool withheld = false;
    for (const QString& folder : std::as_const(folders)) {
      const QString path = QDir::cleanPath(QDir(folder).absoluteFilePath(name));
      const bool may = access_.mayInclude(path);
      if (may && QFileInfo(path).isFile()) return {path};
      allowed |= may;
      withheld |= !may && staysInItsFolder(name) &&
                  (QFileInfo(path).isFile() || QFileInfo(path).isSymLink());
    }
    if (const QString renamed = quoted ? access_.renamedHeader(name) : QString();
        !renamed.isEmpty())
      return {renamed};
    const bool plain = staysInItsFolder(name) && !name.endsWith(".cu", Qt::CaseInsensitive);
    return {.refused = withheld || !(allowed || plain)};
  }

  bool isInCuda(const QString& name) const {
    return staysInItsFolder(name) && std::ranges::any_of(cudaFolders_, [&](const QString& folder) {
             return QFileInfo(QDir(folder), name).isFile();
           });
  }

  tl::expected<QByteArray, QString> resolve(const QString& name, bool quoted,
                                            const QString& includer) {
    const Search found = search(name, quoted, includer);
    if (found.refused) {
      return tl::unexpected(QString("A submission may not include \"%1\". It may include its own "
                                    "headers, the course's and CUDA's.")
                                .arg(name));
    }
    // One that is missing counts as empty, since host code often has such headers.
    if (found.path.isEmpty())
      return staysInItsFolder(name) ? '<' + name.toUtf8() + '>' : "<missing>";
    if (!headers_.contains(found.path)) headers_.append(found.path);
    if (headers_.size() > kMostSubmittedHeaders)
      return tl::unexpected(
          QString("A submission may include %1 headers at most.").arg(kMostSubmittedHeaders));
    return '"' + nameOfHeader(headers_.indexOf(found.path)).toUtf8() + '"';
  }

  tl::expected<QByteArray, Diagnostic> plainText(const QString& path, const QString& shownName,
                                                 const QString& text) {
    auto plain = plainSubmissionText(
        shownName, text,
        {[&](const QString& name, bool quoted) { return resolve(name, quoted, path); },
         [&](const QString& name, bool quoted) {
           return isInCuda(name) || !search(name, quoted, path).path.isEmpty();
         }});
    KERNELPAD_TRY(plain);
    const SourceFile original(shownName, bytesToCompile(text));
    if (!pasted_) pasted_ = findForeignText(original);
    if (!pasted_) pasted_ = findUnclosedComment(original);
    if (!pasted_) pasted_ = findPastedCharacters({shownName, *plain});
    return plain;
  }

  const Submission& submission_;
  SubmissionAccess access_;
  const QStringList& courseFolders_;
  const QStringList& cudaFolders_;
  /// Those that have been named so far.
  QStringList headers_;
  std::optional<Diagnostic> pasted_;
};

}  // namespace

tl::expected<SubmissionFiles, Diagnostic> readSubmission(const Submission& submission,
                                                         const CompiledExercise& exercise,
                                                         const QStringList& courseFolders,
                                                         const QStringList& cudaFolders) {
  return SubmissionReader(submission, exercise, courseFolders, cudaFolders).read();
}

}  // namespace kernelpad
