#pragma once

#include <QDeadlineTimer>
#include <QElapsedTimer>
#include <QHash>

#include <unordered_map>

#include "core/engine/nvml/proc_text.h"
#include "core/model/sample.h"

namespace kernelpad {

/// What Linux says of the processes that NVML lists, and of the machine's load.
class HostProcesses {
 public:
  /// Fills in each GPU's processes and host. It forgets the processes that are not among them.
  void describe(QList<GpuSample>& gpus, const QList<qint64>& knownFacts);

 private:
  struct Watched {
    qint64 startTicks = -1;
    qint64 cpuTicks = 0;
    /// Since `cpuTicks` was read.
    QElapsedTimer sinceCpu;
    QDeadlineTimer factsDue;
    /// Only what Linux gives is set.
    GpuProcess seen;
  };

  void update(qint64 pid, Watched& process, double uptimeSeconds);
  std::optional<ProcessFacts> readFacts(qint64 pid, const ProcessStat& stat);
  QString userName(qint64 id);
  HostLoad readLoad();

  std::unordered_map<qint64, Watched> watched_;
  QHash<qint64, QString> users_;
  /// The ticks of all cores at the last reading.
  qint64 busyTicks_ = 0;
  qint64 allTicks_ = 0;
  QElapsedTimer sinceLoad_;
};

/// The machine's memory, without its CPU load.
HostLoad readHostMemory();

/// Refuses another user's process, and one that only has the id of the process with this `start`.
Result<void> signalProcess(qint64 pid, const QString& start, ProcessSignal signal);

}  // namespace kernelpad
