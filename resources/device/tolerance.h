// What a comparison allows, and what casts doubt on one that passes. Exported programs hold this
// too, so it needs only the standard library.
#pragma once

#include <algorithm>
#include <cmath>

#include "resources/device/judging.h"

namespace kernelpad_layout {

/// The words at the end of an `expect` line.
struct Tolerance {
  ToleranceForm form = ToleranceForm::Usual;
  /// The number after `within` is its relative part.
  Allowance given = {};
};

/// What one pass over a buffer and its wanted contents shows.
struct Survey {
  Summary summary = {};
  Sizes sizes = {};
  /// Of the finite wanted values.
  double rootMeanSquare = 0;
};

/// No more precise than a half.
inline bool isCoarse(const ElementType& type) { return fractionBitsOf(type) <= 10; }
inline bool isFp8(const ElementType& type) { return isReal(type) && type.scalarBytes == 1; }
/// One step of an fp8 type is too much for a change of the last digits.
inline bool canBePerturbed(const ElementType& type) { return isReal(type) && !isFp8(type); }

/// A line's tolerance is for a struct's floats. Its integers are mostly indices and flags, and may
/// be off only by `atol`.
inline Tolerance toleranceOfMember(const Tolerance& tolerance, const ElementType& member) {
  if (isReal(member)) return tolerance;
  if (tolerance.given.absolute < 1) return {};
  return {ToleranceForm::Close, {0, tolerance.given.absolute, 0}};
}

inline double usualTolerance(const ElementType& type) {
  if (isCoarse(type)) return 1e-2;
  return type.scalarBytes == 4 ? 1e-5 : 1e-12;
}

/// The rest take what their line says, and nothing from the sizes of the values.
inline bool goesBySize(const Tolerance& tolerance) {
  return tolerance.form == ToleranceForm::Usual || tolerance.form == ToleranceForm::Within;
}

inline double relativePartOf(const Tolerance& tolerance, const ElementType& type) {
  return tolerance.form == ToleranceForm::Usual ? usualTolerance(type) : tolerance.given.relative;
}

/// For Search::scale: 1, unless the squares of the wanted values are out of a double's range.
inline double scaleFor(const Summary& summary) {
  if (summary.largestWanted > 0x1p450) return 0x1p-600;
  return summary.largestWanted > 0 && summary.largestWanted < 0x1p-450 ? 0x1p600 : 1;
}

inline double rootMeanSquareOf(const Summary& summary, double scale) {
  return summary.finite == 0
             ? 0
             : std::sqrt(summary.squares / static_cast<double>(summary.finite)) / scale;
}

/// Values counted by their exponent. Each is taken for the power of two above it.
class SizeCounts {
 public:
  explicit SizeCounts(const Bits* counts) : counts_(counts) {}

  Bits upTo(int last = kExponents - 1) const {
    Bits total = 0;
    for (int exponent = 0; exponent <= last; ++exponent) total += counts_[exponent];
    return total;
  }

  /// The exponent of the value that has `rank` smaller ones.
  int exponentAt(Bits rank) const {
    int exponent = 0;
    while (exponent < kExponents - 1 && rank >= counts_[exponent]) rank -= counts_[exponent++];
    return exponent;
  }

  /// Of the values up to that exponent, and of some more that are 0.
  double rootMeanSquare(int last, Bits zeros) const {
    last = std::min(last, kExponents - 3);
    double squares = 0;
    for (int exponent = 0; exponent <= last; ++exponent)
      squares = squares / 4 + static_cast<double>(counts_[exponent]);
    const auto count = static_cast<double>(upTo(last) + zeros);
    return count == 0 ? 0 : std::ldexp(std::sqrt(squares / count), last - 1022);
  }

