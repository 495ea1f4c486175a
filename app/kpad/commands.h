#pragma once

#include "app/kpad/source_options.h"
#include "core/run/request.h"

/// Each command returns its exit code.
namespace kernelpad::cli {

struct CompileOptions {
  SourceOptions source;
  /// "ptx", "sass", "cubin" or empty.
  QString emitted;
  QString outputPath;
};

struct RunOptions {
  SourceOptions source;
  QString device;
  QStringList variants;
  RunSettings settings;
};

int compileCommand(const CompileOptions& options, bool asJson);
int runCommand(const RunOptions& options, bool asJson);
int devicesCommand(bool asJson);
int doctorCommand(bool asJson);

}  // namespace kernelpad::cli
