#pragma once

#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

class ProblemsPane : public QStackedWidget {
  Q_OBJECT

 public:
  ProblemsPane();

  void present(const QList<Diagnostic>& problems, const Document& document);
  /// The selected problem shows its details, such as the instantiations that led to it.
  void select(int row);

 signals:
  void chosen(const kernelpad::Diagnostic& problem);
  void fixChosen(const kernelpad::Diagnostic& problem);

 private:
  void fill();

  Placeholder* placeholder_;
  Table* table_;
  QList<Diagnostic> problems_;
  QString ownFile_;
  /// A fix holds only for the text that was compiled.
  bool current_ = false;
  int unfolded_ = -1;
};

}  // namespace kernelpad::ui
