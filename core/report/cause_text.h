#pragma once

#include "core/analysis/waste.h"

namespace kernelpad {

/// Sets the diagnosis's summary and causes. `text` is that of the file which ran on `device`.
void explain(const Judgement& judgement, const QString& text, const DeviceInfo& device,
             Diagnosis& diagnosis);

}  // namespace kernelpad
