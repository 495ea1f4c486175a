#pragma once

#include <QByteArrayList>

namespace kernelpad {

/// What a kernel's code, and that of the functions which it names, can get at without a pointer.
struct PtxReach {
  bool hasKernel = false;
  /// The symbols of __device__ and __constant__ variables, in the module's order.
  QByteArrayList variables;
  /// It reads or writes a texture or a surface.
  bool usesImages = false;
};

/// If the module lacks the kernel, this is what all of it can reach.
PtxReach reachOf(const QByteArray& ptx, const QByteArray& kernel);

}  // namespace kernelpad
