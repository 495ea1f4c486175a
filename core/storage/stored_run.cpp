#include "core/storage/stored_run.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStringDecoder>

#include "core/base/json_values.h"

namespace kernelpad {
namespace {

constexpr qint64 kMostStoredRunBytes = qint64{64} << 20;

CompileRequest sourceIn(const QJsonValue& source) {
  CompileRequest request{.text = source["text"].toString(),
                         .target = source["arch"].toString(),
                         .definitions = source["definitions"].toVariant().toStringList(),
                         .assignments = source["set"].toVariant().toStringList()};
  request.compiler = compilerOfKey(source["compiler"].toString()).value_or(CompilerChoice::Auto);
  for (const QJsonValue header : source["headers"].toArray())
    request.headers.append({header["path"].toString(), header["text"].toString()});
  return request;
}

/// In order, and between a picosecond and some days, so that every ratio is a number.
bool areTimes(const Distribution& microseconds) {
  return std::ranges::is_sorted(
      std::array{1e-6, microseconds.p05, microseconds.median, microseconds.p95, 1e12});
}

}  // namespace

QStringList StoredRun::variantNames() const {
  QStringList names;
  for (const Variant& variant : variants) names.append(variant.name);
  return names;
}

Result<QJsonObject> readStoredResult(const QString& path, qint64 mostBytes, const QString& remedy,
                                     Blocking blocking) {
  const Result<QByteArray> bytes = readFile(path, mostBytes, blocking);
  KERNELPAD_TRY(bytes);
  // PowerShell redirects to UTF-16.
  const QString text = QStringDecoder(
      QStringConverter::encodingForData(*bytes).value_or(QStringConverter::Utf8))(*bytes);
  QJsonParseError error;
  const QJsonDocument stored = QJsonDocument::fromJson(text.toUtf8(), &error);
  if (stored.isNull())
    return usageProblem(QString("%1 is not JSON: %2.").arg(path, error.errorString()), remedy);
  return stored["format"] == json::kFormat ? stored.object() : QJsonObject();
}

StoredRun storedRunOf(const QJsonValue& stored, const QJsonArray& variants) {
  StoredRun run{stored["device"]["name"].toString()};
  run.codeDigest = stored["source"]["code_sha256"].toString().toLatin1();
  if (stored["source"]["text"].isString()) run.source = sourceIn(stored["source"]);
  for (const QJsonValue variant : variants) {
    if (variant["verdict"] != "correct" && variant["verdict"] != "unchecked") continue;
    const QJsonValue time = variant["time_us"];
    const Distribution times{time["median"].toDouble(), time["p05"].toDouble(),
                             time["p95"].toDouble()};
    const bool timed = areTimes(times);
    if (timed || run.source)
      run.variants.append({variant["name"].toString(), timed ? std::optional(times) : std::nullopt,
                           time["cache"].toString()});
  }
  std::ranges::stable_sort(run.variants, {}, [](const StoredRun::Variant& variant) {
    return variant.microseconds.value_or(Distribution()).median;
  });
  return run;
}

Result<StoredRun> readStoredRun(const QString& path, Blocking blocking) {
  const QString remedy = "Make it with: kpad run FILE --json";
  const Result<QJsonObject> stored = readStoredResult(path, kMostStoredRunBytes, remedy, blocking);
  KERNELPAD_TRY(stored);
  const QJsonValue variants = stored->value("variants");
  if (!variants.isArray()) return usageProblem(path + " is not the result of a run.", remedy);
  StoredRun run = storedRunOf(*stored, variants.toArray());
  if (run.variants.isEmpty())
    return usageProblem(path + " has no variant that passed and can be timed.", remedy);
  return run;
}

std::optional<Comparison> compareWithStoredTimes(const StoredRun& stored, const DeviceInfo& device,
                                                 const VariantResult& variant) {
  // Clocks and neighbours differ from one day to another.
  constexpr double kLeastGap = 1.1;
  const auto earlier = std::ranges::find(stored.variants, variant.name, &StoredRun::Variant::name);
  if (earlier == stored.variants.end() || !earlier->microseconds || !variant.timing ||
      variant.failed())
    return std::nullopt;
  if (stored.device != device.name ||
      (earlier->cache == "warm") != (variant.timing->cache == CacheState::Warm))
    return Comparison{.variant = variant.name,
                      .failure =
                          "It was timed on another device or with another --cache, and has no "
                          "source to time again."};
  const Distribution now = distributionOf(variant.timing->microseconds);
  const Distribution& then = *earlier->microseconds;
  Comparison comparison{variant.name,       Change::Unclear,    now.median / then.median,
                        now.p05 / then.p95, now.p95 / then.p05, then.median};
  if (comparison.lowRatio > kLeastGap) comparison.change = Change::Slower;
  if (comparison.highRatio < 1 / kLeastGap) comparison.change = Change::Faster;
  return comparison;
}

}  // namespace kernelpad
