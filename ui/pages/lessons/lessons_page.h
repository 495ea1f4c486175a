#pragma once

#include <QTextBrowser>

#include "ui/editor/document_tabs.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/table.h"
#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

/// The courses, and the chosen lesson's explanation beside its code.
class LessonsPage : public QWidget {
 public:
  LessonsPage(Session& session, DocumentTabs& tabs, const Actions& actions);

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
  void present();
  void openCopy();

  Session& session_;
  DocumentTabs& tabs_;
  const Actions& actions_;
  Table* list_;
  QTextBrowser* explanation_;
  CodeEditor* code_;
  QList<QToolButton*> exerciseButtons_;
  QToolButton* removeButton_ = nullptr;
  QList<Entry> entries_;
  qsizetype chosen_ = 0;
};

}  // namespace kernelpad::ui
