#include "ui/panes/variables/value_painting.h"

#include <cmath>

#include "ui/kit/colour_scales.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

std::optional<double> finiteNumberIn(const QString& text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  bool isNumber = false;
  const double number = text.toDouble(&isNumber);
  return isNumber && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

ValueScale::ValueScale(const QStringList& texts) {
  for (const QString& text : texts) {
    if (const std::optional<double> number = finiteNumberIn(text))
      std::tie(low_, high_) = std::pair(std::min(low_, *number), std::max(high_, *number));
  }
}

QColor ValueScale::colourOf(const QString& text) const {
  const std::optional<double> number = finiteNumberIn(text);
  // Halved, so that the width of the range cannot overflow.
  return number && low_ / 2 < high_ / 2
             ? QColor(sequentialColour((*number / 2 - low_ / 2) / (high_ / 2 - low_ / 2)))
             : QColor();
}

QString fittedValue(const QFontMetrics& metrics, const QString& text, int width) {
  if (metrics.horizontalAdvance(text) <= width) return text;
  if (text.startsWith('{')) {
    for (qsizetype comma = text.lastIndexOf(", "); comma > 0;
         comma = text.lastIndexOf(", ", comma - 1))
      if (QString start = text.left(comma) + ", …"; metrics.horizontalAdvance(start) <= width)
        return start;
    return {};
  }
  for (int digits = 6; digits >= 3; --digits)
    if (QString brief = withFewerDigits(text, digits); metrics.horizontalAdvance(brief) <= width)
      return brief;
  return {};
}

void paintAbsence(QPainter& painter, const QRect& place, ValueState state) {
  const bool suspect = state == ValueState::Undefined || state == ValueState::OutOfBounds ||
                       state == ValueState::Pending;
  const Colour meaning = suspect ? Colour::Warning : Colour::Muted;
  if (state < ValueState::Elsewhere)
    painter.fillRect(place, QBrush(translucent(meaning, 0.22F), Qt::BDiagPattern));
  const QString words = phrases::value(state, {});
  const QString sign = state < ValueState::Elsewhere ? "?" : "·";
  painter.setPen(colour(meaning));
  if (place.height() >= painter.fontMetrics().ascent())
    painter.drawText(
        place, Qt::AlignCenter,
        fittedValue(painter.fontMetrics(), words, place.width() - 2).isEmpty() ? sign : words);
}

}  // namespace kernelpad::ui
