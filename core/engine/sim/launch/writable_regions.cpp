#include "core/engine/sim/launch/writable_regions.h"

namespace kernelpad::sim {

std::vector<const Region*> writableRegions(const Launch& launch, const Plan& plan) {
  const Symbols& symbols = plan.program->symbols();
  const ptx::Reached& written = plan.kernel->written;
  if (written.anywhere || written.images) return plan.memory->globalRegions();
  std::vector<const Region*> regions;
  const auto add = [&](u64 address) {
    if (const Region* region = plan.memory->near(address)) regions.push_back(region);
  };
  for (const std::string& variable : written.variables) add(symbols.address(variable).value_or(0));
  for (const size_t parameter : written.parameters)
    std::ranges::for_each(launch.arguments[static_cast<qsizetype>(parameter)].addresses(), add);
  return regions;
}

}  // namespace kernelpad::sim
