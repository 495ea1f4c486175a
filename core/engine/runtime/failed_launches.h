#pragma once

#include "core/engine/device/device.h"
#include "core/engine/runtime/program_log.h"

namespace kernelpad::runtime {

/// The launches that a device has refused. One is an error only if the program never asks.
class FailedLaunches {
 public:
  explicit FailedLaunches(ProgramLog& log) : log_(log) {}

  /// Sentences on which limit the launch exceeds, or empty.
  static QString whyRefused(const Launch& launch, const KernelLimits& kernel,
                            wire::Size mostSharedBytes, const DeviceInfo& device);

  /// With `returnsError`, the call itself has handed the program the error.
  void add(const Caller& caller, const QString& kernel, const QString& why, bool returnsError);
  /// The program has asked for the last error.
  void markChecked() { unchecked_.clear(); }
  /// When the program has ended by itself.
  void reportUnchecked();

 private:
  ProgramLog& log_;
  QList<ProgramFault> unchecked_;
};

}  // namespace kernelpad::runtime
