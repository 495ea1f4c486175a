#pragma once

#include <QWidget>

#include "core/base/protected_files.h"

namespace kernelpad::ui {

/// A widget that has files in use, which nothing that its window writes may replace.
class FileUser {
 public:
  virtual ~FileUser() = default;
  virtual void protectFiles(ProtectedFiles& files) const = 0;
};

struct OutputChoice {
  QString title;
  /// The path that is offered. Its suffix is added to a chosen name that has none.
  QString name;
  QString filter;
  /// The suffix is added to a name that has another one too.
  bool needsSuffix = false;
  /// A file in use that may be chosen all the same, as a document's own is; else empty.
  QString own;
};

/// Asks for a file to write. Empty if the user cancels, or chooses a file that is in use and is
/// told so.
QString chooseFileToWrite(QWidget* parent, const OutputChoice& choice);
/// Asks for a file and has it written. The user is told if that fails.
void writeChosenFile(QWidget* parent, const OutputChoice& choice,
                     const std::function<Result<void>(const QString& path)>& write);

}  // namespace kernelpad::ui
