#pragma once

#include <QHash>

#include <vector>

#include "core/engine/device/sampler.h"
#include "core/engine/execute/plan.h"
#include "core/model/request.h"
#include "resources/device/tolerance.h"

namespace kernelpad {

/// A buffer on the device, with the copies that checking it takes.
struct Buffer {
  ProgramStorage declared;
  /// Its place in Program::storage.
  qsizetype index = 0;
  layout::Shape shape{};
  qint64 count = 0;
  layout::Tolerance tolerance;
  /// A baseline shares it, so that where it lies in memory favours neither side.
  std::shared_ptr<Allocation> live;
  /// Null for one that starts poisoned.
  std::shared_ptr<Allocation> initial;
  /// What its `expect` gives, or what the reference variant left; else null.
  std::shared_ptr<Allocation> want;
  /// The reference variant could reach it, and left it as it started.
  bool leftAloneByReference = false;
  /// The first element for which its `expect` gives a value beyond the range of its type.
  std::optional<qint64> firstUnfit;

  qint64 bytes() const { return count * shape.element.bytes; }
  /// Two patterns for each buffer, which differ in every byte and are NaN as any float.
  quint16 poison(bool second) const;
  /// What an element of `want` holds if the first variant never wrote it; empty if that is unknown.
  QByteArray unwrittenByReference() const;
  BufferInfo info() const;
};

/// An experiment set up on a device: modules loaded, buffers filled, launches worked out.
class Workspace {
 public:
  /// It keeps references to the first three. `pacing` is for Kernelpad's own kernels.
  Workspace(Device& device, const Program& program, const Pacing& pacing, quint64 seed);

  /// What a finished workspace hands to the next on its device.
  struct Reusable {
    /// For a program with the same contents key.
    std::vector<Buffer> buffers;
    /// Their first and wanted contents still hold, and need not be worked out again.
    bool filled = false;
    /// Null, or loaded from the same image. It has no variables, and so no state.
    std::unique_ptr<Module> support;
  };
  struct Preparation {
    /// Without checks there are no expectations and no guard bands.
    bool checked = true;
    /// Its live buffers are used where they have the same name and size.
    const Workspace* sharedWith = nullptr;
    Reusable reused;
  };
  Attempt<void> prepare(Preparation preparation);
  /// Puts every buffer and variable back as it was at the start.
  Attempt<void> reset(bool secondPoison);
  /// After this, the workspace can only be destroyed.
  std::unique_ptr<Module> takeSupport() { return std::move(support_); }

  Device& device() const { return device_; }
  const Program& program() const { return program_; }
  const Pacing& pacing() const { return pacing_; }
  /// Sentences on how the data files were changed to fit their buffers.
  const QStringList& loadingNotes() const { return loadingNotes_; }
  Module& support() const { return *support_; }
  std::vector<Buffer>& buffers() { return buffers_; }
  /// Those that `fill` lines name. They have no memory but what spanOf() gives.
  const std::vector<Buffer>& filledVariables() const { return filledVariables_; }
  Attempt<DeviceSpan> spanOf(const Buffer& variable) const {
    return kernels_->variable(variable.declared.symbol);
  }
  const Workload& workloadOf(qsizetype variant) const { return workloads_[variant]; }
  /// Copies that put the file's __device__ variables back.
  const QList<Restore>& variableRestores() const { return variableRestores_; }
  /// The value of one of Program::amounts, which is finite and 0 or more.
  std::optional<double> amount(const QString& key) const {
    return amounts_.contains(key) ? std::optional(amounts_[key]) : std::nullopt;
  }
  /// The number on each of the program's `require` lines.
  const QList<double>& requiredCounts() const { return requiredCounts_; }
  /// Memory as large as the buffer, for Kernelpad's own use. A failure says what it was for.
  Attempt<std::unique_ptr<Allocation>> allocateCopy(const Buffer& buffer);

 private:
  Attempt<void> loadModules();
  Attempt<void> readShapes();
  Attempt<void> allocateBuffers(Preparation& preparation);
  /// Does nothing if `copy` has memory already.
  Attempt<void> provideCopy(const Buffer& buffer, std::shared_ptr<Allocation>& copy);
  Attempt<void> load(const QString& file, const Buffer& buffer, DeviceAddress out);
  Attempt<void> evaluate(const QByteArray& symbol, const Buffer& buffer, DeviceAddress out);
  Attempt<void> writeInitial(const Buffer& buffer, DeviceAddress out);
  Attempt<void> fillVariable(const Buffer& variable);
  Attempt<void> fillBuffer(Buffer& buffer, bool filled);
  Attempt<void> evaluateExpectation(Buffer& buffer);
  Attempt<void> rememberVariables();
  Attempt<void> readWorkloads();
  /// 0 if the file sets none.
  qint64 stackBytes() const;

  Device& device_;
  const Program& program_;
  const Pacing& pacing_;
  quint64 seed_;
  std::unique_ptr<Module> kernels_;
  std::unique_ptr<Module> harness_;
  std::unique_ptr<Module> support_;
  std::vector<Buffer> buffers_;
  QStringList loadingNotes_;
  std::vector<Buffer> filledVariables_;
  /// Each buffer's address, by its place in Program::storage, and then a word for a RangeWatch.
  std::unique_ptr<Allocation> addressTable_;
  std::vector<std::unique_ptr<Allocation>> variableCopies_;
  QList<Restore> variableRestores_;
  QList<Workload> workloads_;
  QHash<QString, double> amounts_;
  QList<double> requiredCounts_;
};

}  // namespace kernelpad
