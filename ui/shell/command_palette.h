#pragma once

#include <QFrame>
#include <QLineEdit>
#include <QMainWindow>
#include <QPointer>

#include "ui/kit/controls.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// Finds any command of the window's menus by its words. After a colon it takes a line number.
class CommandPalette : public QFrame {
  Q_OBJECT

 public:
  explicit CommandPalette(QMainWindow& window);

  void open(const QString& text);

 signals:
  void placeChosen(int line, int column);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  struct Command {
    QPointer<QAction> action;
    /// The menus that lead to it.
    QString path;
  };

  void collect(const QList<QAction*>& actions, const QString& path);
  void filter();
  void choose(int row);
  void dismiss();

  QMainWindow& window_;
  QLineEdit* query_ = named("Command", new QLineEdit);
  Table* list_ = new Table("Commands", Table::Height::Scrolls);
  QList<Command> all_;
  QList<Command> listed_;
  QPointer<QWidget> hadFocus_;
};

}  // namespace kernelpad::ui
