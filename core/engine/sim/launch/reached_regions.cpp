#include "core/engine/sim/launch/reached_regions.h"

namespace kernelpad::sim {

std::vector<const Region*> regionsReached(const ptx::Reached& reached, const Launch& launch,
                                          const Plan& plan) {
  const Symbols& symbols = plan.program->symbols();
  if (reached.anywhere || reached.images) return plan.memory->globalRegions();
  std::vector<const Region*> regions;
  const auto add = [&](u64 address) {
    if (const Region* region = plan.memory->near(address)) regions.push_back(region);
  };
  for (const std::string& variable : reached.variables) add(symbols.address(variable).value_or(0));
  for (const size_t parameter : reached.parameters)
    std::ranges::for_each(launch.arguments[static_cast<qsizetype>(parameter)].addresses(), add);
  return regions;
}

}  // namespace kernelpad::sim
