#pragma once

#include <QStringList>

#include <functional>
#include <optional>

namespace kernelpad::ui {

struct ChartAxis {
  /// Whole has ticks at whole numbers only, and Count is that from zero. Ends has one at each end.
  /// Clock is the local time of day, of milliseconds since 1970.
  enum class Kind { Linear, FromZero, Whole, Count, Logarithmic, Ends, Clock };

  QString title;
  Kind kind = Kind::Linear;
  /// If it is null, ticks have all the digits that tell them apart.
  std::function<QString(double)> format;
  /// Fitted to the values if it is absent, or has an end that the axis cannot show.
  std::optional<std::pair<double, double>> range;

  QString textOf(double value) const;
};

/// Where values lie along an axis.
class ChartScale {
 public:
  ChartScale() = default;
  ChartScale(const ChartAxis& axis, const QList<double>& values);

  /// From 0 at the axis's start to 1 at its end. NaN for a value that it cannot show.
  double shareOf(double value) const {
    return shareOfLength(transformed(value) / 2 - low_ / 2) * 2;
  }
  double shareOfLength(double length) const { return length / 2 / (high_ / 2 - low_ / 2); }
  double valueAt(double share) const;
  /// It has neither a range nor values, and so no ticks.
  bool isEmpty() const { return empty_; }
  /// Round values, no more than about `most`.
  QList<double> ticks(int most) const;

 private:
  using Kind = ChartAxis::Kind;

  double transformed(double value) const;

  Kind kind_ = Kind::Linear;
  bool empty_ = false;
  /// Their logarithms, on such an axis. They are halved before they are subtracted, because the
  /// span of two finite doubles may not be finite.
  double low_ = 0;
  double high_ = 1;
};

}  // namespace kernelpad::ui
