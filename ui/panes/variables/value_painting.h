#pragma once

#include <QPainter>

#include "core/report/value_text.h"

namespace kernelpad::ui {

/// Places each finite number among some texts on a scale from the least to the greatest.
class ValueScale {
 public:
  explicit ValueScale(const QStringList& texts);

  /// Invalid for a text that is no finite number, and where all are the same.
  QColor colourOf(const QString& text) const;

 private:
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

/// The value with as many digits as fit the width. Empty if it cannot be told in so little room,
/// since a number that is cut off would be read as another.
QString fittedValue(const QFontMetrics& metrics, const QString& text, int width);

/// A place that has no value: hatched, and with the reason if that fits.
void paintAbsence(QPainter& painter, const QRect& place, ValueState state);

}  // namespace kernelpad::ui
