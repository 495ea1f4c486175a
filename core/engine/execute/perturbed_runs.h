#pragma once

#include "core/engine/execute/buffer_search.h"

namespace kernelpad {

/// Runs a variant again with the last digits of its inputs changed. A result whose terms cancel
/// then moves far more than its own size suggests, which tells its rounding from a mistake.
class PerturbedRuns {
 public:
  /// Runs the launches on what the buffers hold, and fails if they fault.
  using Launcher = std::function<Attempt<void>()>;

  /// It keeps references to the first two.
  PerturbedRuns(Workspace& workspace, BufferSearch& search, Launcher launcher)
      : workspace_(workspace), search_(search), launcher_(std::move(launcher)) {}

  /// False if no buffer or filled variable starts with floating-point values.
  bool haveInputs() const;
  /// Before the first run. `outputs` are the buffers that the variant may have changed.
  Attempt<void> save(const QList<const Buffer*>& outputs);
  /// After save(): the largest typical size of any buffer that is perturbed.
  double inputSize() const { return inputSize_; }
  /// After save(): a perturbed buffer whose values look like indices, or empty. Changing those
  /// makes a kernel read other elements, which would pass for terms that cancel.
  const QString& likeIndices() const { return likeIndices_; }
  /// Where save() put one of those.
  DeviceAddress savedCopyOf(const Buffer& output) const;
  /// Each run perturbs the inputs in another way, and by as much as suits the type of `output`.
  Attempt<void> run(const layout::ElementType& output);
  /// After the last run: everything is again as save() found it.
  Attempt<void> restore(bool secondPoison);

 private:
  /// Puts the inputs back, the constant ones included.
  Attempt<void> reset(bool secondPoison);

  struct Saved {
    DeviceAddress home = 0;
    std::unique_ptr<Allocation> copy;
  };
  Attempt<void> keep(DeviceSpan span, std::vector<Saved>& list);

  Workspace& workspace_;
  BufferSearch& search_;
  Launcher launcher_;
  std::vector<Saved> outputs_;
  std::vector<Saved> filledVariables_;
  double inputSize_ = 0;
  QString likeIndices_;
  quint64 perturbations_ = 0;
};

}  // namespace kernelpad
