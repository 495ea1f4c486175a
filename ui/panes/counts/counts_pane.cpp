#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/workbench.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {
namespace {

Cell countCell(std::optional<qint64> value, Colour whenAny = Colour::Text) {
  if (!value) return absentCell("This was not measured");
  return value == 0 ? Cell{"0", Colour::Muted} : Cell{units::count(*value), whenAny};
}

Cell lanesCell(const Counts& counts) {
  if (!counts[Counter::ActiveLanes] || counts.count(Counter::Instructions) == 0)
    return countCell(std::nullopt);
  return {units::significant(*counts[Counter::ActiveLanes] / *counts[Counter::Instructions])};
}

Cell sectorsCell(const Counts& counts, Counter sectors, Counter requests) {
  if (!counts[sectors] || counts.count(requests) == 0) return countCell(counts.sum({sectors}));
  const QString each = units::significant(*counts[sectors] / *counts[requests]);
  return {.text = QString("%1 (%2)").arg(units::count(counts.count(sectors)), each),
          .toolTip = units::counted(counts.count(sectors), "sector") + ", " + each + " a request"};
}

/// For a column that only some kernels have.
Cell occasionalCell(const Counts& counts, const CounterInfo& info) {
  Cell cell = countCell(counts.sum({info.id}));
  if (counts[info.id]) cell.toolTip = info.meaning;
  if (info.id == Counter::Atomics && counts[Counter::AtomicCollisions] > 0)
    cell = {cell.text, Colour::Warning, {}, phrases::collisions(counts)};
  return cell;
}

/// Makes room for the source, in a narrow pane or among more columns than usual.
void dropColumnsOfZeros(QList<Column>& columns, QList<Row>& rows, const QString& kept) {
  constexpr qsizetype kFirstCount = 2;
  for (qsizetype column = columns.size() - 1; column >= kFirstCount; --column) {
    if (columns[column].heading == kept ||
        std::ranges::any_of(rows, [column](const Row& row) { return row[column].text != "0"; }))
      continue;
    columns.removeAt(column);
    for (Row& row : rows) row.removeAt(column);
  }
}

Row rowOf(const LineCounts& line, const QString& source) {
  using enum Counter;
  const Counts& counts = line.counts;
  return {{QString::number(line.line), Colour::Muted},
          {source},
          sectorsCell(counts, GlobalLoadSectors, GlobalLoadRequests),
          sectorsCell(counts, GlobalStoreSectors, GlobalStoreRequests),
          countCell(counts.sharedWavefronts()),
          countCell(counts.sum({BankConflicts}), Colour::Warning),
          countCell(counts.sum({DivergentBranches}), Colour::Warning),
          lanesCell(counts),
          countCell(counts.sum({Instructions}))};
}

/// The simulator's counts for each source line of the shown variant.
class CountsPane : public PlaceholderStack {
 public:
  explicit CountsPane(Context& context) : shown_(context.get<ShownResult>()) {
    auto* contents = new QWidget;
    terms_->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
    addWidgets(*addColumn(*contents), {table_, terms_});
    addWidget(contents);
    connect(table_, &Table::rowChosen, this,
            [this, &workbench = context.get<Workbench>()](int row) {
              workbench.showLine(shown_.variant()->profile->lines[row].line);
            });
    connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this,
               &CountsPane::refresh);
  }

 protected:
  void resizeEvent(QResizeEvent* event) override {
    PlaceholderStack::resizeEvent(event);
    if (std::exchange(wasNarrow_, narrow()) != narrow()) refresh();
  }

 private:
  bool narrow() const { return width() < 80 * kGrid * Theme::instance().scale(); }

  void refresh() {
    const Document& document = shown_.document();
    const VariantResult* variant = shown_.variant();
    const bool counted = variant != nullptr && variant->profile;
    setEmpty(!counted);
    setPlaceholder(variant != nullptr && variant->calls
                       ? "A variant with a call is not counted."
                       : "A run in the simulator counts each line's sectors, bank conflicts, "
                         "divergent branches, "
                         "atomics and barriers.");
    // After an edit the counts stay, beside the lines as they were when they were counted.
    if (!counted) return;

    QList<CounterInfo> occasional;
    for (const CounterInfo& info : kCounters) {
      if ((info.shown == CounterInfo::Shown::Alone || info.id == Counter::Atomics) &&
          variant->counted(info.id))
        occasional.append(info);
    }
    QList<Row> rows;
    for (const LineCounts& line : variant->profile->lines) {
      rows.append(rowOf(line, document.lineAsRun(line.line).trimmed()));
      for (const CounterInfo& info : std::as_const(occasional))
        rows.last().append(occasionalCell(line.counts, info));
      if (document.resultIsCurrent()) continue;
      for (Cell& cell : rows.last()) cell.colour = Colour::Muted;
    }
    QList<Column> columns{{"Line", Column::Number},         {"Source", Column::Stretch},
                          {"Load sectors", Column::Number}, {"Store sectors", Column::Number},
                          {"Wavefronts", Column::Number},   {"Conflicts", Column::Number},
                          {"Divergent", Column::Number},    {"Lanes", Column::Number},
                          {"Instr.", Column::Number}};
    for (const CounterInfo& info : std::as_const(occasional))
      columns.append({info.name, Column::Number});
    if (!occasional.isEmpty() || narrow())
      dropColumnsOfZeros(columns, rows,
                         variant->totals().sharedWavefronts() > 0 ? "Conflicts" : "");
    // The editor has the source too.
    columns[1].hiddenBelow = narrow() ? 10 * kGrid * static_cast<int>(columns.size()) : 0;
    table_->setContents(columns, rows);
    terms_->present(phrases::countTerms(variant->totals()));
  }

  const ShownResult& shown_;
  bool wasNarrow_ = false;
  PlainLabel* terms_ = paragraph(Colour::Muted, TextSize::Small);
  Table* table_ = new Table("Counts by line", Table::Height::Scrolls);
};

const Registration<CountsPane> kCountsPane(PaneInfo{
    .title = "&Counts", .order = 90, .key = "Alt+9"});

}  // namespace
}  // namespace kernelpad::ui
