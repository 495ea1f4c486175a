#pragma once

#include <deque>

#include "core/engine/nvml/gpu_reader.h"
#include "core/engine/nvml/host_processes.h"
#include "core/engine/nvml/power_state.h"

namespace kernelpad {

/// Reads all GPUs through NVML, which it starts and lets go of as needed. It makes no CUDA context,
/// so it holds no GPU memory. NVML may crash, so only a worker has one.
class MachineReader {
 public:
  MachineReader() = default;
  ~MachineReader() { release(); }
  Q_DISABLE_COPY_MOVE(MachineReader)

  MonitorSurvey survey();
  /// The caller sets the interval.
  MachineSample sample(const SampleRequest& request);

 private:
  Result<void> start();
  void release();
  void collectXids(QList<GpuSample>& samples);
  MachineSample whileAsleep() const;

  PowerStates power_;
  HostProcesses host_;
  std::unique_ptr<cuda::Nvml> nvml_;
  std::deque<GpuReader> gpus_;
  /// Owned, or null.
  nvmlEventSet_t events_ = nullptr;
  /// The GPUs as they were when NVML was let go of.
  QList<GpuSample> known_;
  /// Until then the GPUs are left alone, so that they can fall asleep.
  QDeadlineTimer rest_;
};

}  // namespace kernelpad
