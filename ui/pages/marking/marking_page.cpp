#include <QFileDialog>
#include <QHeaderView>
#include <QProgressBar>
#include <QScopedValueRollback>

#include "core/base/units.h"
#include "core/jobs/marking_job.h"
#include "core/report/phrases.h"
#include "core/source/text_file.h"
#include "ui/kit/delay.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/icons.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"
#include "ui/state/documents.h"
#include "ui/state/include_folders.h"
#include "ui/views/mark_view.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kCudaFilter = "CUDA files (*.cu);;All files (*)";

/// What `kpad grade` does: an exercise, a class's submissions, and a mark for each.
class MarkingPage : public QWidget, public FileUser, private WindowPart {
 public:
  explicit MarkingPage(Context& context) : WindowPart(context) {
    setAccessibleName("Marking page");
    addCommands();
    QHBoxLayout* bar = addBar(*this);
    addButton(*bar, action("chooseExercise"));
    addMenuButton(*bar, "Submissions",
                  {action("chooseSubmissionFolder"), action("chooseSubmissionFiles")});
    addButton(*bar, action("markAll"))->setProperty(kPrimaryButton, true);
    addOccasionalButton(*bar, action("stopMarking"));
    progress_->setTextVisible(false);
    progress_->setFixedSize(20 * kGrid, kGrid);
    bar->addWidget(progress_);
    bar->addStretch();
    addButton(*bar, action("openSubmission"));
    addButton(*bar, action("saveMarks"));

    auto* list = new QWidget;
    auto* heading = new QWidget;
    addWidgets(*addColumn(*heading, {2 * kGrid, kGrid, 2 * kGrid, kGrid}, kGrid / 2),
               {summary_, subject_, warnings_});
    QVBoxLayout* column = addColumn(*list);
    column->addWidget(heading);
    column->addWidget(table_, 1);
    feedback_->addWidget(view_);
    stack_->addWidget(splitterOf({list, feedback_}, {90 * kGrid, 62 * kGrid}));
    static_cast<QBoxLayout*>(layout())->addWidget(stack_, 1);

    table_->makeSortable(0, Qt::AscendingOrder);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
      if (refreshing_) return;
      chosen_ = table_->selectedKeys().value(0, -1);
      presentChosen();
    });
    // Sorting moves the rows from under the selection.
    connect(table_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this,
            &MarkingPage::refresh, Qt::QueuedConnection);
    connect(table_, &Table::rowEntered, action("openSubmission"), &QAction::trigger);
    connect(table_, &QAbstractItemView::doubleClicked, action("openSubmission"), &QAction::trigger);
    connect(view_, &MarkView::lineChosen, this, &MarkingPage::openChosen);
    refresh();
  }

  void protectFiles(ProtectedFiles& files) const override {
    if (order_) order_->protect(files);
  }

 private:
  QAction* action(const char* id) const { return commands_.action(id); }

  void addCommands() {
    commands_.section("Teach", 3, this).addMenu("Marking", "&Mark Submissions");
    const MenuSection choices = commands_.section("Marking", 0, this);
    choices.add("chooseExercise", {"Choose the &Exercise to Mark By…", {}, "Exercise…"}, [this] {
      const QString path =
          QFileDialog::getOpenFileName(this, "The Exercise That Was Set", exercise_, kCudaFilter);
      if (path.isEmpty()) return;
      exercise_ = path;
      start();
    });
    choices.add("chooseSubmissionFolder",
                {"Choose a &Folder of Submissions…", {}, "Choose a folder…"}, [this] {
                  const QString folder = QFileDialog::getExistingDirectory(
                      this, "The Folder of Submissions", QFileInfo(exercise_).path());
                  if (!folder.isEmpty()) takeSubmissions({folder});
                });
    choices.add("chooseSubmissionFiles", {"Choose Su&bmitted Files…"}, [this] {
      takeSubmissions(QFileDialog::getOpenFileNames(this, "The Submissions",
                                                    QFileInfo(exercise_).path(), kCudaFilter));
    });
    const MenuSection work = commands_.section("Marking", 1, this);
    work.add("markAll", {"&Mark the Submissions Again", {}, "Mark again"}, [this] { start(); });
    work.add("stopMarking",
             {.text = "S&top Marking", .brief = "Stop", .icon = icon("stop", Colour::Bad)},
             [this] { job_.stop(); });
    work.add("openSubmission",
             {"&Open the Chosen Submission", {}, "Open", "Open this submission in the Playground"},
             [this] { openChosen(chosenMark()->reasons.value(0).line.value_or(1)); });
    work.add("saveMarks", {"&Save the Marks as CSV…", {}, "Save as CSV…"}, [this] {
      const QFileInfo exercise(exercise_);
      writeChosenFile(
          this,
          {"Save the Marks", exercise.dir().filePath(exercise.completeBaseName() + "-marks.csv"),
           "CSV (*.csv)"},
          [this](const QString& path) { return writeFile(path, marksAsCsv(marking_)); });
    });
  }

  void takeSubmissions(const QStringList& paths) {
    if (paths.isEmpty()) return;
    submissions_ = paths;
    start();
  }

  void start() {
    workbench_.show("Marking");
    job_.stop();
    marking_ = {.stage = Marking::Stage::Finished};
    order_.reset();
    chosen_ = -1;
    if (!exercise_.isEmpty() && !submissions_.isEmpty()) {
      const Result<MarkingOrder> order = readTextFile(exercise_).and_then([this](const auto& file) {
        return markingOrderFor({.name = exercise_,
                                .text = file.text,
                                .includeFolders = IncludeFolders::instance().paths()},
                               submissions_);
      });
      if (!order) marking_.problem = order.error();
      if (order) job_.start(order_.emplace(*order), std::bind_front(&MarkingPage::take, this));
    }
    refresh();
    if (!stack_->isEmpty()) table_->setFocus();
  }

  void take(const Marking& marking) {
    marking_ = marking;
    if (!marking.busy()) {
      refresh();
    } else if (!repaint_.isActive()) {
      repaint_.start();
    }
  }

  const SubmissionMark* chosenMark() const {
    return chosen_ >= 0 && chosen_ < marking_.marks.size() ? &marking_.marks[chosen_] : nullptr;
  }

  void openChosen(int line) {
    const Result<Document*> opened = documents_.open(chosenMark()->path);
    if (!opened) {
      tell(this, opened.error());
      return;
    }
    (*opened)->setCourseFolder(QFileInfo(exercise_).path());
    workbench_.show("Playground");
    documents_.reveal((*opened)->name(), {line});
  }

  /// Within the folder that was chosen, or that the files were chosen in.
  QString shownNameOf(const SubmissionMark& mark) const {
    const QString folder = submissions_.first() + '/';
    return phrases::printable(mark.name.startsWith(folder) ? mark.name.mid(folder.size())
                                                           : QFileInfo(mark.name).fileName());
  }

  bool awaitsTurn(const SubmissionMark& mark) const {
    return marking_.busy() && !mark.marked() && mark.reasons.isEmpty();
  }

  Row rowOf(qsizetype index) const {
    const SubmissionMark& mark = marking_.marks[index];
    const VerdictLook look = lookOf(mark.outcome);
    const auto figure = [&](const QString& text, double order) {
      return mark.marked() ? Cell{.text = text, .order = order} : absentCell("It is not marked.");
    };
    return {{.text = shownNameOf(mark), .key = index},
            {.text = awaitsTurn(mark) ? "Waiting" : look.word,
             .colour = look.colour,
             .icon = look.icon,
             .order = static_cast<double>(mark.outcome)},
            figure(QString::number(mark.score, 'f', 2), mark.score),
            figure(QString("%1 of %2").arg(mark.casesRight).arg(mark.cases), mark.casesRight),
            {.text = mark.reasons.value(0).text, .colour = Colour::Muted}};
  }

  void refresh() {
    const bool chosenBoth = !exercise_.isEmpty() && !submissions_.isEmpty();
    action("markAll")->setEnabled(chosenBoth && !marking_.busy());
    action("stopMarking")->setEnabled(marking_.busy());
    action("saveMarks")->setEnabled(!marking_.busy() && marking_.done > 0);
    progress_->setVisible(marking_.busy());
    progress_->setRange(0, static_cast<int>(std::max<qsizetype>(1, marking_.marks.size())));
    progress_->setValue(static_cast<int>(marking_.done));
    stack_->setEmpty(marking_.marks.isEmpty());
    if (marking_.problem) {
      stack_->setPlaceholder(phrases::problem(*marking_.problem), action("markAll"));
    } else if (exercise_.isEmpty()) {
      stack_->setPlaceholder("To mark a class's answers, first choose the exercise that was set.",
                             action("chooseExercise"));
    } else {
      stack_->setPlaceholder(QString("Now choose the answers to %1: a folder with a file or a "
                                     "folder for each student.")
                                 .arg(QFileInfo(exercise_).fileName()),
                             action("chooseSubmissionFolder"));
    }
    presentMarks();
    presentChosen();
  }

  void presentMarks() {
    constexpr qsizetype kMostWarnings = 3;
    const QScopedValueRollback guard(refreshing_, true);
    summary_->present(phrases::progress(marking_) + (marking_.busy() ? "…" : ""));
    subject_->present(QString("By the checks of %1, with seed %2")
                          .arg(QFileInfo(exercise_).fileName(), QString::number(marking_.seed)));
    QStringList warnings = marking_.warnings.mid(0, kMostWarnings);
    if (marking_.warnings.size() > kMostWarnings)
      warnings << QString("And %1 more.").arg(marking_.warnings.size() - kMostWarnings);
    if (marking_.problem) warnings.prepend(phrases::problem(*marking_.problem));
    warnings_->present(warnings.join('\n'));
    warnings_->setToolTip(plainToolTip(marking_.warnings.mid(0, 40).join('\n')));
    QList<Row> rows;
    for (qsizetype at = 0; at < marking_.marks.size(); ++at) rows.append(rowOf(at));
    table_->setContents({{"Submission", Column::Stretch},
                         {"Outcome", Column::Text, 23 * kGrid},
                         {"Score", Column::Number, 8 * kGrid},
                         {"Cases", Column::Number, 9 * kGrid},
                         {"First reason", Column::Stretch, 0, 75 * kGrid}},
                        rows);
    table_->selectKeys({chosen_});
    // The arrow keys go on from the current row.
    for (const QModelIndex& row : table_->selectionModel()->selectedRows()) {
      const bool scrolls = table_->hasAutoScroll();
      table_->setAutoScroll(false);
      table_->selectionModel()->setCurrentIndex(row, QItemSelectionModel::NoUpdate);
      table_->setAutoScroll(scrolls);
    }
  }

  void presentChosen() {
    const SubmissionMark* mark = chosenMark();
    action("openSubmission")->setEnabled(mark != nullptr && !mark->path.isEmpty());
    feedback_->setEmpty(mark == nullptr || awaitsTurn(*mark));
    feedback_->setPlaceholder(mark == nullptr ? "Choose a submission to read its feedback."
                                              : "It is waiting for its turn.");
    if (!feedback_->isEmpty()) view_->present(*mark, shownNameOf(*mark));
  }

  Documents& documents_ = context_.get<Documents>();
  QString exercise_;
  QStringList submissions_;
  std::optional<MarkingOrder> order_;
  Marking marking_{.stage = Marking::Stage::Finished};
  MarkingJob job_;
  /// A place in `marking_.marks`, or -1.
  qsizetype chosen_ = -1;
  bool refreshing_ = false;
  /// Marks may come faster than a long table can be filled.
  Delay repaint_{100, [this] { refresh(); }};

  QProgressBar* progress_ = named("Progress of marking", new QProgressBar);
  PlainLabel* summary_ =
      named("Summary of marking", paragraph(Colour::Text, TextSize::Large, true));
  PlainLabel* subject_ = paragraph(Colour::Muted);
  PlainLabel* warnings_ = named("Warnings of marking", paragraph(Colour::Warning));
  Table* table_ = new Table("Submissions", Table::Height::Scrolls);
  MarkView* view_ = new MarkView("Feedback");
  PlaceholderStack* feedback_ = new PlaceholderStack;
  PlaceholderStack* stack_ = new PlaceholderStack;
};

const Registration<MarkingPage> kMarkingPage(PageInfo{"Mar&king", 45, "Ctrl+7", "marking"});

}  // namespace
}  // namespace kernelpad::ui
