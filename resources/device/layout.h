// What Kernelpad's own kernels and the host exchange. Both g++ and NVRTC compile this file.
#pragma once

#define KERNELPAD_OUTPUT_MARK "\x02kernelpad\x03"

namespace kernelpad_layout {

enum class Scalar : long long {
  Opaque,
  Signed,
  Unsigned,
  Float,
  BrainFloat,
  FloatE4M3,
  FloatE5M2,
  TensorFloat
};

/// A buffer's element, or one member of it: `components` scalars, `offset` bytes into its `bytes`.
/// A whole struct is Opaque.
struct ElementType {
  Scalar scalar;
  long long scalarBytes;
  long long components;
  long long bytes;
  long long offset = 0;
};

constexpr int kMostDimensions = 6;

/// A buffer's dimensions as they are declared, outermost first.
struct Extents {
  long long rank;
  long long sizes[kMostDimensions];
};

struct Shape {
  ElementType element;
  Extents extents;
};

struct LaunchShape {
  long long grid[3];
  long long block[3];
  long long sharedBytes;
  long long cluster[3];
};

/// What the lines of the variants come to, step by step.
struct PlannedStep {
  enum class Kind : long long { Launch, Swap, EndOfVariant, NegativeCount, TooMany };

  Kind kind;
  /// A launch's place among its variant's lines, the two names of a swap, or a `repeat` line's
  /// number and count.
  long long first;
  long long second;
};

/// In one run of a variant, with loops unrolled. Each turn of a loop counts towards another such
/// limit, so that one with no launch ends too.
inline constexpr long long kMostLaunches = 100000;

/// The argument of the kernels that evaluate a `buffer`, `fill` or `expect` expression.
struct FillJob {
  unsigned long long out;
  /// The address of an array with each buffer's address.
  unsigned long long buffers;
  /// The elements from `first` up to `count` are worked out.
  long long first;
  long long count;
  Extents extents;
  /// Stands for the seed and the buffer's name.
  unsigned long long randomKey;
};

/// How an `expect` line ends: in nothing, `within`, `rtol` or `atol`, or `ulps`.
enum class ToleranceForm : long long { Usual, Within, Close, Ulps };

/// A value passes if it is off by `relative * |want| + absolute` at most, or by `ulps` steps.
struct Allowance {
  double relative;
  double absolute;
  double ulps;
};

/// Which elements a search is for.
enum class Test : long long {
  Poisoned,
  Marked,
  MarkedAndPoisoned,
  /// In any bit, from `want`.
  Different,
  MarkedAndDifferent,
  /// Neither marked nor excused, and beyond the allowance.
  Wrong,
  NotWrong,
  /// Marked as a search for wrong elements marks them.
  MarkedWrong,
  /// Marked, or one of its scalars is poisoned. With `want`, that scalar must hold `earlierPoison`
  /// there too.
  MarkedOrPartlyPoisoned
};

struct Search {
  Test test;
  ElementType element;
  unsigned long long got;
  unsigned long long want;
  /// A byte for each element, or 0 for none marked.
  unsigned long long marks;
  /// The elements from `first` up to `count` are searched.
  long long first;
  long long count;
  unsigned long long poison;
  unsigned long long earlierPoison;
  Allowance allowance;
  /// As `marks`, for elements that are known not to be wrong.
  unsigned long long excused;
  /// What a run with perturbed inputs left, or 0. It can explain errors up to `widest`, by changes
  /// from `leastChange` times the error up to `largestChange`.
  unsigned long long perturbed;
  Allowance widest;
  double leastChange;
  double largestChange;
  /// A change must also be at least this share of the value.
  double leastShare;
  /// A survey multiplies values by this before it squares them.
  double scale;
};

/// What a survey finds. It counts scalars, of which a vector type has several.
struct Summary {
  /// Of the finite wanted values.
  unsigned long long finite;
  double squares;
  double largestWanted;

  /// Of those that were written. Of equal errors, the first counts.
  unsigned long long compared;
  double largestError;
  long long largestErrorAt;
  unsigned long long largestErrorWanted;

  /// Of those with a finite error above 0.
  unsigned long long differing;

  /// Of those that are off by less than half. The others are mostly noise, which has no direction.
  unsigned long long slightlyOff;
  unsigned long long tooHigh;
  /// Further from 0 than wanted.
  unsigned long long tooLarge;
  /// The sum of their errors, in units of a notable one.
  double lean;
  /// The bits that are 1 in any of their wanted values, and those that are 0 in any.
  unsigned long long wantedOnes;
  unsigned long long wantedZeros;
};

/// Those of a double.
constexpr int kExponents = 2048;

/// How many finite wanted values other than 0 have each exponent: first of all of them, and then
/// of those that differ.
struct Sizes {
  unsigned long long counts[2 * kExponents];
};

/// A change to the last digits of some floating-point elements.
struct Perturbation {
  ElementType element;
  unsigned long long address;
  long long count;
  unsigned long long mostSteps;
  /// Each gives other random numbers.
  unsigned long long key;
};

/// A buffer that a pointer may lead into.
struct Pointee {
  unsigned long long address;
  unsigned long long bytes;
  /// 1 once such a pointer is found, and 0 until then.
  unsigned long long reached;
};

struct Tally {
  unsigned long long count;
  unsigned long long lowestIndex;
};

}  // namespace kernelpad_layout
