#pragma once

#include "core/compile/compilation.h"

namespace kernelpad::cli {

/// The arguments that say what to compile.
struct SourceOptions {
  QString path;
  QString target;
  QStringList includeFolders;
  QStringList definitions;
  QStringList assignments;
};

/// Reads the file. The caller adds the device.
Result<CompileRequest> makeRequest(const SourceOptions& options);

/// Names the file in the diagnostics as the user did.
void restorePath(Compilation& compilation, const SourceOptions& options);

/// The exit code of a compile that is not ok.
int exitCodeOf(const Compilation& compilation);

}  // namespace kernelpad::cli
