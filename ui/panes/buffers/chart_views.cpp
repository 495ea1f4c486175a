#include "ui/panes/buffers/chart_views.h"

#include <cmath>

#include "core/base/units.h"
#include "ui/kit/chart.h"
#include "ui/kit/colour_scales.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {

namespace {

/// A view that is a chart, and zooms along x.
class ChartView : public BufferView {
 public:
  void resetZoom() override { range_.reset(); }

 protected:
  ChartView(Asker ask, const QString& accessibleName)
      : BufferView(std::move(ask)), chart_(new Chart(accessibleName)) {
    addColumn(*this)->addWidget(chart_);
    chart_->setFocusPolicy(Qt::StrongFocus);
    removeEventFilter(this);
    chart_->installEventFilter(this);
    connect(chart_, &Chart::rangeWanted, this, [this](double low, double high) {
      const double span = std::max(least_, high - low);
      range_.reset();
      if (span < whole_.second - whole_.first) {
        const double start =
            std::max(whole_.first, std::min((low + high - span) / 2, whole_.second - span));
        range_ = {start, start + span};
      }
      refresh();
    });
  }

  void clear() override { chart_->present({}, {}, {}); }

  Chart* chart_;
  /// Absent for all. It stays within `whole_`, and no narrower than `least_`.
  std::optional<std::pair<double, double>> range_;
  std::pair<double, double> whole_;
  double least_ = 0;
};

class PlotView : public ChartView {
 public:
  explicit PlotView(Asker ask) : ChartView(std::move(ask), "Buffer as a plot") {
    connect(chart_, &Chart::pointedAt, this, [this](std::optional<double> x) {
      emit pointedAt(x ? std::optional(std::clamp<qint64>(qRound64(*x), 0, subject().points() - 1))
                       : std::nullopt);
    });
  }

  void refresh() override {
    const qint64 points = subject().points();
    whole_ = {-0.5, static_cast<double>(points) - 0.5};
    least_ = 8;
    const auto [low, high] = range_.value_or(whole_);
    const qint64 first = std::clamp<qint64>(qRound64(low + 0.5), 0, points - 1);
    const qint64 count = std::clamp<qint64>(qRound64(high - low), 1, points - first);
    BufferQuery query = subject().about(BufferQuery::Form::Extremes, 0, first, 1, count);
    query.cellColumns = std::clamp<qint64>(width(), 1, count);
    ask(query, [this, query](const BufferAnswer& answer) { draw(query, answer); });
  }

 private:
  void draw(const BufferQuery& query, const BufferAnswer& answer) {
    const double first = static_cast<double>(query.region.first) - 0.5;
    const double each =
        static_cast<double>(query.region.columns) / static_cast<double>(query.cellColumns);
    const qint64 channels = std::ssize(answer.values()) / (2 * query.cellColumns);
    Series::Style style =
        query.cellColumns * kGrid < width() ? Series::Style::LineWithDots : Series::Style::Line;
    if (each > 1) style = Series::Style::Band;
    QList<Series> series;
    for (qint64 channel = 0; channel < channels; ++channel)
      series.append({.name = channels > 1 ? QString("xyzw").mid(channel, 1) : QString(),
                     .style = style,
                     .colour = seriesColour(channel),
                     .width = each > 1 ? each : 0});
    QList<Series> stripes{{"wrong", Series::Style::Stripes, Colour::Bad},
                          {"never written", Series::Style::Stripes, Colour::Muted},
                          {"not finite", Series::Style::Stripes, Colour::Warning}};
    for (qint64 cell = 0; cell < query.cellColumns; ++cell) {
      const double x = first + (static_cast<double>(cell) + 0.5) * each;
      for (qint64 channel = 0; channel < channels; ++channel) {
        const std::span<const double> extremes =
            answer.values().subspan(2 * (cell * channels + channel));
        series[channel].points.append({x, extremes[0]});
        series[channel].ends.append(extremes[1]);
      }
      for (const auto& [stripe, mark] :
           {std::pair{0, Mark::Wrong}, {1, Mark::Unwritten}, {2, Mark::NotFinite}}) {
        if (!subject().marked || (answer.marks[cell] & mark) == 0) continue;
        stripes[stripe].points.append({x - each / 2, 0});
        stripes[stripe].ends.append(x + each / 2);
      }
    }
    for (Series& stripe : stripes) stripe.opacity = 0.3F;
    stripes.removeIf([](const Series& stripe) { return stripe.points.isEmpty(); });
    chart_->present({.kind = ChartAxis::Kind::Whole,
                     .range = std::pair(first, first + static_cast<double>(query.region.columns))},
                    {each > 1 ? "Lowest to highest" : "Value"}, series + stripes);
  }
};

class HistogramView : public ChartView {
 public:
  explicit HistogramView(Asker ask) : ChartView(std::move(ask), "Buffer as a histogram") {
    connect(chart_, &Chart::pointedAt, this, &HistogramView::describe);
  }

