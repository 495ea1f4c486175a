#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

struct OutlineEntry {
  enum class Kind { Variant, Kernel, DeviceFunction, HostFunction, Type };

  Kind kind = Kind::Kernel;
  QString name;
  /// Of its name, from 1.
  int line = 1;
  int column = 1;
  /// Its parameters in their brackets, or empty.
  QString parameters;
};

/// What the file defines, in its order. It takes tokens alone, so the text need not compile.
QList<OutlineEntry> outlineOf(const SourceFile& file);

}  // namespace kernelpad
