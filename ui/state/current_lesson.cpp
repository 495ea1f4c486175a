#include "ui/state/current_lesson.h"

#include "core/report/marks.h"
#include "ui/state/course_library.h"
#include "ui/state/course_progress.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {

CurrentLesson::CurrentLesson(Context& context)
    : documents_(context.get<Documents>()),
      library_(context.get<CourseLibrary>()),
      progress_(context.get<CourseProgress>()) {
  // A recovered draft gets its text only after it has become the current tab.
  connectAll(&documents_, {&Documents::currentChanged, &Documents::compiled}, this,
             &CurrentLesson::update);
  connect(&documents_, &Documents::closed, this, [this](const Document* document) {
    paths_.remove(document);
    failedRevisions_.remove(document);
  });
}

QString CurrentLesson::pathOf(Document& document) {
  if (const auto known = paths_.constFind(&document); known != paths_.constEnd()) return *known;
  if (document.utf8().isEmpty()) return {};
  const LessonText text = splitLesson(document.text());
  const Lesson* original = text.title.isEmpty() ? nullptr : library_.explainedBy(text.explanation);
  // The lesson's own file and its solution are the lecturer's, and may be written to.
  const bool own = original != nullptr &&
                   (document.name() == original->path || document.name().endsWith(".solution.cu"));
  if (original == nullptr || own) return paths_[&document] = QString();
  if (!original->builtIn() && document.courseFolder().isEmpty())
    document.setCourseFolder(original->folder());
  return paths_[&document] = original->path;
}

void CurrentLesson::update() {
  const QString path = pathOf(documents_.current());
  const Lesson* found = path.isEmpty() ? nullptr : library_.find(path);
  if (found == nullptr ? !lesson_
                       : lesson_ && lesson_->path == path && lesson_->source == found->source)
    return;
  lesson_ = found != nullptr ? std::optional(*found) : std::nullopt;
  emit changed();
}

void CurrentLesson::link(Document& document, const Lesson* lesson) {
  paths_[&document] = lesson != nullptr ? lesson->path : QString();
  update();
}

Document* CurrentLesson::copyOf(const Lesson& lesson) {
  for (Document* document : documents_.all()) {
    if (pathOf(*document) == lesson.path) return document;
  }
  return nullptr;
}

const Lesson* CurrentLesson::next() const {
  return lesson_ ? library_.find(lesson_->path, 1) : nullptr;
}

void CurrentLesson::takeMark(const SubmissionMark& mark, int revision) {
  if (!lesson_ || !mark.marked()) return;
  if (mark.passed()) {
    failedRevisions_.remove(&documents_.current());
    progress_.finish(*lesson_);
  } else {
    failedRevisions_[&documents_.current()] = revision;
  }
  emit marked();
}

bool CurrentLesson::hasFailed(const Document& document, int revision) const {
  return failedRevisions_.contains(&document) && failedRevisions_[&document] == revision;
}

}  // namespace kernelpad::ui
