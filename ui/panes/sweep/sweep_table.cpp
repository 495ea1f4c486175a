#include "ui/panes/sweep/sweep_table.h"

#include <span>

#include "core/analysis/roofline.h"
#include "core/base/units.h"
#include "core/report/counter_text.h"
#include "core/report/phrases.h"
#include "core/report/sweep_text.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

constexpr double kLast = std::numeric_limits<double>::infinity();

Cell sortedCount(const std::optional<qint64>& count) {
  return count ? Cell{.text = units::count(*count), .order = static_cast<double>(*count)}
               : Cell{.text = "–", .colour = Colour::Muted, .order = kLast};
}

/// Their places in phrases::countHeadings().
QList<qsizetype> countColumnsOf(const Sweep& sweep) {
  QList<qsizetype> places(sweep.device.simulated ? phrases::kUsualCounts : 0);
  std::iota(places.begin(), places.end(), 0);
  for (qsizetype at = 0; at < phrases::kOccasionalCounters.size(); ++at) {
    if (sweep.counted(phrases::kOccasionalCounters[at])) places.append(phrases::kUsualCounts + at);
  }
  return places;
}

Cell sortedCounter(Counter id, const Counts& counts) {
  const std::optional<double>& value = counts[id];
  return value ? Cell{.text = phrases::counter(id, *value), .order = value} : sortedCount({});
}

Row timedFigures(const SweepPoint& point, bool withRates) {
  const VariantResult& result = point.result;
  const double time = result.timing ? result.timing->median() : kLast;
  Row cells{
      {.text = result.timing ? units::duration(time) : "–",
       .toolTip = point.remeasured ? "Measured again, until it settled" : "From a few samples",
       .order = point.failed() ? kLast : time,
       .strong = point.remeasured},
      sortedCount(point.registers)};
  if (point.spillBytes > 0)
    cells.last() = {cells.last().text + " spills", Colour::Warning, {}, {}, {}, cells.last().order};
  if (withRates)
    cells.insert(1, {.text = phrases::rates(result).section(", ", -1),
                     .order = flopsPerSecond(result).value_or(bytesPerSecond(result).value_or(0))});
  return cells;
}

/// For each point: 0 for a winner, else its place among those of its size, or kLast for none.
QList<double> placesIn(const Sweep& sweep) {
  QList<double> places(sweep.points.size(), kLast);
  for (const qsizetype index : sweep.winners()) places[index] = 0;
  for (const QList<qsizetype>& ranking : sweep.rankings()) {
    const auto wins = [&](qsizetype index) { return places[index] == 0; };
    double place = std::ranges::any_of(ranking, wins) ? 1 : 0;
    for (const qsizetype index : ranking) {
      if (!wins(index)) places[index] = ++place;
    }
  }
  return places;
}

QList<qsizetype> bestFirst(const Sweep& sweep, const QList<double>& places) {
  QList<std::tuple<bool, qsizetype, double, qsizetype, qsizetype>> keys;
  for (qsizetype index = 0; index < places.size(); ++index) {
    const qsizetype combination = sweep.points[index].combination;
    keys.append(
        {places[index] > 0, sweep.space.problemOf(combination), places[index], combination, index});
  }
  std::ranges::sort(keys);
  QList<qsizetype> order;
  for (const auto& key : std::as_const(keys)) order.append(std::get<4>(key));
  return order;
}

bool showsPlaces(const Sweep& sweep) {
  return sweep.space.hasSeveralSizes() && !sweep.device.simulated;
}

Cell placeCell(double place) {
  return {
      .text = place == 0
                  ? "Best"
                  : sortedCount(place < kLast ? std::optional(qRound64(place)) : std::nullopt).text,
      .toolTip = "Among the points of its size",
      .order = place,
      .strong = place == 0};
}

QList<Column> firstColumns(const Sweep& sweep) {
  QList<Column> columns{{}};
  if (showsPlaces(sweep)) columns.append({"Place", Column::Number});
  if (sweep.variants.size() > 1) columns.append({"Variant"});
  for (const SweepAxis& axis : sweep.space.axes)
    columns.append({axis.name, Column::Number, 0, axis.values.size() > 1 ? 0 : 80 * kGrid});
  if (sweep.device.simulated) return columns;
  columns.append({"Median", Column::Number});
  if (sweep.worksDiffer()) columns.append({"Rate", Column::Number});
  columns.append({"Registers", Column::Number});
  return columns;
}

/// The verdict's icon, and what tells the point from the others.
Row firstCells(const Sweep& sweep, qsizetype index, double place) {
  const SweepPoint& point = sweep.points[index];
  const VerdictLook look = point.error.isEmpty()
                               ? lookOf(point.result)
                               : VerdictLook{"Did not compile", "error", Colour::Bad};
  Row row{{.colour = look.colour,
           .icon = look.icon,
           .toolTip = look.word + ". " + phrases::trouble(point),
           .order = point.failed() ? 1 : 0,
           .key = index}};
  if (showsPlaces(sweep)) row.append(placeCell(place));
  if (sweep.variants.size() > 1) row.append({point.result.name});
  for (const QString& value : sweep.space.valuesAt(point.combination))
    row.append({.text = value, .order = magnitudeOf(value)});
  return row;
}

}  // namespace

SweepTable::SweepTable() : Table("Points", Height::Scrolls) {
  makeSortable(-1, Qt::AscendingOrder);
}

void SweepTable::present(const Sweep& sweep, bool stale) {
  const bool withRates = sweep.worksDiffer();
  QList<Column> columns = firstColumns(sweep);
  const QList<qsizetype> counts = countColumnsOf(sweep);
  for (const qsizetype at : counts)
    columns.append({phrases::countHeadings().at(at), Column::Number});
  const auto counters = std::span(phrases::kLeadingCounters)
                            .first(sweep.hasCounters() ? std::size(phrases::kLeadingCounters) : 0);
  for (const Counter id : counters) columns.append({infoOf(id).name, Column::Number});
  const bool anyTrouble = std::ranges::any_of(
      sweep.points, [](const SweepPoint& point) { return !phrases::trouble(point).isEmpty(); });
  if (anyTrouble)
    columns.append(
        {std::ranges::any_of(sweep.points, &SweepPoint::failed) ? "Failure" : "Warning"});

  QList<Row> rows;
  const QList<double> places = placesIn(sweep);
  for (const qsizetype index : bestFirst(sweep, places)) {
    const SweepPoint& point = sweep.points[index];
    Row& row = rows.emplace_back(firstCells(sweep, index, places[index]));
    if (!sweep.device.simulated) row << timedFigures(point, withRates);
    const QList<std::optional<qint64>> figures = phrases::countFigures(point.result.totals());
    for (const qsizetype at : counts) row << sortedCount(figures[at]);
    for (const Counter id : counters) row << sortedCounter(id, point.counters());
    if (anyTrouble) row << Cell{phrases::trouble(point), row.first().colour};
    for (Cell& cell : row) cell.colour = stale ? Colour::Muted : cell.colour;
  }
  const QList<qint64> selected = selectedKeys();
  setContents(columns, rows);
  selectKeys(selected);
}

}  // namespace kernelpad::ui