  void clear() override {
    ChartView::clear();
    resetZoom();
    answer_ = {};
  }

  void refresh() override {
    BufferQuery query = subject().query;
    query.form = BufferQuery::Form::Histogram;
    query.cellColumns = width() > 64 * kGrid ? 64 : 32;
    if (range_) std::tie(query.low, query.high) = *range_;
    ask(query, [this](const BufferAnswer& answer) { draw(answer); });
  }

 private:
  void draw(const BufferAnswer& answer) {
    answer_ = answer;
    const bool whole = isInteger(subject().buffer.scalar);
    const auto bins = static_cast<double>(answer.values().size());
    // Divided first, because the span of two finite doubles may not be finite.
    const double each = *answer.high / bins - *answer.low / bins;
    if (!range_) {
      whole_ = {*answer.low, *answer.high};
      least_ = whole ? 2 : each * 1e-6 * bins;
    }
    Series bars{.style = Series::Style::Bars,
                .width = each > 0 ? each : std::max(0.05, std::abs(*answer.low) / 1e4)};
    for (const double count : answer.values()) {
      const double share = (static_cast<double>(bars.points.size()) + 0.5) / bins;
      bars.points.append({std::lerp(*answer.low, *answer.high, share), count});
    }
    const QString leftOut =
        answer.leftOut > 0
            ? QString(", without %1 unwritten or not finite").arg(units::count(answer.leftOut))
            : QString();
    chart_->present({.kind = whole ? ChartAxis::Kind::Whole : ChartAxis::Kind::Linear,
                     .range = std::pair(*answer.low, *answer.high)},
                    {"Values" + leftOut, ChartAxis::Kind::Count}, {bars});
  }

  void describe(std::optional<double> value) {
    const auto bins = static_cast<double>(answer_.values().size());
    if (!value || bins == 0) {
      emit described({});
      return;
    }
    const double each = *answer_.high / bins - *answer_.low / bins;
    const double bin =
        each > 0 ? std::clamp(std::floor((*value / 2 - *answer_.low / 2) / each * 2), 0.0, bins - 1)
                 : 0;
    const bool whole = isInteger(subject().buffer.scalar);
    const auto edge = [&](double place, double inwards) {
      const double exact = std::lerp(*answer_.low, *answer_.high, place / bins);
      // Adding zero takes the sign from -0.
      return whole ? QString::number(std::round(exact + inwards) + 0.0, 'g', 15)
                   : QString::number(exact);
    };
    const QString from = edge(bin, 0.5);
    const QString to = edge(bin + 1, -0.5);
    emit described(units::counted(qRound64(answer_.values()[static_cast<size_t>(bin)]), "value") +
                   (from == to ? " of " + from : " from " + from + " to " + to));
  }

  BufferAnswer answer_;
};

}  // namespace

BufferView* newPlotView(BufferView::Asker ask) { return new PlotView(std::move(ask)); }

BufferView* newHistogramView(BufferView::Asker ask) { return new HistogramView(std::move(ask)); }

}  // namespace kernelpad::ui
