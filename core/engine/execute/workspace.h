#pragma once

#include <QHash>

#include <vector>

#include "core/engine/device/called_module.h"
#include "core/engine/device/sampler.h"
#include "core/engine/execute/planned_variant.h"
#include "core/model/request.h"

namespace kernelpad {

/// An experiment set up on a device: modules loaded, buffers filled, launches worked out.
class Workspace {
 public:
  /// It keeps references to the first three. `pacing` is for Kernelpad's own kernels.
  Workspace(Device& device, const Program& program, const Pacing& pacing, quint64 seed);

  /// What an `expect` line gave that was slow to work out. The host keeps it, where no kernel can
  /// spoil it.
  struct KeptReference {
    QByteArray bytes;
    std::optional<qint64> firstUnfit;
  };
  /// By the buffer's index.
  using KeptReferences = QHash<qsizetype, KeptReference>;

  /// What a finished workspace hands to the next on its device.
  struct Reusable {
    /// For a program with the same contents key.
    std::vector<Buffer> buffers;
    /// Their first and wanted contents still hold, and need not be worked out again.
    bool filled = false;
    /// Null, or loaded from the same image. It has no variables, and so no state.
    std::unique_ptr<Module> support;
    /// For the same contents key and seed.
    KeptReferences references;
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
  CalledModule* calls() const { return calls_.get(); }
  std::vector<Buffer>& buffers() { return buffers_; }
  /// Those that `fill` lines name. They have no memory but what spanOf() gives.
  const std::vector<Buffer>& filledVariables() const { return filledVariables_; }
  Attempt<DeviceSpan> spanOf(const Buffer& variable) const {
    return kernels_->variable(variable.declared.symbol);
  }
  const KeptReferences& keptReferences() const { return references_; }
  const PlannedVariant& plannedOf(qsizetype variant) const { return variants_[variant]; }
  const Workload& workloadOf(qsizetype variant) const { return variants_[variant].workload; }
  /// Makes it the variant in hand: each buffer's `live` is then as its swaps leave the names. It
  /// fails if the variant cannot run.
  Attempt<void> takeInHand(qsizetype variant);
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
  Attempt<void> checkSwaps() const;
  Attempt<void> allocateBuffers(Preparation& preparation);
  /// Does nothing if `copy` has memory already.
  Attempt<void> provideCopy(const Buffer& buffer, std::shared_ptr<Allocation>& copy);
  Attempt<void> load(const QString& file, const Buffer& buffer, DeviceAddress out);
  Attempt<void> evaluate(const QByteArray& symbol, const Buffer& buffer, DeviceAddress out);
  Attempt<void> writeInitial(const Buffer& buffer, DeviceAddress out);
  Attempt<void> fillVariable(const Buffer& variable);
  Attempt<void> fillBuffer(Buffer& buffer, bool filled);
  Attempt<void> evaluateExpectation(Buffer& buffer);
  Attempt<void> evaluateOnDevice(Buffer& buffer);
  Attempt<void> rememberVariables();
  void takeCalls();
  Attempt<void> readWorkloads();
  /// A launch of one of the module's kernels, with what the file sets for all.
  Launch commonLaunch(Module& module) const;
  QStringList allowedRaces() const;

  Device& device_;
  const Program& program_;
  const Pacing& pacing_;
  quint64 seed_;
  std::unique_ptr<Module> kernels_;
  std::unique_ptr<Module> harness_;
  std::unique_ptr<Module> support_;
  /// Null unless the program has calls. Each workspace has its own, with fresh static variables.
  std::unique_ptr<CalledModule> calls_;
  std::vector<Buffer> buffers_;
  QStringList loadingNotes_;
  std::vector<Buffer> filledVariables_;
  BufferViews views_;
  KeptReferences references_;
  /// As program.h describes it.
  std::unique_ptr<Allocation> addressTable_;
  std::vector<std::unique_ptr<Allocation>> variableCopies_;
  QList<Restore> variableRestores_;
  QList<PlannedVariant> variants_;
  QHash<QString, double> amounts_;
  QList<double> requiredCounts_;
};

}  // namespace kernelpad
