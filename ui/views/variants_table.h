#pragma once

#include "core/model/result.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// The variants side by side: by time from a GPU, and by counts from the simulator.
class VariantsTable : public Table {
 public:
  VariantsTable();

  /// Hidden if there is only one.
  void present(const RunResult& run);
};

}  // namespace kernelpad::ui
