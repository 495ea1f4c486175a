#include <QPointer>

#include "core/jobs/marking_job.h"
#include "core/report/phrases.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/state/current_lesson.h"
#include "ui/state/documents.h"
#include "ui/state/include_folders.h"
#include "ui/views/mark_view.h"

namespace kernelpad::ui {
namespace {

/// Marks a copy of an exercise by the original's checks, after each run of it.
class MarksPane : public PlaceholderStack, private WindowPart {
 public:
  explicit MarksPane(Context& context) : WindowPart(context) {
    setAccessibleName("Marks");
    addWidget(view_);
    connect(view_, &MarkView::lineChosen, this,
            [this](int line) { documents_.reveal(documents_.current().name(), {line}); });
    connect(&lesson_, &CurrentLesson::changed, this, &MarksPane::follow);
    connect(&documents_, &Documents::currentChanged, this, &MarksPane::follow);
    connect(&documents_, &Documents::edited, this, &MarksPane::refresh);
    connect(&documents_, &Documents::closed, this,
            [this](const Document* document) { tries_.remove(document); });
    refresh();
  }

 private:
  /// The last marking of one tab that came to its end.
  struct Try {
    std::optional<Marking> marking;
    int revision = -1;
    /// Of the last run that started a marking.
    quint64 run = 0;
  };

  const Lesson* exercise() const {
    const Lesson* lesson = lesson_.lesson();
    return lesson != nullptr && lesson->solution ? lesson : nullptr;
  }

  void follow() {
    Document& document = documents_.current();
    if (std::exchange(followed_, &document) != &document || exercise() == nullptr) job_.stop();
    disconnect(runs_);
    runs_ = connect(&document, &Document::runChanged, this, &MarksPane::markAfterRun);
    workbench_.setFilled("Marks", exercise() != nullptr);
    refresh();
  }

  /// A run with no second pass is one of many, while a slider is dragged.
  void markAfterRun() {
    const Document& document = documents_.current();
    const RunResult& run = *document.run();
    if (exercise() == nullptr || run.stage != RunStage::Finished || !run.request.secondPass ||
        !document.resultIsCurrent())
      return;
    if (std::exchange(tries_[&document].run, run.request.id) != run.request.id) mark(false);
  }

  void mark(bool asked) {
    const Lesson& lesson = *exercise();
    const Document& document = documents_.current();
    MarkingOrder order{.exercise = {.name = lesson.builtIn() ? lesson.fileName() : lesson.path,
                                    .text = lesson.source,
                                    .includeFolders = IncludeFolders::instance().paths()},
                       .solution = lesson.solution->copy,
                       .submissions = {{document.title(), {document.name(), document.text()}}},
                       .workers = 1};
    job_.start(order, [this, asked, revision = document.revision()](const Marking& marking) {
      if (marking.stage == Marking::Stage::Finished) conclude(marking, revision, asked);
      refresh();
    });
  }

  void conclude(const Marking& marking, int revision, bool asked) {
    const Document& document = documents_.current();
    Try& last = tries_[&document];
    last.marking = marking;
    last.revision = revision;
    const SubmissionMark mark = marking.marks.value(0);
    lesson_.takeMark(mark, revision);
    if (asked || revision != document.revision() || !document.resultIsCurrent()) return;
    if (mark.marked())
      workbench_.notify(mark.passed() ? "The exercise is passed."
                                      : "The exercise is not passed yet. The Marks pane says why.");
    // A result that is wrong says more by itself, but one that looks right is not the last word.
    const bool looksRight = std::ranges::none_of(document.result()->variants, [](const auto& each) {
      return each.failed() || each.hasWarnings();
    });
    if ((looksRight || mark.passed()) && workbench_.panesInSight().contains("Result"))
      workbench_.show("Marks");
  }

  void refresh() {
    const Document& document = documents_.current();
    const Try last = tries_.value(&document);
    markAnswer_->setEnabled(exercise() != nullptr);
    setEmpty(exercise() == nullptr || !last.marking || last.marking->problem);
    if (exercise() == nullptr) {
      setPlaceholder("A copy of an exercise is marked here.", commands_.action("showLessons"));
    } else if (!isEmpty()) {
      const bool current = last.revision == document.revision();
      const QString state = current ? "By the exercise's own checks, with new random inputs"
                                    : "The text has changed since it was marked.";
      view_->present(last.marking->marks.first(), job_.busy() ? "Marking…" : state, current);
    } else if (job_.busy()) {
      setPlaceholder("Marking…");
    } else if (last.marking) {
      setPlaceholder(phrases::problem(*last.marking->problem), markAnswer_);
    } else {
      setPlaceholder("Each run of this exercise is marked by the original's checks.", markAnswer_);
    }
  }

  Documents& documents_ = context_.get<Documents>();
  CurrentLesson& lesson_ = context_.get<CurrentLesson>();
  MarkingJob job_;
  QHash<const Document*, Try> tries_;
  /// The job is always this one's.
  QPointer<Document> followed_;
  QMetaObject::Connection runs_;
  MarkView* view_ = new MarkView("Mark");
  QAction* markAnswer_ = commands_.section("Teach", 0, this)
                             .add("markAnswer", {"Mark M&y Answer", {}, "Mark my answer"}, [this] {
                               workbench_.show("Marks");
                               mark(true);
                             });
};

const Registration<MarksPane> kMarksPane(PaneInfo{
    .title = "Mar&ks", .order = 135, .area = Qt::RightDockWidgetArea, .closedWhileEmpty = true});

}  // namespace
}  // namespace kernelpad::ui
