#pragma once

#include "core/base/problem.h"
#include "core/engine/device/device.h"
#include "core/model/elements.h"

namespace kernelpad {

/// Says which //> line a fault in setting up belongs to.
template <class T>
Attempt<T> onLine(Attempt<T> attempt, int line, const QString& doing) {
  return std::move(attempt).map_error([&](Fault fault) {
    fault.message = doing + ": " + fault.message;
    fault.line = line;
    return fault;
  });
}

/// The records that one of the harness's plan kernels wrote, to be read in program.h's order.
class Plan {
 public:
  enum class Loops { Whole, FirstTurn };

  /// `buffers` is the address of the table of buffer addresses.
  static Attempt<Plan> evaluate(Device& device, Module& harness, const QByteArray& symbol,
                                DeviceAddress buffers, const Pacing& pacing,
                                Loops loops = Loops::Whole);

  bool atEnd() const { return position_ >= bytes_.size(); }
  layout::PlannedStep takeStep();
  layout::Shape takeShape();
  double takeAmount();
  layout::Allowance takeAllowance() { return {takeAmount(), takeAmount(), takeAmount()}; }
  /// Gives `launch` its sizes and arguments. It gets a cluster even if the line gives none.
  Launch takeLaunch(Launch launch = {});

 private:
  QByteArray take();

  QByteArray bytes_;
  qsizetype position_ = 0;
};

}  // namespace kernelpad
