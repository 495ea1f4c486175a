#pragma once

#include "core/base/problem.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::ui {

/// The window's sentence for a problem that has `lacksPermission` set.
inline QString trustRequest(const Problem& problem, const QString& file) {
  const QString folder = TrustedFolders::folderOf(file);
  return problem.message.chopped(1) + ", so it waits until you " +
         (folder.isEmpty() ? "save the file and trust its folder" : "trust " + folder) + '.';
}

}  // namespace kernelpad::ui
