#pragma once

#include <QAbstractScrollArea>

#include "ui/panes/variables/value_painting.h"

namespace kernelpad::ui {

/// Values in rows and columns: an array in its own shape, or one value in each of the lanes.
class ValueGrid : public QAbstractScrollArea {
 public:
  struct Contents {
    /// What it is of. The chosen cell stays for as long as this does.
    QString subject;
    /// Those of an array. With one, rows hold as many as fit.
    QList<qint64> extents;
    QList<ValueState> states;
    QStringList texts;
    QList<qint64> outlined;
    /// Stands before the number of a row's first cell, in a grid of one dimension.
    QString rowWord;
  };

  ValueGrid();

  void present(Contents contents);
  const Contents& contents() const { return contents_; }
  /// -1 if there is none.
  qint64 chosen() const { return chosen_; }
  void choose(qint64 index);
  /// Whether an outlined cell is wholly in sight.
  bool showsAnOutline() const;
  /// Shows all cells at once, as colours where their numbers have no room.
  void setFitted(bool fitted);

  /// The grid calls these for the user's doings.
  std::function<void()> onChosen;
  std::function<void()> onActivated;
  /// What a cell's tool tip says.
  std::function<QString(qint64 index)> describe;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void layOut();
  void reveal(qint64 index);
  /// Scrolls only if none is in sight, and never away from a chosen cell.
  void revealOutlined();
  QString labelOfRow(qint64 row) const;
  QRect placeOf(qint64 index) const;
  qint64 indexAt(QPoint point) const;
  void paintCell(QPainter& painter, qint64 index) const;
  void paintLabels(QPainter& painter) const;

  Contents contents_;
  ValueScale scale_{{}};
  qint64 chosen_ = -1;
  bool fitted_ = false;
  /// Of the widest value with a few digits, in pixels.
  int textWidth_ = 0;
  qint64 columns_ = 1;
  qint64 rows_ = 0;
  QSizeF cell_{1, 1};
  /// Where the first cell is, past the labels, before any scrolling.
  QPoint corner_;
};

}  // namespace kernelpad::ui
