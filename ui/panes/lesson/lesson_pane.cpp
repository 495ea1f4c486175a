#include <QFileInfo>

#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/state/chosen_device.h"
#include "ui/state/course_progress.h"
#include "ui/state/current_lesson.h"
#include "ui/state/documents.h"
#include "ui/state/lesson_opening.h"
#include "ui/state/task_watcher.h"
#include "ui/views/explanation_view.h"

namespace kernelpad::ui {
namespace {

/// The current lesson's text with its tasks and hints, or else the comment at the top of the file.
class LessonPane : public PlaceholderStack, private WindowPart {
 public:
  explicit LessonPane(Context& context) : WindowPart(context) {
    addCommands();
    setPlaceholder("A lesson's text appears here, as does the comment at the top of any file.",
                   commands_.action("showLessons"));
    QHBoxLayout* row = addRow(*foot_, {2 * kGrid, kGrid / 2, kGrid, kGrid / 2}, kGrid);
    standing_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    // Far from the others, so that it never comes up under a click that was meant for them.
    addOccasionalButton(*row, commands_.action("restartLesson"));
    row->addWidget(standing_, 1);
    addOccasionalButton(*row, commands_.action("showHint"));
    next_ = addButton(*row, commands_.action("nextLesson"));
    auto* contents = new QWidget;
    addWidgets(*addColumn(*contents), {text_, foot_});
    addWidget(contents);

    constexpr auto kRefresh = &LessonPane::refresh;
    connectAll(&documents_, {&Documents::currentChanged, &Documents::compiled}, this, kRefresh);
    connect(&documents_, &Documents::closed, this,
            [this](const Document* document) { hintsShown_.remove(document); });
    connect(&current_, &CurrentLesson::changed, this, kRefresh);
    connect(&progress_, &CourseProgress::changed, this, kRefresh);
    connect(&context.get<ChosenDevice>(), &ChosenDevice::deviceChanged, this, kRefresh);
    connect(text_, &ExplanationView::boxClicked, this, [this](qsizetype task) {
      if (const Lesson* lesson = current_.lesson())
        progress_.tick(*lesson, task, !CourseProgress::ticked(*lesson).value(task));
    });
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

 private:
  void addCommands() {
    const MenuSection menu = commands_.section("Teach", 0, this);
    menu.add("showHint", {"Show a &Hint", {}, "Hint", "Show the next hint below the text"}, [this] {
      ++hintsShown_[&documents_.current()];
      workbench_.show("Lesson");
      refresh();
      text_->showLastSection();
    });
    menu.add("restartLesson",
             {.text = "Restore the Lesson's &Code",
              .brief = "Restore",
              .toolTip = "Bring the lesson's own code back. Undo returns to yours"},
             [this] {
               documents_.current().setText(current_.lesson()->text.copy);
               workbench_.notify("The lesson's own code is back. Undo returns to yours.");
             });
    menu.add("nextLesson", {"&Next Lesson", {{"Ctrl+Shift+N"}}, "Next"}, [this] { goOn(); });
  }

  void goOn() {
    const Lesson lesson = *current_.lesson();
    const std::optional<Lesson> next =
        current_.next() != nullptr ? std::optional(*current_.next()) : std::nullopt;
    if (!lesson.solution) progress_.finish(lesson);
    Document& left = documents_.current();
    if (!next) {
      workbench_.show("Lessons");
      return;
    }
    openLesson(context_, *next);
    // Or a course would leave a tab for each lesson. One with the user's work stays.
    if (!left.hasFile() && left.text() == lesson.text.copy) documents_.close(left);
  }

  QString standingOf(const Lesson& lesson, bool done) const {
    if (lesson.solution) return done ? "Passed" : "Not passed yet";
    if (watcher_.waitsForSimulator()) return "Some tasks need the simulator";
    const QList<bool> ticked = CourseProgress::ticked(lesson);
    if (ticked.isEmpty()) return {};
    return QString("%1 of %2 done").arg(ticked.count(true)).arg(ticked.size());
  }

  void refresh() {
    const Document& document = documents_.current();
    const Lesson* lesson = current_.lesson();
    LessonText text;
    if (lesson != nullptr || isVisible())
      text = lesson != nullptr ? lesson->text : splitLesson(document.text());
    const qsizetype shown = hintsShown_.value(&document);
    QAction* hint = commands_.action("showHint");
    hint->setEnabled(shown < text.hints.size());
    hint->setIconText(text.hints.size() > 1
                          ? QString("Hint %1 of %2").arg(shown + 1).arg(text.hints.size())
                          : "Hint");
    commands_.action("restartLesson")
        ->setEnabled(lesson != nullptr && document.text() != text.copy);
    commands_.action("nextLesson")->setEnabled(lesson != nullptr);
    if (!isVisible()) return;

    Explanation explanation{(QStringList{text.explanation} + text.hints.mid(0, shown)).join("\n\n"),
                            text.tasks};
    const bool done = lesson != nullptr && CourseProgress::isDone(*lesson);
    if (lesson != nullptr) {
      explanation.ticked = CourseProgress::ticked(*lesson);
      explanation.folder = lesson->folder();
      explanation.courseFolder = lesson->courseFolder;
      const Lesson* next = current_.next();
      next_->setToolTip(next != nullptr ? plainToolTip(next->title())
                                        : "Back to the list of lessons");
    } else {
      explanation.folder = explanation.courseFolder =
          document.hasFile() ? QFileInfo(document.name()).path() : document.courseFolder();
    }
    text_->explain(explanation);
    standing_->setText(lesson != nullptr ? standingOf(*lesson, done) : QString());
    standing_->setColour(done ? Colour::Good : Colour::Muted);
    next_->setVisible(lesson != nullptr);
    next_->setProperty(kPrimaryButton, done);
    next_->update();
    foot_->setVisible(lesson != nullptr || hint->isEnabled());
    setEmpty(text.explanation.isEmpty() && lesson == nullptr);
  }

  Documents& documents_ = context_.get<Documents>();
  CurrentLesson& current_ = context_.get<CurrentLesson>();
  CourseProgress& progress_ = context_.get<CourseProgress>();
  const TaskWatcher& watcher_ = context_.get<TaskWatcher>();
  QHash<const Document*, qsizetype> hintsShown_;
  ExplanationView* text_ = new ExplanationView("Text of the lesson");
  QWidget* foot_ = new QWidget;
  PlainLabel* standing_ = named("Progress in the lesson", new PlainLabel);
  QToolButton* next_ = nullptr;
};

const Registration<LessonPane> kLessonPane(PaneInfo{
    .title = "Lesso&n", .order = 130, .area = Qt::RightDockWidgetArea});

}  // namespace
}  // namespace kernelpad::ui
