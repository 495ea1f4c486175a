#include "ui/kit/chart_scale.h"

#include <cmath>

namespace kernelpad::ui {

QString ChartAxis::textOf(double value) const {
  return format ? format(value) : QString::number(value + 0.0, 'g', kind == Kind::Whole ? 15 : 8);
}

ChartScale::ChartScale(const ChartAxis& axis, double low, double high) : kind_(axis.kind) {
  if (low > high) low = high = 1;
  std::tie(low_, high_) = axis.range.value_or(std::pair(low, high));
  if (kind_ == ChartAxis::Kind::Logarithmic) {
    low_ = std::log10(low_);
    high_ = std::log10(high_);
  }
  const bool fromZero = kind_ == ChartAxis::Kind::FromZero;
  if (fromZero) low_ = 0;
  if (axis.range && low_ < high_) return;
  const double margin =
      low_ < high_ ? 0.06 * high_ - 0.06 * low_ : std::max(0.5, std::abs(low_) / 1000);
  low_ = fromZero ? 0 : std::max(low_ - margin, std::numeric_limits<double>::lowest());
  high_ = std::min(high_ + margin, std::numeric_limits<double>::max());
}

// The ends are halved here and below, because the span of two finite doubles may not be finite.
double ChartScale::shareOf(double value) const {
  return ((kind_ == ChartAxis::Kind::Logarithmic ? std::log10(value) : value) / 2 - low_ / 2) /
         (high_ / 2 - low_ / 2);
}

double ChartScale::valueAt(double share) const {
  const double value = std::lerp(low_, high_, share);
  return kind_ == ChartAxis::Kind::Logarithmic ? std::pow(10, value) : value;
}

QList<double> ChartScale::ticks(int most) const {
  const double least = (high_ / 2 - low_ / 2) / std::max(2, most) * 2;
  const double power = std::pow(10, std::floor(std::log10(least)));
  double step = 10 * power;
  for (const int factor : {5, 2, 1}) {
    if (factor * power >= least) step = factor * power;
  }
  if (kind_ >= ChartAxis::Kind::Whole) step = std::max(step, 1.0);
  QList<double> values;
  if (kind_ == ChartAxis::Kind::Logarithmic && 3 * (high_ - low_) < most + 1) {
    for (int exponent = qRound(std::floor(low_)); exponent <= high_; ++exponent) {
      for (const int factor : {1, 2, 5}) values.append(factor * std::pow(10, exponent));
    }
    values.removeIf([this](double value) { return shareOf(value) < 0 || shareOf(value) > 1; });
    return values;
  }
  for (int count = 0; count <= most + 1; ++count) {
    const double value = (std::ceil(low_ / step) + count) * step;
    if (value <= high_)
      values.append(kind_ == ChartAxis::Kind::Logarithmic ? std::pow(10, value) : value);
  }
  return values;
}

}  // namespace kernelpad::ui
