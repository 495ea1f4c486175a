#pragma once

#include "core/model/run_record.h"
#include "ui/kit/controls.h"
#include "ui/views/metrics_table.h"

namespace kernelpad::ui {

/// The diagnosis that is stored with a run, alone or beside that of an earlier one.
class StoredCauses : public Scroller {
 public:
  struct Run {
    /// "run 3"
    QString title;
    RunRecord record;
  };

  StoredCauses();
  void present(const Run& run, const std::optional<Run>& earlier);

 private:
  void fill();

  Run run_;
  std::optional<Run> earlier_;
  QComboBox* variants_ = nullptr;
  PlainLabel* answers_ = named("Stored answers", paragraph());
  MetricsTable* table_ = new MetricsTable("Stored figures", Table::Height::FitsRows);
};

}  // namespace kernelpad::ui
