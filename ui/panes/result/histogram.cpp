#include "ui/panes/result/histogram.h"

#include <QPainter>

#include "core/base/units.h"
#include "core/model/statistics.h"
#include "ui/kit/pictures.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

Histogram::Histogram() {
  setAccessibleName("Histogram of the times");
  offerAsPicture(*this);
  setFont(textFont(TextSize::Small));
  setFixedHeight(6 * kGrid + fontMetrics().height());
}

void Histogram::setSamples(QList<double> microseconds) {
  sorted_ = std::move(microseconds);
  std::ranges::sort(sorted_);
  setHidden(sorted_.size() < 3);
  update();
}

void Histogram::paintEvent(QPaintEvent* /*event*/) {
  if (sorted_.isEmpty()) return;
  // One stray sample would squeeze the rest into a single bar, so those far out join the end bars.
  // The axis spans 2 % at least, or its ends would read the same in three digits.
  const double median = quantile(sorted_, 0.5);
  const double reach = 2 * (quantile(sorted_, 0.95) - quantile(sorted_, 0.05));
  const double least = std::max(0.01 * median, 1e-3);
  const double low = std::min(std::max(sorted_.first(), median - reach), median - least);
  const double high = std::max(std::min(sorted_.last(), median + reach), median + least);
  const auto share = [&](double value) {
    return std::clamp((value - low) / (high - low), 0.0, 1.0);
  };

  constexpr int kBins = 40;
  std::array<int, kBins> bins{};
  for (const double sample : std::as_const(sorted_))
    ++bins[std::min(kBins - 1, static_cast<int>(share(sample) * kBins))];
  const int tallest = std::ranges::max(bins);

  QPainter painter(this);
  const QRectF plot = rect().adjusted(0, 0, 0, -fontMetrics().height() - kGrid / 2);
  const double step = plot.width() / kBins;
  for (int bin = 0; bin < kBins; ++bin) {
    const double height = bins[bin] == 0 ? 0 : std::max(2.0, plot.height() * bins[bin] / tallest);
    painter.fillRect(QRectF(bin * step + 1, plot.bottom() - height, step - 2, height),
                     colour(Colour::Accent));
  }
  painter.fillRect(QRectF(0, plot.bottom(), plot.width(), 1), colour(Colour::Separator));
  painter.fillRect(QRectF(share(median) * plot.width(), 0, 1, plot.height() + kGrid / 2.0),
                   colour(Colour::Text));
  painter.setPen(colour(Colour::Muted));
  painter.drawText(rect(), Qt::AlignLeft | Qt::AlignBottom,
                   units::duration(low) + (sorted_.first() < low ? " or less" : ""));
  painter.drawText(rect(), Qt::AlignRight | Qt::AlignBottom,
                   units::duration(high) + (sorted_.last() > high ? " or more" : ""));
}

}  // namespace kernelpad::ui
