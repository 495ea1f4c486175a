#pragma once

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
  void sample(const SampleRequest& request, std::function<void(const MachineSample&)> done);

  bool busy() const { return worker_.busy(); }
  /// Ends the worker, which lets go of the driver.
  void stop() { worker_.stop(); }
  qint64 processId() const { return worker_.processId(); }

 private:
  WorkerProcess worker_{{"monitor"}};
};

}  // namespace kernelpad
