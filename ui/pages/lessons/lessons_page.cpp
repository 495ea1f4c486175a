#include <QFileDialog>
#include <QHeaderView>

#include "core/base/units.h"
#include "ui/editor/code_editor.h"
#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"
#include "ui/state/course_library.h"
#include "ui/state/course_progress.h"
#include "ui/state/current_lesson.h"
#include "ui/state/lesson_opening.h"
#include "ui/views/explanation_view.h"

namespace kernelpad::ui {
namespace {

/// The courses, and the chosen lesson's explanation beside its code.
class LessonsPage : public QWidget, private WindowPart {
 public:
  explicit LessonsPage(Context& context) : WindowPart(context) {
    setAccessibleName("Lessons page");
    addCommands();
    QHBoxLayout* bar = addBar(*this);
    addButton(*bar, commands_.action("openLesson"))->setProperty(kPrimaryButton, true);
    addOccasionalButton(*bar, commands_.action("showSolution"));
    bar->addStretch();
    for (const char* id : {"forgetProgress", "removeCourse"})
      addOccasionalButton(*bar, commands_.action(id));
    addButton(*bar, commands_.action("addCourse"));
    list_->horizontalHeader()->hide();

    code_->setReadOnly(true);
    code_->setCaretLineVisible(false);
    code_->setWrapMode(QsciScintilla::WrapWord);
    QSplitter* columns =
        splitterOf({list_, explanation_, code_}, {37 * kGrid, 49 * kGrid, 70 * kGrid});
    static_cast<QBoxLayout*>(layout())->addWidget(columns, 1);

    connect(list_, &Table::currentRowChanged, this, [this](int row) {
      if (row < 0 || std::exchange(chosen_, row) == row) return;
      commands_.action("showSolution")->setChecked(false);
      present();
    });
    connect(list_, &QAbstractItemView::doubleClicked, commands_.action("openLesson"),
            &QAction::trigger);
    connect(explanation_, &ExplanationView::boxClicked, this, [this](qsizetype task) {
      if (!solved())
        progress_.tick(*lesson(), task, !CourseProgress::ticked(*lesson()).value(task));
    });
    connect(&progress_, &CourseProgress::changed, this, [this] {
      if (isVisible()) listCourses(chosenPath());
    });
    connect(list_, &Table::rowEntered, commands_.action("openLesson"), &QAction::trigger);
    present();
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    library_.reload();
    const Lesson* current = context_.get<CurrentLesson>().lesson();
    listCourses(current != nullptr ? current->path : chosenPath());
    list_->setFocus();
  }

 private:
  struct Entry {
    Course course;
    /// -1 for a heading.
    qsizetype lesson = -1;
  };

