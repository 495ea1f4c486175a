#include "ui/panes/sweep/sweep_picture.h"

#include <cmath>

#include "core/analysis/roofline.h"
#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/kit/colour_scales.h"
#include "ui/kit/controls.h"
#include "ui/kit/pictures.h"

namespace kernelpad::ui {
namespace {

/// Numbers in rising order, since the first value of a tune line is only the one in use.
QStringList risingValues(const SweepAxis& axis) {
  QStringList values = axis.values;
  std::ranges::stable_sort(values, {}, magnitudeOf);
  return values;
}

}  // namespace

SweepPicture::SweepPicture() {
  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(kGrid, 0, kGrid, kGrid / 2);
  bar->setSpacing(kGrid / 2);
  across_ = addChooser(*bar, "Across", "The parameter along the bottom");
  down_ = addChooser(*bar, "Down", "A second parameter, which makes it a heat map");
  sizes_ = addChooser(*bar, "Size", "The problem size to picture, and to use the best of");
  counts_ = addChooser(*bar, "Count", "Which of the simulator's counts");
  counts_->addItems(
      {"Sectors", "Conflicts", "Divergent", "Instructions", "Atomics", "Collisions", "Barriers"});
  bar->addStretch();
  heatMap_->setSelectionMode(QAbstractItemView::NoSelection);
  offerAsPicture(*heatMap_);
  pictures_->addWidget(lines_);
  pictures_->addWidget(heatMap_);
  caption_->setContentsMargins(kGrid, 2, kGrid, 2);
  caption_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QVBoxLayout* column = addColumn(*this);
  column->addLayout(bar);
  column->addWidget(pictures_, 1);
  column->addWidget(caption_);
  for (const QComboBox* box : {across_, down_, sizes_, counts_})
    connect(box, &QComboBox::activated, this, &SweepPicture::draw);
  connect(sizes_, &QComboBox::activated, this, [this] { onSizeChosen(); });
}

void SweepPicture::present(const Sweep& sweep) {
  const auto shapeOf = [](const SweepAxis& axis) {
    return std::tuple(axis.name, axis.values.size(), axis.isSize);
  };
  if (!std::ranges::equal(sweep.space.axes, sweep_.space.axes, {}, shapeOf, shapeOf)) {
    sizes_->clear();
    across_->clear();
    down_->clear();
    down_->addItem("Lines", -1);
    for (const bool sizes : {false, true}) {
      for (qsizetype at = 0; at < sweep.space.axes.size(); ++at) {
        const SweepAxis& axis = sweep.space.axes[at];
        if (axis.isSize != sizes || (axis.values.size() < 2 && sweep.space.size() > 1)) continue;
        across_->addItem(axis.name, at);
        down_->addItem("by " + axis.name, at);
      }
    }
    down_->setCurrentIndex(across_->count() > 1 ? 2 : 0);
  }
  sweep_ = sweep;
  listSizes();
  across_->setVisible(across_->count() > 1);
  down_->setVisible(across_->count() > 1);
  counts_->setVisible(sweep.device.simulated);
  draw();
}

void SweepPicture::listSizes() {
  sizes_->setVisible(sweep_.space.hasSeveralSizes());
  QMap<qsizetype, QString> sizes;
  for (const SweepPoint& point : std::as_const(sweep_.points)) {
    const qsizetype size = sweep_.space.problemOf(point.combination);
    if (!sizes.contains(size)) sizes.insert(size, sweep_.space.sizeAt(size).join(", "));
  }
  const qsizetype chosen = problem();
  // An open list must not be emptied under the pointer.
  int row = 0;
  for (const auto& [size, text] : sizes.asKeyValueRange()) {
    if (row == sizes_->count()) sizes_->addItem({});
    sizes_->setItemText(row, text);
    sizes_->setItemData(row++, size);
  }
  sizes_->model()->removeRows(row, sizes_->count() - row);
  sizes_->setCurrentIndex(std::max(0, sizes_->findData(chosen)));
}

SweepPicture::Measure SweepPicture::measure(bool acrossSizes) const {
  if (sweep_.device.simulated) {
    const auto count =
        [chosen = counts_->currentIndex()](const VariantResult& result) -> std::optional<double> {
      using enum Counter;
      const Counts total = result.totals();
      if (chosen == 0) return total.globalSectors();
      return total[std::array{BankConflicts, DivergentBranches, Instructions, Atomics,
                              AtomicCollisions, Barriers}
                       .at(chosen - 1)];
    };
    return {counts_->currentText(), count,
            [](double value) { return units::count(qRound64(value)); }};
  }
  if (!(acrossSizes ? sweep_.worksDiffer() : sweep_.ranksByRate()))
    return {"Time",
            [](const VariantResult& result) {
              return result.timing ? std::optional(result.timing->median()) : std::nullopt;
            },
            units::duration};
  const bool flops = std::ranges::any_of(
      sweep_.points, [](const SweepPoint& point) { return point.result.workFlops.has_value(); });
  return {"Rate", flops ? flopsPerSecond : bytesPerSecond,
          [flops](double rate) { return units::rate(rate, flops ? "FLOP/s" : "B/s"); }, true};
}

QMap<std::pair<qsizetype, qsizetype>, double> SweepPicture::bestOfEach(const Measure& measure,
                                                                       qsizetype across,
                                                                       qsizetype down) const {
  const QStringList columns = risingValues(sweep_.space.axes[across]);
  const QStringList rows = down < 0 ? sweep_.variants : risingValues(sweep_.space.axes[down]);
  QMap<std::pair<qsizetype, qsizetype>, double> best;
  SweepSpace unpictured = sweep_.space;
  unpictured.axes[across].isSize = false;
  if (down >= 0) unpictured.axes[down].isSize = false;
  for (const SweepPoint& point : sweep_.points) {
    const std::optional<double> value = point.failed() ? std::nullopt : measure.of(point.result);
    if (!value || unpictured.problemOf(point.combination) != unpictured.problemOf(problem()))
      continue;
    const QStringList values = sweep_.space.valuesAt(point.combination);
    const std::pair place(columns.indexOf(values[across]),
                          rows.indexOf(down < 0 ? point.result.name : values[down]));
    const double known = best.value(place, *value);
    best[place] = measure.higherIsBetter ? std::max(known, *value) : std::min(known, *value);
  }
  return best;
}

void SweepPicture::draw() {
  if (across_->count() == 0) return;
  const qsizetype across = across_->currentData().toLongLong();
  const qsizetype down = down_->currentData().toLongLong();
  const bool asLines = down < 0 || down == across;
  pictures_->setCurrentIndex(asLines ? 0 : 1);
  const auto isSize = [this](qsizetype axis) { return sweep_.space.axes[axis].isSize; };
  if (asLines) {
    drawLines(measure(isSize(across)), across);
  } else {
    drawHeatMap(measure(isSize(across) || isSize(down)), across, down);
  }
  bool others = !asLines && sweep_.variants.size() > 1;
  for (qsizetype at = 0; at < sweep_.space.axes.size(); ++at)
    others |= at != across && at != down && !isSize(at) && sweep_.space.axes[at].values.size() > 1;
  caption_->present(others ? "Each is the best of the points with these values." : QString());
}

void SweepPicture::drawLines(const Measure& measure, qsizetype across) {
  const QStringList values = risingValues(sweep_.space.axes[across]);
  const QString& name = sweep_.space.axes[across].name;
  QList<Series> series;
  for (const QString& variant : std::as_const(sweep_.variants))
    series.append({sweep_.variants.size() > 1 ? variant : QString(), Series::Style::LineWithDots,
                   seriesColour(series.size())});
  const auto best = bestOfEach(measure, across, -1);
  for (const auto& [place, value] : best.asKeyValueRange()) {
    Series& line = series[place.second];
    line.points.append({static_cast<double>(place.first), value});
    line.readings.append(QString("%1 %2=%3: %4")
                             .arg(line.name, name, values[place.first], measure.format(value))
                             .trimmed());
  }
  lines_->present(
      {name, ChartAxis::Kind::Whole, [values](double at) { return values.value(qRound(at)); },
       std::pair(-0.5, static_cast<double>(values.size()) - 0.5)},
      {measure.title, sweep_.device.simulated ? ChartAxis::Kind::Count : ChartAxis::Kind::FromZero,
       measure.format},
      series);
}

void SweepPicture::drawHeatMap(const Measure& measure, qsizetype across, qsizetype down) {
  const auto best = bestOfEach(measure, across, down);
  // Each size has its own scale of colours, and its own best.
  const auto sizeAt = [&](const std::pair<qsizetype, qsizetype>& place) {
    return std::pair(sweep_.space.axes[across].isSize ? place.first : 0,
                     sweep_.space.axes[down].isSize ? place.second : 0);
  };
  QMap<std::pair<qsizetype, qsizetype>, std::pair<double, double>> ranges;
  for (const auto& [place, value] : best.asKeyValueRange()) {
    const auto [low, high] = ranges.value(sizeAt(place), {value, value});
    ranges[sizeAt(place)] = {std::min(low, value), std::max(high, value)};
  }
  QList<Column> columns{
      {sweep_.space.axes[down].name + " \\ " + sweep_.space.axes[across].name, Column::Number}};
  const QStringList headings = risingValues(sweep_.space.axes[across]);
  for (const QString& value : headings)
    columns.append({value, headings.size() > 4 ? Column::Number : Column::StretchedNumber});
  QList<Row> rows;
  for (const QString& value : risingValues(sweep_.space.axes[down])) {
    Row row{{value, Colour::Muted}};
    for (qsizetype column = 0; column < headings.size(); ++column) {
      const auto found = best.find({column, rows.size()});
      if (found == best.end()) {
        row.append(absentCell("No point with these values has passed"));
        continue;
      }
      const auto [low, high] = ranges.value(sizeAt(found.key()));
      // By ratio, so that one very slow point does not make the rest look alike.
      const double share =
          low < high ? std::log((*found + 1) / (low + 1)) / std::log((high + 1) / (low + 1)) : 0;
      row.append({.text = measure.format(*found),
                  .strong = *found == (measure.higherIsBetter ? high : low),
                  .fill = sequentialColour(measure.higherIsBetter ? share : 1 - share)});
    }
    rows.append(row);
  }
  heatMap_->setContents(columns, rows);
}

}  // namespace kernelpad::ui
