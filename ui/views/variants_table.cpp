#include "ui/views/variants_table.h"

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/kit/pictures.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

Row withoutFigures(const char* reason) { return Row(3, absentCell(reason)); }

Row timeCells(const VariantResult& variant, const RunResult& run) {
  if (!variant.timing) return Row{{}} + withoutFigures("This variant has not been timed").mid(1);
  double slowest = 0;
  for (const VariantResult& other : run.variants)
    slowest = std::max(slowest, other.timing ? other.timing->median() : 0);
  const double median = variant.timing->median();
  return {
      {{},
       variant.failed() ? Colour::Muted : Colour::Accent,
       {},
       phrases::rates(variant),
       slowest > 0 ? median / slowest : 0},
      {units::duration(median)},
      {phrases::speedUp(variant, run), Colour::Muted, {}, "Against " + run.variants.first().name}};
}

Cell changeCell(const VariantResult& variant) {
  if (!variant.comparison) return {};
  const Comparison& comparison = *variant.comparison;
  const bool same = comparison.change == Change::Unclear && comparison.failure.isEmpty();
  return {same ? "unclear" : phrases::change(comparison),
          colourOf(comparison),
          {},
          phrases::againstBaseline(comparison, variant.name)};
}

Row countCells(const VariantResult& variant) {
  if (!variant.profile)
    return withoutFigures(variant.calls ? "A variant with a call is not counted"
                                        : "This variant did not run to its end");
  Row cells;
  for (const auto& figure : phrases::countFigures(variant.totals()).first(phrases::kUsualCounts))
    cells.append(Cell{figure ? units::count(*figure) : QString()});
  return cells;
}

Cell atomicsCell(const VariantResult& variant) {
  if (!variant.profile) return countCells(variant).first();
  const Counts& total = variant.profile->total;
  return {
      units::count(total.count(Counter::Atomics)), Colour::Text, {}, phrases::collisions(total)};
}

}  // namespace

VariantsTable::VariantsTable() : Table("Variants", Height::FitsRows) { offerAsPicture(*this); }

void VariantsTable::present(const RunResult& run, const Recording& recording) {
  const int widestName = 9 * fontMetrics().height();
  QList<Row> rows;
  for (const VariantResult& variant : run.variants) {
    const VerdictLook look = lookOf(variant);
    const QString name = fontMetrics().elidedText(variant.name, Qt::ElideRight, widestName);
    rows.append(
        Row{{{}, look.colour, look.icon, look.word}, {.text = name, .toolTip = variant.name}} +
        (run.device.simulated ? countCells(variant) : timeCells(variant, run)));
  }
  QList<Column> columns{{},
                        {"Variant"},
                        {{}, Column::Stretch},
                        {"Median", Column::Number},
                        {"Speed-up", Column::Number}};
  if (run.device.simulated) {
    columns = {{}, {"Variant", Column::Stretch}};
    for (const QString& heading : phrases::countHeadings().first(phrases::kUsualCounts))
      columns.append({heading, Column::Number});
  }
  if (std::ranges::any_of(run.variants, [](const VariantResult& variant) {
        return variant.counted(Counter::Atomics);
      })) {
    columns[3] = {"Conflicts", Column::Number};  // to make room
    columns.append({"Atomics", Column::Number});
    for (qsizetype row = 0; row < rows.size(); ++row)
      rows[row].append(atomicsCell(run.variants[row]));
  }
  if (std::ranges::any_of(run.variants, &std::optional<Comparison>::has_value,
                          &VariantResult::comparison)) {
    columns.append({"Change", Column::Number});
    for (qsizetype row = 0; row < rows.size(); ++row)
      rows[row].append(changeCell(run.variants[row]));
  }
  if (run.device.simulated && (recording.run != nullptr || Theme::instance().scale() > 1))
    columns[3].heading = "Conflicts";
  if (recording.run != nullptr) {
    columns += recording.columns(true);
    const QList<Row> times = recording.rows(run.variants);
    for (qsizetype row = 0; row < rows.size(); ++row) rows[row] += times[row];
  }
  setContents(columns, rows);
  setHidden(rows.size() < 2 && recording.run == nullptr);
}

}  // namespace kernelpad::ui
