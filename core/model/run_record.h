#pragma once

#include "core/model/compilation.h"
#include "core/model/result.h"

namespace kernelpad {

/// A run with all that it takes to compile and run it again. A new member, at any depth, is
/// stored only once core/storage/history_format.cpp gives it a key.
struct RunRecord {
  /// With the device and the local headers.
  CompileRequest source;
  RunSettings settings;
  QList<VariantResult> variants;
  /// The variants that it ended without.
  QStringList unfinished;
  /// It is a copy of an exercise, and was correct by its own lines but not by the original's.
  bool overruled = false;
};

/// Of those that nothing more will be added to.
qsizetype wholeDiagnosesIn(const QList<VariantResult>& variants);
/// Each goes to the variant of the same name.
void copyDiagnoses(const QList<VariantResult>& from, QList<VariantResult>& to);

struct VariantSummary {
  QString name;
  Verdict verdict = Verdict::Unchecked;
  std::optional<double> microseconds;
  /// Global sectors, loaded and stored, from the simulator.
  std::optional<qint64> sectors;
  bool warned = false;

  bool passed() const { return verdict == Verdict::Correct || verdict == Verdict::Unchecked; }
};

/// What a list of runs shows of one.
struct RunSummary {
  /// Rises with each run of any file.
  qint64 id = 0;
  /// In milliseconds since 1970.
  qint64 time = 0;
  QString device;
  bool simulated = false;
  CacheState cache = CacheState::Cold;
  QList<VariantSummary> variants;
  bool pinned = false;
  QStringList unfinished;
  bool overruled = false;
};

}  // namespace kernelpad
