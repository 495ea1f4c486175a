#include "ui/kit/chart_series.h"

#include <cmath>
#include <map>
#include <numbers>

namespace kernelpad::ui {
namespace {

using Style = Series::Style;

bool hasDots(Style style) { return style == Style::Dots || style == Style::LineWithDots; }
bool isGap(QPointF place) { return std::isnan(place.x() + place.y()); }

void paintDot(QPainter& painter, QPointF centre, qsizetype number) {
  constexpr std::array kCorners{24, 4, 3, 4};
  const int corners = kCorners[static_cast<size_t>(number) % kCorners.size()];
  QPolygonF shape;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * (corner + (number % 4 == 1 ? 0.5 : 0)) / corners;
    shape << centre + QPointF(std::sin(angle), -std::cos(angle)) * (corners < 5 ? 4.5 : 3.5);
  }
  painter.drawPolygon(shape);
}

void paintUnbrokenLine(QPainter& painter, const Series& series, QPolygonF line, double floor) {
  if (line.isEmpty()) return;
  if (series.style == Style::Area && line.size() > 1) {
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour(Colour::Selection));  // opaque, which is many times cheaper to fill
    painter.drawPolygon(QPolygonF(line)
                        << QPointF(line.last().x(), floor) << QPointF(line.first().x(), floor));
  }
  if (line.size() == 1) line = QList{line[0] - QPointF(1, 0), line[0] + QPointF(1, 0)};
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour(series.colour), 1, series.pen));
  // Qt draws a line of one pixel many times faster than a wider one, so two stand for that.
  for (const double side : {-1, 1}) painter.drawPolyline(line.translated(0.2 * side, 0.4 * side));
}

void paintBoxes(QPainter& painter, const Series& series, const Plot& plot) {
  const QColor ink = translucent(series.colour, series.opacity);
  const double half =
      plot.area.width() * std::min(plot.across.shareOfLength(series.width), 2.0) / 2;
  QRectF previous(0, qQNaN(), 0, 0);
  int paintedTo = 0;
  for (qsizetype at = 0; at < series.points.size(); ++at) {
    const QPointF point = series.points[at];
    const double end = series.ends.value(at);
    QRectF box(plot.placeOf({point.x(), end}), plot.placeOf(point));
    if (series.style == Style::Stripes)
      box.setCoords(box.left(), plot.area.top(), plot.placeOf({end, 0}).x(), plot.area.bottom());
    box = box.normalized().adjusted(-half, 0,
                                    series.style == Style::Bars && half > 2 ? half - 1 : half, 0);
    const QRectF before = std::exchange(previous, box);
    if (isGap(box.center()) || (series.style == Style::Bars && point.y() == 0)) continue;
    if (series.style == Style::Band && !isGap(before.center()))
      box.adjust(0, std::min(0.0, before.bottom() - box.top()), 0,
                 std::max(0.0, before.top() - box.bottom()));
    // Whole pixels do not blur into one another, and even the least must be seen.
    const int left = std::max(qRound(box.left()), series.style == Style::Stripes ? paintedTo : 0);
    paintedTo = std::max(qRound(box.left()) + 1, qRound(box.right()));
    const int tall = std::max(2, qRound(box.bottom()) - qRound(box.top()));
    if (left < paintedTo)
      painter.fillRect(left, qRound(box.bottom()) - tall, paintedTo - left, tall, ink);
  }
}

}  // namespace

QPointF Plot::placeOf(QPointF point) const {
  // A point far outside is brought near, since the rasteriser works on the whole of a line.
  return {area.left() + area.width() * std::clamp(across.shareOf(point.x()), -70.0, 70.0),
          area.bottom() - area.height() * std::clamp(up.shareOf(point.y()), -70.0, 70.0)};
}

Series thinned(const Series& series, const Plot& plot) {
  const QList<QPointF>& points = series.points;
  if (points.size() <= 2 * qsizetype{qRound(plot.area.width())}) return series;
  const auto topOf = [&](qsizetype at) { return series.ends.value(at, points[at].y()); };
  // For each column, the indices of its lowest and highest point, and of a gap.
  std::map<double, std::array<qsizetype, 3>> columns;
  for (qsizetype at = 0; at < points.size(); ++at) {
    const QPointF place = plot.placeOf(points[at]);
    if (std::isnan(place.x())) continue;
    auto& [lowest, highest, gap] =
        columns
            .try_emplace(columns.end(), std::floor(place.x()), std::array<qsizetype, 3>{-1, -1, -1})
            ->second;
    if (isGap(place)) gap = at;
    if (!isGap(place) && (lowest < 0 || points[at].y() < points[lowest].y())) lowest = at;
    if (!isGap(place) && (highest < 0 || topOf(at) > topOf(highest))) highest = at;
  }
  Series few = series;
  const auto keep = [&](auto& list) {
    const auto all = std::exchange(list, {});
    for (const auto& [column, kept] : columns) {
      for (const qsizetype at : kept) {
        if (at >= 0 && at < all.size()) list.append(all[at]);
      }
    }
  };
  keep(few.points);
  keep(few.ends);
  keep(few.readings);
  return few;
}

void paintSeries(QPainter& painter, const Series& series, const Plot& plot, qsizetype number) {
  painter.setClipRect(plot.area.toRect().adjusted(0, -2, 1, 2));
  if (series.style >= Style::Band) {
    paintBoxes(painter, series, plot);
  } else if (series.style != Style::Dots) {
    QPolygonF line;
    for (const QPointF point : series.points) {
      line << plot.placeOf(point);
      if (!isGap(line.last())) continue;
      line.removeLast();
      paintUnbrokenLine(painter, series, std::exchange(line, {}), plot.area.bottom());
    }
    paintUnbrokenLine(painter, series, line, plot.area.bottom());
  }
  painter.setClipping(false);
  if (!hasDots(series.style)) return;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour(series.colour));
  for (const QPointF point : series.points) {
    const QPointF place = plot.placeOf(point);
    if (!isGap(place) && plot.area.adjusted(-1, -1, 1, 1).contains(place))
      paintDot(painter, place, number);
  }
}

void paintKey(QPainter& painter, Series series, const QRectF& box, qsizetype number) {
  series.points =
      hasDots(series.style) ? QList<QPointF>{{0.5, 0.5}} : QList<QPointF>{{0, 0.5}, {1, 0.5}};
  series.ends = {1};
  if (series.style != Style::Stripes && !hasDots(series.style)) series.style = Style::Line;
  if (series.style == Style::Stripes) series.points.removeLast();
  paintSeries(painter, series, {box}, number);
}

}  // namespace kernelpad::ui
