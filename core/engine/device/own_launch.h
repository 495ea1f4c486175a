#pragma once

#include <algorithm>

#include "core/base/bytes.h"
#include "core/engine/device/device.h"

namespace kernelpad {

constexpr qint64 kOwnBlockThreads = 256;

/// A launch of one of Kernelpad's own kernels, which stride over `count` items.
template <class... Arguments>
Launch ownLaunch(const DeviceInfo& device, Module& module, const QByteArray& symbol, qint64 count,
                 const Arguments&... arguments) {
  const qint64 resident = 8 * device.multiprocessors.value_or(8);
  const qint64 blocks =
      std::clamp<qint64>((count + kOwnBlockThreads - 1) / kOwnBlockThreads, 1, resident);
  return {&module, symbol, {blocks}, {kOwnBlockThreads}, 0, argumentsOf(arguments...)};
}

}  // namespace kernelpad
