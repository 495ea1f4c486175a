#pragma once

#include <QMainWindow>

#include "ui/kit/commands.h"
#include "ui/shell/playground_page.h"

namespace kernelpad::ui {

/// The menus, the pages and the status bar, and what is kept of the window between starts.
class MainWindow : public QMainWindow {
 public:
  MainWindow();
  ~MainWindow() override;

  /// Shows the window with these files and any recovered tabs, or else with the first example.
  void start(const QStringList& paths);

  Context& context() const { return *context_; }
  DocumentTabs& tabs() const { return playground_->tabs(); }

 protected:
  void closeEvent(QCloseEvent* event) override;
  bool focusNextPrevChild(bool next) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void addCommands();
  void addPictureCommands();
  void showNotice(const QString& text);
  void showAbout();
  void setPresenting(bool presenting);

  std::unique_ptr<Context> context_;
  Workbench& workbench_;
  Commands& commands_;
  PlaygroundPage* playground_ = nullptr;
  QActionGroup* themes_ = nullptr;
  QStringList notices_;
  /// As it was before presenting.
  Qt::WindowStates state_;
};

}  // namespace kernelpad::ui
