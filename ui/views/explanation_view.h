#pragma once

#include "core/source/lesson_text.h"
#include "ui/views/markdown_view.h"

namespace kernelpad::ui {

class TextInsets;

struct Explanation {
  QString markdown;
  /// Their offsets are in `markdown`.
  QList<LessonTask> tasks;
  /// One for each task.
  QList<bool> ticked;
  /// What the figures' paths start from, and the folder that they may not leave.
  QString folder;
  QString courseFolder;

  bool operator==(const Explanation&) const = default;
};

/// A lesson's Markdown, with its figures, formulas and tasks. It loads no file but the figures in
/// the course's folder.
class ExplanationView : public MarkdownView {
  Q_OBJECT

 public:
  explicit ExplanationView(const QString& accessibleName);

  /// A text with the same first line keeps its place.
  void explain(const Explanation& explanation);
  /// Brings the last heading to the top, as far as it can.
  void showLastSection();

 signals:
  void boxClicked(qsizetype task);

 protected:
  void fill(const QString& markdown) override;

 private:
  Explanation shown_;
  TextInsets* insets_;
};

}  // namespace kernelpad::ui
