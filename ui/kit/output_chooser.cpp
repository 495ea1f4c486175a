#include "ui/kit/output_chooser.h"

#include <QFileDialog>

#include "ui/kit/controls.h"

namespace kernelpad::ui {
namespace {

ProtectedFiles filesInUse(const QWidget& window) {
  ProtectedFiles files;
  for (const QWidget* widget : window.findChildren<QWidget*>()) {
    if (const auto* user = dynamic_cast<const FileUser*>(widget)) user->protectFiles(files);
  }
  return files;
}

}  // namespace

QString chooseFileToWrite(QWidget* parent, const OutputChoice& choice) {
  const QString suffix = QFileInfo(choice.name).suffix();
  QFileDialog dialog(parent, choice.title, choice.name, choice.filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffix);
  if (dialog.exec() != QDialog::Accepted) return {};
  QString path = dialog.selectedFiles().first();
  const bool lengthened = choice.needsSuffix && !path.endsWith('.' + suffix, Qt::CaseInsensitive);
  if (lengthened) path += '.' + suffix;

  // Not window(), which a floating pane is itself.
  const QWidget* top = parent;
  while (top->parentWidget() != nullptr) top = top->parentWidget();
  ProtectedFiles files = filesInUse(*top);
  if (!choice.own.isEmpty()) files.remove(choice.own);
  if (const Result<void> allowed = files.addOutput(path); !allowed) {
    tell(parent, allowed.error());
    return {};
  }
  // The dialog has asked only about the name that it saw.
  const bool declined =
      lengthened && QFileInfo::exists(path) &&
      ask(parent, path + " is already there. Replace it?", QMessageBox::Yes | QMessageBox::No,
          QMessageBox::No) != QMessageBox::Yes;
  return declined ? QString() : path;
}

void writeChosenFile(QWidget* parent, const OutputChoice& choice,
                     const std::function<Result<void>(const QString& path)>& write) {
  const QString path = chooseFileToWrite(parent, choice);
  if (path.isEmpty()) return;
  if (const Result<void> written = write(path); !written) tell(parent, written.error());
}

}  // namespace kernelpad::ui
