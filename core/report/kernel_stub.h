#pragma once

#include <QSet>

#include "core/model/execution.h"

namespace kernelpad {

/// A kernel with no body, which takes the arguments of a launch whose source is not at hand.
struct KernelStub {
  KernelInfo kernel;
  QString text;
  /// The addresses of the buffers whose types are guesses.
  QSet<quint64> guessed;
};

KernelStub stubFor(const CapturedLaunch& launch);

}  // namespace kernelpad
