#include <QSet>

#include "core/base/csv.h"
#include "core/model/statistics.h"
#include "core/report/exports.h"
#include "core/report/phrases.h"
#include "core/report/sweep_text.h"

namespace kernelpad {
namespace {

template <class Number>
QString numberCell(const std::optional<Number>& value) {
  return value ? QString::number(static_cast<double>(*value), 'g',
                                 std::is_integral_v<Number> ? 16 : 7)
               : QString();
}

/// The counts in the middle of a row. Those of other metrics come among its closing cells.
constexpr std::array kFigureCounters{Counter::GlobalLoadSectors,    Counter::GlobalStoreSectors,
                                     Counter::SharedLoadWavefronts, Counter::SharedStoreWavefronts,
                                     Counter::BankConflicts,        Counter::DivergentBranches};

QStringList figureHeadings() {
  QStringList headings{"median_us", "p05_us",           "p95_us",
                       "samples",   "bytes_per_second", "flops_per_second"};
  for (const Counter id : kFigureCounters) headings << infoOf(id).key;
  return headings;
}

QStringList figureCells(const VariantResult& variant) {
  QStringList cells(4);
  if (variant.timing) {
    const Distribution times = distributionOf(variant.timing->microseconds);
    cells = {numberCell<double>(times.median), numberCell<double>(times.p05),
             numberCell<double>(times.p95), QString::number(variant.timing->microseconds.size())};
  }
  cells << numberCell(bytesPerSecond(variant)) << numberCell(flopsPerSecond(variant));
  for (const Counter id : kFigureCounters) cells << numberCell(variant.totals().sum({id}));
  return cells;
}

/// The end of a row. Readers may go by the places of columns, so the first three counts keep theirs
/// and those of newer metrics come last.
QStringList closing(const QStringList& counts, const QStringList& others) {
  return counts.first(3) + others + counts.mid(3);
}

QStringList closingHeadings() {
  QStringList keys;
  for (const Counter id : phrases::kOccasionalCounters) keys << infoOf(id).key;
  return closing(keys, {"largest_error", "warnings", "unchecked"});
}

QStringList closingCells(const VariantResult& variant) {
  QStringList cells;
  for (const Counter id : phrases::kOccasionalCounters)
    cells << numberCell(variant.totals().sum({id}));
  std::optional<double> largest;
  for (const BufferCheck& check : variant.checks) {
    if (check.largestError)
      largest =
          std::max(largest.value_or(0),
                   check.largestError->absolute.value_or(std::numeric_limits<double>::infinity()));
  }
  const auto warnings = std::ranges::count(variant.faults, true, &Fault::warning);
  return closing(cells, {numberCell(largest), QString::number(warnings),
                         csv::guarded(variant.unchecked.join(' '))});
}

/// The totals that any of these has from a GPU. They get the very last columns.
QList<Counter> countersIn(const QList<VariantResult>& variants) {
  QList<Counter> ids;
  for (const CounterInfo& info : kCounters) {
    const auto has = [&](const VariantResult& variant) {
      return variant.diagnosis && variant.diagnosis->metrics.total[info.id];
    };
    if (!info.simulated && std::ranges::any_of(variants, has)) ids << info.id;
  }
  return ids;
}

QStringList counterHeadings(const QList<Counter>& ids) {
  QStringList keys;
  for (const Counter id : ids) keys << infoOf(id).key;
  return keys;
}

QStringList counterCells(const QList<Counter>& ids, const VariantResult& variant) {
  const Counts total = variant.diagnosis.value_or(Diagnosis()).metrics.total;
  QStringList cells;
  for (const Counter id : ids)
    cells << (infoOf(id).weight ? numberCell(total[id]) : numberCell(total.sum({id})));
  return cells;
}

}  // namespace

QString csvOf(const RunReport& report) {
  const QList<Counter> counters = countersIn(report.run.value_or(RunResult()).variants);
  QString text = csv::line(QStringList{"device", "variant", "verdict"} + figureHeadings() +
                           QStringList{"share_of_ceiling", "time_over_baseline"} +
                           closingHeadings() + counterHeadings(counters));
  if (!report.run) return text;
  for (const VariantResult& variant : report.run->variants) {
    const Assessment* assessment = report.assessmentOf(variant.name);
    const bool compared = variant.comparison && variant.comparison->failure.isEmpty();
    text += csv::line(
        QStringList{csv::guarded(report.run->device.name), csv::guarded(variant.name),
                    phrases::verdict(variant.verdict)} +
        figureCells(variant) +
        QStringList{assessment != nullptr && assessment->placement
                        ? numberCell<double>(assessment->placement->share())
                        : QString(),
                    compared ? numberCell<double>(variant.comparison->ratio) : QString()} +
        closingCells(variant) + counterCells(counters, variant));
  }
  for (const QString& name : report.run->unfinished())
    text += csv::line(
        QStringList{csv::guarded(report.run->device.name), csv::guarded(name), "unfinished"} +
        QStringList(figureHeadings().size() + 2 + closingHeadings().size() + counters.size()));
  return text;
}

QString csvOf(const Sweep& sweep) {
  QList<VariantResult> results;
  for (const SweepPoint& point : sweep.points) results << point.result;
  const QList<Counter> counters = countersIn(results);
  QStringList headings;
  for (const SweepAxis& axis : sweep.space.axes) headings.append(axis.name);
  QString text = csv::line(headings + QStringList{"variant", "verdict"} + figureHeadings() +
                           QStringList{"registers", "spill_bytes", "remeasured", "failure"} +
                           closingHeadings() + counterHeadings(counters) + QStringList{"best"});
  QSet<std::pair<qsizetype, QString>> winners;
  for (const qsizetype index : sweep.winners())
    winners.insert({sweep.points[index].combination, sweep.points[index].result.name});
  for (const SweepPoint& point : sweep.pointsInOrder()) {
    QStringList cells;
    for (const QString& value : sweep.space.valuesAt(point.combination)) {
      bool isNumber = false;
      value.toDouble(&isNumber);
      cells.append(isNumber ? value : csv::guarded(value));
    }
    text += csv::line(
        cells + QStringList{csv::guarded(point.result.name), phrases::verdict(point)} +
        figureCells(point.result) +
        QStringList{numberCell(point.registers), numberCell(point.spillBytes),
                    point.remeasured ? "true" : "false", csv::guarded(phrases::failure(point))} +
        closingCells(point.result) + counterCells(counters, point.result) +
        QStringList{winners.contains({point.combination, point.result.name}) ? "true" : "false"});
  }
  return text;
}

}  // namespace kernelpad
