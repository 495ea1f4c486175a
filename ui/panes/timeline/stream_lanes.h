#pragma once

#include <QAbstractScrollArea>

#include "core/model/execution.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

/// A kind of event has a symbol as well as a colour, in the lanes and in the table.
struct EventLook {
  QString symbol;
  Colour colour;
  /// Its share of a lane's width.
  int weight;
};

EventLook lookOfEvent(const ProgramEvent& event);

/// A program's events from left to right, with a lane for each stream. Widths are not times.
class StreamLanes : public QAbstractScrollArea {
 public:
  /// `choose` is given the index of an event that is clicked.
  explicit StreamLanes(std::function<void(int)> choose);

  void present(const QList<ProgramEvent>& events, bool stale);
  /// Outlines that event and scrolls to it. -1 for none.
  void setCurrent(int index);
  /// In the viewport.
  QRect placeOf(int index) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void fit();
  int laneHeight() const;
  int namesWidth() const;
  /// The event in that column of the viewport, or the count of events if none is.
  int indexAtColumn(int x) const;
  /// -1 if there is none.
  int indexAt(QPoint point) const;
  void paintChip(QPainter& painter, int index) const;

  std::function<void(int)> choose_;
  QList<ProgramEvent> events_;
  /// The sum of the weights before each event, and last that of all.
  QList<int> starts_{0};
  /// In order, with none for the host.
  QList<std::optional<qint64>> streams_;
  /// Pixels for a weight of 1.
  int unit_ = 1;
  int current_ = -1;
  bool stale_ = false;
};

}  // namespace kernelpad::ui
