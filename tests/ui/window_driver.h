#pragma once

#include <QApplication>
#include <QMessageBox>

#include "tests/support/lab.h"
#include "ui/kit/table.h"
#include "ui/shell/main_window.h"
#include "ui/state/chosen_device.h"
#include "ui/state/current_run.h"

namespace kernelpad::test {

/// An application that needs no display, unless QT_QPA_PLATFORM says otherwise, and that leaves
/// the user's settings alone.
class TestApplication {
 public:
  TestApplication(int& argc, char** argv);

 private:
  Folder settings_;
  std::unique_ptr<QApplication> application_;
};

/// The real window with real workers, worked by keys and read by what it shows.
class WindowDriver {
 public:
  /// With Forget it has no drafts, open files, layouts, progress or chosen device of an earlier
  /// window.
  enum class Past { Forget, Recover };
  /// Returns once the first file is compiled.
  explicit WindowDriver(const QStringList& paths = {}, Past past = Past::Forget);

  ui::MainWindow window;

  /// One of the window's shared objects.
  template <class T>
  T& state() const {
    return window.context().get<T>();
  }
  ui::Document& document() const { return state<ui::Documents>().current(); }
  ui::DocumentEditor& editor() const { return *window.tabs().editor(); }
  const DeviceInfo& device() const { return state<ui::ChosenDevice>().device(); }
  QAction& command(const QString& id) const;
  /// Each goes to whatever has the focus.
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void type(const QString& text);
  /// Selects the first `text` in the editor.
  void select(const QString& text) const;

  /// Brings a pane into sight, or else the tab of a page whose title starts like this.
  void showPane(const QString& title) const;

  /// Goes to the Lessons page, and selects the row of this title, or else the first that holds it.
  void chooseLesson(const QString& title);

  /// Picks an item of a chooser, as a click does.
  void choose(const QString& name, const QString& text) const;
  /// Saves the window in both themes as NAME-light.png and NAME-dark.png, if KERNELPAD_PICTURES
  /// names a folder.
  void takePicture(const QString& name);

  /// Runs events until `done`. False after a minute.
  static bool waitFor(const std::function<bool()>& done);
  /// Until nothing is being compiled or run.
  bool waitUntilIdle() const;
  bool runAndWait();

  /// Widgets are found by their accessible names. One that is hidden has no text.
  QString label(const QString& name) const;
  ui::Table& table(const QString& name) const;
  /// Each row's cells, joined by "|".
  QStringList rows(const QString& name) const;
  template <class Widget>
  Widget& named(const QString& name) const {
    QList<QWidget*> widgets = window.findChildren<QWidget*>();
    std::ranges::stable_partition(widgets, &QWidget::isVisible);
    for (QWidget* widget : std::as_const(widgets)) {
      auto* found = dynamic_cast<Widget*>(widget);
      if (found != nullptr && widget->accessibleName() == name) return *found;
    }
    qFatal("No widget is named %s", qPrintable(name));
  }
  /// The text of every visible label.
  QString visibleText() const;

  /// Gives the next file dialog this path, which may be there already.
  static void chooseNextFile(const QString& path);
  /// Presses `button` in the next message box, and leaves its text in `asked`.
  void answerNextQuestion(QMessageBox::StandardButton button);
  QString asked;
};

}  // namespace kernelpad::test
