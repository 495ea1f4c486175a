#pragma once

#include <QStringList>

#include "core/source/lexer.h"

/// What takes the place of the headers that only a host compiler can read.
namespace kernelpad {

/// Of the standard library, the operating system or the toolkit, wherever it is installed.
bool isSystemHeader(const QString& name);
/// One of CUDA's that NVRTC can compile.
bool isDeviceHeader(const QString& name);

/// One of PyTorch's, for all of which one header of Kernelpad's stands in.
bool isTorchHeader(const QString& name);
constexpr const char* kTorchStandIn = "kernelpad/torch.cuh";

/// Whether `folder` holds a library that is written for NVRTC too, as CUTLASS is, and `name` is
/// one of its headers for device code. Such headers are compiled as they are.
bool isLibraryHeader(const QString& folder, const QString& name);
/// A comment that differs once any header in these folders has changed.
QByteArray stampOfLibraries(const QStringList& folders);

/// The words of a file's device code.
struct UsedNames {
  NameSet all;
  /// Those written after "std::" and "thrust::".
  NameSet ofStd;
  NameSet ofThrust;
  /// Those that the files declare themselves.
  NameSet declared;
  bool usesNamespaceStd = false;
};

/// A header that declares just what the device code uses of the headers in `leftOut`, from their
/// counterparts in `cudaFolders`. Including them all would take seconds.
QByteArray standInsFor(const UsedNames& used, const QStringList& leftOut,
                       const QStringList& cudaFolders);

}  // namespace kernelpad
