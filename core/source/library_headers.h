#pragma once

#include <QStringList>

#include "core/source/lexer.h"

/// What takes the place of the headers that only a host compiler can read.
namespace kernelpad {

/// Of the standard library, the operating system or the toolkit, wherever it is installed.
bool isSystemHeader(const QString& name);
/// One of CUDA's that NVRTC can compile.
bool isDeviceHeader(const QString& name);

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
