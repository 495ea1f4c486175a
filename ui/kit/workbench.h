#pragma once

#include <QHash>
#include <QObject>

#include "ui/kit/context.h"

namespace kernelpad::ui {

/// What any part may ask of the window, without knowing the shell or any other part. Panes and
/// pages are named by their titles.
class Workbench : public QObject {
  Q_OBJECT

 public:
  /// Puts a sentence in the status bar.
  void notify(const QString& sentence) { emit notified(sentence); }
  /// Brings a pane or a page into sight. The focus stays where it is.
  void show(const QString& title) { emit showWanted(title); }
  /// Opens a pane, but never in front of one that the user is working with.
  void offer(const QString& title) { emit offered(title); }
  /// For a pane that is registered as closed while it is empty.
  void setFilled(const QString& title, bool filled) { emit filledChanged(title, filled); }
  void chooseLayout(const QString& name) { emit layoutWanted(name); }
  /// Moves the caret and the focus there. With no file, it is a line of the current one.
  void showLine(int line, const QString& file = {}) { emit lineWanted(line, file); }

  bool hasPane(const QString& title) const { return inSight_.contains(title); }
  QStringList panesInSight() const { return inSight_.keys(true); }
  /// For the shell, which gives every pane's title.
  void setInSight(const QHash<QString, bool>& panes) {
    inSight_ = panes;
    emit sightChanged();
  }

  bool presenting() const { return presenting_; }
  void setPresenting(bool presenting) {
    presenting_ = presenting;
    emit presentingChanged();
  }

 signals:
  void notified(const QString& sentence);
  void showWanted(const QString& title);
  void offered(const QString& title);
  void filledChanged(const QString& title, bool filled);
  void layoutWanted(const QString& name);
  void lineWanted(int line, const QString& file);
  void sightChanged();
  void presentingChanged();

 private:
  QHash<QString, bool> inSight_;
  bool presenting_ = false;
};

}  // namespace kernelpad::ui
