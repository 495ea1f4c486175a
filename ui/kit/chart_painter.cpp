#include "ui/kit/chart_painter.h"

#include <QCache>
#include <QCoreApplication>
#include <QStaticText>

#include <cmath>
#include <map>

namespace kernelpad::ui {
namespace {

bool isScaled(const Series& series) { return series.style != Series::Style::Stripes; }
bool hasScale(const ChartLane& lane) { return std::ranges::any_of(lane.series, isScaled); }

int stackedHeightOf(const ChartLane& lane, int line) {
  const auto named =
      std::ranges::count_if(lane.series, std::not_fn(&QString::isEmpty), &Series::name);
  return std::max(hasScale(lane) ? 2 : 1, static_cast<int>(named)) * line + kGrid;
}

struct LanePainter {
  QPainter& painter;
  QSizeF size;
  const ChartAxis& x;
  const ChartCover& cover;
  double line = painter.fontMetrics().height();

  /// Shaping is most of the cost of text, and a live chart repeats its texts.
  QStaticText shaped(const QString& text) const {
    // Its texts hold fonts, which must go before the application does.
    static QCache<std::pair<QFont, QString>, QStaticText> recent(512);
    if (recent.isEmpty()) qAddPostRoutine([] { recent.clear(); });
    const std::pair key(painter.font(), text.left(500).replace('\n', ' '));
    if (const QStaticText* known = recent[key]) return *known;
    QStaticText made(key.second);
    made.setTextFormat(Qt::PlainText);
    made.prepare({}, key.first);
    recent.insert(key, new QStaticText(made));
    return made;
  }

  /// Writes at the top of `room`, elided to its width. Returns the width taken, with a gap.
  double write(const QString& text, QRectF room, Colour meaning,
               Qt::Alignment side = Qt::AlignLeft) const {
    if (text.isEmpty()) return 0;
    QStaticText seen = shaped(text);
    if (seen.size().width() > room.width() + 0.5)
      seen = shaped(
          painter.fontMetrics().elidedText(seen.text(), Qt::ElideRight, qRound(room.width())));
    if (side != Qt::AlignLeft)
      room.translate((room.width() - seen.size().width()) / (side == Qt::AlignRight ? 1 : 2), 0);
    painter.setPen(colour(meaning));
    painter.drawStaticText(room.topLeft().toPoint(), seen);
    return seen.size().width() + 1.5 * kGrid;
  }

  double writeTitle(const ChartLane& lane, const QRectF& room) const {
    const QFont usual = painter.font();
    painter.setFont(textFont(TextSize::Small, true));
    const double taken = write(lane.y.title, room, Colour::Text);
    painter.setFont(usual);
    return taken;
  }

  void rule(const QRectF& box) const { painter.fillRect(box.toRect(), colour(Colour::Separator)); }

  /// Returns its bottom.
  double paintLegendAbove(const ChartLane& lane) const {
    const QRectF first(kGrid, kGrid / 2.0, size.width() - 2 * kGrid, line);
    QRectF room = first;
    for (const Series& series : lane.series)
      room.adjust(0, 0, -write(series.readOut, room, Colour::Text, Qt::AlignRight), 0);
    room.adjust(writeTitle(lane, room), 0, 0, 0);
    for (qsizetype number = 0; number < lane.series.size(); ++number) {
      const Series& series = lane.series[number];
      if (series.name.isEmpty()) continue;
      // It takes more rows while they leave most of the height to the plot.
      if (room.left() > kGrid && line + shaped(series.name).size().width() > room.width() &&
          room.bottom() + line < size.height() / 3)
        room = first.translated(0, room.bottom() - first.top());
      if (room.width() < 2 * line) break;
      paintKey(painter, series, {room.left(), room.top() + 3, line - 4, line - 6}, number);
      room.adjust(line + write(series.name, room.adjusted(line, 0, 0, 0), Colour::Text), 0, 0, 0);
    }
    return room.bottom();
  }

  void paintLegendBeside(const ChartLane& lane, double top) const {
    writeTitle(lane, {kGrid, top, 7 * line, line});
    QRectF row(9 * line, top, 8.25 * line, line);
    for (const Series& series : lane.series) {
      if (series.name.isEmpty()) continue;
      if (!series.points.isEmpty())
        paintKey(painter, series, {row.left() - line - 4, row.top() + 3, line, line - 6});
      const double taken = write(series.readOut, row, Colour::Text, Qt::AlignRight);
      write(series.name, row.adjusted(0, 0, kGrid - taken, 0), Colour::Muted);
      row.translate(0, line);
    }
  }

  void paintTicksAcross(const Plot& plot, double textTop, double ruleTop, double ruleHeight) const {
    const QRectF covered = cover(plot);
    double free = 0;
    for (const double tick : plot.across.ticks(qRound(plot.area.width() / line / 3.5))) {
      const QString text = x.textOf(tick);
      const double place = plot.placeOf({tick, 0}).x();
      const double width = std::min(shaped(text).size().width(), size.width() / 2 - kGrid);
      const double left = std::max(2.0, std::min(place - width / 2, size.width() - width - 2));
      if (left < free) continue;
      free = left + width + kGrid;
      rule({place, ruleTop, 1, ruleHeight});
      const QRectF label(left, textTop, width, line);
      if (!label.intersects(covered)) write(text, label, Colour::Muted, Qt::AlignHCenter);
    }
  }

