#pragma once

#include "core/analysis/reading_history.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// One GPU's processes, MIG instances and errors.
class GpuDetails : public QWidget {
 public:
  GpuDetails();
  void present(const GpuHistory& gpu, bool recorded);

 private:
  void presentProcesses(const GpuSample& gpu, bool recorded);

  Table* processes_;
  PlainLabel* noProcesses_;
  Table* instances_;
  Table* errors_;
};

}  // namespace kernelpad::ui
