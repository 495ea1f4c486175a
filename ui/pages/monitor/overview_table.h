#pragma once

#include "core/analysis/reading_history.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// A row for each GPU, with its latest readings, its users and whatever is wrong with it. It is as
/// tall as its rows, and scrolls if they are many.
class OverviewTable : public Table {
 public:
  enum class Form { Full, Compact };

  explicit OverviewTable(Form form = Form::Full)
      : Table(form == Form::Full ? "GPUs" : "GPUs in brief", Height::Scrolls), form_(form) {}

  /// `devices` are CUDA's, by which each GPU is marked; empty if that is not known.
  void present(const History& history, const QList<DeviceInfo>& devices);

 private:
  Row rowOf(const GpuHistory& history, const QList<DeviceInfo>& devices) const;

  Form form_;
};

}  // namespace kernelpad::ui
