#pragma once

#include "core/assembly/difference.h"
#include "ui/kit/text_view.h"

namespace kernelpad::ui {

/// Highlighted PTX or SASS, with each instruction's source line in the margin.
class ListingView : public TextView {
  Q_OBJECT

 public:
  ListingView();

  /// Stale lines are dimmed.
  void present(const QList<ComparedLine>& lines, AssemblyLanguage language, bool stale);
  /// Marks the instructions of a source line, and brings one of them into view.
  void markSourceLine(int line);
  /// Of those marked, from 0.
  QList<int> markedRows() const { return marked_; }
  /// What the instruction in a row does, or empty.
  QString helpFor(int row) const;

 signals:
  void sourceLineChosen(int line);

 protected:
  void applyLook() final;
  bool viewportEvent(QEvent* event) override;

 private:
  void fill();

  QList<ComparedLine> lines_;
  AssemblyLanguage language_ = AssemblyLanguage::Ptx;
  bool stale_ = false;
  int sourceLine_ = 0;
  QList<int> marked_;
};

}  // namespace kernelpad::ui
