#include "core/storage/stored_sweep.h"

#include <QJsonArray>

namespace kernelpad {
namespace {

/// Earlier releases named one best, and kept its values only as JSON's numbers.
QJsonObject earlierWinner(const QJsonValue& best) {
  QJsonArray set;
  const QJsonObject values = best["values"].toObject();
  for (const QString& name : values.keys())
    set.append(name + '=' + values[name].toVariant().toString());
  return {{"best", best}, {"set", set}};
}

}  // namespace

bool StoredWinner::hasSizeOf(const QStringList& otherSize, const QStringList& otherValues) const {
  const auto includes = [](const QStringList& all, const QStringList& some) {
    const QStringList plain = QStringList(all).replaceInStrings(" ", "");
    return std::ranges::all_of(some,
                               [&](QString each) { return plain.contains(each.remove(' ')); });
  };
  return includes(values, otherSize) && includes(otherValues, size);
}

Result<QList<StoredWinner>> readStoredSweep(const QString& path, Blocking blocking) {
  // A point takes about 2 KiB.
  constexpr qint64 kMostSweepBytes = qint64{512} << 20;
  const QString remedy = "Make it on a GPU with: kpad sweep FILE --json";
  const Result<QJsonObject> read = readStoredResult(path, kMostSweepBytes, remedy, blocking);
  KERNELPAD_TRY(read);
  const QJsonValue stored = *read;
  const QJsonArray listed = stored["winners"].toArray(QJsonArray{earlierWinner(stored["best"])});
  QList<StoredWinner> winners;
  for (const QJsonValue winner : listed) {
    QJsonObject point = winner["best"].toObject();
    point["name"] = point.value("variant");
    StoredWinner each{.values = winner["set"].toVariant().toStringList(),
                      .run = storedRunOf(stored, stored["variants"].toArray(QJsonArray{point}))};
    if (each.run.variants.isEmpty()) continue;
    each.size = each.values;
    each.size.removeIf([size = winner["size"].toObject()](const QString& value) {
      return !size.contains(value.section('=', 0, 0));
    });
    if (each.run.source) {
      each.run.source->assignments += each.values;
      each.values = each.run.source->definitions + each.run.source->assignments;
    }
    winners.append(each);
  }
  if (winners.isEmpty()) return usageProblem(path + " names no best point.", remedy);
  return winners;
}

}  // namespace kernelpad
