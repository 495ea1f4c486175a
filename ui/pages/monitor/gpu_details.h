#pragma once

#include "core/analysis/reading_history.h"
#include "ui/kit/controls.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// One GPU's processes, MIG instances and errors.
class GpuDetails : public QWidget {
 public:
  GpuDetails();
  void present(const GpuHistory& gpu, bool recorded);

 private:
  void presentProcesses(const GpuSample& gpu, bool recorded);

  Table* processes_ = new Table("Processes", Table::Height::Scrolls);
  PlainLabel* noProcesses_ = named("Why no process is listed", paragraph(Colour::Muted));
  Table* instances_ = new Table("MIG instances", Table::Height::FitsRows);
  Table* errors_ = new Table("Errors", Table::Height::FitsRows);
};

}  // namespace kernelpad::ui
