#pragma once

#include "core/analysis/reading_history.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// A row for each GPU, with its latest readings and whatever is wrong with it.
class OverviewTable : public Table {
 public:
  OverviewTable() : Table("GPUs", Height::FitsRows) {}

  /// `devices` are CUDA's, by which each GPU is marked; empty if that is not known.
  void present(const History& history, const QList<DeviceInfo>& devices);
};

}  // namespace kernelpad::ui
