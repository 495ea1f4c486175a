#include "core/storage/ceilings_store.h"

#include <QJsonDocument>
#include <QUuid>

#include "core/base/files.h"
#include "core/base/json_values.h"
#include "core/storage/data_folder.h"

namespace kernelpad {
namespace {

constexpr int kCeilingsFormat = 1;
constexpr qint64 kMostBytes = 64 << 10;

/// Empty for a device with no UUID.
QString pathFor(const DeviceInfo& gpu) {
  const QUuid uuid(gpu.uuid.mid(4));
  return uuid.isNull()
             ? QString()
             : dataFolder("ceilings") + '/' + uuid.toString(QUuid::WithoutBraces) + ".json";
}

}  // namespace

QJsonObject ceilingsObject(const Ceilings& ceilings) {
  QJsonObject object;
  for (const CeilingFigure& figure : ceilingFigures())
    object[figure.key] = json::orNull(ceilings.*figure.member);
  if (!ceilings.measuredAt.isEmpty()) object["measured_at"] = ceilings.measuredAt;
  return object;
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
  return ceilings;
}

Result<void> rememberCeilings(const DeviceInfo& gpu, const Ceilings& ceilings) {
  const QString path = pathFor(gpu);
  if (path.isEmpty()) return machineProblem("This GPU has no UUID to remember its ceilings by.");
  QJsonObject object = ceilingsObject(ceilings);
  object["format"] = kCeilingsFormat;
  object["name"] = gpu.name;
  return writeFile(path, QJsonDocument(object).toJson());
}

}  // namespace kernelpad
