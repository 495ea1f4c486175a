#pragma once

#include <QPlainTextEdit>

#include "core/model/run_record.h"

namespace kernelpad::ui {

/// What differs between two runs: their devices, options, source and headers.
class ChangesView : public QPlainTextEdit {
 public:
  ChangesView();
  void present(const QString& heading, const RunRecord& before, const RunRecord& after);

 private:
  void fill();

  QStringList lines_;
};

}  // namespace kernelpad::ui
