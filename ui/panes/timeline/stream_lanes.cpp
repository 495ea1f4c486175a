#include "ui/panes/timeline/stream_lanes.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <set>

#include "core/report/program_text.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {
namespace {

/// More of them scroll, so that the table keeps its room.
constexpr int kMostLanesInSight = 4;

QString laneNameOf(const std::optional<qint64>& stream) {
  if (!stream) return "Host";
  return *stream == 0 ? "Default stream" : "Stream " + QString::number(*stream);
}

}  // namespace

EventLook lookOfEvent(const ProgramEvent& event) {
  switch (event.kind) {
    case ProgramEvent::Kind::Allocate:
      return {"+", Colour::Muted, 2};
    case ProgramEvent::Kind::Free:
      return {"−", Colour::Muted, 2};
    case ProgramEvent::Kind::Copy:
      return {"→", Colour::Good, 4};
    case ProgramEvent::Kind::Fill:
      return {"=", Colour::Good, 2};
    case ProgramEvent::Kind::Launch:
      return {"▸", Colour::Accent, 4};
    default:
      return {"‖", Colour::Warning, 2};
  }
}

StreamLanes::StreamLanes(std::function<void(int)> choose) : choose_(std::move(choose)) {
  setAccessibleName("Lanes of the streams");
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::NoFocus);  // the table's keys move through the same events
  connect(&Theme::instance(), &Theme::changed, this, &StreamLanes::fit);
}

int StreamLanes::laneHeight() const { return fontMetrics().height() + kGrid; }

int StreamLanes::namesWidth() const {
  return QFontMetrics(textFont(TextSize::Small)).horizontalAdvance(laneNameOf(0)) + 2 * kGrid;
}

void StreamLanes::present(const QList<ProgramEvent>& events, bool stale) {
  events_ = events;
  stale_ = stale;
  starts_ = {0};
  std::set<std::optional<qint64>> streams;
  for (const ProgramEvent& event : events) {
    starts_.append(starts_.last() + lookOfEvent(event).weight);
    streams.insert(event.stream);
  }
  streams_ = {streams.begin(), streams.end()};
  if (current_ >= events.size()) current_ = -1;
  fit();
}

void StreamLanes::fit() {
  const int lanes = static_cast<int>(streams_.size());
  const int inSight = std::min(lanes, kMostLanesInSight);
  const int bar = horizontalScrollBar()->sizeHint().height();
  const int room = width() - namesWidth() - kGrid - (lanes > inSight ? bar : 0);
  unit_ = std::clamp(room / std::max(1, starts_.last()), 2 * kGrid, 5 * kGrid);
  const int beyond = std::max(0, starts_.last() * unit_ - room);
  horizontalScrollBar()->setRange(0, beyond);
  horizontalScrollBar()->setPageStep(room);
  horizontalScrollBar()->setSingleStep(2 * unit_);
  verticalScrollBar()->setRange(0, (lanes - inSight) * laneHeight());
  verticalScrollBar()->setPageStep(inSight * laneHeight());
  verticalScrollBar()->setSingleStep(laneHeight());
  setFixedHeight(inSight * laneHeight() + (beyond > 0 ? bar : 0));
  viewport()->update();
}

void StreamLanes::resizeEvent(QResizeEvent* /*event*/) { fit(); }

QRect StreamLanes::placeOf(int index) const {
  const auto lane = static_cast<int>(std::ranges::lower_bound(streams_, events_[index].stream) -
                                     streams_.begin());
  return {namesWidth() + starts_[index] * unit_ - horizontalScrollBar()->value(),
          lane * laneHeight() - verticalScrollBar()->value(),
          (starts_[index + 1] - starts_[index]) * unit_, laneHeight()};
}

int StreamLanes::indexAtColumn(int x) const {
  const int weight = std::max(0, x - namesWidth() + horizontalScrollBar()->value()) / unit_;
  return static_cast<int>(std::ranges::upper_bound(starts_, weight) - starts_.begin()) - 1;
}

int StreamLanes::indexAt(QPoint point) const {
  const int index = indexAtColumn(point.x());
  const bool hit =
      point.x() >= namesWidth() && index < events_.size() && placeOf(index).contains(point);
  return hit ? index : -1;
}

void StreamLanes::setCurrent(int index) {
  current_ = index < events_.size() ? index : -1;
  viewport()->update();
  if (current_ < 0) return;
  const QRect place = placeOf(index);
  const auto reach = [](QScrollBar& bar, int before, int after) {
    bar.setValue(bar.value() + (before < 0 ? before : std::max(0, after)));
  };
  reach(*horizontalScrollBar(), place.left() - namesWidth(),
        place.right() + kGrid - viewport()->width());
  reach(*verticalScrollBar(), place.top(), place.bottom() + 1 - viewport()->height());
}

void StreamLanes::paintChip(QPainter& painter, int index) const {
  const EventLook look = lookOfEvent(events_[index]);
  const Colour ink = stale_ ? Colour::Muted : look.colour;
  const QRectF box = QRectF(placeOf(index)).adjusted(1.5, 2.5, -1.5, -3.5);
  painter.setPen(index == current_ ? QPen(colour(Colour::Text), 2) : QPen(colour(ink), 1));
  painter.setBrush(translucent(ink, 0.14F));
  painter.drawRoundedRect(box, 3, 3);
  const QString whole = look.symbol + ' ' + events_[index].name;
  const QString text = painter.fontMetrics().elidedText(whole, Qt::ElideRight,
                                                        static_cast<int>(box.width()) - kGrid / 2);
  // A name's first letter or two would tell nothing.
  constexpr qsizetype kLeastCharacters = 6;
  painter.setPen(colour(stale_ ? Colour::Muted : Colour::Text));
  painter.drawText(box, Qt::AlignCenter | Qt::TextSingleLine,
                   text == whole || text.size() >= kLeastCharacters ? text : look.symbol);
}

void StreamLanes::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), colour(Colour::Surface));
  painter.setFont(textFont(TextSize::Small));
  QRect lane(kGrid, -verticalScrollBar()->value(), viewport()->width(), laneHeight());
  for (const std::optional<qint64>& stream : std::as_const(streams_)) {
    if (lane.intersects(viewport()->rect())) {
      painter.fillRect(0, lane.bottom(), viewport()->width(), 1, colour(Colour::Separator));
      painter.setPen(colour(Colour::Muted));
      painter.drawText(lane, Qt::AlignVCenter, laneNameOf(stream));
    }
    lane.translate(0, lane.height());
  }
  painter.setClipRect(viewport()->rect().adjusted(namesWidth(), 0, 0, 0));
  painter.setRenderHint(QPainter::Antialiasing);
  const int last = indexAtColumn(viewport()->width());
  for (int index = indexAtColumn(namesWidth()); index <= last && index < events_.size(); ++index)
    paintChip(painter, index);
}

void StreamLanes::mousePressEvent(QMouseEvent* event) {
  if (const int index = indexAt(event->pos()); index >= 0) choose_(index);
}

bool StreamLanes::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QString text;
  if (const int index = indexAt(help->pos()); index >= 0) {
    const ProgramEvent& under = events_[index];
    text = (phrases::kindOf(under) + ": " + under.name + '\n' + phrases::sizeOf(under)).trimmed();
  }
  QToolTip::showText(help->globalPos(), plainToolTip(text), this);
  return true;
}

}  // namespace kernelpad::ui
