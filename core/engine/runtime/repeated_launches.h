#pragma once

#include "core/engine/sim/launch/grid_run.h"

namespace kernelpad::runtime {

/// Spares the simulator the launches of a timing loop. A launch that is the same as an earlier one,
/// and finds the same in all that it can read, would write the same again.
class RepeatedLaunches {
 public:
  using Regions = std::vector<const sim::Region*>;

  /// `identity` holds all that decides its outcome, other than the contents of `read`. It gives
  /// what `simulate` gave, or would.
  sim::GridOutcome run(const QByteArray& identity, const sim::Plan& plan, const Regions& read,
                       const std::function<sim::GridOutcome()>& simulate);

 private:
  /// The bytes and their states, of some spans one after another.
  struct Contents {
    std::vector<DeviceSpan> spans;
    std::vector<quint8> bytes;
  };

  struct Known {
    /// How often in a row it has found its inputs changed.
    int misses = 0;
    std::optional<Contents> inputs;
    Contents outputs;
  };

  static Contents contentsOf(const sim::GlobalMemory& memory, std::vector<DeviceSpan> spans);
  void dropContents(Known& known);

  std::map<QByteArray, Known> known_;
  size_t keptBytes_ = 0;
  /// In each kernel's last launch.
  std::map<const sim::Kernel*, double> secondsPerThread_;
};

}  // namespace kernelpad::runtime
