#pragma once

#include "core/storage/course.h"
#include "ui/kit/context.h"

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

  /// The current exercise has passed its marking.
  void markPassed();

 signals:
  void changed();

 private:
  /// Empty if it is a copy of none.
  QString pathOf(Document& document);
  void update();

  Documents& documents_;
  CourseLibrary& library_;
  CourseProgress& progress_;
  QHash<const Document*, QString> paths_;
  std::optional<Lesson> lesson_;
};

}  // namespace kernelpad::ui
