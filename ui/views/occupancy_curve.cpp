#include "ui/views/occupancy_curve.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/base/units.h"
#include "ui/kit/pictures.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

OccupancyCurve::OccupancyCurve(const QString& title, std::function<QString(qint64)> format)
    : format_(std::move(format)) {
  setAccessibleName(title);
  offerAsPicture(*this);
  setFont(textFont(TextSize::Small));
  setMouseTracking(true);
  setMinimumSize(14 * kGrid, 9 * kGrid);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void OccupancyCurve::present(const QList<Step>& steps, qint64 current) {
  steps_ = steps;
  current_ = current;
  setHidden(steps.isEmpty());
  update();
}

QRectF OccupancyCurve::plot() const {
  const int line = fontMetrics().height();
  return rect().adjusted(fontMetrics().horizontalAdvance("100 %") + kGrid / 2, line + kGrid,
                         -kGrid / 2, -line - kGrid / 2);
}

void OccupancyCurve::paintEvent(QPaintEvent* /*event*/) {
  if (steps_.isEmpty()) return;
  const QRectF area = plot();
  const qint64 most = steps_.last().amount;
  const auto at = [&](qint64 amount, double share) {
    return QPointF(area.left() + area.width() * static_cast<double>(std::min(amount, most)) /
                                     static_cast<double>(most),
                   area.bottom() - area.height() * share);
  };
  QPainter painter(this);
  painter.setPen(colour(Colour::Muted));
  for (const int percent : {0, 50, 100}) {
    const double y = at(0, percent / 100.0).y();
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), colour(Colour::Separator));
    painter.drawText(QRectF(0, y - kGrid, area.left() - kGrid / 2.0, 2 * kGrid),
                     Qt::AlignRight | Qt::AlignVCenter, QString("%1 %").arg(percent));
  }
  const QRectF below(area.left(), 0, area.width(), height());
  painter.drawText(below, Qt::AlignLeft | Qt::AlignBottom, "0");
  painter.drawText(below, Qt::AlignRight | Qt::AlignBottom, format_(most));

  QPolygonF line;
  qint64 from = 0;
  for (const Step& step : std::as_const(steps_))
    line << at(std::exchange(from, step.amount), step.share) << at(step.amount, step.share);
  QColor wash = colour(Colour::Accent);
  wash.setAlphaF(0.12F);
  painter.setPen(Qt::NoPen);
  painter.setBrush(wash);
  painter.drawPolygon(QPolygonF(line) << area.bottomRight() << area.bottomLeft());
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour(Colour::Accent), 1.5));
  painter.drawPolyline(line);

  const qint64 shown = pointed_.value_or(current_);
  const auto step = std::ranges::lower_bound(steps_, shown, {}, &Step::amount);
  const double share = step != steps_.end() ? step->share : 0;
  painter.setPen(QPen(colour(Colour::Surface), 2));
  painter.setBrush(colour(pointed_ ? Colour::Muted : Colour::Text));
  painter.drawEllipse(at(shown, share), 4.5, 4.5);
  painter.setPen(colour(Colour::Text));
  const QString reading = format_(shown) + ": " + units::percent(share);
  painter.drawText(below, Qt::AlignRight | Qt::AlignTop, reading);
  painter.setFont(textFont(TextSize::Small, true));
  const int room = width() - fontMetrics().horizontalAdvance(reading) - 2 * kGrid;
  painter.drawText(rect(), Qt::AlignLeft | Qt::AlignTop,
                   painter.fontMetrics().elidedText(accessibleName(), Qt::ElideRight, room));
}

void OccupancyCurve::mouseMoveEvent(QMouseEvent* event) {
  if (steps_.isEmpty()) return;
  const double share =
      std::clamp((event->position().x() - plot().left()) / plot().width(), 0.0, 1.0);
  const auto amount = static_cast<qint64>(share * static_cast<double>(steps_.last().amount));
  pointed_ = std::ranges::lower_bound(steps_, amount, {}, &Step::amount)->amount;
  update();
}

void OccupancyCurve::leaveEvent(QEvent* /*event*/) {
  pointed_.reset();
  update();
}

}  // namespace kernelpad::ui
