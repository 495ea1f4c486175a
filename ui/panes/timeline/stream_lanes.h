#pragma once

#include <QAbstractScrollArea>

#include "core/model/execution.h"
#include "ui/kit/theme.h"
#include "ui/panes/timeline/event_axis.h"

namespace kernelpad::ui {

/// A kind of event has a symbol as well as a colour, in the lanes and in the table.
struct EventLook {
  QString symbol;
  Colour colour;
};

EventLook lookOfEvent(const ProgramEvent& event);

/// A program's events from left to right, with a lane for each stream. If they have times, the
/// wheel zooms, and a double click shows one event or all of the GPU's work.
class StreamLanes : public QAbstractScrollArea {
 public:
  /// `choose` is given the index of an event that is clicked.
  explicit StreamLanes(std::function<void(int)> choose);

  /// With `sameRun`, any zoom is kept.
  void present(const QList<ProgramEvent>& events, bool stale, bool sameRun);
  /// Outlines that event and scrolls to it. -1 for none.
  void setCurrent(int index);
  /// In the viewport.
  QRect placeOf(int index) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void fit();
  int laneHeight() const;
  int namesWidth() const;
  int rulerHeight() const;
  int room() const;
  /// Both are in the viewport.
  double columnOf(double position) const;
  double positionAt(double column) const;
  void zoomTo(EventAxis::Stretch stretch);
  /// -1 if there is none.
  int indexAt(QPoint point) const;
  void paintChip(QPainter& painter, int index) const;
  void paintRuler(QPainter& painter) const;

  std::function<void(int)> choose_;
  QList<ProgramEvent> events_;
  EventAxis axis_;
  /// In order, with none for the host.
  QList<std::optional<qint64>> streams_;
  /// Pixels for a unit of the axis.
  double unit_ = 1;
  /// What the user has zoomed to, as a length on the axis.
  std::optional<double> zoomed_;
  int current_ = -1;
  bool stale_ = false;
};

}  // namespace kernelpad::ui
