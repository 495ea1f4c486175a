#pragma once

#include <QHash>

#include <random>

#include "core/source/sweep_candidates.h"

namespace kernelpad {

/// With neither, a search tries a tenth of each size's combinations.
struct SearchBudget {
  /// For each problem size.
  std::optional<qsizetype> tries;
  /// For all sizes together. No try starts after that.
  std::optional<double> seconds;
};

/// Chooses which combinations to try, from the times of those that were tried. It takes one problem
/// size after another.
///
/// A choice heeds only the tries that came some way before it, and waits for those. So many tries
/// can be under way at once, and the same seed and times give the same tries on any machine.
class SweepSearch {
 public:
  SweepSearch(SweepSpace space, SweepCandidates candidates, SearchBudget budget, quint64 seed);

  /// Absent while it waits for times, and at the end. `seconds` count from its start.
  std::optional<qsizetype> next(double seconds);
  /// `cost` is a time, or absent for a combination that failed.
  void record(qsizetype combination, std::optional<double> cost);
  /// A `where` line has refused it after all, so it is no try.
  void refuse(qsizetype combination);
  /// It has no more to try, and knows how all its tries went.
  bool finished() const { return current_ == sizes_.size() && sizeOfTry_.isEmpty(); }
  /// How many tries it makes unless its time runs out.
  qsizetype planned() const;

 private:
  struct Size {
    std::vector<qsizetype> candidates;
    qsizetype triesLeft = 0;
    /// In the order of their choice. The first `started` have been handed out.
    std::vector<qsizetype> chosen;
    size_t started = 0;
    /// The candidates before this place have all been chosen.
    size_t drawn = 0;
    qsizetype awaited = 0;
  };

  bool choose(Size& size, qsizetype combination);
  void chooseAtRandom(Size& size);
  std::vector<qsizetype> neighboursOf(std::span<const qsizetype> combinations);
  std::vector<float> placeOf(qsizetype combination) const;
  /// False if it must wait for more times.
  bool chooseRound(Size& size);

  SweepSpace space_;
  SweepCandidates candidates_;
  std::optional<double> seconds_;
  std::mt19937_64 random_;
  /// For each axis, where each of its values lies.
  std::vector<std::vector<float>> places_;
  std::vector<Size> sizes_;
  size_t current_ = 0;
  /// When the current size's share of the time began.
  double since_ = 0;
  qsizetype refused_ = 0;
  /// The tries that are under way.
  QHash<qsizetype, size_t> sizeOfTry_;
  /// Of every combination that was chosen: absent until it is known, and infinite if it failed.
  QHash<qsizetype, std::optional<double>> costs_;
};

}  // namespace kernelpad
