#include "ui/kit/chart_scale.h"

#include <QDateTime>

#include <cmath>

#include "core/base/units.h"

namespace kernelpad::ui {

QString ChartAxis::textOf(double value) const {
  if (format) return format(value);
  return value == std::floor(value) && std::abs(value) < 1e12 ? units::count(qRound64(value))
                                                              : QString::number(value, 'g', 15);
}

ChartScale::ChartScale(const ChartAxis& axis, const QList<double>& values)
    : kind_(axis.kind), low_(qQNaN()), high_(qQNaN()) {
  const bool given =
      axis.range && !std::isnan(transformed(axis.range->first) - transformed(axis.range->second));
  for (const double value : given ? QList{axis.range->first, axis.range->second} : values) {
    low_ = std::fmin(low_, transformed(value));
    high_ = std::fmax(high_, transformed(value));
  }
  empty_ = std::isnan(low_);
  if (empty_) low_ = high_ = 0;
  const bool fromZero = (kind_ == Kind::FromZero || kind_ == Kind::Count) && low_ >= 0;
  if (fromZero) low_ = 0;
  // On a shorter axis, doubles could not tell the ticks apart.
  const double least = std::max(std::abs(low_) * 1e-13, 1e-305);
  if (given && high_ - low_ > least) return;
  const double margin = low_ < high_ ? std::max(0.06 * high_ - 0.06 * low_, least)
                                     : std::max(0.5, std::abs(low_) / 1000);
  if (!fromZero) low_ = std::max(low_ - margin, std::numeric_limits<double>::lowest());
  high_ = std::min(high_ + margin, std::numeric_limits<double>::max());
}

double ChartScale::transformed(double value) const {
  const double along = kind_ == Kind::Logarithmic ? std::log10(value) : value;
  return std::isfinite(along) ? along : qQNaN();
}

double ChartScale::valueAt(double share) const {
  const double value = std::lerp(low_, high_, share);
  return kind_ == Kind::Logarithmic ? std::pow(10, value) : value;
}

QList<double> ChartScale::ticks(int most) const {
  if (empty_) return {};
  if (kind_ == Kind::Ends) return {low_, high_};
  most = std::max(3, most);
  const double least = (high_ / 2 - low_ / 2) / most * 2;
  const double power = std::pow(10, std::floor(std::log10(least)));
  double step = std::min(10 * power, 1e308);
  for (const int factor : {5, 2, 1}) {
    if (factor * power >= least) step = std::min(step, factor * power);
  }
  if (kind_ != Kind::Linear && kind_ != Kind::FromZero) step = std::max(step, 1.0);
  double origin = 0;
  if (kind_ == Kind::Clock) {
    constexpr int kSeconds[] = {1,   2,   5,    10,   15,   30,    60,    120,  300,
                                600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
    step = 1e3 * *std::lower_bound(kSeconds, std::end(kSeconds) - 1, least / 600);
    origin = -1e3 * QDateTime::fromMSecsSinceEpoch(qRound64(high_)).offsetFromUtc();
  }
  QList<double> values;
  for (int count = 0; count <= most + 2; ++count) {
    const double value = origin + (std::floor((low_ - origin) / step) + count) * step;
    values.append(kind_ == Kind::Logarithmic ? std::pow(10, value) : value);
    if (kind_ == Kind::Logarithmic && 3 * least <= 1)
      values << 2 * std::pow(10, value) << 5 * std::pow(10, value);
  }
  if (kind_ == Kind::Logarithmic && high_ - low_ < 0.8)
    values = ChartScale({}, {valueAt(0), valueAt(1)}).ticks(most);
  values.removeIf([this](double value) { return !(std::abs(shareOf(value) - 0.5) <= 0.5); });
  return values;
}

}  // namespace kernelpad::ui
