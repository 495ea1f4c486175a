#pragma once

#include <QProcess>

#include "core/base/problem.h"

namespace kernelpad::cuda {

/// A private folder to run programs in. The folder and those programs, with all that they start,
/// go when this does, even if the process is killed. Its path is safe to put into a shell command.
class ScratchFolder {
 public:
  struct Outcome {
    bool succeeded = false;
    /// Standard output and standard error together.
    QByteArray output;
  };

  /// `purpose` is a word for the folder's name.
  explicit ScratchFolder(const QString& purpose);
  ~ScratchFolder();
  Q_DISABLE_COPY_MOVE(ScratchFolder)

  const QString& path() const { return path_; }
  /// Fails if the folder could not be made.
  Result<void> checkUsable() const;
  /// `name` is relative, and may have folders.
  Result<void> put(const QString& name, const QByteArray& bytes) const;
  /// Waits for as long as the program takes.
  Result<Outcome> run(const QString& program, const QStringList& arguments,
                      QProcessEnvironment environment) const;

 private:
  QString path_;
  /// Leads the programs' process group, and clears up when its input ends.
  QProcess janitor_;
  bool made_ = false;
};

/// Whether a shell takes the text as it is, between double quotes.
bool isSafeInQuotes(const QString& text);

}  // namespace kernelpad::cuda
