#pragma once

#include <QStringList>

#include <functional>
#include <optional>

namespace kernelpad::ui {

struct ChartAxis {
  enum class Kind { Linear, FromZero, Whole, Logarithmic };

  QString title;
  Kind kind = Kind::Linear;
  /// Plain numbers if it is null.
  std::function<QString(double)> format;
  /// Fitted to the points if it is absent.
  std::optional<std::pair<double, double>> range;

  QString textOf(double value) const;
};

/// Where values lie along an axis.
class ChartScale {
 public:
  ChartScale() = default;
  /// It takes in the values from `low` to `high`, unless the axis has a range.
  ChartScale(const ChartAxis& axis, double low, double high);

  /// From 0 at the axis's start to 1 at its end.
  double shareOf(double value) const;
  double valueAt(double share) const;
  /// Round values, no more than `most`.
  QList<double> ticks(int most) const;

 private:
  ChartAxis::Kind kind_ = ChartAxis::Kind::Linear;
  /// Their logarithms, on such an axis.
  double low_ = 0;
  double high_ = 1;
};

}  // namespace kernelpad::ui
