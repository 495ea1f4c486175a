#pragma once

#include "core/analysis/sweep.h"
#include "ui/kit/table.h"

namespace kernelpad::ui {

/// A row for each point of a sweep, whose key is the point's index. Until the user sorts them, the
/// winners come first, and then each size's other points from the fastest down.
class SweepTable : public Table {
 public:
  SweepTable();
  /// `stale` dims it.
  void present(const Sweep& sweep, bool stale);
};

}  // namespace kernelpad::ui
