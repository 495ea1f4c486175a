#pragma once

#include <QAbstractScrollArea>

#include "core/report/value_text.h"

namespace kernelpad::ui {

/// A row for each value: its name, its value in the chosen lane, and all 32 lanes side by side.
class LaneTable : public QAbstractScrollArea {
 public:
  struct Contents {
    QList<ShownValue> values;
    /// The expressions of those whose parts follow them.
    QStringList expanded;
    /// By expression: the lanes in which the last step changed it.
    QHash<QString, quint32> changed;
    quint32 active = 0;
    quint32 live = 0;
    int lane = 0;
  };

  LaneTable();

  void present(Contents contents);
  const Contents& contents() const { return contents_; }
  /// Null if none is chosen, or if the chosen one is not in scope.
  const ShownValue* chosen() const;
  void choose(const QString& expression);

  /// The table calls these, and waits to be presented with what comes of them.
  std::function<void()> onChosen;
  std::function<void(int lane)> onLane;
  std::function<void(const ShownValue&)> onToggled;
  std::function<void(const ShownValue&)> onRemoved;
  std::function<void()> onActivated;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  int rowHeight() const;
  /// Where the column of the chosen lane's value starts, and where the lanes do.
  int valueLeft() const;
  int lanesLeft() const;
  /// Row -1 is the heading.
  QRect placeOf(qsizetype row, int firstLane, int lanes) const;
  /// Each is -1 where there is none.
  qsizetype rowAt(QPoint point) const;
  int laneAt(QPoint point) const;
  qsizetype chosenRow() const;
  void fitScrollBar();
  void paintHeading(QPainter& painter) const;
  void paintName(QPainter& painter, qsizetype row) const;
  void paintLanes(QPainter& painter, qsizetype row) const;

  Contents contents_;
  QString chosen_;
};

}  // namespace kernelpad::ui
