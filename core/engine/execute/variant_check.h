#pragma once

#include <QSet>

#include <map>

#include "core/engine/execute/buffer_comparison.h"
#include "core/engine/execute/unwritten_members.h"

namespace kernelpad {

/// Judges what one variant's launches left in the buffers.
///
/// An element counts as never written only if it holds the poison after each of two runs with
/// different poisons, since a kernel may rightly write any one value.
class VariantCheck {
 public:
  /// It keeps references to all three.
  VariantCheck(Workspace& workspace, BufferSearch& search, const Workload& workload);

  /// After the first run. True if a second one, with the second poison, is needed.
  Attempt<bool> markPoisoned();
  /// After that second run.
  Attempt<void> confirmPoisoned();

  /// Adds the checks, the warnings and the verdict. `reference` names the variant that buffers with
  /// no `expect` are compared with, or is empty. `launcher` is only used if an error may come from
  /// terms that cancel, and a fault in it may leave the device unusable.
  Attempt<void> judge(VariantResult& result, const QString& reference,
                      const PerturbedRuns::Launcher& launcher);
  /// After judge(): what the variant left in the buffers with no `expect` is now what is wanted.
  Attempt<void> keepAsReference();
  /// After judge(): a Mark for each element, or null if every one would be 0.
  Attempt<const Allocation*> marksOf(const Buffer& buffer);

 private:
  /// What is known of a buffer that is not scratch.
  struct Examined {
    BufferCheck check;
    /// It is not asked of one with an `expect`, which is taken to have changed.
    bool changed = false;
    /// Null unless it is compared.
    std::unique_ptr<BufferComparison> comparison;
    QStringList warnings;
    /// Structs that are not the reference's, byte for byte.
    bool bytesDiffer = false;
    /// The reference variant, if it wrote the buffer and this one cannot reach it.
    QString writtenOnlyBy;
    bool wrongElementsMarked = false;
  };

  layout::Search describe(const Buffer& buffer, layout::Test test) const;
  Attempt<DeviceAddress> marksFor(const Buffer& buffer);
  Attempt<bool> isComparable(Buffer& buffer, Examined& examined);
  Attempt<void> examine(Buffer& buffer, const QString& reference);
  Attempt<void> conclude(const Buffer& buffer);
  bool decidesVerdict(const Buffer& buffer) const;
  Attempt<void> settleDoubts(const PerturbedRuns::Launcher& launcher);
  void report(const Buffer& buffer, VariantResult& result) const;

  Workspace& workspace_;
  BufferSearch& search_;
  const Workload& workload_;
  UnwrittenMembers parts_;
  // These three go by the buffer's index.
  QSet<qsizetype> reached_;
  std::map<qsizetype, Examined> examined_;
  /// A byte for each element, for the buffers that still held poison.
  std::map<qsizetype, std::unique_ptr<Allocation>> marks_;
  bool ranTwice_ = false;
};

}  // namespace kernelpad
