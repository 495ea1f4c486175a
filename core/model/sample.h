#pragma once

#include <span>

#include "core/model/gpu_process.h"
#include "core/model/survey.h"

namespace kernelpad {

enum class Metric {
  Utilisation,
  MemoryUsed,
  MemoryReserved,
  MemoryFree,
  MemoryTotal,
  Temperature,
  Power,
  PowerLimit,
  SmClock,
  MemoryClock,
  /// NVML's bits for why the clocks are where they are.
  ClockReasons,
  MemoryUtilisation,
  // The rest cost more to read.
  Fan,
  PcieToHost,
  PcieToGpu,
  Encoder,
  Decoder,
  SmActivity,
  SmOccupancy,
  TensorActivity,
  DramActivity,
  EccCorrected,
  EccUncorrected,
  NvlinkSent,
  NvlinkReceived
};
constexpr int kMetricCount = static_cast<int>(Metric::NvlinkReceived) + 1;

struct MetricInfo {
  enum class Unit { Percent, Bytes, Celsius, Watts, Megahertz, BytesPerSecond, Count };
  Metric metric;
  Unit unit;
  /// In JSON and CSV, with its unit.
  const char* key;
  const char* label;
};

/// In the order of Metric.
std::span<const MetricInfo> metrics();
inline const MetricInfo& infoOf(Metric metric) { return metrics()[static_cast<size_t>(metric)]; }

/// Why there is no reading.
enum class Absence {
  None,
  NotRead,
  Unsupported,
  UnderMig,
  NoPermission,
  OldDriver,
  Failed,
  Lost,
  Asleep
};
/// In JSON and CSV.
QString keyOf(Absence absence);
/// NotRead for a key that is not known.
Absence absenceOf(const QString& key);

struct Reading {
  std::optional<double> value;
  Absence absence = Absence::NotRead;

  Reading() = default;
  Reading(double number) : value(number), absence(Absence::None) {}
  Reading(Absence why) : absence(why) {}
};

/// A Reading as it is sent.
struct MetricReading {
  Metric metric = Metric::Utilisation;
  double value = 0;
  Absence absence = Absence::NotRead;

  bool operator==(const MetricReading&) const = default;
  KERNELPAD_FIELDS(metric, value, absence)
};

struct MigInstance {
  QString name;
  QString uuid;
  std::optional<qint64> usedBytes;
  std::optional<qint64> totalBytes;

  KERNELPAD_FIELDS(name, uuid, usedBytes, totalBytes)
};

/// One GPU at one moment.
struct GpuSample {
  /// As nvidia-smi numbers it, which need not be as CUDA does.
  int index = 0;
  /// Empty if the GPU has never answered.
  QString uuid;
  QString name;
  /// Its memory is the system's, and so are the figures.
  bool sharesHostMemory = false;
  /// Use reading() and set().
  QList<MetricReading> readings;
  /// NVML's words for the last call that failed in this sample, or empty.
  QString failure;
  /// The Xid errors since the last sample.
  QList<qint64> xids;
  /// Each is absent if it was not read this time.
  std::optional<QList<GpuProcess>> processes;
  std::optional<QList<MigInstance>> instances;
  Absence whyNoProcesses = Absence::NotRead;
  /// The file that the Playground ran on it since the last sample, or empty.
  QString run;
  /// The name of the remote machine that it is in, or empty for this one.
  QString machine;
  /// Of that machine. It is read with the processes.
  std::optional<HostLoad> host;

  QString title() const { return machine.isEmpty() ? name : name + " on " + machine; }
  Reading reading(Metric metric) const;
  void set(Metric metric, const Reading& reading);
  bool hasReadings() const { return has(Absence::None); }
  /// Whether that is so of any metric.
  bool has(Absence absence) const;
  /// The same GPU, with no reading and this reason for each.
  GpuSample without(Absence why) const;
  /// Those of its clock reasons that mean throttling.
  quint32 throttling() const;

  KERNELPAD_FIELDS(index, uuid, name, sharesHostMemory, readings, failure, xids, processes,
                   instances, whyNoProcesses, run, machine, host)
};

struct MachineSample {
  /// Milliseconds since 1970, UTC.
  qint64 time = 0;
  /// How long until the next one is due.
  qint64 intervalMilliseconds = 1000;
  QList<GpuSample> gpus;
  /// Why there is no GPU in it.
  std::optional<Problem> problem;

  KERNELPAD_FIELDS(time, intervalMilliseconds, gpus, problem)
};

/// How much a sample is to hold.
struct SampleRequest {
  /// The metrics from Fan on, and MIG instances.
  bool detail = false;
  bool processes = false;
  /// Only the status bar shows it, so a laptop's idle GPU may be left to sleep.
  bool mayRest = false;
  /// Only this GPU, or the one that holds this MIG instance; empty for all.
  QString uuid;
  /// The worker leaves out these facts of processes, and a MonitorClient puts them back.
  QList<qint64> knownFacts;

  KERNELPAD_FIELDS(detail, processes, mayRest, uuid, knownFacts)
};

/// Something of a GPU's that does not change, under its key in resources/hardware/properties.csv.
struct GpuFact {
  QString key;
  /// One of the three is set.
  std::optional<qint64> number;
  QString text;
  Absence absence = Absence::None;

  KERNELPAD_FIELDS(key, number, text, absence)
};

struct GpuFacts {
  /// Without readings.
  GpuSample gpu;
  QList<GpuFact> facts;

  std::optional<qint64> number(const QString& key) const;
  KERNELPAD_FIELDS(gpu, facts)
};

/// What a monitor worker finds.
struct MonitorSurvey {
  QString libraryPath;
  QString driverVersion;
  QList<GpuFacts> gpus;
  std::optional<Problem> problem;
  /// The worker has said that it is no part of a scheduler's job, so a new connection queues none.
  bool outsideJobs = false;

  KERNELPAD_FIELDS(libraryPath, driverVersion, gpus, problem, outsideJobs)
};

/// Whether a UUID of CUDA's is this GPU's or one of its MIG instances', in all 16 bytes.
bool holdsUuid(const GpuSample& gpu, const QString& uuid);

}  // namespace kernelpad
