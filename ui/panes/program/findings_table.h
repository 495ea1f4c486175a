#pragma once

#include "core/model/execution.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// What building and running a program found, the gravest first. It is no taller than its rows, and
/// hidden without any.
class FindingsTable : public Table {
 public:
  FindingsTable();

  void present(const Execution& execution, const QString& mainFile, bool stale);
  const Diagnostic& at(int row) const { return findings_.at(row); }

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 private:
  QList<Diagnostic> findings_;
};

}  // namespace kernelpad::ui
