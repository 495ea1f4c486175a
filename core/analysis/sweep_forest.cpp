#include "core/analysis/sweep_forest.h"

#include <algorithm>
#include <cmath>

namespace kernelpad {

SweepForest::SweepForest(std::vector<Example> examples, std::mt19937_64& random) {
  constexpr int kTrees = 16;
  for (int tree = 0; tree < kTrees; ++tree) roots_.push_back(grow(examples, random));
}

/// Of a few random splits, the one that leaves the least variance.
std::optional<SweepForest::Split> SweepForest::findSplit(std::span<const Example> examples,
                                                         double total, std::mt19937_64& random) {
  constexpr int kCompared = 6;
  const size_t axes = examples[0].place.size();
  const auto count = static_cast<double>(examples.size());
  std::optional<Split> best;
  double bestGain = -1;
  for (int drawn = 0, compared = 0; drawn < 6 * kCompared && compared < kCompared; ++drawn) {
    Split split{random() % axes};
    if (random() % 3 == 0) split.added = random() % axes;
    split.asksIfEqual = random() % 3 == 0;
    const auto anySum = [&] { return split.sumAt(examples[random() % examples.size()].place); };
    split.value = anySum();
    if (!split.asksIfEqual) split.value = (split.value + anySum()) / 2;
    double sum = 0;
    double holding = 0;
    for (const Example& example : examples) {
      if (!split.holds(example.place)) continue;
      sum += example.merit;
      ++holding;
    }
    if (holding == 0 || holding == count) continue;
    ++compared;
    const double gain = sum * sum / holding + (total - sum) * (total - sum) / (count - holding);
    if (gain > bestGain) best = split;
    bestGain = std::max(gain, bestGain);
  }
  return best;
}

size_t SweepForest::grow(std::span<Example> examples, std::mt19937_64& random) {
  double total = 0;
  for (const Example& example : examples) total += example.merit;
  Node node{total / static_cast<double>(examples.size())};
  const auto isAlike = [&](const Example& each) { return each.merit == examples[0].merit; };
  if (!std::ranges::all_of(examples, isAlike)) node.split = findSplit(examples, total, random);
  if (const std::optional<Split> split = node.split) {
    const auto others = std::ranges::partition(
        examples, [&](const Example& each) { return split->holds(each.place); });
    node.yes = grow({examples.begin(), others.begin()}, random);
    node.no = grow({others.begin(), others.end()}, random);
  }
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

double SweepForest::promiseOf(const std::vector<float>& place) const {
  double sum = 0;
  double squares = 0;
  for (const size_t root : roots_) {
    const Node* node = &nodes_[root];
    while (node->split) node = &nodes_[node->split->holds(place) ? node->yes : node->no];
    sum += node->merit;
    squares += node->merit * node->merit;
  }
  const auto trees = static_cast<double>(roots_.size());
  const double mean = sum / trees;
  return mean + 2 * std::sqrt(std::max(0.0, squares / trees - mean * mean));
}

}  // namespace kernelpad
