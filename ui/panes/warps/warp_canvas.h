#pragma once

#include <QPainter>

#include "core/report/warp_text.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

/// What the parts of a warp picture draw with. They leave notes of what is where, for the pointer.
struct WarpCanvas {
  QPainter& painter;
  const WarpStep& step;
  const ArrayTypes& types;
  QList<std::pair<QRectF, QString>>& readings;

  double lineHeight() const { return painter.fontMetrics().height(); }
  /// Nothing is written if it does not fit.
  void write(const QRectF& place, const QString& text, const QColor& ink,
             Qt::Alignment alignment = Qt::AlignCenter) const {
    if (QFontMetricsF(painter.font()).horizontalAdvance(text) > place.width() + 1 ||
        place.height() < 0.65 * lineHeight())
      return;
    painter.setPen(ink);
    painter.drawText(place, static_cast<int>(alignment) | Qt::TextDontClip, text);
  }
  /// Takes its lines from the bottom of `area`, unless that would leave less than `least` pixels.
  void explain(QRectF& area, const QString& text, double least) const {
    const int flags = Qt::AlignHCenter | Qt::AlignBottom | Qt::TextWordWrap;
    readings.append({area, text});
    // The painter's own font may have been made tiny, for the numbers of lanes.
    const QFont own = painter.font();
    for (const QFont& font : {textFont(TextSize::Small), own}) {
      painter.setFont(font);
      const double height = painter.boundingRect(area, flags, text).height();
      if (area.height() - height < least) continue;
      painter.setPen(colour(Colour::Muted));
      painter.drawText(area, flags, text);
      area.setBottom(area.bottom() - height - 2);
      break;
    }
    painter.setFont(own);
  }

  void box(const QRectF& place, const QBrush& fill, const QColor& edge = Qt::transparent) const {
    painter.setPen(edge);
    painter.setBrush(fill);
    painter.drawRoundedRect(place, 2, 2);
  }
};

/// One of 32 columns.
inline QRectF columnOf(const QRectF& area, qint64 column) {
  const double width = area.width() / kLanesInWarp;
  return {area.left() + static_cast<double>(column) * width + 0.75, area.top(), width - 1.5,
          area.height()};
}

/// Each fills `area`, which lies under the lanes and is as wide.
void paintSectors(const WarpCanvas& canvas, QRectF area);
void paintBanks(const WarpCanvas& canvas, QRectF area);
/// In rows of one word for each bank.
void paintSharedMemory(const WarpCanvas& canvas, const QRectF& area,
                       const QList<SharedArray>& arrays, std::optional<QPointF> pointer);

}  // namespace kernelpad::ui
