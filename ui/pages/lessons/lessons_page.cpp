#include "ui/pages/lessons/lessons_page.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QSplitter>

#include "core/base/units.h"
#include "core/hardware/sim_info.h"
#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/registry.h"

namespace kernelpad::ui {

LessonsPage::LessonsPage(Context& context)
    : workbench_(context.get<Workbench>()),
      commands_(context.get<Commands>()),
      library_(context.get<CourseLibrary>()),
      documents_(context.get<Documents>()),
      device_(context.get<ChosenDevice>()),
      list_(new Table("Lessons", Table::Height::Scrolls)),
      explanation_(new ExplanationView("Explanation")),
      code_(new CodeEditor({})) {
  setAccessibleName("Lessons page");
  addCommands();
  QHBoxLayout* bar = addBar(*this);
  addButton(*bar, commands_.action("openLesson"))->setProperty(FlatStyle::kPrimary, true);
  exerciseButtons_ = {addButton(*bar, commands_.action("showHint")),
                      addButton(*bar, commands_.action("showSolution"))};
  bar->addStretch();
  removeButton_ = addButton(*bar, commands_.action("removeCourse"));
  addButton(*bar, commands_.action("addCourse"));
  list_->horizontalHeader()->hide();

  code_->setAccessibleName("Code of the lesson");
  code_->setReadOnly(true);
  code_->setCaretLineVisible(false);
  code_->setWrapMode(QsciScintilla::WrapWord);
  auto* columns = new QSplitter;
  for (QWidget* column : std::initializer_list<QWidget*>{list_, explanation_, code_})
    columns->addWidget(column);
  columns->setChildrenCollapsible(false);
  columns->setSizes({34 * kGrid, 46 * kGrid, 76 * kGrid});
  static_cast<QBoxLayout*>(layout())->addWidget(columns, 1);

  connect(list_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& current) {
            if (!current.isValid() || std::exchange(chosen_, current.row()) == current.row())
              return;
            for (QAction* action : {commands_.action("showHint"), commands_.action("showSolution")})
              action->setChecked(false);
            present();
          });
  connect(list_, &QAbstractItemView::doubleClicked, commands_.action("openLesson"),
          &QAction::trigger);
  connect(list_, &Table::rowEntered, commands_.action("openLesson"), &QAction::trigger);
  present();
}

void LessonsPage::addCommands() {
  const MenuSection menu = commands_.section("Teach", 1, this);
  menu.add("openLesson",
           {"&Open a Copy of the Lesson",
            {},
            "Open a copy",
            "Open a copy of this file in the Playground"},
           [this] { openCopy(); });
  menu.add("showHint", {"Show the &Hint", {}, "Hint", "Show this exercise's hint", {}, true},
           [this] { present(); });
  menu.add("showSolution",
           {"Show the &Solution",
            {},
            "Solution",
            "Show this exercise's solution in its place",
            {},
            true},
           [this] { present(); });
  menu.add("addCourse",
           {"&Add a Course…", {}, "Add a course…", "List the .cu files of a folder as lessons"},
           [this] {
             if (const QString folder =
                     QFileDialog::getExistingDirectory(this, "Add a Folder of Lessons");
                 !folder.isEmpty())
               addCourse(folder);
           });
  menu.add("removeCourse",
           {"&Remove the Course", {}, "Remove the course", "Take it off the list. Its files stay"},
           [this] {
             library_.remove(entries_[chosen_].course.folder);
             listCourses({});
           });
}

void LessonsPage::showEvent(QShowEvent* /*event*/) {
  library_.reload();
  listCourses(lesson() != nullptr ? entries_[chosen_].course.folder + '/' + lesson()->fileName
                                  : QString());
  list_->setFocus();
}

void LessonsPage::addCourse(const QString& folder) {
  workbench_.show("Lessons");
  library_.add(folder);
  listCourses(QDir(folder).absolutePath());
}

const Lesson* LessonsPage::lesson() const {
  return chosen_ < entries_.size() && entries_[chosen_].lesson >= 0
             ? &entries_[chosen_].course.lessons[entries_[chosen_].lesson]
             : nullptr;
}

void LessonsPage::listCourses(const QString& chosen) {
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
  list_->setContents({{"Lesson", Column::Kind::Stretch}}, rows);
  list_->selectRow(row);
  present();
}

void LessonsPage::present() {
  const Lesson* shown = lesson();
  const bool added =
      chosen_ < entries_.size() && !CourseLibrary::isBuiltIn(entries_[chosen_].course);
  commands_.action("openLesson")->setEnabled(shown != nullptr);
  commands_.action("showHint")->setEnabled(shown != nullptr && !shown->text.hint.isEmpty());
  commands_.action("showSolution")->setEnabled(shown != nullptr && shown->solution);
  commands_.action("removeCourse")->setEnabled(added);
  removeButton_->setVisible(added);
  for (QToolButton* button : std::as_const(exerciseButtons_))
    button->setVisible(button->defaultAction()->isEnabled());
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

void LessonsPage::openCopy() {
  const Course course = entries_[chosen_].course;
  const Lesson shown = *lesson();
  const bool solved = shown.solution && commands_.action("showSolution")->isChecked();
  const LessonText& text = solved ? *shown.solution : shown.text;
  Document* copy = &documents_.openCopy(
      solved ? QFileInfo(shown.fileName).completeBaseName() + ".solution.cu" : shown.fileName,
      text.copy);
  if (!CourseLibrary::isBuiltIn(course)) copy->setCourseFolder(course.folder);
  const int firstCodeLine =
      static_cast<int>(text.copy.left(text.copy.lastIndexOf(text.code.chopped(1))).count('\n')) + 1;
  // The explanation stands beside the code, which is therefore all that need be in view.
  copy->moveCaretTo({firstCodeLine}, workbench_.presenting() && shown.solution ? 1 : firstCodeLine);
  workbench_.chooseLayout("Learn");
  if (!shown.solution || device_.device().simulated) return;
  device_.choose(simulatorInfo().id);
  workbench_.notify(
      "The device is now the simulator, which checks an exercise's counts and finds its races.");
}

const Registration<LessonsPage> kLessonsPage(PageInfo{"L&essons", 40, "Ctrl+5", "lessons"});

}  // namespace kernelpad::ui
