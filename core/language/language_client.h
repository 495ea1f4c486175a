#pragma once

#include <QElapsedTimer>
#include <QTemporaryDir>

#include "core/language/clang_command.h"
#include "core/language/clangd_answers.h"
#include "core/language/clangd_process.h"

namespace kernelpad {

/// A place in a file, with the other open files, whose text may differ from what is on disk.
struct CodeQuestion {
  CodeFile file;
  int line = 1;
  int column = 1;
  QList<CodeFile> others;
};

/// Asks clangd about CUDA code. It starts clangd at the first question, and again after a crash.
/// Text goes there only with a question, so that typing alone gives it no work.
class LanguageClient : public QObject {
 public:
  template <class T>
  using Done = std::function<void(const Result<T>&)>;

  /// Where CUDA's headers are. It looks for clangd afresh.
  void setCudaFolders(const QStringList& folders);
  const QStringList& cudaFolders() const { return cudaFolders_; }
  /// While it is not, every question is refused.
  void setWanted(bool wanted);
  /// Ends clangd, until the next question.
  void stop();
  /// 0 while it is not running.
  qint64 processId() const { return clangd_ != nullptr ? clangd_->processId() : 0; }

  /// Has the file's headers read, which takes seconds, so that a question will find them ready.
  void prepare(const CodeQuestion& question);
  /// Of each of these three, only the newest question is answered.
  void complete(const CodeQuestion& question, const Done<Completions>& done);
  void overloads(const CodeQuestion& question, const Done<QList<Overload>>& done);
  void hover(const CodeQuestion& question, const Done<QString>& done);

  void definitions(const CodeQuestion& question, const Done<QList<NamePlace>>& done);
  /// The uses of `name` in the question's file and in all of its others, which are read first. With
  /// a `newName`, they are those that a rename would change, and a bad name is refused.
  void uses(const CodeQuestion& question, const QByteArray& name, const QString& newName,
            const Done<QList<NamePlace>>& done);
  /// Whether an #if left that line out when the file was last read.
  bool isLeftOut(const QString& file, int line) const;

  /// Told once, when clangd has failed too often. That it is missing or too old is only an answer.
  std::function<void(const Problem&)> onGivenUp;

 private:
  struct Sent {
    CodeFile file;
    QStringList flags;
    /// Rises with each change. 0 while clangd does not have it open.
    int version = 0;
    qint64 lastUse = 0;
    QList<std::pair<int, int>> leftOut;
  };

  Result<void> start();
  void noteFailure(const Problem& problem);
  void takeNotification(const QString& method, const QJsonObject& parameters);
  QString pathOf(const QString& name) const;
  void send(const CodeFile& file);
  void closeSpare(qsizetype kept);
  /// Starts clangd and sends it the texts. Gives the parameters that name the place.
  Result<QJsonObject> placeFor(const CodeQuestion& question);
  template <class T, class Read>
  void askNewest(const char* method, const CodeQuestion& question, Read read, const Done<T>& done);
  QList<NamePlace> namedPlaces(const QJsonValue& answer) const;

  QStringList cudaFolders_;
  bool wanted_ = true;
  /// Holds the absent headers, and lends its path to text that has no file.
  std::optional<QTemporaryDir> scratch_;
  /// A child of this, or null.
  ClangdProcess* clangd_ = nullptr;
  /// By path: all that this clangd has seen, since its index keeps what closed files had.
  std::map<QString, Sent> sent_;
  qint64 useCount_ = 0;
  std::map<QString, qint64> newest_;
  std::optional<Problem> givenUp_;
  int failures_ = 0;
  QElapsedTimer sinceFailure_;
};

}  // namespace kernelpad
