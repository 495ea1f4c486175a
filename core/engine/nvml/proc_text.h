#pragma once

#include "core/model/gpu_process.h"

/// Reads the texts of /proc. A process chooses much of what they say, so each takes any bytes.
namespace kernelpad {

/// Of /proc/PID/stat. Times are in the system's clock ticks.
struct ProcessStat {
  QString name;
  char state = 'R';
  qint64 parent = 0;
  qint64 cpuTicks = 0;
  /// Since the machine started.
  qint64 startTicks = 0;
  qint64 residentPages = 0;

  bool hasEnded() const { return state == 'Z' || state == 'X'; }
};

std::optional<ProcessStat> parseStat(const QByteArray& text);

/// Without the characters that would move a terminal's cursor, break a row or turn text around.
QString printableText(QByteArrayView bytes);

/// Of /proc/PID/cmdline, with quotes around the arguments that need them.
QString commandLineIn(const QByteArray& arguments);

/// Of /proc/PID/environ; empty if it is not set.
QString variableIn(const QByteArray& environment, const QByteArray& name);

/// Of /proc/PID/cgroup and environ: "docker 3f2a9c1b7e55", or empty.
QString containerIn(const QByteArray& groups, const QByteArray& environment);
/// Likewise: the job's number, or empty.
QString slurmJobIn(const QByteArray& groups, const QByteArray& environment);

/// The first number after "NAME:", as /proc/meminfo and /proc/PID/status give them.
std::optional<qint64> numberAfter(const QByteArray& text, const QByteArray& name);

}  // namespace kernelpad
