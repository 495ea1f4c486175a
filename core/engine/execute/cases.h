#pragma once

#include "core/model/result.h"

/// Checking a variant with the values on a file's `cases` lines.
namespace kernelpad {

/// The request that checks the case at this place in Program::cases.
RunRequest requestForCase(const RunRequest& whole, qsizetype place);

/// Folds what a variant did in each case into its result with the file's own values.
class CaseTally {
 public:
  /// It keeps a reference to the result.
  explicit CaseTally(VariantResult& result) : result_(result), told_(result.faults) {}

  /// A case that failed gives the result its verdict, checks and faults.
  void add(const QString& caseName, VariantResult inCase);
  /// Notes which cases passed.
  void finish();

 private:
  VariantResult& result_;
  /// The result's faults, without the names of their cases.
  QList<Fault> told_;
  QStringList passed_;
  /// Those in which nothing could be compared, where the file's own values gave a verdict.
  QStringList unchecked_;
};

}  // namespace kernelpad
