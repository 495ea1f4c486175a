#pragma once

#include <QHash>

#include "core/ipc/worker_process.h"
#include "core/model/sample.h"

namespace kernelpad {

/// Reads the GPUs in a worker. An NVML that hangs or crashes gives an answer with a problem.
class MonitorClient {
 public:
  /// It reads this machine's until then. It never opens a link.
  void moveTo(const QString& machine) { worker_.moveTo(machine); }

  void survey(std::function<void(const MonitorSurvey&)> done);
  /// Only the newest request is answered.
  void sample(SampleRequest request, std::function<void(const MachineSample&)> done);
  /// Sends it to a process of the user's own, unless that has ended and another has its id. It
  /// moves to the process's machine.
  void signal(const ProcessKey& process, ProcessSignal signal,
              std::function<void(const Result<void>&)> done);

  bool busy() const { return worker_.busy(); }
  /// Ends the worker, which lets go of the driver.
  void stop() { worker_.stop(); }
  qint64 processId() const { return worker_.processId(); }

 private:
  void restoreFacts(MachineSample& sample);

  WorkerProcess worker_{{"monitor"}};
  /// Of the processes that were last listed, by their ids. Sending them each time would be most of
  /// the cost of a long list.
  QHash<qint64, ProcessFacts> facts_;
};

}  // namespace kernelpad
