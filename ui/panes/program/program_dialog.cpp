#include "ui/panes/program/program_dialog.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

#include "ui/kit/controls.h"
#include "ui/kit/registry.h"

namespace kernelpad::ui {

ProgramDialog::ProgramDialog(QString mainFile, QWidget* parent)
    : QDialog(parent),
      mainFile_(std::move(mainFile)),
      form_(new QFormLayout(this)),
      arguments_(named("Arguments", new QLineEdit)),
      files_(new QPlainTextEdit),
      input_(new QLineEdit),
      folder_(new QLineEdit),
      seconds_(named("Time limit", new QSpinBox)) {
  setWindowTitle("Program Settings for " + QFileInfo(mainFile_).fileName());
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(76 * kGrid);
  resize(76 * kGrid, 44 * kGrid);
  const ProgramChoices stored = ProgramChoices::storedFor(mainFile_);
  arguments_->setText(stored.arguments);
  arguments_->setPlaceholderText("Put \"double quotes\" around one that has spaces");
  files_->setPlainText(stored.furtherFiles.join('\n'));
  files_->setPlaceholderText("One on each line. Headers need not be listed.");
  files_->setTabChangesFocus(true);

  input_->setText(stored.inputFile);
  input_->setPlaceholderText("None: you type the input while it runs");
  folder_->setText(stored.folder);
  folder_->setPlaceholderText("The file's own, or a temporary one on another machine");
  seconds_->setRange(1, ProgramChoices::kMostSeconds);
  seconds_->setSuffix(" s");
  seconds_->setValue(stored.timeLimitSeconds);
  seconds_->setToolTip("It starts anew with each line that you type");
  seconds_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);

  form_->setContentsMargins(2 * kGrid, 2 * kGrid, 2 * kGrid, 2 * kGrid);
  form_->setSpacing(kGrid);
  form_->addRow("&Arguments", arguments_);
  const QString start = QFileInfo(mainFile_).path();
  addChosenRow("Further &files", files_, "Add…", [=, this] {
    for (const QString& path : QFileDialog::getOpenFileNames(
             this, "Further Files", start, "Source (*.cu *.cpp *.cc *.cxx *.c);;All files (*)"))
      files_->appendPlainText(shortPathOf(path));
  });
  addChosenRow("&Input file", input_, "Choose…", [=, this] {
    const QString path = QFileDialog::getOpenFileName(this, "Input File", start);
    if (!path.isEmpty()) input_->setText(shortPathOf(path));
  });
  addChosenRow("&Working folder", folder_, "Choose…", [=, this] {
    const QString path = QFileDialog::getExistingDirectory(this, "Working Folder", start);
    if (!path.isEmpty()) folder_->setText(path);
  });
  form_->addRow("&Time limit", seconds_);

  PlainLabel* remark = named("Remark on the settings", paragraph());
  const auto check = [this, remark] {
    const QString found = trouble();
    remark->setText(found.isEmpty() ? "A path starts at the file's folder." : found);
    remark->setColour(found.isEmpty() ? Colour::Muted : Colour::Warning);
  };
  check();
  connect(files_, &QPlainTextEdit::textChanged, this, check);
  connect(input_, &QLineEdit::textChanged, this, check);
  form_->addRow("", remark);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  form_->addRow(buttons);
}

void ProgramDialog::addChosenRow(const QString& label, QWidget* field, const QString& button,
                                 const std::function<void()>& choose) {
  auto* chooser =
      named(button.chopped(1) + ' ' + withoutMnemonic(label).toLower(), new QPushButton(button));
  chooser->setAutoDefault(false);
  connect(chooser, &QPushButton::clicked, this, choose);
  auto* row = new QHBoxLayout;
  row->addWidget(named(withoutMnemonic(label), field));
  row->addWidget(chooser, 0, Qt::AlignTop);
  auto* name = new QLabel(label);
  name->setBuddy(field);
  form_->addRow(name, row);
}

QString ProgramDialog::shortPathOf(const QString& path) const {
  const QString relative = QFileInfo(mainFile_).dir().relativeFilePath(path);
  return relative.startsWith("../") || relative.startsWith("~/") ? path : relative;
}

ProgramChoices ProgramDialog::choices() const {
  QStringList files;
  for (const QString& line : files_->toPlainText().split('\n')) files.append(line.trimmed());
  files.removeAll(QString());
  return {files, arguments_->text().trimmed(), input_->text().trimmed(), folder_->text().trimmed(),
          seconds_->value()};
}

/// The working folder may be on another machine, so it is not looked for.
QString ProgramDialog::trouble() const {
  const ProgramChoices typed = choices();
  for (const QString& path : typed.furtherFiles + QStringList{typed.inputFile}) {
    if (!path.isEmpty() && !QFileInfo(pathFrom(mainFile_, path)).isFile())
      return "Not a file: " + path;
  }
  return {};
}

}  // namespace kernelpad::ui
