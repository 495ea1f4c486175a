#include <QFileDialog>
#include <QHeaderView>

#include "core/base/units.h"
#include "core/hardware/sim_info.h"
#include "ui/editor/code_editor.h"
#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"
#include "ui/state/chosen_device.h"
#include "ui/state/course_library.h"
#include "ui/state/documents.h"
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
    for (const char* id : {"showHint", "showSolution"})
      addOccasionalButton(*bar, commands_.action(id));
    bar->addStretch();
    addOccasionalButton(*bar, commands_.action("removeCourse"));
    addButton(*bar, commands_.action("addCourse"));
    list_->horizontalHeader()->hide();

    code_->setReadOnly(true);
    code_->setCaretLineVisible(false);
    code_->setWrapMode(QsciScintilla::WrapWord);
    QSplitter* columns =
        splitterOf({list_, explanation_, code_}, {34 * kGrid, 46 * kGrid, 76 * kGrid});
    static_cast<QBoxLayout*>(layout())->addWidget(columns, 1);

    connect(list_, &Table::currentRowChanged, this, [this](int row) {
      if (row < 0 || std::exchange(chosen_, row) == row) return;
      for (const char* id : {"showHint", "showSolution"}) commands_.action(id)->setChecked(false);
      present();
    });
    connect(list_, &QAbstractItemView::doubleClicked, commands_.action("openLesson"),
            &QAction::trigger);
    connect(list_, &Table::rowEntered, commands_.action("openLesson"), &QAction::trigger);
    present();
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    library_.reload();
    listCourses(lesson() != nullptr ? entries_[chosen_].course.folder + '/' + lesson()->fileName
                                    : QString());
    list_->setFocus();
  }

 private:
  struct Entry {
    Course course;
    /// -1 for the course's heading.
    qsizetype lesson = -1;
  };

  void addCommands() {
    const MenuSection menu = commands_.section("Teach", 1, this);
    menu.add("openLesson",
             {.text = "&Open a Copy of the Lesson",
              .brief = "Open a copy",
              .toolTip = "Open a copy of this file in the Playground"},
             [this] { openCopy(); });
    menu.add("showHint", {"Show the &Hint", {}, "Hint", "Show this exercise's hint", {}, true},
             [this] { present(); });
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

  /// Chooses the file of this path if it is there, or else the first lesson from this folder on.
  void listCourses(const QString& chosen) {
    entries_.clear();
    QList<Row> rows;
    int row = 1;
    for (const Course& course : library_.courses()) {
      if (course.folder == chosen)
        row = static_cast<int>(rows.size()) + (course.troubles.isEmpty() ? 1 : 0);
      entries_.append({course});
      rows.append({{.text = course.title,
                    .colour = course.troubles.isEmpty() ? Colour::Accent : Colour::Warning,
                    .icon = course.troubles.isEmpty() ? "" : "warning",
                    .strong = true}});
      for (qsizetype at = 0; at < course.lessons.size(); ++at) {
        if (course.folder + '/' + course.lessons[at].fileName == chosen)
          row = static_cast<int>(rows.size());
        entries_.append({course, at});
        rows.append({{QString::number(at + 1).rightJustified(2, u'\u2007') + "  " +
                      course.lessons[at].title()}});
      }
    }
    list_->setContents({{"Lesson", Column::Stretch}}, rows);
    list_->selectRow(row);
    present();
  }

  void present() {
    const Lesson* shown = lesson();
    const bool added =
        chosen_ < entries_.size() && !CourseLibrary::isBuiltIn(entries_[chosen_].course);
    commands_.action("openLesson")->setEnabled(shown != nullptr);
    commands_.action("showHint")->setEnabled(shown != nullptr && !shown->text.hint.isEmpty());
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
    const bool solved = shown->solution && commands_.action("showSolution")->isChecked();
    const LessonText& text = solved ? *shown->solution : shown->text;
    const QString hint =
        commands_.action("showHint")->isChecked() && !solved ? "\n\n" + text.hint : QString();
    explanation_->present(text.explanation.isEmpty()
                              ? "A comment at the top of the file would appear here."
                              : text.explanation + hint);
    code_->setText(text.code);
  }

  void openCopy() {
    const Course course = entries_[chosen_].course;
    const Lesson shown = *lesson();
    const bool solved = shown.solution && commands_.action("showSolution")->isChecked();
    const LessonText& text = solved ? *shown.solution : shown.text;
    Document* copy = &documents_.openCopy(
        solved ? QFileInfo(shown.fileName).completeBaseName() + ".solution.cu" : shown.fileName,
        text.copy);
    if (!CourseLibrary::isBuiltIn(course)) copy->setCourseFolder(course.folder);
    const int firstCodeLine =
        static_cast<int>(text.copy.left(text.copy.lastIndexOf(text.code.chopped(1))).count('\n')) +
        1;
    // The explanation stands beside the code, which is therefore all that need be in view.
    copy->moveCaretTo({firstCodeLine},
                      workbench_.presenting() && shown.solution ? 1 : firstCodeLine);
    workbench_.chooseLayout("Learn");
    if (!shown.solution || device_.device().simulated) return;
    device_.choose(simulatorInfo().id);
    workbench_.notify(
        "The device is now the simulator, which checks an exercise's counts and finds its races.");
  }

  CourseLibrary& library_ = context_.get<CourseLibrary>();
  Documents& documents_ = context_.get<Documents>();
  ChosenDevice& device_ = context_.get<ChosenDevice>();
  Table* list_ = new Table("Lessons", Table::Height::Scrolls);
  ExplanationView* explanation_ = new ExplanationView("Explanation");
  CodeEditor* code_ = named("Code of the lesson", new CodeEditor({}));
  QList<Entry> entries_;
  qsizetype chosen_ = 0;
};

const Registration<LessonsPage> kLessonsPage(PageInfo{"L&essons", 40, "Ctrl+5", "lessons"});

}  // namespace
}  // namespace kernelpad::ui
