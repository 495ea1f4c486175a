#pragma once

#include <QDeadlineTimer>
#include <QElapsedTimer>

#include "core/engine/nvml/byte_counters.h"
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
  bool hasNvlink();
  void readNvlink();
  void keepRates(std::array<Metric, 2> ways, const ByteCounters::Rates& rates);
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
  /// In the order of the identity's instances.
  QList<nvmlDevice_t> instanceHandles_;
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
  /// The numbers of its fields are newer than some of the headers that Kernelpad builds with.
  ByteCounters pcie_{{197, 198}, 0, 1};
  /// The payload of all links together, in KiB.
  ByteCounters nvlink_{
      {NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX},
      UINT_MAX,
      1024};
  std::optional<bool> hasNvlink_;
  /// Owned, and null where there is no GPM. The first is the older.
  std::array<nvmlGpmSample_t, 2> activity_{};
  QElapsedTimer sinceActivity_;
};

}  // namespace kernelpad
