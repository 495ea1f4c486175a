#pragma once

#include "ui/shell/dock.h"

namespace kernelpad::ui {

/// The code, with the panes around it. It knows where they are, and nothing of what they show.
class DockArea : public QMainWindow {
  Q_OBJECT

 public:
  /// The shares of the width beside the code, and of the height below it. They hold as the window
  /// is resized. With 0 below, the open panes decide.
  struct Shares {
    double beside = 0;
    double below = 0;
  };

  /// Takes ownership of the code, as `add` does of a pane.
  explicit DockArea(QWidget* code);
  Dock* add(const PaneInfo& info, QWidget* pane);
  const QList<Dock*>& docks() const { return docks_; }
  /// By its title. Null if there is none.
  Dock* find(const QString& title) const;
  /// For a title in the source, where a wrong one is a mistake that ends the program.
  Dock& get(const QString& title) const;

  /// Each list of titles is one group of tabs. Other panes are closed, at their homes, or with
  /// `othersBeside` in the last group beside the code unless they open by themselves.
  void arrange(const QList<QStringList>& beside, const QStringList& below,
               bool othersBeside = false);
  Shares shares() const { return shares_; }
  void setShares(Shares shares);
  /// Takes what saveState() gave. Panes that it does not know stay as they are.
  void restore(const QByteArray& state);

  void open(Dock& dock);
  /// As Workbench's functions of these names.
  void offer(Dock& dock);
  void setFilled(Dock& dock, bool filled);
  /// From beside the code to below it, or from anywhere else to beside it.
  void moveAcross(Dock& dock);

  /// Leaves one pane beside the code, with no frame. Null brings the others back as they were.
  void showOnly(Dock* dock);

 signals:
  /// A pane has come into sight or gone out of it.
  void sightChanged();

 protected:
  bool event(QEvent* event) override;

 private:
  /// Any that is docked there and in front, or null.
  Dock* frontIn(Qt::DockWidgetArea area) const;
  QSize extents() const;
  void fit();
  void noteDrag();
  void followContents();

  QList<Dock*> docks_;
  Shares shares_;
  Dock* only_ = nullptr;
  QByteArray beforeOnly_;
};

}  // namespace kernelpad::ui
