#pragma once

#include "core/engine/sim/ptx/pointer_flow.h"
#include "core/model/execution.h"

/// What a kernel's code shows of the memory of its captured launch, on either device.
namespace kernelpad::runtime {

/// The buffers that it may write and never reads. They are filled with wire::kUnwrittenByte before
/// the launch. Otherwise an edit could drop any store of a value that happened to be there already.
QList<qsizetype> pureOutputsOf(const CapturedLaunch& launch, const sim::ptx::PointerUse& use);

/// For CapturedLaunch::rangeEnds.
QList<qsizetype> rangeEndsOf(const CapturedLaunch& launch, const sim::ptx::PointerUse& use);

}  // namespace kernelpad::runtime
