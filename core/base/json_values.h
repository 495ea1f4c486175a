#pragma once

#include <QJsonArray>
#include <QJsonObject>

#include "core/base/problem.h"

/// What every JSON document of kpad's is made of.
namespace kernelpad::json {

constexpr int kFormat = 1;

template <class T>
QJsonValue orNull(const std::optional<T>& value) {
  return value ? QJsonValue(*value) : QJsonValue();
}

inline QJsonValue orNull(const QString& text) { return text.isEmpty() ? QJsonValue() : text; }

template <class T, class Convert>
QJsonValue orNull(const std::optional<T>& value, Convert convert) {
  return value ? QJsonValue(convert(*value)) : QJsonValue();
}

template <class T, class Convert = std::identity>
QJsonArray arrayOf(const QList<T>& items, Convert convert = {}) {
  QJsonArray array;
  for (const T& item : items) array.append(convert(item));
  return array;
}

inline QJsonObject problemObject(const Problem& problem) {
  return {{"message", problem.message}, {"remedy", orNull(problem.remedy)}};
}

inline QJsonObject document(bool ok, const std::optional<Problem>& problem, QJsonObject fields) {
  fields["format"] = kFormat;
  fields["ok"] = ok;
  fields["error"] = orNull(problem, problemObject);
  return fields;
}

}  // namespace kernelpad::json
