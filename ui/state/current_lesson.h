#pragma once

#include "core/storage/course.h"
#include "ui/kit/context.h"

namespace kernelpad {
struct SubmissionMark;
}

namespace kernelpad::ui {

class CourseLibrary;
class CourseProgress;
class Document;
class Documents;

/// Which lesson or exercise each tab is a copy of. A tab that was opened from a file or a draft is
/// known by its explanation.
class CurrentLesson : public QObject {
  Q_OBJECT

 public:
  explicit CurrentLesson(Context& context);

  /// The original of the current tab, or null. It lasts until changed().
  const Lesson* lesson() const { return lesson_ ? &*lesson_ : nullptr; }
  /// The one after it in its course; else null. It lasts until the library is read again.
  const Lesson* next() const;
  /// An open copy of it, or null.
  Document* copyOf(const Lesson& lesson);
  /// Null says that it is a copy of none, whatever its text.
  void link(Document& document, const Lesson* lesson);

  /// Takes the mark of the current exercise, as its text was at `revision`.
  void takeMark(const SubmissionMark& mark, int revision);
  /// Whether the tab's last marking was of this revision, and did not pass.
  bool hasFailed(const Document& document, int revision) const;

 signals:
  void changed();
  void marked();

 private:
  /// Empty if it is a copy of none.
  QString pathOf(Document& document);
  void update();

  Documents& documents_;
  CourseLibrary& library_;
  CourseProgress& progress_;
  QHash<const Document*, QString> paths_;
  QHash<const Document*, int> failedRevisions_;
  std::optional<Lesson> lesson_;
};

}  // namespace kernelpad::ui
