#pragma once

#include "app/kpad/source_options.h"
#include "core/hardware/occupancy.h"
#include "core/run/request.h"

/// Each command returns its exit code.
namespace kernelpad::cli {

struct CompileOptions {
  SourceOptions source;
  /// "ptx", "sass", "cubin" or empty.
  QString emitted;
  QString outputPath;
};

/// What `run` and `sweep` both take.
struct ExperimentOptions {
  SourceOptions source;
  QString device;
  QStringList variants;
  RunSettings settings;
  QString csvPath;
};

struct SweepOptions : ExperimentOptions {
  /// Each is "NAME=V,V,...".
  QStringList over;
};

struct RunOptions : ExperimentOptions {
  /// Which one to run of a file with no //> lines, or empty.
  QString kernel;
  /// Each is "BUFFER=PATH".
  QStringList saves;
  QString againstPath;
  QString htmlPath;
  QString profilePath;
  bool sanitize = false;
};

struct DevicesOptions {
  bool measure = false;
  /// The one to describe, or empty for all.
  QString device;
};

struct OccupancyOptions {
  /// With no path, only its target is used.
  SourceOptions source;
  QString device;
  bool everyTarget = false;
  BlockNeeds needs;
};

struct MonitorOptions {
  int intervalMilliseconds = 1000;
  /// 0 for no end.
  qint64 count = 0;
  QString csvPath;
};

int compileCommand(const CompileOptions& options, bool asJson);
int runCommand(const RunOptions& options, bool asJson);
int sweepCommand(const SweepOptions& options, bool asJson);
int exportCommand(const SourceOptions& source, const QString& outputPath, bool asJson);
int devicesCommand(const DevicesOptions& options, bool asJson);
int archCommand(const QStringList& capabilities, bool asJson);
int occupancyCommand(const OccupancyOptions& options, bool asJson);
int monitorCommand(const MonitorOptions& options, bool asJson);
int doctorCommand(bool asJson);

}  // namespace kernelpad::cli
