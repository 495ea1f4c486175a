#pragma once

#include "core/base/problem.h"
#include "core/model/result.h"

namespace kernelpad {

/// Set if the variant failed because of the machine, so that nothing is known of the kernel.
inline std::optional<Problem> machineProblemOf(const VariantResult& variant) {
  if (std::ranges::none_of(variant.faults, &Fault::machine)) return std::nullopt;
  return Problem{Problem::Cause::Machine,
                 "The machine could not finish the run, so the kernel may well be right.",
                 "Check that it has enough free memory, and that nothing kills its processes."};
}

}  // namespace kernelpad
