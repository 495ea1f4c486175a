#include "core/hardware/ceilings.h"

#include "core/hardware/architecture.h"

namespace kernelpad {

std::span<const CeilingFigure> ceilingFigures() {
  using C = Ceilings;
  static constexpr CeilingFigure kFigures[] = {
      {"dram_bytes_per_second", "DRAM", "B/s", &C::dram,
       "The best of several kernels that read or copy a buffer far larger than L2"},
      {"l2_bytes_per_second", "L2 cache", "B/s", &C::l2,
       "A kernel rereads a quarter of L2, past L1"},
      {"shared_bytes_per_second", "Shared memory", "B/s", &C::shared,
       "Loads of 16 bytes a thread with no bank conflicts, over all SMs"},
      {"device_copy_bytes_per_second", "Device copy", "B/s", &C::deviceCopy,
       "The driver's own copy, counting the bytes read and written"},
      {"host_to_device_bytes_per_second", "Host to device", "B/s", &C::hostToDevice,
       "A copy from pinned host memory"},
      {"device_to_host_bytes_per_second", "Device to host", "B/s", &C::deviceToHost,
       "A copy to pinned host memory"},
      {"fp32_flops_per_second", "FP32", "FLOP/s", &C::fp32,
       "Independent chains of fused multiply-adds"},
      {"fp64_flops_per_second", "FP64", "FLOP/s", &C::fp64,
       "Likewise in double precision, without tensor cores"},
      {"fp16_flops_per_second", "FP16", "FLOP/s", &C::fp16,
       "Likewise on pairs of 16-bit floats, without tensor cores"},
      {"int32_ops_per_second", "INT32", "OP/s", &C::int32, "Likewise on 32-bit integers"},
      {"tensor_tf32_flops_per_second", "TF32 tensor", "FLOP/s", &C::tensorTf32,
       "Dense matrix products on the tensor cores, summed in FP32"},
      {"tensor_fp16_flops_per_second", "FP16 tensor", "FLOP/s", &C::tensorFp16,
       "Dense matrix products on the tensor cores, summed in FP32"},
      {"tensor_bf16_flops_per_second", "BF16 tensor", "FLOP/s", &C::tensorBf16,
       "Dense matrix products on the tensor cores, summed in FP32"},
      {"tensor_fp8_flops_per_second", "FP8 tensor", "FLOP/s", &C::tensorFp8,
       "Dense matrix products on the tensor cores, summed in FP32"},
      {"tensor_int8_ops_per_second", "INT8 tensor", "OP/s", &C::tensorInt8,
       "Dense matrix products on the tensor cores, summed in INT32"},
      {"tensor_fp64_flops_per_second", "FP64 tensor", "FLOP/s", &C::tensorFp64,
       "Dense matrix products on the tensor cores"},
      {"clock_hz", "SM clock", "Hz", &C::clockHertz, "Counted by the FP32 kernel while it ran"},
      {"launch_us", "Launch latency", nullptr, &C::launchMicroseconds,
       "From launching an empty kernel until the host knows that it has ended"},
  };
  return kFigures;
}

Ceilings peaksOf(const DeviceInfo& gpu, std::optional<qint64> fp32Cores) {
  Ceilings peaks;
  if (const auto lanes = architectureFor(gpu.capability).fp32Lanes; lanes && gpu.multiprocessors)
    fp32Cores = *lanes * *gpu.multiprocessors;
  if (const auto clock = gpu.positive(Attribute::ClockKilohertz)) {
    peaks.clockHertz = 1e3 * static_cast<double>(*clock);
    if (fp32Cores > 0) peaks.fp32 = 2 * *peaks.clockHertz * static_cast<double>(*fp32Cores);
  }
  if (const auto ratio = singleToDoubleRatioOf(gpu); ratio && peaks.fp32)
    peaks.fp64 = *peaks.fp32 / static_cast<double>(*ratio);
  const auto memoryClock = gpu.positive(Attribute::MemoryClockKilohertz);
  if (const auto bits = gpu.positive(Attribute::MemoryBusBits); bits && memoryClock)
    peaks.dram = 2e3 * static_cast<double>(*memoryClock * *bits) / 8;
  return peaks;
}

}  // namespace kernelpad
