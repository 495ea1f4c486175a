#pragma once

#include <QMainWindow>

#include "ui/shell/playground_page.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::ui {

class MainWindow : public QMainWindow {
 public:
  MainWindow();
  ~MainWindow() override;

  /// Shows the window with these files and any recovered tabs, or else with the first example.
  void start(const QStringList& paths);

  Session& session() { return session_; }
  MonitorFeed& feed() { return feed_; }
  const Actions& commands() const { return actions_; }
  DocumentTabs& tabs() const { return playground_->tabs(); }

 protected:
  void closeEvent(QCloseEvent* event) override;
  bool focusNextPrevChild(bool next) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void chooseTheme(const QString& name) const;
  void showAbout();
  void connectPictureActions();
  void setPresenting(bool presenting);

  Session session_;
  MonitorFeed feed_;
  Actions actions_;
  PlaygroundPage* playground_;
  QStringList notices_;
  /// As it was before presenting.
  Qt::WindowStates state_;
};

}  // namespace kernelpad::ui
