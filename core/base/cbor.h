#pragma once

#include <QCborArray>
#include <QCborMap>
#include <QCborValue>
#include <QList>

#include <optional>
#include <type_traits>

#include "core/base/enum_names.h"

/// Writes and reads the values that declare KERNELPAD_FIELDS, as maps keyed by member name.
/// Enumerators go by name too. A key that is absent leaves its member at the default, so members
/// can be added and moved freely.
namespace kernelpad::cbor {

template <class T>
concept Record = requires { T::kFieldNames; };

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

template <class T>
concept List = std::is_same_v<T, QList<typename T::value_type>>;

template <Record T>
const QStringList& fieldNames() {
  static const QStringList names = QString(T::kFieldNames).remove(' ').split(',');
  return names;
}

template <class T>
QCborValue write(const T& value) {
  if constexpr (Record<T>) {
    QCborMap map;
    [[maybe_unused]] auto name = fieldNames<T>().begin();
    std::apply([&](const auto&... field) { (map.insert(*name++, write(field)), ...); },
               value.fields());
    return map;
  } else if constexpr (Optional<T>) {
    return value ? write(*value) : QCborValue(nullptr);
  } else if constexpr (List<T>) {
    QCborArray array;
    for (const auto& item : value) array.append(write(item));
    return array;
  } else if constexpr (std::is_enum_v<T>) {
    return enumName(value);
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return static_cast<qint64>(value);
  } else {
    return value;
  }
}

template <class T>
void readInto(const QCborValue& source, T& value) {
  if (source.isUndefined() || source.isNull()) return;
  if constexpr (Record<T>) {
    const QCborMap map = source.toMap();
    [[maybe_unused]] auto name = fieldNames<T>().begin();
    std::apply([&](auto&... field) { (readInto(map.value(*name++), field), ...); }, value.fields());
  } else if constexpr (Optional<T>) {
    value = typename T::value_type{};
    readInto(source, *value);
  } else if constexpr (List<T>) {
    for (const auto& item : source.toArray()) readInto(item, value.emplace_back());
  } else if constexpr (std::is_same_v<T, bool>) {
    value = source.toBool();
  } else if constexpr (std::is_enum_v<T>) {
    value = enumNamed<T>(source.toString()).value_or(value);
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(source.toInteger());
  } else if constexpr (std::is_same_v<T, double>) {
    value = source.toDouble();
  } else if constexpr (std::is_same_v<T, QString>) {
    value = source.toString();
  } else {
    value = source.toByteArray();
  }
}

template <class T>
T read(const QCborValue& source) {
  T value{};
  readInto(source, value);
  return value;
}

}  // namespace kernelpad::cbor
