#include "ui/panes/timeline/stream_lanes.h"

#include <QHelpEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>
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
      return {"+", Colour::Muted};
    case ProgramEvent::Kind::Free:
      return {"−", Colour::Muted};
    case ProgramEvent::Kind::Copy:
      return {"→", Colour::Good};
    case ProgramEvent::Kind::Fill:
      return {"=", Colour::Good};
    case ProgramEvent::Kind::Launch:
      return {"▸", Colour::Accent};
    default:
      return {"‖", Colour::Warning};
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

int StreamLanes::rulerHeight() const {
  return axis_.isTimed() ? QFontMetrics(textFont(TextSize::Small)).height() + kGrid / 2 : 0;
}

int StreamLanes::room() const {
  const int bar = streams_.size() > kMostLanesInSight ? verticalScrollBar()->sizeHint().width() : 0;
  return std::max(1, width() - namesWidth() - kGrid - bar);
}

void StreamLanes::present(const QList<ProgramEvent>& events, bool stale, bool sameRun) {
  events_ = events;
  stale_ = stale;
  axis_ = EventAxis(events);
  if (!sameRun) zoomed_.reset();
  std::set<std::optional<qint64>> streams;
  for (const ProgramEvent& event : events) streams.insert(event.stream);
  streams_ = {streams.begin(), streams.end()};
  if (current_ >= events.size()) current_ = -1;
  fit();
}

void StreamLanes::fit() {
  // A scroll bar counts in an int.
  constexpr double kMostPixels = 1e9;
  constexpr double kShortestMicroseconds = 1;
  const int lanes = static_cast<int>(streams_.size());
  const int inSight = std::min(lanes, kMostLanesInSight);
  const double whole = std::max(axis_.end(), 1.0);
  const double left = zoomed_ ? positionAt(namesWidth()) : axis_.work().start;
  if (axis_.isTimed()) {
    const double shown = std::max(zoomed_.value_or(axis_.work().length()), kShortestMicroseconds);
    unit_ = std::min(room() / std::min(shown, whole), kMostPixels / whole);
  } else {
    unit_ = std::clamp<double>(std::floor(room() / whole), 2 * kGrid, 5 * kGrid);
  }
  const int beyond = std::max(0, qRound(whole * unit_) - room());
  horizontalScrollBar()->setRange(0, beyond);
  horizontalScrollBar()->setPageStep(room());
  horizontalScrollBar()->setSingleStep(4 * kGrid);
  if (axis_.isTimed()) horizontalScrollBar()->setValue(qRound(left * unit_));
  verticalScrollBar()->setRange(0, (lanes - inSight) * laneHeight());
  verticalScrollBar()->setPageStep(inSight * laneHeight());
  verticalScrollBar()->setSingleStep(laneHeight());
  setFixedHeight(rulerHeight() + inSight * laneHeight() +
                 (beyond > 0 ? horizontalScrollBar()->sizeHint().height() : 0));
  viewport()->update();
}

void StreamLanes::resizeEvent(QResizeEvent* /*event*/) { fit(); }

double StreamLanes::columnOf(double position) const {
  return namesWidth() + position * unit_ - horizontalScrollBar()->value();
}

double StreamLanes::positionAt(double column) const { return (column - columnOf(0)) / unit_; }

QRect StreamLanes::placeOf(int index) const {
  const auto lane = static_cast<int>(std::ranges::lower_bound(streams_, events_[index].stream) -
                                     streams_.begin());
  return {qRound(columnOf(axis_.of(index).start)),
          rulerHeight() + lane * laneHeight() - verticalScrollBar()->value(),
          std::max(1, qRound(axis_.of(index).length() * unit_)), laneHeight()};
}

int StreamLanes::indexAt(QPoint point) const {
  if (point.x() < namesWidth() || point.y() < rulerHeight()) return -1;
  // A short event is too thin to hit exactly.
  int nearest = -1;
  double least = kGrid / 2.0 / unit_;
  const double position = positionAt(point.x());
  for (int index = 0; index < events_.size(); ++index) {
    const double distance =
        std::max({axis_.of(index).start - position, position - axis_.of(index).end, 0.0});
    if (distance >= least) continue;
    if (const QRect place = placeOf(index); point.y() < place.top() || point.y() > place.bottom())
      continue;
    least = distance;
    nearest = index;
  }
  return nearest;
}

void StreamLanes::zoomTo(EventAxis::Stretch stretch) {
  zoomed_ = stretch.length();
  fit();
  horizontalScrollBar()->setValue(qRound(std::clamp(stretch.start, 0.0, axis_.end()) * unit_));
}

void StreamLanes::wheelEvent(QWheelEvent* event) {
  if (!axis_.isTimed() || event->angleDelta().y() == 0) {
    QAbstractScrollArea::wheelEvent(event);
    return;
  }
  const double factor =
      std::pow(1.5, -event->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep});
  const double length = std::clamp(factor * room() / unit_, 1.0, std::max(axis_.end(), 1.0));
  const double share = std::clamp((event->position().x() - namesWidth()) / room(), 0.0, 1.0);
  const double start = positionAt(namesWidth() + share * room()) - share * length;
  zoomTo({start, start + length});
}

void StreamLanes::mouseDoubleClickEvent(QMouseEvent* event) {
  if (!axis_.isTimed()) return;
  const int index = indexAt(event->pos());
  if (index < 0) {
    zoomed_.reset();
    fit();
    return;
  }
  const EventAxis::Stretch own = axis_.of(index);
  zoomTo({own.start - own.length(), own.end + own.length()});
}