  void addCommands() {
    const MenuSection menu = commands_.section("Teach", 1, this);
    menu.add("openLesson",
             {.text = "&Open a Copy of the Lesson",
              .brief = "Open a copy",
              .toolTip = "Open a copy of this file in the Playground"},
             [this] {
               const Lesson chosen = *lesson();
               (solved() ? openSolution : openLesson)(context_, chosen);
             });
    menu.add("showSolution",
             {.text = "Show the &Solution",
              .brief = "Solution",
              .toolTip = "Show this exercise's solution in its place",
              .checkable = true},
             [this] { present(); });
    menu.add("addCourse",
             {"&Add a Course…", {}, "Add a course…", "List the .cu files of a folder as lessons"},
             [this] { addCourse(); });
    menu.add(
        "forgetProgress", {"&Forget My Progress in the Course…", {}, "Forget my progress…"},
        [this] {
          const Course course = entries_[chosen_].course;
          if (ask(this, "Take the ticks off all lessons and tasks of " + course.title + '?',
                  QMessageBox::Yes | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Yes)
            progress_.forget(course.lessons);
        });
    menu.add(
        "removeCourse",
        {"&Remove the Course", {}, "Remove the course", "Take it off the list. Its files stay"},
        [this] {
          library_.remove(entries_[chosen_].course.folder);
          listCourses({});
        });
  }

  void addCourse() {
    const QString folder = QFileDialog::getExistingDirectory(this, "Add a Folder of Lessons");
    if (folder.isEmpty()) return;
    workbench_.show("Lessons");
    library_.add(folder);
    listCourses(QDir(folder).absolutePath());
  }

  /// Null if a heading is chosen.
  const Lesson* lesson() const {
    return chosen_ < entries_.size() && entries_[chosen_].lesson >= 0
               ? &entries_[chosen_].course.lessons[entries_[chosen_].lesson]
               : nullptr;
  }

  bool solved() const {
    return lesson()->solution && commands_.action("showSolution")->isChecked();
  }
  QString chosenPath() const { return lesson() != nullptr ? lesson()->path : QString(); }

  static Row rowOf(const Lesson& lesson) {
    const bool done = CourseProgress::isDone(lesson);
    const QList<bool> ticked = CourseProgress::ticked(lesson);
    Cell standing{.colour = Colour::Muted};
    if (done) standing = {{}, Colour::Good, "correct", "Done"};
    if (!done && ticked.contains(true))
      standing.text = QString("%1/%2").arg(ticked.count(true)).arg(ticked.size());
    return {{(lesson.section.isEmpty() ? "" : "    ") + lesson.title()}, standing};
  }

  /// Chooses the lesson or the course of this path. With none, it is the first that is not done.
  void listCourses(const QString& chosen) {
    entries_.clear();
    QList<Row> rows;
    std::optional<qsizetype> row;
    std::optional<qsizetype> firstToDo;
    for (const Course& course : library_.courses()) {
      const bool sound = course.troubles.isEmpty();
      if (course.folder == chosen && !sound) row = rows.size();
      const auto done = std::ranges::count_if(course.lessons, CourseProgress::isDone);
      entries_.append({course});
      rows.append({{.text = course.title,
                    .colour = sound ? Colour::Accent : Colour::Warning,
                    .icon = sound ? "" : "warning",
                    .strong = true},
                   {QString("%1/%2").arg(done).arg(course.lessons.size()), Colour::Muted}});
      QString section;
      for (qsizetype at = 0; at < course.lessons.size(); ++at) {
        const Lesson& each = course.lessons[at];
        if (std::exchange(section, each.section) != each.section) {
          entries_.append({course});
          rows.append({{.text = section, .strong = true}, {}});
        }
        if (each.path == chosen || (course.folder == chosen && !row)) row = rows.size();
        if (!firstToDo && !CourseProgress::isDone(each)) firstToDo = rows.size();
        entries_.append({course, at});
        rows.append(rowOf(each));
      }
    }
    list_->setContents({{"Lesson", Column::Stretch}, {{}, Column::Number}}, rows);
    list_->selectRow(static_cast<int>(row.value_or(firstToDo.value_or(0))));
    present();
  }

  void present() {
    const Lesson* shown = lesson();
    const bool added =
        chosen_ < entries_.size() && !CourseLibrary::isBuiltIn(entries_[chosen_].course);
    commands_.action("openLesson")->setEnabled(shown != nullptr);
    commands_.action("forgetProgress")->setEnabled(shown == nullptr && !entries_.isEmpty());
    commands_.action("showSolution")->setEnabled(shown != nullptr && shown->solution);
    commands_.action("removeCourse")->setEnabled(added);
    if (entries_.isEmpty()) return;
    if (shown == nullptr) {
      const Course& course = entries_[chosen_].course;
      explanation_->presentPlain(
          (QStringList{course.title + ": " + units::counted(course.lessons.size(), "file") +
                       (added ? " in " + course.folder : "") + '.'} +
           course.troubles)
              .join("\n\n"));
      code_->setText({});
      return;
    }
    const LessonText& text = solved() ? *shown->solution : shown->text;
    explanation_->explain({text.explanation.isEmpty()
                               ? "A comment at the top of the file would appear here."
                               : text.explanation,
                           text.tasks, solved() ? QList<bool>() : CourseProgress::ticked(*shown),
                           shown->folder(), shown->courseFolder});
    code_->setText(text.code);
  }

  CourseLibrary& library_ = context_.get<CourseLibrary>();
  CourseProgress& progress_ = context_.get<CourseProgress>();
  Table* list_ = new Table("Lessons", Table::Height::Scrolls);
  ExplanationView* explanation_ = new ExplanationView("Explanation");
  CodeEditor* code_ = named("Code of the lesson", new CodeEditor({}));
  QList<Entry> entries_;
  qsizetype chosen_ = 0;
};

const Registration<LessonsPage> kLessonsPage(PageInfo{"L&essons", 40, "Ctrl+5", "lessons"});

}  // namespace
}  // namespace kernelpad::ui
