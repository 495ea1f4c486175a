#include "ui/panes/problems_pane.h"

#include <QFileInfo>
#include <QHeaderView>

#include "ui/editor/diagnostic_marks.h"

namespace kernelpad::ui {
namespace {

QString placeOf(const Diagnostic& problem, const QString& ownFile) {
  QStringList parts;
  if (problem.file != ownFile) parts.append(QFileInfo(problem.file).fileName());
  if (problem.line) parts.append(QString::number(*problem.line));
  if (problem.column) parts.append(QString::number(*problem.column));
  return parts.join(':');
}

}  // namespace

ProblemsPane::ProblemsPane()
    : placeholder_(new Placeholder), table_(new Table("Problems", Table::Height::Scrolls)) {
  addWidget(placeholder_);
  addWidget(table_);
  table_->horizontalHeader()->hide();
  table_->setWordWrap(true);
  connect(table_, &Table::rowChosen, this,
          [this](int row) { emit chosen(Diagnostic(problems_[row])); });
}

void ProblemsPane::present(const QList<Diagnostic>& problems, const Document& document) {
  problems_ = problems;
  QList<Row> rows;
  for (const Diagnostic& problem : problems) {
    const QString severity = severityName(problem.severity);
    QStringList lines = QStringList{problem.message, problem.hint} + problem.details;
    lines.removeAll(QString());
    rows.append({{severity, colourOf(problem.severity), severity},
                 {placeOf(problem, document.name()), Colour::Muted, {}, problem.file},
                 {lines.join('\n')}});
  }
  table_->setContents({{"Severity"}, {"Place"}, {"Message", Column::Kind::Stretch}}, rows);
  placeholder_->present(document.compilation() ? "No problems." : "Compiling…");
  setCurrentIndex(problems.isEmpty() ? 0 : 1);
}

}  // namespace kernelpad::ui
