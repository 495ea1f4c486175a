#pragma once

#include "core/engine/sim/ptx/type.h"

namespace kernelpad::sim {

/// What an Action::Image step does, packed into its mode's variant. The mode's type is that of the
/// results, and its `from` that of the coordinates.
struct ImageAccess {
  enum class Kind : u8 {
    Fetch,
    Gather,
    Query,
    /// Its results are an address in a surface, and whether the plain access that follows is made.
    Locate,
  };
  /// What becomes of coordinates outside a surface.
  enum Outside : u8 { Trap, Clamp, Zero };

  /// With layers, the last source is the layer. A cube map has three coordinates for a direction.
  enum class Form : u8 { Plain, Layered, Cube };

  Kind kind = Kind::Fetch;
  bool surface = false;
  /// How many coordinates it has.
  u8 rank = 0;
  /// The component that is gathered, the axis whose size is asked for, or an Outside.
  u8 detail = 0;
  Form form = Form::Plain;

  u32 packed() const {
    return static_cast<u32>(kind) | static_cast<u32>(surface) << 4 | static_cast<u32>(form) << 8 |
           u32{rank} << 16 | u32{detail} << 24;
  }
  static ImageAccess unpacked(u32 bits) {
    return {static_cast<Kind>(bits & 15), (bits & 16) != 0, static_cast<u8>(bits >> 16),
            static_cast<u8>(bits >> 24), static_cast<Form>(bits >> 8 & 3)};
  }
};

}  // namespace kernelpad::sim
