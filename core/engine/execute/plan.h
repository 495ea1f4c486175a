#pragma once

#include "core/base/problem.h"
#include "core/engine/device/device.h"
#include "core/model/elements.h"

namespace kernelpad {

/// The records that one of the harness's plan kernels wrote, to be read in program.h's order.
class Plan {
 public:
  /// `buffers` is the address of the table of buffer addresses.
  static Attempt<Plan> evaluate(Device& device, Module& harness, const QByteArray& symbol,
                                DeviceAddress buffers, const Pacing& pacing);

  layout::Shape takeShape();
  double takeAmount();
  layout::Allowance takeAllowance() { return {takeAmount(), takeAmount(), takeAmount()}; }
  /// The caller supplies the kernel.
  Launch takeLaunch();

 private:
  QByteArray take();

  QByteArray bytes_;
  qsizetype position_ = 0;
};

}  // namespace kernelpad
