#include "ui/panes/problems/problems_pane.h"

#include <QFileInfo>
#include <QHeaderView>

#include "core/base/units.h"
#include "ui/editor/diagnostic_marks.h"

namespace kernelpad::ui {
namespace {

constexpr int kActionColumn = 3;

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
  connect(table_, &Table::rowChosen, this, [this](int row) {
    const Diagnostic problem = problems_[row];
    const bool fixes =
        current_ && !problem.fix.isEmpty() && table_->currentIndex().column() == kActionColumn;
    unfolded_ = unfolded_ == row ? -1 : row;
    fill();
    emit chosen(problem);
    if (fixes) emit fixChosen(problem);
  });
}

void ProblemsPane::select(int row) {
  unfolded_ = row;
  fill();
  table_->selectRow(row);
}

void ProblemsPane::present(const QList<Diagnostic>& problems, const Document& document) {
  if (std::exchange(problems_, problems) != problems) unfolded_ = -1;
  ownFile_ = document.name();
  current_ = document.compilationIsCurrent();
  fill();
  placeholder_->present(document.compilation() ? "No problems." : "Compiling…");
  setCurrentIndex(problems.isEmpty() ? 0 : 1);
}

void ProblemsPane::fill() {
  QList<Row> rows;
  for (const Diagnostic& problem : std::as_const(problems_)) {
    const bool unfolded = rows.size() == unfolded_;
    const QString severity = severityName(problem.severity);
    QStringList lines =
        QStringList{problem.message, problem.hint} + (unfolded ? problem.details : QStringList());
    lines.removeAll(QString());
    Cell action;
    if (!problem.details.isEmpty())
      action = {(unfolded ? "▾ " : "▸ ") + units::counted(problem.details.size(), "detail"),
                Colour::Accent};
    if (!problem.fix.isEmpty())
      action = {.text = "Fix it", .colour = Colour::Accent, .toolTip = "Ctrl+.", .strong = true};
    rows.append({{severity, colourOf(problem.severity), severity},
                 {placeOf(problem, ownFile_), Colour::Muted, {}, problem.file},
                 {lines.join('\n')},
                 action});
  }
  table_->setContents({{"Severity"}, {"Place"}, {"Message", Column::Kind::Stretch}, {"Action"}},
                      rows);
}

}  // namespace kernelpad::ui
