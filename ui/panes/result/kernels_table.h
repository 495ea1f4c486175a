#pragma once

#include "ui/kit/table.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

/// Each kernel's registers, shared memory, stack, spills and occupancy.
class KernelsTable : public Table {
 public:
  KernelsTable() : Table("Kernels", Height::FitsRows) {}

  /// Figures of text that has since stopped compiling are dimmed.
  void present(const Document& document);
};

}  // namespace kernelpad::ui
