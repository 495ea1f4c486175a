#pragma once

#include <span>

#include "core/engine/sim/machine/step.h"

namespace kernelpad::sim {

/// The lanes of an access that land in one buffer, in shared memory, or in their stacks.
struct Piece {
  Space space;
  Mask lanes;
  /// What the lanes' offsets count from.
  ByteView bytes;
  /// Null outside global and constant memory.
  const Region* region;
};

/// Where each lane's access lands, all of it within bounds and aligned.
struct Located {
  /// Generic.
  Row addresses;
  Offsets offsets;
  Mask global = 0;
  Mask shared = 0;
  /// There is one piece, and even the lanes that take no part have offsets within it.
  bool whole = false;
  int pieceCount = 0;
  std::array<Piece, kLanes> allPieces;

  std::span<const Piece> pieces() const { return std::span(allPieces).first(pieceCount); }
  const Piece& pieceOf(int lane) const {
    const Piece* piece = allPieces.data();
    while (!hasLane(piece->lanes, lane)) ++piece;
    return *piece;
  }
  u8* data(int lane) const { return pieceOf(lane).bytes.data + offsets[lane]; }
  u8* states(int lane) const { return pieceOf(lane).bytes.states + offsets[lane]; }
  /// Joins the lanes to the piece that they lie in.
  void add(const Piece& piece);
};

struct Reach {
  Space space = Space::Generic;
  u32 bytes = 0;
  /// Of one component, which messages count in where an array's type is unknown.
  u32 unit = 0;
  bool writes = false;
  /// Defaults to `bytes`.
  u32 alignment = 0;
};

/// Turns the step's lanes of `base` plus `offset` into host memory, or ends the launch.
/// This is the only way from a simulated address to a host's.
void locate(const Step& step, Operand base, u64 offset, const Reach& reach, Located& located);
void locate(const Step& step, const Row& bases, const Reach& reach, Located& located);

/// Ends the launch for an access that is wrong however the source is compiled.
[[noreturn]] void failAsWritten(const Step& step, int lane, const QString& what);

/// What lies at a generic address: "a[12]".
QString placeName(const Step& step, u64 address, u32 unit);
/// The buffer, variable or shared array at a generic address: "a".
QString arrayName(const Step& step, u64 address);

}  // namespace kernelpad::sim
