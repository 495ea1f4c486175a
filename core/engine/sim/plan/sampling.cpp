#include "core/engine/sim/plan/sampling.h"

#include <cmath>

#include "core/engine/sim/arithmetic/formats.h"

namespace kernelpad::sim {
namespace {

using TexelScalar = kernelpad_layout::Scalar;

constexpr int kWhole = 256;

/// A coordinate in elements.
double unnormalized(const Image& image, float coordinate, int axis) {
  constexpr double kFarOutside = 0x1p30;
  const bool number = std::isnormal(coordinate) || std::isinf(coordinate);
  const double value = number ? std::clamp<double>(coordinate, -kFarOutside, kFarOutside) : 0;
  if (!image.request().texture.normalized) return value;
  // It is cut to a fixed point before it is multiplied by the size.
  const i64 size = image.sizes()[axis];
  const int bits =
      std::clamp(static_cast<int>(std::bit_width(static_cast<u64>(size - 1))) + 8, 21, 23);
  return std::ldexp(std::floor(std::ldexp(value, bits)), -bits) * static_cast<double>(size);
}

/// Negative for the border.
i64 addressedIndex(i64 index, i64 size, Addressing addressing) {
  if (addressing == Addressing::Clamp) return std::clamp<i64>(index, 0, size - 1);
  if (addressing == Addressing::Border) return index < size ? index : -1;
  const i64 period = addressing == Addressing::Wrap ? size : 2 * size;
  const i64 within = (index % period + period) % period;
  return within < size ? within : period - 1 - within;
}

u64 texelAddress(const Image& image, std::array<i64, 3> place,
                 const std::array<Addressing, 3>& addressing) {
  for (int axis = 0; axis < 3; ++axis) {
    place[axis] = addressedIndex(place[axis], image.sizes()[axis], addressing[axis]);
    if (place[axis] < 0) return 0;
  }
  return image.rowAddress(place[1], place[2]) + place[0] * image.request().shape.element.bytes;
}

/// Tap number `corner` has the further element on each axis whose bit it has. A texture of one
/// dimension is a single row that is sampled at y = 0, and so takes half of a border.
Taps tapsAround(const Image& image, const std::array<float, 3>& coordinates, bool filters) {
  const std::array<Addressing, 3>& addressing = image.layout().addressing;
  std::array<i64, 3> first{};
  Taps taps{{Tap{0, kWhole}}, image.rank() == 3 ? 8 : 4};
  int split = 0;
  for (const int axis : {2, 0, 1}) {
    if (1 << axis >= taps.count) continue;
    double place = unnormalized(image, coordinates[axis], axis) - 0.5;
    if (filters && addressing[axis] == Addressing::Clamp)
      place = std::clamp(place, 0.0, static_cast<double>(image.sizes()[axis] - 1));
    const auto fixed = static_cast<i64>(std::floor(place * kWhole + 0.5));
    const auto fraction = static_cast<int>(fixed & 255);
    first[axis] = fixed >> 8;
    for (int corner = 0; corner < taps.count; ++corner) {
      if ((corner & ~split) != 0) continue;
      Tap& near = taps.all[corner];
      const int half = axis == 1 && corner % 2 == 0 ? 127 : 128;
      Tap& further = taps.all[corner | 1 << axis] = {0, (near.weight * fraction + half) >> 8,
                                                     near.used && (fraction != 0 || !filters)};
      near.weight -= further.weight;
    }
    split |= 1 << axis;
  }
  for (int corner = 0; corner < taps.count; ++corner) {
    if (!taps.all[corner].used) continue;
    taps.all[corner].address = texelAddress(
        image, {first[0] + (corner & 1), first[1] + (corner >> 1 & 1), first[2] + (corner >> 2)},
        addressing);
  }
  return taps;
}

Type typeOfTexel(const Image& image) {
  const kernelpad_layout::ElementType& element = image.request().shape.element;
  Type::Kind kind =
      element.scalar == TexelScalar::Signed ? Type::Kind::Signed : Type::Kind::Unsigned;
  if (element.scalar == TexelScalar::Float) kind = Type::Kind::Float;
  return {kind, static_cast<u8>(8 * element.scalarBytes)};
}

u32 scaledToOne(i64 value, Type type) {
  const auto largest = static_cast<double>(type.isSigned() ? type.topBit() - 1 : type.mask());
  return static_cast<u32>(floatBits(std::max(static_cast<double>(value) / largest, -1.0), kF32));
}

/// The result has 16 bits before it becomes a float.
u32 filteredIntegers(Type type, const Taps& taps, const std::array<u64, 8>& bits) {
  i64 sum = 0;
  for (int tap = 0; tap < taps.count; ++tap)
    sum += taps.all[tap].weight * static_cast<i64>(type.extend(bits[tap]));
  if (type.bits == 8 && type.isSigned())
    return scaledToOne(sum + (((sum >> 4) * 257 + 1024) >> 11), {type.kind, 16});
  return scaledToOne((sum * (type.bits == 8 ? 257 : 1) + 128) >> 8, {type.kind, 16});
}

/// Each plane of four is added in fixed point, with four bits more than its largest value has.
double weighedPlanes(Type type, const Taps& taps, const std::array<double, 8>& values) {
  const int digits = type.bits == 16 ? 11 : 24;
  const int lowest = type.bits == 16 ? -14 : -126;
  std::array<double, 2> sums{};
  std::array<int, 2> exponents{lowest, lowest};
  for (int tap = 0; tap < taps.count; ++tap) {
    if (taps.all[tap].weight != 0 && values[tap] != 0)
      exponents[tap / 4] = std::max(exponents[tap / 4], std::ilogb(values[tap]));
  }
  for (int tap = 0; tap < taps.count; ++tap) {
    const int unit = exponents[tap / 4] - digits - 3;
    sums[tap / 4] +=
        std::ldexp(taps.all[tap].weight * std::trunc(std::ldexp(values[tap], -unit)), unit - 8);
  }
  if (taps.count == 4) return sums[0];
  // The two planes are aligned in steps of four bits.
  const int unit = ((std::max(exponents[0], exponents[1]) + 3) & ~3) - digits - 14;
  return std::ldexp(std::floor(std::ldexp(sums[0], -unit)) + std::floor(std::ldexp(sums[1], -unit)),
                    unit);
}

u32 filteredFloats(Type type, const Taps& taps, const std::array<u64, 8>& bits) {
  const auto normal = [type](u64 value) { return type == kF32 ? flushed(value, type) : value; };
  std::array<double, 8> values{};
  // An infinity or a NaN counts however small its weight is, and only negative zeros give one.
  double plain = -0.0;
  bool zeros = true;
  for (int tap = 0; tap < taps.count; ++tap) {
    if (!taps.all[tap].used) continue;
    values[tap] = floatValue(normal(bits[tap]), type);
    plain += values[tap];
    zeros = zeros && values[tap] == 0;
  }
  if (std::isnan(plain)) return type == kF32 ? 0x7fffffff : 0x7fffe000;
  const double sum = zeros || std::isinf(plain) ? plain : weighedPlanes(type, taps, values);
  return static_cast<u32>(
      floatBits(floatValue(normal(floatBits(sum, type, Rounding::NearestAway)), type), kF32));
}

}  // namespace

Taps tapsAt(const Image& image, const std::array<float, 3>& coordinates) {
  const TextureOptions& options = image.request().texture;
  if (options.linear) return tapsAround(image, coordinates, true);
  std::array<i64, 3> place{};
  for (int axis = 0; axis < image.rank(); ++axis)
    place[axis] = static_cast<i64>(std::floor(unnormalized(image, coordinates[axis], axis)));
  return {{Tap{texelAddress(image, place, image.layout().addressing), kWhole}}, 1};
}

Taps tapsAt(const Image& image, const std::array<i64, 3>& coordinates) {
  using enum Addressing;
  return {{Tap{texelAddress(image, coordinates, {Border, Border, Border}), kWhole}}, 1};
}

Taps inLayer(const Image& image, Taps taps, i64 layer) {
  // The hardware takes the layer as unsigned.
  const i64 last = image.layout().layers - 1;
  const u64 offset =
      image.rowAddress(0, layer < 0 ? last : std::min(layer, last)) - image.rowAddress(0, 0);
  for (Tap& tap : taps.all)
    if (tap.address != 0) tap.address += offset;
  return taps;
}

Taps tapsOnCube(const Image& image, const std::array<float, 3>& direction) {
  const auto [x, y, z] = direction;
  int axis = 2;
  if (std::abs(y) > std::abs(z)) axis = 1;
  if (std::abs(x) > std::abs(direction[axis])) axis = 0;
  const int face = 2 * axis + (direction[axis] < 0 ? 1 : 0);
  const std::array<std::array<float, 2>, 6> onFaces{
      {{-z, -y}, {z, -y}, {x, z}, {x, -z}, {x, -y}, {-x, -y}}};
  const auto scaled = [&](float along) { return (along / std::abs(direction[axis]) + 1) / 2; };
  return inLayer(
      image, tapsAt(image, std::array{scaled(onFaces[face][0]), scaled(onFaces[face][1]), 0.0F}),
      face);
}

Taps gatheredTaps(const Image& image, const std::array<float, 3>& coordinates) {
  const Taps around = tapsAround(image, coordinates, false);
  return {{around.all[2], around.all[3], around.all[1], around.all[0]}, 4};
}

bool yieldsFloats(const Image& image) {
  const ViewRequest& request = image.request();
  return request.texture.scaled || request.shape.element.scalar == TexelScalar::Float;
}

u32 fetchedValue(const Image& image, u64 bits) {
  const Type type = typeOfTexel(image);
  if (type == kF16) {
    const double value = floatValue(bits, kF16);
    return static_cast<u32>(std::isnan(value)
                                ? (bits & 0x8000U) << 16 | 0x7f800000U | (bits & 0x3ffU) << 13
                                : floatBits(value, kF32));
  }
  if (type.isFloat() || !image.request().texture.scaled) return static_cast<u32>(type.extend(bits));
  return scaledToOne(static_cast<i64>(type.extend(bits)), type);
}

u32 gatheredValue(const Image& image, u64 bits) {
  if (!image.request().texture.scaled) return fetchedValue(image, bits);
  return filteredIntegers(typeOfTexel(image), {{Tap{0, kWhole}}, 1}, {bits});
}

u32 filteredValue(const Image& image, const Taps& taps, const std::array<u64, 8>& bits) {
  const Type type = typeOfTexel(image);
  return type.isFloat() ? filteredFloats(type, taps, bits) : filteredIntegers(type, taps, bits);
}

}  // namespace kernelpad::sim
