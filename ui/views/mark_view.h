#pragma once

#include "core/report/marks.h"
#include "ui/kit/controls.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {

VerdictLook lookOf(SubmissionMark::Outcome outcome);

/// One submission's mark, with all that the student is told.
class MarkView : public Scroller {
  Q_OBJECT

 public:
  explicit MarkView(const QString& accessibleName);

  /// `state` is a line above it, or empty. A mark that is not `current` is dimmed.
  void present(const SubmissionMark& mark, const QString& state, bool current = true);

 signals:
  void lineChosen(int line);

 private:
  void addItem(const QString& symbol, Colour meaning, const QString& text, Colour textColour,
               std::optional<int> line = std::nullopt);

  PlainLabel* state_ = paragraph(Colour::Muted);
  PlainLabel* outcome_ = paragraph(Colour::Text, TextSize::Large, true);
  PlainLabel* score_ = new PlainLabel(QString(), Colour::Muted);
  QVBoxLayout* column_ = nullptr;
  /// Made anew for each mark.
  QWidget* items_ = nullptr;
  QStringList shown_;
};

}  // namespace kernelpad::ui
