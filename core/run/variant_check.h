#pragma once

#include <map>

#include "core/run/buffer_search.h"

namespace kernelpad {

/// Judges what one variant's launches left in the buffers.
///
/// An element counts as never written only if it holds the poison after each of two runs with
/// different poisons, since a kernel may rightly write any one value.
class VariantCheck {
 public:
  /// It keeps references to all three.
  VariantCheck(Workspace& workspace, BufferSearch& search, const QList<Launch>& launches);

  /// After the first run. True if a second one, with the second poison, is needed.
  Attempt<bool> markPoisoned();
  /// After that second run.
  Attempt<void> confirmPoisoned();

  /// Adds the checks and the verdict. `reference` names the variant that the buffers' wanted
  /// contents came from, and is empty if they came from `expect` lines or there are none.
  Attempt<void> judge(VariantResult& result, const QString& reference);
  /// Makes what the variant left in the buffers that it was given the wanted contents.
  Attempt<void> keepAsReference();
  /// After judge(): a Mark for each element, or null if every one would be 0.
  Attempt<const Allocation*> marksOf(const Buffer& buffer);

 private:
  layout::Search describe(const Buffer& buffer, layout::Test test) const;
  void judgeCounts(VariantResult& result) const;
  Attempt<void> compare(const Buffer& buffer, BufferCheck& check);
  Attempt<QString> textAt(const Allocation& memory, const Buffer& buffer, qint64 index);
  Attempt<std::optional<BufferCheck>> checkBuffer(const Buffer& buffer, const QString& reference,
                                                  QStringList& notes);

  Workspace& workspace_;
  BufferSearch& search_;
  const QList<Launch>& launches_;
  /// A byte for each element, by the buffer's index, for the buffers that still held poison.
  std::map<qsizetype, std::unique_ptr<Allocation>> marks_;
  /// The searches that found wrong elements, until those are marked.
  std::map<qsizetype, layout::Search> unmarked_;
};

}  // namespace kernelpad
