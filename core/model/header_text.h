#pragma once

#include <QString>

#include "core/base/fields.h"

namespace kernelpad {

/// A local header as one compile read it.
struct HeaderText {
  /// From the folder of the file that was compiled.
  QString path;
  QString text;

  bool operator==(const HeaderText&) const = default;
  KERNELPAD_FIELDS(path, text)
};

}  // namespace kernelpad
