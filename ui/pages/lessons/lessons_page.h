#pragma once

#include <QToolButton>

#include "ui/editor/code_editor.h"
#include "ui/kit/commands.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/table.h"
#include "ui/state/chosen_device.h"
#include "ui/state/course_library.h"
#include "ui/state/documents.h"
#include "ui/views/explanation_view.h"

namespace kernelpad::ui {

/// The courses, and the chosen lesson's explanation beside its code.
class LessonsPage : public QWidget {
 public:
  explicit LessonsPage(Context& context);

  void addCourse(const QString& folder);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  struct Entry {
    Course course;
    /// -1 for the course's heading.
    qsizetype lesson = -1;
  };

  /// Null if a heading is chosen.
  const Lesson* lesson() const;
  /// Chooses the file of this path if it is there, or else the first lesson from this folder on.
  void listCourses(const QString& chosen);
  void addCommands();
  void present();
  void openCopy();

  Workbench& workbench_;
  Commands& commands_;
  CourseLibrary& library_;
  Documents& documents_;
  ChosenDevice& device_;
  Table* list_;
  ExplanationView* explanation_;
  CodeEditor* code_;
  QList<QToolButton*> exerciseButtons_;
  QToolButton* removeButton_ = nullptr;
  QList<Entry> entries_;
  qsizetype chosen_ = 0;
};

}  // namespace kernelpad::ui
