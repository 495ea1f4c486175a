#pragma once

#include "app/kpad/source_options.h"
#include "core/hardware/occupancy.h"
#include "core/model/execution.h"
#include "core/model/request.h"

/// Each command returns its exit code, or a problem that it has not printed.
namespace kernelpad::cli {

/// What every command takes.
struct CommonOptions {
  bool asJson = false;
  /// The names of the links that --via made, or one empty name. Only `sweep` has several.
  QStringList machines;

  const QString& machine() const { return machines.first(); }
};

struct CompileOptions {
  SourceOptions source;
  /// "ptx", "sass", "cubin" or empty.
  QString emitted;
  QString outputPath;
};

/// What `run` and `sweep` both take.
struct ExperimentOptions {
  SourceOptions source;
  QStringList variants;
  RunSettings settings;
  QString csvPath;
  QString againstPath;
};

struct SweepOptions : ExperimentOptions {
  /// Each is a list with commas, of what `run` takes or "all". They hold for every machine.
  QStringList devices;
  /// Each is "NAME=V,V,...".
  QStringList over;
  /// Each is a list with commas.
  QStringList sizes;
  bool counters = false;
  /// A budget asks for a search too. 0 stands for none.
  bool search = false;
  qint64 tries = 0;
  double seconds = 0;
};

struct RunOptions : ExperimentOptions {
  QString device;
  /// Which one to run of a file with no //> lines, or empty.
  QString kernel;
  /// Each is "BUFFER=PATH".
  QStringList saves;
  QString htmlPath;
  QString profilePath;
  bool sanitize = false;
  bool why = false;
};

/// For `trace` too.
struct ExecOptions {
  QStringList paths;
  /// Its path is that of --source.
  SourceOptions source;
  QString device;
  ProgramSettings settings;
  bool shrinks = false;
  bool timeline = false;
  /// "KERNEL" or "KERNEL:N", or empty.
  QString capture;
  QString outputFolder;
};

struct GradeOptions {
  SourceOptions exercise;
  QStringList submissions;
  QString csvPath;
  std::optional<quint64> seed;
  /// 0 for the default.
  double seconds = 0;
  qint64 steps = 0;
  int jobs = 0;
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
  bool withoutProcesses = false;
};

Result<int> compileCommand(const CompileOptions& options, const CommonOptions& common);
Result<int> runCommand(const RunOptions& options, const CommonOptions& common);
Result<int> sweepCommand(const SweepOptions& options, const CommonOptions& common);
Result<int> execCommand(const ExecOptions& options, const CommonOptions& common);
Result<int> traceCommand(const ExecOptions& options, const CommonOptions& common);
Result<int> gradeCommand(const GradeOptions& options, const CommonOptions& common);
/// `path` is empty for the runs of every file.
Result<int> historyCommand(const QString& path, const CommonOptions& common);
Result<int> exportCommand(const SourceOptions& source, const QString& outputPath,
                          const CommonOptions& common);
Result<int> devicesCommand(const DevicesOptions& options, const CommonOptions& common);
Result<int> archCommand(const QStringList& capabilities, const CommonOptions& common);
Result<int> occupancyCommand(const OccupancyOptions& options, const CommonOptions& common);
Result<int> monitorCommand(const MonitorOptions& options, const CommonOptions& common);
Result<int> doctorCommand(const CommonOptions& common);

}  // namespace kernelpad::cli
