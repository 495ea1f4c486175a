#include "ui/pages/lessons/lessons_page.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QSplitter>
#include <QTextBlock>

#include "core/base/units.h"
#include "core/hardware/sim_info.h"
#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"

namespace kernelpad::ui {
namespace {

/// A course is somebody else's text, so it loads no file and follows no link.
class ExplanationView : public QTextBrowser {
 public:
  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QByteArray(""); }
};

void styleExplanation(QTextDocument& document) {
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    QTextCursor cursor(block);
    QTextBlockFormat spacing = block.blockFormat();
    const int level = spacing.headingLevel();
    spacing.setLineHeight(120, QTextBlockFormat::ProportionalHeight);
    spacing.setTopMargin(level > 1 ? 2 * kGrid : 0);
    spacing.setBottomMargin(block.textList() != nullptr ? kGrid / 2 : kGrid);
    cursor.setBlockFormat(spacing);
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      QTextCharFormat format = range.format;
      if (format.fontFixedPitch() || format.fontFamilies().toStringList().contains("monospace")) {
        format.setFont(codeFont());
        format.setForeground(colour(Colour::Builtin));
      }
      if (level > 0) format.setProperty(QTextFormat::FontSizeAdjustment, level == 1 ? 2 : 1);
      cursor.setPosition(block.position() + range.start);
      cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
      cursor.setCharFormat(format);
    }
  }
}

}  // namespace

LessonsPage::LessonsPage(Session& session, DocumentTabs& tabs, const Actions& actions)
    : session_(session),
      tabs_(tabs),
      actions_(actions),
      list_(new Table("Lessons", Table::Height::Scrolls)),
      explanation_(new ExplanationView),
      code_(new CodeEditor({})) {
  setAccessibleName("Lessons page");
  QHBoxLayout* bar = addBar(*this);
  addButton(*bar, actions.openLesson)->setProperty(FlatStyle::kPrimary, true);
  exerciseButtons_ = {addButton(*bar, actions.showHint), addButton(*bar, actions.showSolution)};
  bar->addStretch();
  removeButton_ = addButton(*bar, actions.removeCourse);
  addButton(*bar, actions.addCourse);
  list_->horizontalHeader()->hide();
  explanation_->setAccessibleName("Explanation");
  explanation_->setFrameShape(QFrame::NoFrame);
  explanation_->setOpenLinks(false);
  explanation_->document()->setDocumentMargin(2 * kGrid);
  explanation_->document()->setIndentWidth(2.5 * kGrid);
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
            for (QAction* action : {actions_.showHint, actions_.showSolution})
              action->setChecked(false);
            present();
          });
  connect(list_, &QAbstractItemView::doubleClicked, actions.openLesson, &QAction::trigger);
  connect(list_, &Table::rowEntered, actions.openLesson, &QAction::trigger);
  connect(actions.openLesson, &QAction::triggered, this, &LessonsPage::openCopy);
  for (const QAction* action : {actions.showHint, actions.showSolution})
    connect(action, &QAction::triggered, this, &LessonsPage::present);
  connect(&Theme::instance(), &Theme::changed, this, &LessonsPage::present);
  connect(actions.addCourse, &QAction::triggered, this, [this] {
    if (const QString folder = QFileDialog::getExistingDirectory(this, "Add a Folder of Lessons");
        !folder.isEmpty())
      addCourse(folder);
  });
  connect(actions.removeCourse, &QAction::triggered, this, [this] {
    session_.library().remove(entries_[chosen_].course.folder);
    listCourses({});
  });
  present();
}

void LessonsPage::showEvent(QShowEvent* /*event*/) {
  session_.library().reload();
  listCourses(lesson() != nullptr ? entries_[chosen_].course.folder + '/' + lesson()->fileName
                                  : QString());
  list_->setFocus();
}

void LessonsPage::addCourse(const QString& folder) {
  actions_.showLessons->trigger();
  session_.library().add(folder);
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
  for (const Course& course : session_.library().courses()) {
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
  actions_.openLesson->setEnabled(shown != nullptr);
  actions_.showHint->setEnabled(shown != nullptr && !shown->text.hint.isEmpty());
  actions_.showSolution->setEnabled(shown != nullptr && shown->solution);
  actions_.removeCourse->setEnabled(added);
  removeButton_->setVisible(added);
  for (QToolButton* button : std::as_const(exerciseButtons_))
    button->setVisible(button->defaultAction()->isEnabled());
  if (entries_.isEmpty()) return;
  if (shown == nullptr) {
    const Course& course = entries_[chosen_].course;
    explanation_->setCurrentCharFormat({});
    explanation_->setPlainText(
        (QStringList{course.title + ": " + units::counted(course.lessons.size(), "file") +
                     (added ? " in " + course.folder : "") + '.'} +
         course.troubles)
            .join("\n\n"));
    code_->setText({});
    return;
  }
  const bool solved = shown->solution && actions_.showSolution->isChecked();
  const LessonText& text = solved ? *shown->solution : shown->text;
  const QString hint = actions_.showHint->isChecked() && !solved ? "\n\n" + text.hint : QString();
  explanation_->document()->setMarkdown(
      text.explanation.isEmpty() ? "A comment at the top of the file would appear here."
                                 : text.explanation + hint,
      QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
          QTextDocument::MarkdownNoHTML);
  styleExplanation(*explanation_->document());
  code_->setText(text.code);
}

void LessonsPage::openCopy() {
  const Course course = entries_[chosen_].course;
  const Lesson shown = *lesson();
  const bool solved = shown.solution && actions_.showSolution->isChecked();
  const LessonText& text = solved ? *shown.solution : shown.text;
  Document* copy = tabs_.openCopy(
      solved ? QFileInfo(shown.fileName).completeBaseName() + ".solution.cu" : shown.fileName,
      text.copy);
  if (!CourseLibrary::isBuiltIn(course)) copy->setCourseFolder(course.folder);
  const int firstCodeLine =
      static_cast<int>(text.copy.left(text.copy.lastIndexOf(text.code.chopped(1))).count('\n')) + 1;
  copy->moveCaretTo({firstCodeLine});
  // A task stays in view, and an explanation that has just been read does not.
  copy->setFirstVisibleLine(shown.solution ? 0 : firstCodeLine - 1);
  if (!shown.solution || session_.device().simulated) return;
  session_.setDevice(simulatorInfo().id);
  emit session_.notice(
      "The device is now the simulator, which checks an exercise's counts and finds its races.");
}

}  // namespace kernelpad::ui
