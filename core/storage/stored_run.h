#pragma once

#include <QJsonObject>

#include "core/model/compilation.h"
#include "core/model/result.h"
#include "core/model/statistics.h"

namespace kernelpad {

/// What the JSON of `kpad run` says of a run, as a baseline.
struct StoredRun {
  struct Variant {
    QString name;
    /// Absent for one from the simulator.
    std::optional<Distribution> microseconds;
    QString cache;
  };

  QString device;
  /// Its text, headers and overrides. Absent in what earlier releases wrote.
  std::optional<CompileRequest> source;
  /// As codeDigestOf() gives it; empty if more than the file's text bore on the run.
  QByteArray codeDigest;
  /// Those that passed, the fastest first.
  QList<Variant> variants;

  QStringList variantNames() const;
};

/// Any JSON that kpad wrote. Other JSON gives an empty object.
Result<QJsonObject> readStoredResult(const QString& path, qint64 mostBytes, const QString& remedy,
                                     Blocking blocking);
/// With the device and the source of `stored`, and those of `variants` that can be a baseline.
StoredRun storedRunOf(const QJsonValue& stored, const QJsonArray& variants);
Result<StoredRun> readStoredRun(const QString& path, Blocking blocking = Blocking::Refused);

/// For a run with no source, which cannot be timed in turn with this one. Absent if it has no such
/// variant.
std::optional<Comparison> compareWithStoredTimes(const StoredRun& stored, const DeviceInfo& device,
                                                 const VariantResult& variant);

}  // namespace kernelpad
