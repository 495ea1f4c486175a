#include "core/engine/sim/plan/sampling.h"

#include <cmath>

#include "core/engine/sim/arithmetic/formats.h"

namespace kernelpad::sim {
namespace {

using TexelScalar = kernelpad_layout::Scalar;

constexpr int kWhole = 256;

/// A coordinate in elements.
double unnormalized(const Image& image, float coordinate, int axis) {
  constexpr double kFarOutside = 0x1p40;
  const double scale = image.request().texture.normalized ? image.sizes()[axis] : 1;
  return std::isnan(coordinate) ? 0 : std::clamp(coordinate * scale, -kFarOutside, kFarOutside);
}

/// Negative for the border.
i64 addressedIndex(i64 index, i64 size, Addressing addressing) {
  if (addressing == Addressing::Clamp) return std::clamp<i64>(index, 0, size - 1);
  if (addressing == Addressing::Border) return index < size ? index : -1;
  const i64 period = addressing == Addressing::Wrap ? size : 2 * size;
  const i64 within = (index % period + period) % period;
  return within < size ? within : period - 1 - within;
}

u64 texelAddress(const Image& image, std::array<i64, 3> place, Addressing addressing) {
  for (int axis = 0; axis < image.rank(); ++axis) {
    place[axis] = addressedIndex(place[axis], image.sizes()[axis], addressing);
    if (place[axis] < 0) return 0;
  }
  return image.rowAddress(place[1], place[2]) + place[0] * image.request().shape.element.bytes;
}

/// Tap number `corner` has the further element on each axis whose bit it has.
Taps tapsAround(const Image& image, const std::array<float, 3>& coordinates) {
  std::array<i64, 3> first{};
  Taps taps{{Tap{0, kWhole}}, 1};
  for (int axis = 0; axis < image.rank(); ++axis) {
    const auto fixed = static_cast<i64>(
        std::floor((unnormalized(image, coordinates[axis], axis) - 0.5) * kWhole + 0.5));
    first[axis] = fixed >> 8;
    for (int corner = 0; corner < taps.count; ++corner) {
      const int further = (taps.all[corner].weight * static_cast<int>(fixed & 255) + 128) >> 8;
      taps.all[corner].weight -= further;
      taps.all[corner + taps.count].weight = further;
    }
    taps.count *= 2;
  }
  for (int corner = 0; corner < taps.count; ++corner)
    taps.all[corner].address = texelAddress(
        image, {first[0] + (corner & 1), first[1] + (corner >> 1 & 1), first[2] + (corner >> 2)},
        image.request().texture.addressing);
  return taps;
}

}  // namespace

Taps tapsAt(const Image& image, const std::array<float, 3>& coordinates) {
  const TextureOptions& options = image.request().texture;
  if (options.linear) {
    Taps taps = tapsAround(image, coordinates);
    for (Tap& tap : taps.all)
      if (tap.weight == 0) tap.address = 0;
    return taps;
  }
  std::array<i64, 3> place{};
  for (int axis = 0; axis < image.rank(); ++axis)
    place[axis] = static_cast<i64>(std::floor(unnormalized(image, coordinates[axis], axis)));
  return {{Tap{texelAddress(image, place, options.addressing), kWhole}}, 1};
}

Taps tapsAt(const Image& image, const std::array<i64, 3>& coordinates) {
  return {{Tap{texelAddress(image, coordinates, Addressing::Border), kWhole}}, 1};
}

Taps gatheredTaps(const Image& image, const std::array<float, 3>& coordinates) {
  const Taps around = tapsAround(image, coordinates);
  return {{around.all[2], around.all[3], around.all[1], around.all[0]}, 4};
}

bool yieldsFloats(const Image& image) {
  const ViewRequest& request = image.request();
  return request.texture.scaled || request.shape.element.scalar == TexelScalar::Float;
}

u32 fetchedValue(const Image& image, u64 bits) {
  const kernelpad_layout::ElementType& element = image.request().shape.element;
  if (element.scalar == TexelScalar::Float)
    return static_cast<u32>(element.scalarBytes == 2 ? floatBits(floatValue(bits, kF16), kF32)
                                                     : bits);
  const Type type{element.scalar == TexelScalar::Signed ? Type::Kind::Signed : Type::Kind::Unsigned,
                  static_cast<u8>(8 * element.scalarBytes)};
  if (!image.request().texture.scaled) return static_cast<u32>(type.extend(bits));
  const auto largest = static_cast<double>(type.isSigned() ? type.topBit() - 1 : type.mask());
  const auto value = static_cast<double>(static_cast<i64>(type.extend(bits)));
  return static_cast<u32>(floatBits(std::max(value / largest, -1.0), kF32));
}

u32 filteredValue(const Image& image, const Taps& taps, const std::array<u64, 8>& bits) {
  double sum = 0;
  for (int tap = 0; tap < taps.count; ++tap)
    sum += taps.all[tap].weight * floatValue(fetchedValue(image, bits[tap]), kF32);
  return static_cast<u32>(floatBits(sum / kWhole, kF32));
}

}  // namespace kernelpad::sim
