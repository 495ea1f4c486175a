#pragma once

#include <functional>

#include "core/source/kernel_scanner.h"

namespace kernelpad {

/// Writes code that depends on a kernel's heading, where #if lines may choose its template
/// parameters or its parameters. Only the compiler knows which branches count, so the code is
/// written for each choice, under the same conditions.
class ConditionalHeadings {
 public:
  using Writer = std::function<QByteArray(const ScannedKernel&)>;

  /// The file must outlive it.
  explicit ConditionalHeadings(const SourceFile& file);

  /// To go straight after the kernel. It adds no line unless the heading has conditions.
  QByteArray codeFor(const ScannedKernel& kernel, const Writer& write) const;
  /// Puts that code there, with #line marks that keep the numbers of the later lines.
  void spliceAfter(const ScannedKernel& kernel, const Writer& write, Splices& splices) const;

 private:
  struct HashLine {
    SourceSpan span;
    /// On one line, and without comments.
    QByteArray text;
  };
  /// An #if, its other branches, and its #endif.
  struct Group {
    QList<HashLine> lines;
    bool hasElse = false;
    /// Its end, or that of the next token if a branch leaves a declaration for it to go on with.
    qsizetype reach = 0;

    qsizetype start() const { return lines.first().span.offset; }
    qsizetype end() const { return lines.last().span.end(); }
  };

  QList<const Group*> groupsOf(const ScannedKernel& kernel) const;
  QByteArray codeForChoices(const ScannedKernel& kernel, const Writer& write,
                            const QList<const Group*>& groups, qsizetype next,
                            const QList<SourceSpan>& leftOut) const;
  std::optional<ScannedKernel> scanWithout(const ScannedKernel& kernel,
                                           const QList<const Group*>& groups,
                                           const QList<SourceSpan>& leftOut) const;
  QByteArray lineMarkFor(qsizetype offset) const;

  const SourceFile& file_;
  /// In the order of their #if lines.
  QList<Group> groups_;
  /// From each #line's place, what it adds to the lines' numbers.
  std::map<qsizetype, qint64> renumberings_{{-1, 0}};
};

}  // namespace kernelpad
