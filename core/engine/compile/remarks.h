#pragma once

#include "core/assembly/ptx_outline.h"
#include "core/model/compilation.h"
#include "core/source/device_code.h"

/// What Kernelpad has to say of a file, and the compiler has not.
namespace kernelpad {

/// Notes on what was left out: the host code, and each header that was not found.
QList<Diagnostic> remarksOn(const SourceSet& sources, const DeviceCode& code);
/// Likewise where nvcc has read the host code too.
QList<Diagnostic> remarksOnWhole(const SourceFile& file, const DeviceCode& code);
/// For a file with no kernel: why its device functions show no code.
QList<Diagnostic> remarkOnNoKernel(const SourceSet& sources);

/// A warning, with its fix, for each line on which a literal such as 0.5 takes floats to double
/// precision and back.
QList<Diagnostic> findAccidentalDoubles(const QByteArray& ptx, const PtxOutline& outline,
                                        const SourceFile& file);

QList<TextRange> rangesOf(const QList<SourceSpan>& spans, const SourceFile& file);

}  // namespace kernelpad
