#pragma once

#include <QDeadlineTimer>
#include <QElapsedTimer>

#include "core/engine/cuda/nvml.h"
#include "core/model/sample.h"

namespace kernelpad {

Absence absenceOf(int nvmlCode);

/// Reads one GPU through NVML, and keeps what one sample needs of the last.
class GpuReader {
 public:
  /// It keeps a reference to `nvml`.
  GpuReader(cuda::Nvml& nvml, int index);
  ~GpuReader();
  Q_DISABLE_COPY_MOVE(GpuReader)

  /// Null if the GPU has never answered.
  nvmlDevice_t handle() const { return device_; }
  /// Without readings.
  const GpuSample& identity() const { return identity_; }
  const QString& pciAddress() const { return pciAddress_; }

  GpuSample sample(const SampleRequest& request);

 private:
  using Answer = tl::expected<double, int>;

  int attach();
  void keep(Metric metric, const Answer& answer);
  /// Calls `read` unless the GPU is known not to have the metric.
  void ask(Metric metric, const std::function<Answer()>& read);
  template <class... Arguments>
  Answer number(const char* name, double scale, Arguments... arguments);

  void readCheap();
  void readMemory();
  void readDetail();
  void readPcie();
  /// Returns NVML's code.
  int allocateActivitySamples();
  void readActivity();
  void readProcesses();
  QList<MigInstance> readInstances();

  cuda::Nvml& nvml_;
  nvmlDevice_t device_ = nullptr;
  GpuSample identity_;
  QString pciAddress_;
  bool mig_ = false;
  /// The one being filled.
  GpuSample sample_;
  /// The reasons that asking again would not change.
  std::map<Metric, Absence> settled_;

  /// A GPU that fails is asked again after twice as long each time.
  QDeadlineTimer retry_;
  std::chrono::milliseconds backOff_{};
  GpuSample failed_;

  QDeadlineTimer slowCallsDue_;
  bool slowCalls_ = false;
  std::optional<std::array<quint64, 2>> pcieBytes_;
  QElapsedTimer sincePcie_;
  /// Owned, and null where there is no GPM. The first is the older.
  std::array<nvmlGpmSample_t, 2> activity_{};
  QElapsedTimer sinceActivity_;
};

}  // namespace kernelpad
