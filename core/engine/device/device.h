#pragma once

#include <QByteArray>
#include <QList>
#include <QStringList>

#include <functional>
#include <memory>

#include "core/engine/device/view.h"
#include "core/model/counts.h"
#include "core/model/device_info.h"
#include "core/model/fault.h"

namespace kernelpad {

/// Device memory, freed with the object. It must not outlive its device.
class Allocation {
 public:
  virtual ~Allocation() = default;
  /// Aligned to 256 bytes.
  virtual DeviceSpan span() const = 0;
};

struct AllocationRequest {
  qint64 bytes = 0;
  /// The buffer's name, for reports of accesses outside it. Empty for Kernelpad's own memory.
  QString name;
  qint64 elementBytes = 1;
  /// Each element is one number, and so has no padding.
  bool numeric = false;
};

/// What one kernel allows, beside what its device does.
struct KernelLimits {
  qint64 threadsPerBlock = 0;
  qint64 staticSharedBytes = 0;
  std::optional<qint64> registers;
  /// From its __cluster_dims__.
  std::optional<Extent> requiredCluster;
  /// It cannot run without a cluster's size.
  bool needsCluster = false;
  /// The most blocks in one of its clusters, or 0 if the device or the target has no clusters.
  qint64 blocksPerCluster = 0;
  /// Static and dynamic together, if its target allows more than the device's limits say.
  std::optional<qint64> sharedBytesPerBlock;
};

/// Loaded code with its variables, unloaded with the object. It must not outlive its device.
class Module {
 public:
  virtual ~Module() = default;
  /// Symbols are the mangled names that stand in the PTX.
  virtual Attempt<KernelLimits> kernel(const QByteArray& symbol) = 0;
  /// How many of the launch's blocks can run at once, as a cooperative launch needs all of them to.
  virtual Attempt<qint64> residentBlocks(const Launch& /*launch*/) {
    return fault(Fault::Kind::Unsupported, "This device has no cooperative launches.");
  }
  /// A __device__ or __constant__ variable. The span serves the device's copying functions.
  virtual Attempt<DeviceSpan> variable(const QByteArray& symbol) = 0;
};

/// Of printf's output, a result keeps this much. A device may drop what lies well beyond it.
constexpr qsizetype kMostOutputBytes = qsizetype{1} << 20;

/// What came of running the user's workload once.
struct Observation {
  /// What printf wrote.
  QByteArray output;
  /// The device may have had no room for all of it.
  bool outputLost = false;
  QList<Fault> faults;
  std::optional<Profile> profile;
  /// The line of the launch that faulted, from a device that cannot name the line in the kernel.
  const ProgramLaunch* failedLaunch = nullptr;
};

/// How a device that is slow enough to need it reports on, and bounds, its work.
struct Pacing {
  /// Takes the share done, from 0 to 1, on the calling thread and a few times a second at most.
  std::function<void(double)> progress;
  /// Work that would clearly take longer than this ends early, with a time-out fault.
  double limitSeconds = 10;
  /// How many times the limit an estimate must be, since blocks differ and the host has other work.
  double clearlyOver = 2;
  /// Hears of host code that is about to end this process. It may be called in a signal handler.
  std::function<void(const Fault&)> lastWords;
};

class CalledModule;
struct CallSetting;
class CounterReader;
class Sampler;

/// A GPU or the simulator. Every call has finished its work on the device when it returns.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  /// Takes a cubin or PTX. `sourceName` is the user's file as the line information names it.
  virtual Attempt<std::unique_ptr<Module>> load(const QByteArray& image,
                                                const QString& sourceName) = 0;

  /// Loads nothing yet. Null for a device that cannot run `call` lines.
  virtual std::unique_ptr<CalledModule> takeCalls(const CallSetting& setting);
  virtual Attempt<std::unique_ptr<Allocation>> allocate(const AllocationRequest& request) = 0;
  virtual Attempt<void> upload(DeviceAddress to, const QByteArray& bytes) = 0;
  virtual Attempt<QByteArray> download(DeviceSpan from) = 0;
  virtual Attempt<void> copy(DeviceAddress to, DeviceSpan from) = 0;
  /// Repeats `pattern`, low byte first, over an allocation, which then counts as never written.
  virtual Attempt<void> poison(DeviceSpan span, quint16 pattern) = 0;

  virtual Attempt<std::unique_ptr<View>> makeView(const ViewRequest& /*request*/) {
    return fault(Fault::Kind::Unsupported, "This device has no textures, surfaces or tensor maps.");
  }

  /// Runs one of Kernelpad's own kernels: nothing is counted, and only a fatal fault is reported.
  virtual Attempt<void> execute(const Launch& launch, const Pacing& pacing) = 0;
  /// Runs the user's steps in order, up to the first that faults.
  virtual Observation observe(const Workload& workload, const Pacing& pacing) = 0;

  /// Null for a device whose times mean nothing. The device owns it.
  virtual Sampler* sampler() = 0;
  /// Null for a device that has no hardware counters. The device owns it.
  virtual CounterReader* counters() { return nullptr; }
  /// False after a fault that only a new process recovers from.
  virtual bool usable() const = 0;
  /// It still works, but host code holds so much that the next run should have a new process.
  virtual bool worn() const { return false; }
};

}  // namespace kernelpad
