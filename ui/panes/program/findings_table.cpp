#include "ui/panes/program/findings_table.h"

#include <QFileInfo>
#include <QHeaderView>

#include "core/report/program_text.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {

FindingsTable::FindingsTable() : Table("Program's problems", Height::Scrolls) {
  horizontalHeader()->hide();
  setWordWrap(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Maximum);
  connect(verticalHeader(), &QHeaderView::sectionResized, this, &QWidget::updateGeometry);
}

QSize FindingsTable::sizeHint() const { return {0, verticalHeader()->length()}; }

QSize FindingsTable::minimumSizeHint() const { return sizeHint().boundedTo({0, 6 * kGrid}); }

void FindingsTable::present(const Execution& execution, const QString& mainFile, bool stale) {
  // A fault keeps its note with it.
  QList<QList<Diagnostic>> groups;
  for (const ProgramFault& fault : execution.faults)
    groups.append(phrases::asDiagnostics(fault, mainFile));
  for (const Diagnostic& diagnostic : execution.compilation.diagnostics)
    groups.append({diagnostic});
  std::ranges::stable_sort(groups, {},
                           [](const QList<Diagnostic>& group) { return group.first().severity; });
  findings_.clear();
  for (const QList<Diagnostic>& group : std::as_const(groups)) findings_ += group;

  QList<Row> rows;
  for (const Diagnostic& finding : std::as_const(findings_)) {
    const QString severity = severityName(finding.severity);
    QString place = severity;
    if (finding.line) {
      place +=
          finding.file == mainFile ? "\nline " : '\n' + QFileInfo(finding.file).fileName() + ':';
      place += QString::number(*finding.line);
    }
    rows.append(
        {{place, stale ? Colour::Muted : colourOf(finding.severity), severity, finding.file},
         {(finding.message + '\n' + finding.hint).trimmed(),
          stale ? Colour::Muted : Colour::Text}});
  }
  setContents({{"Place"}, {"Message", Column::Stretch}}, rows);
  setHidden(rows.isEmpty());
  updateGeometry();
}

}  // namespace kernelpad::ui
