#pragma once

#include <algorithm>

#include "core/engine/sim/ptx/type.h"

namespace kernelpad::sim {

/// How a matrix of D = A * B + C is spread over a warp's registers.
///
/// PTX defines this for mma and leaves it open for wmma, which takes the same rule here: each
/// register holds a tile of 8 rows or columns, and four neighbouring lanes share one of those.
struct Fragment {
  enum class Role : u8 { A, B, Accumulator };

  struct Cell {
    int row = 0;
    int column = 0;
  };

  Role role = Role::A;
  Type type;
  int rows = 0;
  int columns = 0;

  int perRegister() const { return std::max(1, 32 / type.bits); }
  int perLane() const { return rows * columns / kLanes; }
  int registers() const { return perLane() / perRegister(); }

  /// Where one of a lane's elements lies in the matrix.
  Cell cell(int lane, int element) const {
    const int run = role == Role::Accumulator ? 2 : perRegister();
    const int tile = element / run;
    const int along = lane % 4 * run + element % run;
    if (role == Role::B) {
      const int tiles = rows / (4 * run);
      return {along + tile % tiles * 4 * run, lane / 4 + tile / tiles * 8};
    }
    const int tiles = rows / 8;
    return {lane / 4 + tile % tiles * 8, along + tile / tiles * 4 * run};
  }
};

/// In memory, lane 8m + r has row r of matrix m, as eight halves in two registers. As a fragment,
/// each matrix is one register.
enum Dealing : u8 { Transposes = 1, FromRows = 2, ToRows = 4 };

/// The instruction's sources are the registers of a, b and c, and its results those of d.
struct MatrixProduct {
  Fragment a;
  Fragment b;
  Fragment c;
  Fragment d;
  bool saturate = false;
};

}  // namespace kernelpad::sim
