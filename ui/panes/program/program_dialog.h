#pragma once

#include <QDialog>

#include "ui/state/program_choices.h"

class QFormLayout;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace kernelpad::ui {

/// Edits how one file's program is built and run. It deletes itself when it closes.
class ProgramDialog : public QDialog {
 public:
  ProgramDialog(QString mainFile, QWidget* parent);

  ProgramChoices choices() const;

 private:
  void addChosenRow(const QString& label, QWidget* field, const QString& button,
                    const std::function<void()>& choose);
  QString shortPathOf(const QString& path) const;
  QString trouble() const;

  QString mainFile_;
  QFormLayout* form_;
  QLineEdit* arguments_;
  QPlainTextEdit* files_;
  QLineEdit* input_;
  QLineEdit* folder_;
  QSpinBox* seconds_;
};

}  // namespace kernelpad::ui
