#pragma once

#include "core/source/sweep_space.h"

namespace kernelpad {

/// The most that the `where` lines may allow.
constexpr qsizetype kMostSweptCombinations = 100'000;
/// The most that the compiler is asked about.
constexpr qsizetype kMostCandidates = 1'000'000;

/// The combinations that the `where` lines may allow, in rising order.
struct SweepCandidates {
  QList<qsizetype> combinations;
  /// They surely allow all of these, so the compiler need not be asked.
  bool certain = true;
  /// Under 1 if there were too many to list, and these are about that share of them.
  double share = 1;
  /// For the combinations that such a sample lacks.
  std::function<bool(qsizetype)> mayAllowOthers;

  bool mayAllow(qsizetype combination) const {
    return mayAllowOthers ? mayAllowOthers(combination)
                          : std::ranges::binary_search(combinations, combination);
  }
};

/// Leaves out what plain arithmetic on ints shows the lines to refuse, which takes no compiler and
/// drops whole ranges at once. `experiment` has the values of whatever is not an axis.
Result<SweepCandidates> findCandidates(const Experiment& experiment, const SweepSpace& space,
                                       bool simulated);

/// The same for a search, which does not try them all, so there may be any number.
Result<SweepCandidates> findCandidatesToSearch(const Experiment& experiment,
                                               const SweepSpace& space, bool simulated,
                                               quint64 seed);

Problem tooManyCombinations();

}  // namespace kernelpad
