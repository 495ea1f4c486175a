#pragma once

#include "core/base/units.h"
#include "core/model/execution.h"

/// Why a launch cannot be captured, on either device. Each is a clause for sentence().
namespace kernelpad::runtime::not_captured {

inline QString images() { return "it uses a texture or a surface"; }

inline QString size(qint64 bytes) {
  return QString("its inputs and outputs have %1, and the limit is %2")
      .arg(units::bytes(bytes), units::bytes(CapturedLaunch::kMostBytes));
}

inline QString pointersIn(const QString& buffer) {
  return buffer + " holds pointers, which would mean nothing in a file";
}

inline QString sentence(const QString& clause) {
  return "This launch cannot become an experiment, because " + clause + '.';
}

}  // namespace kernelpad::runtime::not_captured
