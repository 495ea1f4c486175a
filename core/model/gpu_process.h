#pragma once

#include <optional>

#include "core/base/problem.h"

namespace kernelpad {

/// What a machine's system says of a process, and rarely changes.
struct ProcessFacts {
  /// When it started. With the id it names one process for good, even across a restart of the
  /// machine. It is only ever compared.
  QString start;
  QString user;
  /// It belongs to the user whom the monitor runs as.
  bool own = false;
  /// Its arguments as a shell would take them, cut at kLongestCommandLine.
  QString commandLine;
  /// Each is empty if there is none, or if it cannot be seen.
  QString container;
  QString slurmJob;
  QString folder;
  /// The value of its CUDA_VISIBLE_DEVICES.
  QString visibleDevices;
  /// "bash (812)", from its parent upwards.
  QStringList ancestors;

  static constexpr qsizetype kLongestCommandLine = 4096;

  bool operator==(const ProcessFacts&) const = default;
  KERNELPAD_FIELDS(start, user, own, commandLine, container, slurmJob, folder, visibleDevices,
                   ancestors)
};

/// One process on one GPU.
struct GpuProcess {
  qint64 pid = 0;
  /// Empty where the process is not one that this system, or container, can see.
  QString name;
  bool compute = false;
  bool graphics = false;
  std::optional<qint64> memoryBytes;
  /// The share of time in which it had a kernel running, from 0 to 100.
  std::optional<double> smPercent;
  /// The UUID of the MIG instance that it uses, or empty.
  QString instance;

  /// The rest is absent for a process that cannot be seen. One busy core is 100 %, and it takes two
  /// readings to know.
  std::optional<double> cpuPercent;
  std::optional<qint64> hostMemoryBytes;
  std::optional<qint64> ageSeconds;
  /// As by Ctrl+Z or a debugger.
  bool stopped = false;
  std::optional<ProcessFacts> facts;
  /// Stands for those facts in SampleRequest::knownFacts. 0 if there are none.
  qint64 factsId = 0;

  KERNELPAD_FIELDS(pid, name, compute, graphics, memoryBytes, smPercent, instance, cpuPercent,
                   hostMemoryBytes, ageSeconds, stopped, facts, factsId)
};

/// Tells a process from every other, also from one that gets its id later.
struct ProcessKey {
  /// Empty for this one.
  QString machine;
  qint64 pid = 0;
  /// Empty for a process that cannot be seen.
  QString start;

  static ProcessKey of(const QString& machine, const GpuProcess& process) {
    return {machine, process.pid, process.facts ? process.facts->start : QString()};
  }
  bool operator==(const ProcessKey&) const = default;
  bool operator<(const ProcessKey& other) const {
    return std::tie(pid, start, machine) < std::tie(other.pid, other.start, other.machine);
  }
};

/// SIGINT, SIGTERM and SIGKILL.
enum class ProcessSignal { Interrupt, End, Kill };

/// The machine around the GPUs.
struct HostLoad {
  /// Of all its cores together, from 0 to 100. It takes two readings to know.
  std::optional<double> cpuPercent;
  std::optional<qint64> usedBytes;
  std::optional<qint64> totalBytes;

  KERNELPAD_FIELDS(cpuPercent, usedBytes, totalBytes)
};

}  // namespace kernelpad