  void paintPoints(const ChartLane& lane, const Plot& plot) const {
    for (qsizetype number = 0; number < lane.series.size(); ++number)
      paintSeries(painter, lane.series[number], plot, number);
    if (plot.up.isEmpty()) write(lane.whyEmpty, plot.area, Colour::Muted);
  }

  /// Beside each stripe that has a reading, as far as the next one.
  void paintStripeNames(const ChartLane& lane, const Plot& plot) const {
    std::multimap<double, std::pair<const Series*, qsizetype>, std::greater<>> fromRight;
    for (const Series& series : lane.series) {
      for (qsizetype at = 0; at < series.readings.size(); ++at)
        fromRight.emplace(series.points[at].x(), std::pair(&series, at));
    }
    QRectF room(0, plot.area.top(), size.width(), line);
    for (const auto& [start, stripe] : fromRight) {
      const auto [series, at] = stripe;
      room.setLeft(std::min(plot.placeOf({series->ends.value(at), 0}).x(), plot.area.right()) + 4);
      if (room.width() > 2 * line) write(series->readings[at], room, series->colour);
      room.setRight(plot.placeOf({start, 0}).x() - 4);
    }
  }

  Plot paintAlone(const ChartLane& lane) const {
    const double bottom = size.height() - (x.title.isEmpty() ? 1 : 2) * line - kGrid;
    Plot plot = lane.plotIn(
        {QPointF(0, paintLegendAbove(lane) + kGrid), QPointF(size.width() - kGrid, bottom)}, x);
    const QList<double> ticks = plot.up.ticks(qRound(plot.area.height() / line / 2));
    double widest = 0;
    for (const double tick : ticks)
      widest = std::clamp(shaped(lane.y.textOf(tick)).size().width(), widest, size.width() / 2);
    plot.area.setLeft(std::ceil(widest) + 1.5 * kGrid);
    double free = size.height();
    for (const double tick : ticks) {
      const double y = plot.placeOf({0, tick}).y();
      if (y > free) continue;
      free = y - line;
      rule({plot.area.left(), y, plot.area.width(), 1});
      write(lane.y.textOf(tick), {kGrid, y - line / 2, widest, line}, Colour::Muted,
            Qt::AlignRight);
    }
    rule({plot.area.left(), bottom, plot.area.width(), 1});
    paintTicksAcross(plot, bottom + 0.75 * kGrid, bottom, kGrid / 2.0);
    write(x.title, plot.area.translated(0, size.height() - line - 2 - plot.area.top()),
          Colour::Muted, Qt::AlignHCenter);
    paintPoints(lane, plot);
    return plot;
  }

  Plot paintStack(const QList<ChartLane>& lanes) const {
    const double spare = std::max(0.0, size.height() - leastSizeOf(lanes, qRound(line)).height()) /
                         std::max(1.0, static_cast<double>(std::ranges::count_if(lanes, hasScale)));
    Plot plot = lanes.first().plotIn({18 * line, 0, size.width() - 23 * line, 0}, x);
    double top = line + kGrid / 2.0;
    paintTicksAcross(plot, 2, top, size.height());
    for (const ChartLane& lane : lanes) {
      rule({0, top, size.width(), 1});
      plot.area.setTop(top + kGrid / 2.0);
      top += stackedHeightOf(lane, qRound(line)) + (hasScale(lane) ? std::floor(spare) : 0);
      plot.area.setBottom(top - 2);
      plot = lane.plotIn(plot.area, x);
      paintLegendBeside(lane, plot.area.top());
      paintPoints(lane, plot);
      if (hasScale(lane)) {
        write(lane.y.textOf(plot.up.valueAt(1)),
              {plot.area.right() + 4, plot.area.top() - 2, 5 * line - 4, line}, Colour::Muted);
      } else {
        paintStripeNames(lane, plot);
      }
    }
    return plot;
  }
};

}  // namespace

Plot ChartLane::plotIn(const QRectF& area, const ChartAxis& x) const {
  QList<double> across;
  QList<double> up;
  for (const Series& each : series) {
    for (const QPointF point : each.points) {
      across.append(point.x());
      if (isScaled(each)) up.append(point.y());
    }
    if (isScaled(each)) up += each.ends;
  }
  return {area, {x, across}, {y, up}};
}

Plot paintLanes(QPainter& painter, QSize size, const ChartAxis& x, const QList<ChartLane>& lanes,
                const ChartCover& cover) {
  const LanePainter each{painter, size, x, cover};
  return lanes.size() > 1 ? each.paintStack(lanes) : each.paintAlone(lanes.first());
}

QSize leastSizeOf(const QList<ChartLane>& lanes, int line) {
  int height = line + kGrid / 2;
  for (const ChartLane& lane : lanes) height += stackedHeightOf(lane, line);
  return lanes.size() > 1 ? QSize(32 * line, height) : QSize(8 * line, 6 * line);
}

}  // namespace kernelpad::ui
