#pragma once

#include <span>

#include "core/model/device_info.h"

namespace kernelpad {

/// The most that a GPU does of each kind of work: by its specification, or as measured.
struct Ceilings {
  using Figure = std::optional<double>;

  /// Bytes a second.
  Figure dram;
  Figure l2;
  Figure deviceCopy;
  Figure hostToDevice;
  Figure deviceToHost;
  /// Operations a second, a fused multiply-add counting as two.
  Figure fp32;
  Figure fp64;
  /// The SM clock while `fp32` was reached.
  Figure clockHertz;
  Figure launchMicroseconds;
  /// When they were measured, in ISO 8601; else empty.
  QString measuredAt;
  /// Bytes a second, over all SMs.
  Figure shared;
  /// Operations a second, as `fp32`. The tensor cores' are for dense matrices.
  Figure fp16;
  Figure int32;
  Figure tensorTf32;
  Figure tensorFp16;
  Figure tensorBf16;
  Figure tensorFp8;
  Figure tensorInt8;
  Figure tensorFp64;

  KERNELPAD_FIELDS(dram, l2, deviceCopy, hostToDevice, deviceToHost, fp32, fp64, clockHertz,
                   launchMicroseconds, measuredAt, shared, fp16, int32, tensorTf32, tensorFp16,
                   tensorBf16, tensorFp8, tensorInt8, tensorFp64)
};

struct CeilingFigure {
  /// In JSON.
  const char* key;
  const char* label;
  /// As units::rate() takes it; null for microseconds.
  const char* unit;
  Ceilings::Figure Ceilings::* member;
  const char* method;
};

std::span<const CeilingFigure> ceilingFigures();

/// From the clocks and widths that the driver states. `fp32Cores` is NVML's count for the whole
/// GPU, which serves where the architecture's lanes are unknown.
Ceilings peaksOf(const DeviceInfo& gpu, std::optional<qint64> fp32Cores = std::nullopt);

}  // namespace kernelpad
