#pragma once

#include <QMap>

#include "core/assembly/listing.h"
#include "core/model/diagnosis.h"

/// Where on a GPU a variant's warps spend their time, by line and by instruction.
namespace kernelpad {

struct Heat {
  /// A smaller share is not worth a bar.
  static constexpr double kLeastShare = 0.005;

  /// Of all the variant's samples, from 0 to 1. Absent without samples.
  std::optional<double> share;
  /// What most of the warps were doing here; else empty.
  QString mainStall;
  /// A cause names it.
  bool guilty = false;
  /// Its causes, stall reasons and counts, a line each.
  QString details;

  bool operator==(const Heat&) const = default;
};

/// By line, from 1. Of the simulator's counts it has only the guilty lines.
QMap<int, Heat> heatOfLines(const Diagnosis& diagnosis);

/// By offset. Empty unless the diagnosis has this function, with this very code.
QMap<qint64, Heat> heatOfInstructions(const Diagnosis& diagnosis, const Listing& listing);

}  // namespace kernelpad
