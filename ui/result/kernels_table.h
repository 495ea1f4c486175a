#pragma once

#include "core/compile/compilation.h"
#include "ui/widgets/table.h"

namespace kernelpad::ui {

/// Each kernel's registers, shared memory, stack and spills.
class KernelsTable : public Table {
 public:
  KernelsTable() : Table("Kernels", Height::FitsRows) {}

  /// `stale` figures are those of text that has since stopped compiling.
  void present(const QList<KernelInfo>& kernels, bool stale);
};

}  // namespace kernelpad::ui
