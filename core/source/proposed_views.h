#pragma once

#include "core/model/view_options.h"
#include "core/source/kernel_habits.h"
#include "core/source/proposed_lines.h"

namespace kernelpad {

/// A kernel's parameter that takes a texture, a surface or a tensor map.
struct HandleParameter {
  ViewKind kind = ViewKind::Texture;
  QByteArray name;
  /// What the host code passes, or no tokens.
  HostExpression given;
  /// Guesses the extents of a buffer with so many dimensions, the outermost first.
  std::function<QStringList(int)> extents;
  /// Puts the kernel's template arguments into some of its text.
  std::function<QString(QString)> instantiate;
};

/// Adds the view and its buffer: as the host code makes them where that can be read, and with a
/// remark elsewhere. Returns the view's name.
QString proposeView(ProposedLines& lines, const KernelHabits& habits,
                    const HandleParameter& parameter);

}  // namespace kernelpad
