#pragma once

#include "core/model/result.h"

namespace kernelpad {

/// The findings in a log of compute-sanitizer's, each line and kind once. Addresses are put as
/// elements of the `buffers` that they are near.
QList<Fault> parseSanitizerLog(const QString& log, const QString& sourceName,
                               const QList<BufferInfo>& buffers);

}  // namespace kernelpad
