#pragma once

#include <QDialog>

class QActionGroup;

namespace kernelpad::ui {

/// The preferences and the theme. Each change takes effect at once.
class SettingsDialog : public QDialog {
 public:
  SettingsDialog(const QActionGroup& themes, QWidget* parent);
};

}  // namespace kernelpad::ui
