#pragma once

#include <algorithm>
#include <cstring>

#include "core/run/device.h"

namespace kernelpad {

constexpr qint64 kOwnBlockThreads = 256;

template <class T>
QByteArray bytesOf(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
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

/// A launch of one of Kernelpad's own kernels, which stride over `count` items.
template <class... Arguments>
Launch ownLaunch(const DeviceInfo& device, Module& module, const QByteArray& symbol, qint64 count,
                 const Arguments&... arguments) {
  const qint64 resident = 8 * device.multiprocessors.value_or(8);
  const qint64 blocks =
      std::clamp<qint64>((count + kOwnBlockThreads - 1) / kOwnBlockThreads, 1, resident);
  return {&module, symbol, {blocks}, {kOwnBlockThreads}, 0, {bytesOf(arguments)...}};
}

}  // namespace kernelpad
