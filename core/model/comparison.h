#pragma once

#include <QList>
#include <QString>

#include "core/base/fields.h"

namespace kernelpad {

enum class Change { Unclear, Faster, Slower };

/// A variant's time against a baseline's.
struct Comparison {
  /// The baseline's.
  QString variant;
  Change change = Change::Unclear;
  /// This time over the baseline's, with the ends of its 99 % confidence interval.
  double ratio = 1;
  double lowRatio = 1;
  double highRatio = 1;
  double baselineMicroseconds = 0;
  /// In each, both were timed. 0 if the baseline's time is one that was stored.
  qint64 rounds = 0;
  bool sameSizes = true;
  /// False if the baseline is only the last try.
  bool pinned = true;
  /// Why there are no figures, as a sentence; else empty.
  QString failure;

  KERNELPAD_FIELDS(variant, change, ratio, lowRatio, highRatio, baselineMicroseconds, rounds,
                   sameSizes, pinned, failure)
};

/// Judges rounds in which both sides were timed one after the other, so that what drifts, such as
/// a clock, bears on both alike.
class PairedRounds {
 public:
  /// Neither is empty.
  void add(const QList<double>& microseconds, const QList<double>& baselineMicroseconds);
  /// `milliseconds` is what the rounds have taken on the host's clock.
  bool wantsMore(double milliseconds) const;
  /// After at least one round.
  Comparison outcome() const;

 private:
  /// The least ratio that counts as a change.
  double threshold() const;

  QList<double> ratios_;
  QList<double> baseline_;
};

}  // namespace kernelpad
