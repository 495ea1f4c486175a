#pragma once

#include <QElapsedTimer>

#include "core/engine/cuda/nvml.h"

namespace kernelpad {

/// The traffic of a link in each direction, from two of NVML's fields that count it.
class ByteCounters {
 public:
  /// In bytes a second. One is absent until there are two readings to take it from.
  using Rates = std::array<std::optional<double>, 2>;

  ByteCounters(std::array<unsigned, 2> fields, unsigned scope, double bytesPerCount)
      : fields_(fields), scope_(scope), bytesPerCount_(bytesPerCount) {}

  /// Since the last call. The error is NVML's code.
  tl::expected<Rates, int> read(cuda::Nvml& nvml, nvmlDevice_t device);

 private:
  std::array<unsigned, 2> fields_;
  unsigned scope_;
  double bytesPerCount_;
  std::array<quint64, 2> counts_{};
  QElapsedTimer sinceRead_;
};

/// A rate over a longer span than this would not be of the present.
constexpr qint64 kLongestSpanMilliseconds = 70'000;

}  // namespace kernelpad
