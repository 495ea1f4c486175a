#pragma once

#include "wire.h"

/// The stand-in for the CUDA runtime. The tracer, which watches a program on a GPU, shares this
/// file, crashes.h and host_blocks.h.
namespace kernelpad_runtime {

namespace wire = kernelpad_wire;
using wire::Address;
using wire::Size;

inline Address addressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline void* pointerTo(Address address) { return reinterpret_cast<void*>(address); }

/// An object that is made at its first use and never destroyed, since a program's own global
/// objects may call the runtime as they are made and as they go.
template <class T>
T& lasting() {
  static auto* object = new T();
  return *object;
}

}  // namespace kernelpad_runtime
