// What Kernelpad's own kernels and the host exchange. Both g++ and NVRTC compile this file.
#pragma once

#define KERNELPAD_OUTPUT_MARK "\x02kernelpad\x03"

namespace kernelpad_layout {

enum class Scalar : long long { Opaque, Signed, Unsigned, Float, BrainFloat };

/// A buffer's element: `components` scalars at its start, and perhaps padding after them.
struct ElementType {
  Scalar scalar;
  long long scalarBytes;
  long long components;
  long long bytes;
};

/// A buffer with fewer than three dimensions has 1 for the leading ones.
struct Shape {
  ElementType element;
  long long planes;
  long long rows;
  long long columns;
};

struct LaunchShape {
  long long grid[3];
  long long block[3];
  long long sharedBytes;
};

/// The argument of the kernels that evaluate a `buffer`, `fill` or `expect` expression.
struct FillJob {
  unsigned long long out;
  /// The address of an array with each buffer's address.
  unsigned long long buffers;
  long long count;
  long long rows;
  long long columns;
  /// Stands for the seed and the buffer's name.
  unsigned long long randomKey;
};

/// Which elements a search is for.
enum class Test : long long {
  Poisoned,
  Marked,
  /// In any bit, from `want`.
  Different,
  MarkedAndDifferent,
  /// Not marked, and further from `want` than the tolerance.
  Wrong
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
  double tolerance;
  /// The root mean square of the finite values in `want`.
  double magnitude;
};

struct Tally {
  unsigned long long count;
  unsigned long long lowestIndex;
};

}  // namespace kernelpad_layout
