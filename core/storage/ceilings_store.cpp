#include "core/storage/ceilings_store.h"

#include <QFile>
#include <QJsonDocument>
#include <QUuid>

#include "core/base/files.h"
#include "core/base/json_values.h"
#include "core/storage/data_folder.h"

namespace kernelpad {
namespace {

constexpr int kCeilingsFormat = 1;
constexpr qint64 kMostBytes = 64 << 10;
/// Of the file that holds only the time of a spoilt measuring.
constexpr const char* kSpoiltSuffix = ".spoilt";

/// Empty for a device with no UUID.
QString pathFor(const DeviceInfo& gpu, const char* suffix = ".json") {
  const QUuid uuid(gpu.uuid.mid(4));
  return uuid.isNull()
             ? QString()
             : dataFolder("ceilings") + '/' + uuid.toString(QUuid::WithoutBraces) + suffix;
}

}  // namespace

QJsonObject ceilingsObject(const Ceilings& ceilings) {
  QJsonObject object;
  for (const CeilingFigure& figure : ceilingFigures())
    object[figure.key] = json::orNull(ceilings.*figure.member);
  if (!ceilings.measuredAt.isEmpty()) object["measured_at"] = ceilings.measuredAt;
  return object;
}

bool showsTimeSlicing(const Ceilings& ceilings) {
  // A launch takes about 10 µs, or several times that under WSL. A time slice is 1 ms or more.
  constexpr double kSlowestLaunchMicroseconds = 250;
  return ceilings.launchMicroseconds > kSlowestLaunchMicroseconds;
}

std::optional<Ceilings> rememberedCeilings(const DeviceInfo& gpu) {
  const QString path = pathFor(gpu);
  if (path.isEmpty()) return std::nullopt;
  const QJsonDocument stored =
      QJsonDocument::fromJson(readFile(path, kMostBytes).value_or(QByteArray()));
  if (stored["format"] != kCeilingsFormat) return std::nullopt;
  Ceilings ceilings{.measuredAt = stored["measured_at"].toString()};
  for (const CeilingFigure& figure : ceilingFigures()) {
    if (const double value = stored[figure.key].toDouble(); value > 0)
      ceilings.*figure.member = value;
  }
  if (showsTimeSlicing(ceilings)) return std::nullopt;
  return ceilings;
}

Result<void> rememberCeilings(const DeviceInfo& gpu, const Ceilings& ceilings) {
  const QString path = pathFor(gpu);
  if (path.isEmpty()) return machineProblem("This GPU has no UUID to remember its ceilings by.");
  QJsonObject object = ceilingsObject(ceilings);
  object["format"] = kCeilingsFormat;
  object["name"] = gpu.name;
  KERNELPAD_TRY(writeFile(path, QJsonDocument(object).toJson()));
  QFile::remove(pathFor(gpu, kSpoiltSuffix));
  return {};
}

std::optional<QDateTime> spoiltMeasuring(const DeviceInfo& gpu) {
  const QString path = pathFor(gpu, kSpoiltSuffix);
  if (path.isEmpty()) return std::nullopt;
  const QDateTime time =
      QDateTime::fromString(readFile(path, kMostBytes).value_or(QByteArray()), Qt::ISODate);
  return time.isValid() ? std::optional(time) : std::nullopt;
}

Result<void> rememberSpoiltMeasuring(const DeviceInfo& gpu, const QDateTime& time) {
  const QString path = pathFor(gpu, kSpoiltSuffix);
  if (path.isEmpty()) return machineProblem("This GPU has no UUID to remember it by.");
  return writeFile(path, time.toUTC().toString(Qt::ISODate).toLatin1());
}

}  // namespace kernelpad
