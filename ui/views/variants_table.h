#pragma once

#include "ui/views/recorded_times.h"

namespace kernelpad::ui {

/// The variants side by side: by time from a GPU, and by counts from the simulator.
class VariantsTable : public Table {
 public:
  VariantsTable();

  /// Hidden if there is only one, and no recording.
  void present(const RunResult& run, const Recording& recording = {});
};

}  // namespace kernelpad::ui
