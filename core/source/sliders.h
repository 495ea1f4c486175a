#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

/// A `let` whose value is one number, which can be dragged.
struct Slider {
  QString name;
  /// Of the number with its sign. In "1 << 20" that is the 20.
  SourceSpan span;
  double value = 0;
  double low = 0;
  double high = 0;
  /// The ends come from a comment on the line, such as "// 1 to 500", and not from the value.
  bool bounded = false;
  bool integer = false;
  /// What stands before the number in the value, such as "1 << ", and after it, such as "f".
  QString prefix;
  QString suffix;

  /// The steps from `low` to `high`, each of a round size.
  int steps() const;
  int positionOf(double number) const;
  /// The literal at a position, of the same type as the one in the file.
  QString literalAt(int position) const;
};

/// Of "simulated ? A : B" the side that is in use, and of any other value the whole.
Tokens sideInUse(Tokens value, bool simulated);

QList<Slider> slidersOf(const SourceFile& file, bool simulated);

}  // namespace kernelpad
