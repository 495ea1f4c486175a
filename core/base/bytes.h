#pragma once

#include <QByteArray>

#include <algorithm>
#include <cstring>

namespace kernelpad {

template <class T>
  requires std::is_trivially_copyable_v<T>
QByteArray bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// What is missing from `bytes` reads as zero.
template <class T>
T fromBytes(QByteArrayView bytes) {
  T value{};
  if (!bytes.isEmpty())
    std::memcpy(&value, bytes.data(), std::min<size_t>(sizeof(T), bytes.size()));
  return value;
}

}  // namespace kernelpad
