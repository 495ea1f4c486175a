#include "ui/views/heat_bar.h"

#include "core/base/units.h"
#include "ui/kit/icons.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {

QFont marginFont() {
  QFont small = textFont(TextSize::Small);
  small.setPointSizeF(0.85 * preferences().fontSize * Theme::instance().scale());
  return small;
}

QString heatText(const Heat& heat) {
  const double share = heat.share.value_or(0);
  return share >= Heat::kLeastShare ? units::percent(share) : QString();
}

int guiltyMarkWidth() { return QFontMetrics(marginFont()).height() + kGrid / 2; }

int heatWidth() {
  return QFontMetrics(marginFont()).horizontalAdvance("100 %") + 2 * kGrid + guiltyMarkWidth();
}

void paintHeat(QPainter& painter, const QRect& row, const Heat& heat) {
  const int side = guiltyMarkWidth() - kGrid / 2;
  if (heat.guilty) {
    icon("warning", Colour::Warning)
        .paint(&painter, {row.right() - side - 1, row.center().y() - side / 2, side, side});
  }
  const QString text = heatText(heat);
  if (text.isEmpty()) return;
  const double share = heat.share.value_or(0);
  const QRect track = row.adjusted(kGrid / 2, 1, -guiltyMarkWidth() - 2, -1);
  painter.fillRect(track, translucent(Colour::Number, 0.08F));
  painter.fillRect(
      QRectF(track.x(), track.y(), std::max(2.0, share * track.width()), track.height()),
      translucent(Colour::Number, 0.38F));
  painter.setFont(marginFont());
  painter.setPen(colour(Colour::Text));
  painter.drawText(track.adjusted(0, 0, -kGrid / 2, 0), Qt::AlignRight | Qt::AlignVCenter, text);
}

}  // namespace kernelpad::ui
