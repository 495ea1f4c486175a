#include "core/language/clangd_answers.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QRegularExpression>
#include <QUrl>

namespace kernelpad {
namespace {

constexpr qsizetype kLongestForm = 200;

void addPlace(QList<NamePlace>& places, const QString& uri, const QJsonValue& range) {
  const auto counted = [&](const char* key) {
    return std::clamp(range["start"][key].toInt(), 0, INT_MAX - 1) + 1;
  };
  if (const QString file = QUrl(uri).toLocalFile(); !file.isEmpty())
    places.append({file, counted("line"), counted("character")});
}

}  // namespace

Completions completionsIn(const QJsonValue& answer) {
  // The rest are operators, a keyword, and the insides of clang's own stand-in for threadIdx.
  static const QRegularExpression name(
      R"(\A(?!__fetch_builtin|__cuda_builtin|template\z)[^\W\d]\w*\z)",
      QRegularExpression::UseUnicodePropertiesOption);
  Completions found{.cut = answer["isIncomplete"].toBool()};
  for (const QJsonValue item : answer["items"].toArray()) {
    const QString text = item["filterText"].toString();
    if (text.contains(name)) found.names.append(text);
  }
  found.names.removeDuplicates();
  return found;
}

QList<Overload> overloadsIn(const QJsonValue& answer) {
  QList<Overload> overloads;
  for (const QJsonValue signature : answer["signatures"].toArray()) {
    const QString form = signature["label"].toString().left(kLongestForm);
    const QJsonValue argument = signature["parameters"][answer["activeParameter"].toInt()]["label"];
    const qsizetype start = std::clamp<qsizetype>(argument[0].toInt(), 0, form.size());
    overloads.append({form, start, std::clamp<qsizetype>(argument[1].toInt(), start, form.size())});
  }
  return overloads;
}

QString hoverTextIn(const QJsonValue& answer) {
  constexpr qsizetype kMostLines = 12;
  // The first line repeats the name, and the declaration at the end has the parameters.
  static const QRegularExpression noise(R"(^(provided by |Parameters:|- |→ |// In |Passed |$))");
  const QString whole = answer["contents"]["value"].toString();
  if (whole.contains("__cuda_builtin_")) return {};
  QStringList lines = whole.split('\n').mid(1);
  lines.removeIf([](const QString& line) { return line.contains(noise); });
  for (QString& line : lines) line.truncate(kLongestForm);
  if (lines.size() > kMostLines) lines = lines.first(kMostLines) << "…";
  return lines.join('\n');
}

QList<NamePlace> placesIn(const QJsonValue& answer) {
  QList<NamePlace> places;
  for (const QJsonValue location : answer.toArray())
    addPlace(places, location["uri"].toString(), location["range"]);
  const QJsonObject changes = answer["changes"].toObject();
  for (auto file = changes.begin(); file != changes.end(); ++file) {
    for (const QJsonValue edit : file.value().toArray())
      addPlace(places, file.key(), edit["range"]);
  }
  std::ranges::sort(places, std::less());
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

}  // namespace kernelpad
