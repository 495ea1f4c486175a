#pragma once

#include "core/assembly/difference.h"
#include "core/report/heat.h"
#include "ui/kit/text_view.h"

namespace kernelpad::ui {

/// Highlighted PTX or SASS, with each instruction's source line in the margin.
class ListingView : public TextView {
  Q_OBJECT

 public:
  ListingView();

  /// Stale lines are dimmed.
  void present(const QList<ComparedLine>& lines, AssemblyLanguage language, bool stale);
  /// By the instructions' offsets. The margin for it is there only while there is any.
  void setHeat(const QMap<qint64, Heat>& heat);
  Heat heatAt(int row) const;
  /// Marks the instructions of a source line, and brings one of them into view.
  void markSourceLine(int line);
  /// Of those marked, from 0.
  QList<int> markedRows() const { return marked_; }
  /// What the instruction in a row does and what it cost, or empty.
  QString helpFor(int row) const;

 signals:
  void sourceLineChosen(int line);

 protected:
  void applyLook() final;
  void paintEvent(QPaintEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void fill();
  void fitHeatMargin();

  QList<ComparedLine> lines_;
  QMap<qint64, Heat> heat_;
  AssemblyLanguage language_ = AssemblyLanguage::Ptx;
  bool stale_ = false;
  int sourceLine_ = 0;
  QList<int> marked_;
};

}  // namespace kernelpad::ui
