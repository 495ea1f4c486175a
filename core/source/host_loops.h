#pragma once

#include "core/source/host_steps.h"

namespace kernelpad {

/// The variable of a loop of the host code that goes up or down to a bound.
struct HostCounter {
  enum class Change {
    Adds,
    /// It doubles or halves.
    Shifts,
    /// It is divided and rounded up until it is 1, as in the passes of a reduction.
    Shrinks
  };

  HostVariable variable;
  HostVariable bound;
  /// The values of its first round, of the bound if that is known, and of what is added or divides.
  QString start;
  std::optional<QString> end;
  QString each = "1";
  Change change = Change::Adds;
  bool rises = true;
  bool reachesBound = false;
  bool real = false;
  /// It is declared before the loop, and so is there after it.
  bool outlivesLoop = false;

  /// Absent for any other loop.
  static std::optional<HostCounter> of(const HostStep& loop, HostValues host);

  /// Whether it is 0, 1, 2 and so on.
  bool isPlain() const { return change == Change::Adds && rises && start == "0" && each == "1"; }
  /// Expressions for how often the loop runs, which needs `end`, and for the value after some
  /// rounds.
  QString rounds() const;
  QString valueAfter(const QString& count) const;
};

/// The names of the variables that keep a change from one round of the loop to the next.
NameSet carriedBy(const HostStep& loop);

}  // namespace kernelpad
