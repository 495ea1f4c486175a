#pragma once

#include "core/base/fields.h"

namespace kernelpad {

/// How a kernel may see a buffer, other than through a pointer.
enum class ViewKind { Texture, Surface, TensorMap };

/// What a texture gives for coordinates beyond its edges.
enum class Addressing { Clamp, Wrap, Mirror, Border };

struct TextureOptions {
  bool linear = false;
  Addressing addressing = Addressing::Clamp;
  /// Coordinates run from 0 to 1. Wrap and Mirror need this.
  bool normalized = false;
  /// Integers of 8 or 16 bits are read as floats from 0, or -1, to 1. Filtering them needs this.
  bool scaled = false;
  /// It is for tex1Dfetch, which needs another kind of memory than the other reads.
  bool onlyFetched = false;
  /// Its line has no options.
  bool plain = false;

  KERNELPAD_FIELDS(linear, addressing, normalized, scaled, onlyFetched, plain)
};

}  // namespace kernelpad