void StreamLanes::setCurrent(int index) {
  current_ = index < events_.size() ? index : -1;
  viewport()->update();
  if (current_ < 0) return;
  const QRect place = placeOf(index);
  const auto reach = [](QScrollBar& bar, int before, int after) {
    bar.setValue(bar.value() + (before < 0 ? before : std::max(0, after)));
  };
  // One that is wider than the lanes stays where it is, if some of it is in sight.
  if (place.width() < room() || place.right() < namesWidth() || place.left() > viewport()->width())
    reach(*horizontalScrollBar(), place.left() - namesWidth(),
          place.right() + kGrid - viewport()->width());
  reach(*verticalScrollBar(), place.top() - rulerHeight(),
        place.bottom() + 1 - viewport()->height());
}

void StreamLanes::paintChip(QPainter& painter, int index) const {
  const EventLook look = lookOfEvent(events_[index]);
  const Colour ink = stale_ ? Colour::Muted : look.colour;
  // Cut to what is in sight, so that its name is too.
  const QRect seen(namesWidth() - kGrid / 2, 0, room() + 2 * kGrid, viewport()->height());
  QRect place = placeOf(index);
  place.setLeft(std::max(place.left(), seen.left()));
  place.setRight(std::min(place.right(), seen.right()));
  if (place.width() < kGrid) {
    painter.fillRect(place.adjusted(0, 2, index == current_ ? 1 : 0, -3),
                     colour(index == current_ ? Colour::Text : ink));
    return;
  }
  const double inset = axis_.isTimed() ? 0.5 : 1.5;
  const QRectF box = QRectF(place).adjusted(inset, 2.5, -inset, -3.5);
  painter.setPen(index == current_ ? QPen(colour(Colour::Text), 2) : QPen(colour(ink), 1));
  painter.setBrush(translucent(ink, 0.14F));
  painter.drawRoundedRect(box, 3, 3);
  if (box.width() < 1.5 * kGrid) return;
  const QString whole = look.symbol + ' ' + events_[index].name;
  const QString text = painter.fontMetrics().elidedText(whole, Qt::ElideRight,
                                                        static_cast<int>(box.width()) - kGrid / 2);
  // A name's first letter or two would tell nothing.
  constexpr qsizetype kLeastCharacters = 6;
  painter.setPen(colour(stale_ ? Colour::Muted : Colour::Text));
  painter.drawText(box, Qt::AlignCenter | Qt::TextSingleLine,
                   text == whole || text.size() >= kLeastCharacters ? text : look.symbol);
}

void StreamLanes::paintRuler(QPainter& painter) const {
  const double step =
      EventAxis::stepFor(painter.fontMetrics().horizontalAdvance("0000.000 ms  ") / unit_);
  const int decimals = std::max(0, 3 - static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  painter.fillRect(0, 0, viewport()->width(), rulerHeight(), colour(Colour::Surface));
  painter.setPen(colour(Colour::Muted));
  for (auto mark = static_cast<qint64>(std::ceil(positionAt(namesWidth()) / step));; ++mark) {
    const double position = static_cast<double>(mark) * step;
    const int x = qRound(columnOf(position));
    if (x > viewport()->width()) break;
    painter.fillRect(x, 2, 1, rulerHeight() - 2, colour(Colour::Separator));
    const QString text = QString::number(position / 1e3, 'f', decimals) + " ms";
    const QRect box(x + kGrid / 2, 0, painter.fontMetrics().horizontalAdvance(text) + 1,
                    rulerHeight());
    if (box.right() < viewport()->width()) painter.drawText(box, Qt::AlignVCenter, text);
  }
}

void StreamLanes::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), colour(Colour::Surface));
  painter.setFont(textFont(TextSize::Small));
  QRect lane(kGrid, rulerHeight() - verticalScrollBar()->value(), viewport()->width(),
             laneHeight());
  for (const std::optional<qint64>& stream : std::as_const(streams_)) {
    if (lane.intersects(viewport()->rect())) {
      painter.fillRect(0, lane.bottom(), viewport()->width(), 1, colour(Colour::Separator));
      painter.setPen(colour(Colour::Muted));
      painter.drawText(lane, Qt::AlignVCenter, laneNameOf(stream));
    }
    lane.translate(0, lane.height());
  }
  if (axis_.isTimed()) paintRuler(painter);
  painter.setClipRect(viewport()->rect().adjusted(namesWidth(), rulerHeight(), 0, 0));
  painter.setRenderHint(QPainter::Antialiasing);
  const double first = positionAt(namesWidth());
  const double last = positionAt(viewport()->width());
  const auto isInSight = [&](int index) {
    return axis_.of(index).end >= first && axis_.of(index).start <= last;
  };
  for (int index = 0; index < events_.size(); ++index)
    if (index != current_ && isInSight(index)) paintChip(painter, index);
  if (current_ >= 0 && isInSight(current_)) paintChip(painter, current_);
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
    QStringList lines{phrases::kindOf(under) + ": " + under.name, phrases::sizeOf(under),
                      phrases::durationOf(under)};
    lines.removeAll({});
    text = lines.join('\n');
  } else if (axis_.isTimed()) {
    text =
        "The wheel zooms. Double-click an event to see it closely, or a gap to see all the work.";
  }
  QToolTip::showText(help->globalPos(), plainToolTip(text), this);
  return true;
}

}  // namespace kernelpad::ui
