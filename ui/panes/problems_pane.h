#pragma once

#include <QStackedWidget>

#include "ui/playground/document.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/table.h"

namespace kernelpad::ui {

class ProblemsPane : public QStackedWidget {
  Q_OBJECT

 public:
  ProblemsPane();

  void present(const QList<Diagnostic>& problems, const Document& document);
  void select(int row) { table_->selectRow(row); }

 signals:
  void chosen(const kernelpad::Diagnostic& problem);

 private:
  Placeholder* placeholder_;
  Table* table_;
  QList<Diagnostic> problems_;
};

}  // namespace kernelpad::ui
