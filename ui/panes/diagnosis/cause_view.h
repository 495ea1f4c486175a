#pragma once

#include "core/model/diagnosis.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {

/// One cause: its name, line and cost, what it is, its remedy and its evidence.
class CauseView : public QWidget {
 public:
  /// `rank` is from 1. The first one's message and remedy are in the answer, so it leaves them out.
  CauseView(qsizetype rank, const std::function<void(int line)>& goTo);

  /// The line of a run that is not `current` is of other text, and cannot be gone to.
  void present(const Cause& cause, bool current);

 private:
  bool first_;
  int line_ = 0;
  PlainLabel* name_ = paragraph(Colour::Text, TextSize::Body, true);
  PlainLabel* cost_ = new PlainLabel(QString(), Colour::Muted);
  QToolButton* place_ = new QToolButton;
  PlainLabel* message_ = paragraph();
  PlainLabel* advice_ = paragraph(Colour::Accent);
  PlainLabel* evidence_ = paragraph(Colour::Muted);
};

}  // namespace kernelpad::ui
