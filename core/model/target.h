#pragma once

#include "core/base/problem.h"

namespace kernelpad {

/// What code is compiled for.
struct Target {
  int capability = 0;
  /// "a" runs on one capability only, and "f" on its family.
  QString suffix;
  /// A compute_ target, which gives PTX and no machine code.
  bool ptxOnly = false;

  QString name() const;
};

enum class ImageKind { Cubin, Ptx };

/// Reads "sm_90a", "compute_90", "90" or "9.0".
Result<Target> parseTarget(const QString& text);

}  // namespace kernelpad
