#include "core/engine/nvml/byte_counters.h"

namespace kernelpad {

tl::expected<ByteCounters::Rates, int> ByteCounters::read(cuda::Nvml& nvml, nvmlDevice_t device) {
  std::array<nvmlFieldValue_t, 2> values{{{fields_[0], scope_}, {fields_[1], scope_}}};
  if (const int code = nvml.call("nvmlDeviceGetFieldValues", device, 2, values.data());
      code != NVML_SUCCESS)
    return tl::unexpected(code);
  for (const nvmlFieldValue_t& value : values) {
    if (value.nvmlReturn != NVML_SUCCESS) return tl::unexpected<int>(value.nvmlReturn);
    // A counter of 32 bits can go round many times between two samples.
    if (value.valueType == NVML_VALUE_TYPE_UNSIGNED_INT)
      return tl::unexpected<int>(NVML_ERROR_NOT_SUPPORTED);
  }
  const bool recent = sinceRead_.isValid() && sinceRead_.elapsed() < kLongestSpanMilliseconds;
  const double seconds = recent ? static_cast<double>(sinceRead_.nsecsElapsed()) / 1e9 : 0;
  sinceRead_.start();
  Rates rates;
  for (size_t way = 0; way < rates.size(); ++way) {
    const quint64 before = std::exchange(counts_[way], values[way].value.ullVal);
    // One that is lower has gone round, at a point that is not known.
    if (recent && counts_[way] >= before)
      rates[way] = bytesPerCount_ * static_cast<double>(counts_[way] - before) / seconds;
  }
  return rates;
}

}  // namespace kernelpad
