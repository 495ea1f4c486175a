#pragma once

#include "core/report/run_report.h"

/// The kernels of tests/data/causes, and the counters that a GPU gave for them.
namespace kernelpad::test {

/// All that a diagnosis is made from. `causes_bench record` writes these.
struct RecordedCounters {
  /// With the GPU and its driver's version.
  CompileRequest source;
  /// Without its machine code.
  Compilation compilation;
  QList<VariantResult> variants;
  /// One for each variant.
  QList<VariantReadings> readings;
  QByteArray sass;

  static RecordedCounters fromBytes(const QByteArray& bytes);
  QByteArray toBytes() const;
  /// A finished run, with each variant's diagnosis as today's code makes it.
  RunReport diagnosed() const;

  KERNELPAD_FIELDS(source, compilation, variants, readings, sass)
};

/// The names of the files, without their ".cu". Those in the folder "simulated/" have no recording.
QStringList plantedNames(const QString& folder = {});
QString plantedText(const QString& name);
RecordedCounters recordedCounters(const QString& name);

/// What a file's comments say that its first cause is.
struct PlantedCause {
  /// Empty for none.
  QString kind;
  /// Any of these will do.
  QList<int> lines;

  explicit PlantedCause(const QString& text);
  bool isFoundBy(const Diagnosis& diagnosis) const;
};

/// Each cause's kind, line and cost, for a failure's message.
QString describe(const Diagnosis& diagnosis);

}  // namespace kernelpad::test
