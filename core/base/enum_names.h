#pragma once

#include <QStringList>

#include <optional>
#include <string_view>
#include <utility>

namespace kernelpad {
namespace enum_names {

/// An enumeration that counts up to this value does not compile. Its values must leave no gaps.
constexpr size_t kMostValues = 32;

/// Ends in "Type::Name]" for an enumerator, and in "(Type)7]" for any other value.
template <auto kValue>
constexpr const char* signatureWith() {
  return __PRETTY_FUNCTION__;
}

constexpr std::string_view nameIn(std::string_view signature) {
  signature.remove_suffix(1);
  const size_t before = signature.find_last_of(":)");
  return signature[before] == ':' ? signature.substr(before + 1) : std::string_view();
}

template <class Enum, size_t... kValues>
QStringList namesOf(std::index_sequence<kValues...> /*values*/) {
  static_assert(nameIn(signatureWith<static_cast<Enum>(kMostValues)>()).empty(),
                "The enumeration has too many values to be named.");
  constexpr std::string_view kNames[] = {nameIn(signatureWith<static_cast<Enum>(kValues)>())...};
  QStringList names;
  for (const std::string_view name : kNames) names.append(QString::fromLatin1(name));
  return names;
}

}  // namespace enum_names

/// The enumerators as the source spells them, by value. A value that has none has an empty name.
template <class Enum>
const QStringList& enumNames() {
  static const QStringList names =
      enum_names::namesOf<Enum>(std::make_index_sequence<enum_names::kMostValues>());
  return names;
}

template <class Enum>
QString enumName(Enum value) {
  return enumNames<Enum>().value(static_cast<qsizetype>(value));
}

template <class Enum>
std::optional<Enum> enumNamed(const QString& name) {
  const qsizetype value = name.isEmpty() ? -1 : enumNames<Enum>().indexOf(name);
  return value < 0 ? std::nullopt : std::optional(static_cast<Enum>(value));
}

}  // namespace kernelpad