 private:
  const Bits* counts_;
};

/// The size of the values that are in question, which are those that differ: a mask that matches
/// exactly has no say. It leaves out what is over 256 times the smallest sixty-fourth of them.
inline double typicalSize(const Survey& survey) {
  const SizeCounts sizes(survey.sizes.counts + (survey.summary.differing > 0 ? kExponents : 0));
  return sizes.rootMeanSquare(sizes.exponentAt(sizes.upTo() / 64) + 8, 0);
}

/// The size of the wanted values below 1,024, without the largest sixteenth of them.
inline double ordinarySize(const Survey& survey) {
  constexpr int kBelow1024 = 1023 + 9;
  const SizeCounts sizes(survey.sizes.counts);
  const Bits zeros = survey.summary.finite - sizes.upTo();
  const Bits ordinary = sizes.upTo(kBelow1024);
  const Bits leftOut = (ordinary + zeros) / 16;
  return ordinary <= leftOut
             ? 0
             : sizes.rootMeanSquare(sizes.exponentAt(ordinary - leftOut - 1), zeros);
}

/// An error between the two is right only in a value whose terms cancel. `within` lets it pass in
/// any case, with a warning.
struct Allowances {
  Allowance narrow = {};
  Allowance wide = {};
  /// The narrow one is never less than this.
  Allowance least = {};
};

inline Allowances allowancesFor(const Tolerance& tolerance, const ElementType& type,
                                const Survey& survey) {
  if (!goesBySize(tolerance)) return {tolerance.given, tolerance.given, tolerance.given};
  if (!isReal(type)) return {};
  if (isFp8(type) && tolerance.form == ToleranceForm::Usual) {
    // A step is 6 to 25 % of a value, which would hide a wrong scale or rounding. But a few right
    // results lie so near the middle between two values that they fall on the other side.
    const bool few = 32 * survey.summary.differing <= SizeCounts(survey.sizes.counts).upTo();
    const Allowance steps{0, 0, few ? 1.0 : 0.0};
    return {steps, steps, steps};
  }
  const double relative = relativePartOf(tolerance, type);
  // Small results of ordinary terms, such as 1 - cos(x), carry the rounding of those terms, and no
  // change of the inputs shows that.
  const double ordinary = ordinarySize(survey);
  const double least = isCoarse(type) ? relative * std::min(ordinary, 1.0) / 4
                                      : std::max(relative * std::min(ordinary, 1.0),
                                                 usualTolerance(type) * ordinary / 16);
  const double wide = relative * survey.rootMeanSquare;
  const double narrow = std::min(wide, std::max(relative * typicalSize(survey), least));
  return {{relative, narrow, 0}, {relative, wide, 0}, {relative, std::min(wide, least), 0}};
}

/// Huge values that differ by a rounding need no allowance, and must not win one for the rest. If
/// this is true, survey again with the least allowance as `widest`, and call `narrowed`.
inline bool mayBeTooWide(const Allowances& allowances, const Survey& survey) {
  return std::min(allowances.narrow.absolute, survey.summary.largestError) >
         allowances.least.absolute;
}

/// The values that need an allowance are the small results of larger terms. The scale may be 256
/// times their size; anything more must be shown by perturbed runs.
inline Allowances narrowed(Allowances allowances, const Survey& beyondLeast) {
  Allowance& narrow = allowances.narrow;
  narrow.absolute = std::clamp(256 * narrow.relative * typicalSize(beyondLeast),
                               allowances.least.absolute, narrow.absolute);
  return allowances;
}

/// Whether errors that are too large could still be a sound kernel's rounding: of a very long sum,
/// or of terms near 1 that cancel throughout the buffer.
inline bool mayBeRounding(const Tolerance& tolerance, const ElementType& type,
                          const Survey& survey) {
  return tolerance.form == ToleranceForm::Usual && isReal(type) && !isCoarse(type) &&
         survey.summary.largestError <=
             100 * usualTolerance(type) * std::max(survey.rootMeanSquare, 0.01);
}

/// How far an input may move in a perturbed run, in steps of its type. It goes by the output: about
/// a hundred times the usual tolerance, or what a 16-bit type can bear.
inline Bits stepsToPerturb(const ElementType& input, const ElementType& output) {
  int keptBits = output.scalarBytes == 4 ? 10 : 33;
  if (isCoarse(output)) keptBits = fractionBitsOf(output) < 10 ? 3 : 5;
  return Bits{1} << (std::clamp(fractionBitsOf(input) - keptBits, 0, 31) + unusedBitsOf(input));
}

/// Makes a search for wrong elements pass over those that moved far more than their error in a
/// perturbed run. A race also changes a wrong value, but only by about as much as its error.
inline Search passingCancellation(Search search, Bits perturbed, const Allowances& allowances,
                                  const Survey& survey) {
  search.perturbed = perturbed;
  search.widest = allowances.wide;
  search.leastChange = 8;
  // A change that rivals the huge values is a branch that went the other way.
  search.largestChange = survey.rootMeanSquare / 2;
  return search;
}

/// Terms that cancel whatever the inputs are, as in the distance of a point from itself, leave
/// noise that a perturbed run only stirs. This makes that search pass over such elements, if their
/// error is as small as the rounding of inputs of this typical size, or of their products.
inline Search passingNoise(Search search, double inputSize) {
  const double tolerance = search.element.scalarBytes == 8 ? 1e-12 : 1e-5;
  search.widest.absolute =
      std::min(search.widest.absolute, tolerance * inputSize * std::clamp(inputSize, 1.0, 16.0));
  search.leastChange = 0.25;
  // A value whose terms do not cancel moves only about as much as the inputs do.
  search.leastShare = 1.0 / 16;
  return search;
}

/// Noise often comes out the same twice, so the elements that it moved speak for the rest.
inline bool isNoisy(long long moved, long long doubtful) {
  return moved > 0 && 16 * moved >= doubtful;
}

/// With no inputs to perturb, nothing can show that terms cancel. Doubtful elements then pass with
/// a warning if they look like the places where a wave crosses 0: they are few, and the large
/// values have rounding errors too, both signs and many sizes, as a mask has not.
inline bool mayBeZeroCrossings(const Survey& survey, long long doubtful) {
  const SizeCounts sizes(survey.sizes.counts + kExponents);
  const auto few = static_cast<Bits>(doubtful);
  if (4 * few > survey.summary.finite || survey.summary.differing < 2 * few || sizes.upTo() == 0)
    return false;
  const bool bothSigns = (survey.summary.wantedOnes & survey.summary.wantedZeros) >> 63 != 0;
  const int top = sizes.exponentAt(sizes.upTo() - 1);
  int kinds = 0;
  for (int exponent = std::max(0, top - 7); exponent <= top; ++exponent)
    kinds += survey.sizes.counts[kExponents + exponent] > 0 ? 1 : 0;
  return bothSigns && kinds >= 3;
}

/// `before` and `left` count the doubtful elements on either side of the last perturbed run.
inline bool isWorthPerturbingAgain(int runs, long long before, long long left) {
  constexpr int kMostRuns = 8;
  constexpr long long kFewEnoughForBadLuck = 16;
  return left > 0 && runs < kMostRuns && (left < kFewEnoughForBadLuck || 8 * left < 7 * before);
}

/// The mean error that is worth a warning if it is all one way. One rounded sum or constant can
/// move all the results alike, so it is never less than that would explain.
inline Allowance notableLean(const Tolerance& tolerance, const ElementType& type) {
  const double step = std::ldexp(1.0, -fractionBitsOf(type));
  const double allowed = relativePartOf(tolerance, type) + tolerance.given.ulps * step;
  const double flushedToZero = type.scalarBytes == 8 ? 0 : 0x1p-126;
  return {std::max(allowed / 10, isCoarse(type) ? step / 4 : 16 * step),
          std::max(tolerance.given.absolute / 10, flushedToZero), 0};
}

struct Lean {
  /// Such as "too low"; null if the errors do not lean.
  const char* way = nullptr;
  Bits count = 0;
};

inline Lean leanOf(const Survey& survey, const ElementType& type) {
  constexpr Bits kMajorityBeyondChance = 12;
  const Summary& summary = survey.summary;
  const Bits values = SizeCounts(survey.sizes.counts).upTo();
  // Copies of one long sum all round alike.
  const bool oneValue = (summary.wantedOnes & summary.wantedZeros) == 0 && !isCoarse(type);
  // A step of fp8 is so large that a few of them count, as when one row has a wrong scale.
  const bool slight = !isFp8(type) && summary.lean < static_cast<double>(values);
  if (!isReal(type) || oneValue || slight) return {};
  for (const Lean& lean :
       {Lean{"too high", summary.tooHigh}, Lean{"too low", summary.slightlyOff - summary.tooHigh},
        Lean{"too far from 0", summary.tooLarge},
        Lean{"too near to 0", summary.slightlyOff - summary.tooLarge}}) {
    if (10 * lean.count >= 9 * summary.slightlyOff &&
        2 * lean.count >= summary.slightlyOff + kMajorityBeyondChance)
      return lean;
  }
  return {};
}

/// Nothing but NaN and infinity is wanted, and no `ulps` says that this is meant.
inline bool wantsNoNumber(const Tolerance& tolerance, const Survey& survey) {
  return tolerance.form != ToleranceForm::Ulps && survey.summary.finite == 0 &&
         survey.summary.compared > 0;
}

/// Whether a kernel that wrote nothing but zeros would pass, though other values are wanted.
inline bool letsZerosPass(const Allowance& allowance, const Survey& survey,
                          const ElementType& type) {
  const double largest = survey.summary.largestWanted;
  // An absolute tolerance is the way to check a lone sum that cancels to almost nothing.
  const bool residual =
      allowance.relative < 0.5 && largest < 1 && SizeCounts(survey.sizes.counts).upTo() < 8;
  if (largest == 0 || (residual && allowance.ulps == 0)) return false;
  const double zerosSteps =
      isReal(type)
          ? std::ldexp(1.0, static_cast<int>(8 * type.scalarBytes - 2) - unusedBitsOf(type))
          : largest;
  return largest <= allowance.relative * largest + allowance.absolute ||
         allowance.ulps >= zerosSteps;
}

}  // namespace kernelpad_layout
