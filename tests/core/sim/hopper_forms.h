#pragma once

#include "core/model/compilation.h"
#include "tests/core/sim/direct_run.h"

/// Launches of the kernels in tests/data/hopper, and of one for each form of wgmma.
namespace kernelpad::test {

struct HopperCase {
  QString name;
  QByteArray symbol;
  Extent grid{1, 1, 1};
  qint64 threads = 32;
  std::array<int, 8> numbers{};
  std::optional<Extent> cluster;
  bool cooperative = false;
  /// Of the output if the kernel is tensor_store, and else of the input. Its address is left out.
  std::optional<ViewRequest> map;
  quint64 seed = 0;
};

/// Each is correct, and gives the same bytes whenever it runs.
QList<HopperCase> hopperCases();
HopperCase hopperCase(const QString& name);

/// All the kernels but those of single products.
QString hopperSource();
/// Compiled once for each pass.
const Compilation& compiledHopperSource(bool secondPass = false);
/// The output has no zeros at its end. `use` gets the workload, and by default observes it.
DirectOutcome runHopperCase(Device& device, Module& module, const HopperCase& form,
                            const std::function<void(const Workload&, DeviceSpan)>& use = {});

}  // namespace kernelpad::test
