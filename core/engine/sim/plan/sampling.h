#pragma once

#include "core/engine/sim/plan/image.h"

/// Which elements a texture fetch reads, and what it makes of them, as a GPU's texture unit does.
/// NVIDIA documents only that weights have 8 bits. The rest follows what an H200 returned.
namespace kernelpad::sim {

/// One of the elements of a fetch.
struct Tap {
  /// 0 for one in the border, or one that is not used.
  u64 address = 0;
  /// Out of 256. A small one may have been rounded to 0.
  int weight = 0;
  /// False if the coordinates lie exactly on its neighbour.
  bool used = true;
};

struct Taps {
  std::array<Tap, 8> all;
  int count = 0;
};

Taps tapsAt(const Image& image, const std::array<float, 3>& coordinates);
/// For integer coordinates, to which no option applies.
Taps tapsAt(const Image& image, const std::array<i64, 3>& coordinates);
/// The same taps in another layer than the first.
Taps inLayer(const Image& image, Taps taps, i64 layer);
/// Filtering stays within one face, at whose edges the texture's addressing applies.
Taps tapsOnCube(const Image& image, const std::array<float, 3>& direction);
/// The four around a point, in the order of tld4's results.
Taps gatheredTaps(const Image& image, const std::array<float, 3>& coordinates);

/// Whether a fetch gives floats, and not integers.
bool yieldsFloats(const Image& image);
/// One scalar of an element, as a fetch without filtering returns it.
u32 fetchedValue(const Image& image, u64 bits);
/// The same for tld4, whose scaled integers pass through the filter.
u32 gatheredValue(const Image& image, u64 bits);
/// The same of all the taps, filtered.
u32 filteredValue(const Image& image, const Taps& taps, const std::array<u64, 8>& bits);

}  // namespace kernelpad::sim
