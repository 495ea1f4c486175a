#include "ui/panes/counts/counts_pane.h"

#include "core/base/units.h"
#include "core/report/phrases.h"

namespace kernelpad::ui {
namespace {

Cell countCell(qint64 value, Colour whenAny = Colour::Text) {
  return value == 0 ? Cell{"0", Colour::Muted} : Cell{units::count(value), whenAny};
}

Cell ratioCell(qint64 total, qint64 occasions, const char* whyNone) {
  if (occasions == 0) return {"–", Colour::Muted, {}, whyNone};
  return {units::significant(static_cast<double>(total) / static_cast<double>(occasions))};
}

Cell sectorsCell(qint64 sectors, qint64 requests) {
  if (requests == 0) return countCell(0);
  const QString each = ratioCell(sectors, requests, "").text;
  return {QString("%1 (%2)").arg(units::count(sectors), each),
          Colour::Text,
          {},
          units::counted(sectors, "sector") + ", " + each + " a request"};
}

Cell atomicsCell(const Counts& counts) {
  if (counts.atomicCollisions == 0) return countCell(counts.atomics);
  return {units::count(counts.atomics), Colour::Warning, {}, phrases::collisions(counts)};
}

/// Makes room for the source, where there are more columns than usual.
void dropColumnsOfZeros(QList<Column>& columns, QList<Row>& rows) {
  constexpr qsizetype kFirstCount = 2;
  for (qsizetype column = columns.size() - 1; column >= kFirstCount; --column) {
    if (std::ranges::any_of(rows, [column](const Row& row) { return row[column].text != "0"; }))
      continue;
    columns.removeAt(column);
    for (Row& row : rows) row.removeAt(column);
  }
}

Row rowOf(const LineCounts& line, const QString& source) {
  const Counts& counts = line.counts;

  return {{QString::number(line.line), Colour::Muted},
          {source},
          sectorsCell(counts.globalLoadSectors, counts.globalLoadRequests),
          sectorsCell(counts.globalStoreSectors, counts.globalStoreRequests),
          countCell(counts.sharedLoadWavefronts + counts.sharedStoreWavefronts),
          countCell(counts.bankConflicts, Colour::Warning),
          countCell(counts.divergentBranches, Colour::Warning),
          ratioCell(counts.activeLanes, counts.instructions, "This line has no instructions"),
          countCell(counts.instructions)};
}

}  // namespace

CountsPane::CountsPane()
    : placeholder_(new Placeholder), table_(new Table("Counts by line", Table::Height::Scrolls)) {
  addWidget(placeholder_);
  addWidget(table_);
  connect(table_, &Table::rowChosen, this, [this](int row) { emit lineChosen(lines_[row]); });
}

void CountsPane::present(const VariantResult* variant, const Document& document) {
  const bool counted = variant != nullptr && variant->profile;
  setCurrentIndex(counted ? 1 : 0);
  placeholder_->present(
      "A run in the simulator counts each line's sectors, bank conflicts, divergent branches, "
      "atomics and barriers.");
  // After an edit the counts stay, beside the lines as they were when they were counted.
  if (!counted) return;

  const bool atomics = variant->counted(&Counts::atomics);
  const bool barriers = variant->counted(&Counts::barriers);
  lines_.clear();
  QList<Row> rows;
  for (const LineCounts& line : variant->profile->lines) {
    lines_.append(line.line);
    rows.append(rowOf(line, document.lineAsRun(line.line).trimmed()));
    if (atomics) rows.last().append(atomicsCell(line.counts));
    if (barriers) rows.last().append(countCell(line.counts.barriers));
    if (document.resultIsCurrent()) continue;
    for (Cell& cell : rows.last()) cell.colour = Colour::Muted;
  }
  constexpr auto kNumber = Column::Kind::Number;
  QList<Column> columns{{"Line", kNumber},         {"Source", Column::Kind::Stretch},
                        {"Load sectors", kNumber}, {"Store sectors", kNumber},
                        {"Wavefronts", kNumber},   {"Conflicts", kNumber},
                        {"Divergent", kNumber},    {"Lanes", kNumber},
                        {"Instr.", kNumber}};
  if (atomics) columns.append({"Atomics", kNumber});
  if (barriers) columns.append({"Barriers", kNumber});
  if (atomics || barriers) dropColumnsOfZeros(columns, rows);
  table_->setContents(columns, rows);
}

}  // namespace kernelpad::ui
