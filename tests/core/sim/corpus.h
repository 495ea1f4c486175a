#pragma once

#include <QStringList>

#include "core/model/compilation.h"
#include "tests/core/sim/direct_run.h"

/// The kernels in tests/data/kernels. corpus.cuh there says how they are written.
namespace kernelpad::test {

struct CorpusKernel {
  QString file;
  DirectLaunch launch;
  /// Above 0, the output is floats, each within this share of 1 plus its size.
  double tolerance = 0;
};

QList<CorpusKernel> corpusKernels();
/// For compute capability 8.0. Each file is compiled once.
const Compilation& compiledCorpusFile(const QString& file, bool secondPass = false);
DirectOutcome runCorpusKernel(Device& device, const CorpusKernel& kernel, bool secondPass = false);

}  // namespace kernelpad::test
