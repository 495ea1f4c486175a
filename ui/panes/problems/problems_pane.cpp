#include <QFileInfo>
#include <QHeaderView>

#include "core/base/units.h"
#include "ui/kit/delay.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"
#include "ui/state/current_run.h"
#include "ui/state/documents.h"
#include "ui/state/shown_result.h"
#include "ui/views/verdict_look.h"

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

/// The compiler's diagnostics and a run's faults.
class ProblemsPane : public PlaceholderStack, private WindowPart {
 public:
  explicit ProblemsPane(Context& context) : WindowPart(context) {
    addWidget(table_);
    table_->horizontalHeader()->hide();
    table_->setWordWrap(true);
    connect(table_, &Table::rowChosen, this, &ProblemsPane::choose);

    commands_.section("Run", 6, this).add("nextProblem", {"&Next Problem", {{"F8"}}}, [this] {
      goToNext();
    });
    applyFix_ =
        commands_.section("Edit", 4, this)
            .add("applyFix", {"Apply Fi&x", {{"Ctrl+."}}, "Fix it"}, [this] {
              workbench_.show("Playground");
              if (const std::optional<Diagnostic> problem = documents_.current().fixableProblem())
                documents_.current().apply(problem->fix);
            });

    connect(&documents_, &Documents::edited, &settling_, qOverload<>(&QTimer::start));
    connectAll(&documents_,
               {&Documents::edited, &Documents::compiled, &Documents::programProblemsChanged}, this,
               &ProblemsPane::refresh);
    connect(&context.get<ShownResult>(), &ShownResult::runChanged, this, &ProblemsPane::refresh);
    const auto* run = &context.get<CurrentRun>();
    connect(run, &CurrentRun::activityChanged, this, [this, run] {
      if (!run->refusal().isEmpty()) reportFilled();
    });
  }

 private:
  void refresh() {
    const Document& document = documents_.current();
    const QList<Diagnostic> problems = document.problems();
    if (std::exchange(problems_, problems) != problems) unfolded_ = -1;
    fill();
    setPlaceholder(document.compilation() ? "No problems." : "Compiling…");
    setEmpty(problems.isEmpty());
    applyFix_->setEnabled(document.fixableProblem().has_value());
    const qsizetype count =
        problems.size() -
        std::ranges::count(problems, Diagnostic::Severity::Note, &Diagnostic::severity);
    setWindowTitle(count > 0 ? QString("Problems (%1)").arg(count) : "Problems");
    if (!settling_.isActive() && document.compilationIsCurrent()) reportFilled();
  }

  void reportFilled() {
    if (std::exchange(filled_, !problems_.isEmpty()) != !problems_.isEmpty())
      workbench_.setFilled("Problems", filled_);
  }

  void choose(int row) {
    const Diagnostic problem = problems_[row];
    Document& document = documents_.current();
    // A fix holds only for the text that was compiled.
    const bool fixes = document.compilationIsCurrent() && problem.file == document.name() &&
                       table_->currentIndex().column() == kActionColumn;
    unfolded_ = unfolded_ == row ? -1 : row;
    fill();
    if (problem.line) documents_.reveal(problem.file, {*problem.line, problem.column.value_or(1)});
    if (fixes) document.apply(problem.fix);
  }

  void goToNext() {
    const Document& document = documents_.current();
    if (problems_.isEmpty()) {
      workbench_.notify("There are no problems.");
      return;
    }
    reportFilled();
    workbench_.show("Problems");
    QMap<TextPosition, int> rows;
    for (int row = 0; row < problems_.size(); ++row) {
      const Diagnostic& problem = problems_[row];
      if (problem.line && problem.file == document.name())
        rows.insert({*problem.line, problem.column.value_or(1)}, row);
    }
    if (rows.isEmpty()) return;
    auto next = rows.upperBound(document.caret());
    if (next == rows.end()) next = rows.begin();
    unfolded_ = next.value();
    fill();
    table_->selectRow(unfolded_);
    documents_.reveal(document.name(), next.key());
  }

  void fill() {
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
                   {placeOf(problem, documents_.current().name()), Colour::Muted, {}, problem.file},
                   {lines.join('\n')},
                   action});
    }
    table_->setContents({{"Severity"}, {"Place"}, {"Message", Column::Stretch}, {"Action"}}, rows);
  }

  Documents& documents_ = context_.get<Documents>();
  QAction* applyFix_ = nullptr;
  /// Errors come and go within a word, and the pane must not.
  Delay settling_{800, [this] { reportFilled(); }};
  bool filled_ = false;

  Table* table_ = new Table("Problems", Table::Height::Scrolls);
  QList<Diagnostic> problems_;
  /// This one shows its details, such as the instantiations that led to it.
  int unfolded_ = -1;
};

const Registration<ProblemsPane> kProblemsPane(PaneInfo{
    .title = "&Problems", .order = 10, .key = "Alt+1", .closedWhileEmpty = true});

}  // namespace
}  // namespace kernelpad::ui
