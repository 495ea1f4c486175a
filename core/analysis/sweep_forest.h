#pragma once

#include <optional>
#include <random>
#include <span>
#include <vector>

namespace kernelpad {

/// Guesses how good a point of a sweep is from those that were measured, with extremely randomised
/// trees. Trees suit a kernel's times, which jump where it spills or another block fits on an SM.
class SweepForest {
 public:
  struct Example {
    /// A number for each axis. All have the same axes, and at least one.
    std::vector<float> place;
    double merit = 0;
  };

  /// It needs at least one example.
  SweepForest(std::vector<Example> examples, std::mt19937_64& random);

  /// The merit that the trees expect, and more where they disagree, so that the unknown is tried.
  double promiseOf(const std::vector<float>& place) const;

 private:
  /// A question about one axis, or about the sum of two.
  struct Split {
    size_t axis = 0;
    std::optional<size_t> added;
    float value = 0;
    bool asksIfEqual = false;

    float sumAt(const std::vector<float>& place) const {
      return place[axis] + (added ? place[*added] : 0);
    }
    bool holds(const std::vector<float>& place) const {
      return asksIfEqual ? sumAt(place) == value : sumAt(place) <= value;
    }
  };

  struct Node {
    double merit = 0;
    /// Absent for a leaf.
    std::optional<Split> split;
    size_t yes = 0;
    size_t no = 0;
  };

  static std::optional<Split> findSplit(std::span<const Example> examples, double total,
                                        std::mt19937_64& random);
  size_t grow(std::span<Example> examples, std::mt19937_64& random);

  std::vector<Node> nodes_;
  std::vector<size_t> roots_;
};

}  // namespace kernelpad
