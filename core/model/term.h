#pragma once

#include <QString>

#include "core/base/fields.h"

namespace kernelpad {

/// A name that the editor can complete and explain.
struct Term {
  QString name;
  /// How it is declared or written, on one line.
  QString form;
  /// A sentence, or empty.
  QString help;

  KERNELPAD_FIELDS(name, form, help)
};

}  // namespace kernelpad
