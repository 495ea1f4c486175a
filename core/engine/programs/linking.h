#pragma once

#include "core/engine/cuda/nvcc.h"
#include "core/model/diagnostic.h"
#include "core/model/target.h"

namespace kernelpad {

struct LinkJob {
  const cuda::Nvcc* nvcc = nullptr;
  /// The paths of the user's objects, in order, and then of Kernelpad's.
  QStringList objects;
  Target target;
  /// From CompilerOptions.
  QStringList programFlags;
  bool simulated = false;
  bool forAnotherMachine = false;
  /// Errors with no place of their own are put in this file.
  QString mainFile;
  /// The code of `call` lines: a shared library for a GPU.
  bool forCalls = false;
};

constexpr const char* kLinkedName = "program";

/// Makes kLinkedName in `folder`, unless it gives errors.
Result<QList<Diagnostic>> linkProgram(const cuda::ScratchFolder& folder, const LinkJob& job);

/// Fails if the log of a compile or a link shows that one of NVIDIA's libraries is not installed.
Result<void> checkLibrariesFound(const QByteArray& log);

/// The path of the object that every program is linked with. For the simulator it holds the
/// stand-in for the CUDA runtime, which is compiled with this nvcc's headers the first time.
Result<QString> supportObject(const cuda::Nvcc& nvcc, bool simulated,
                              const QStringList& programFlags);
/// Changes whenever that object would.
QByteArray supportKey(const cuda::Nvcc& nvcc, bool simulated, const QStringList& programFlags);

}  // namespace kernelpad
