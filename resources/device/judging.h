// How one element is judged. A GPU runs this in Kernelpad's own kernels; for the simulator and in
// exported programs the host runs it, on addresses of its own.
#pragma once

#ifdef __CUDACC_RTC__
#include "kernelpad/layout.h"
#define KERNELPAD_ANYWHERE __device__ inline
// Unrolled, these short loops would only be slower to compile.
#define KERNELPAD_SHORT_LOOP _Pragma("unroll 1")
#else
#include <cstring>

#include "resources/device/layout.h"
#define KERNELPAD_ANYWHERE inline
#define KERNELPAD_SHORT_LOOP
#endif

namespace kernelpad_layout {

using Bits = unsigned long long;

constexpr Bits kInfinityBits = 0x7FFull << 52;

template <class To, class From>
KERNELPAD_ANYWHERE To fromBits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// A member of a packed struct may lie at any address.
KERNELPAD_ANYWHERE Bits loadBits(Bits address, long long bytes) {
  if ((address & (bytes - 1)) != 0) {
    Bits bits = 0;
    KERNELPAD_SHORT_LOOP
    while (bytes-- > 0) bits = bits << 8 | *reinterpret_cast<const unsigned char*>(address + bytes);
    return bits;
  }
  if (bytes == 4) return *reinterpret_cast<const unsigned*>(address);
  if (bytes == 8) return *reinterpret_cast<const Bits*>(address);
  if (bytes == 2) return *reinterpret_cast<const unsigned short*>(address);
  return *reinterpret_cast<const unsigned char*>(address);
}

KERNELPAD_ANYWHERE bool isReal(const ElementType& type) { return type.scalar >= Scalar::Float; }

KERNELPAD_ANYWHERE int fractionBitsOf(const ElementType& type) {
  if (type.scalarBytes == 1) return type.scalar == Scalar::FloatE4M3 ? 3 : 2;
  if (type.scalar == Scalar::BrainFloat) return 7;
  if (type.scalarBytes == 2 || type.scalar == Scalar::TensorFloat) return 10;
  return type.scalarBytes == 4 ? 23 : 52;
}

/// Those below the fraction, which may hold anything.
KERNELPAD_ANYWHERE int unusedBitsOf(const ElementType& type) {
  return type.scalar == Scalar::TensorFloat ? 13 : 0;
}

KERNELPAD_ANYWHERE bool mayHoldPointers(const ElementType& type) {
  return type.scalar == Scalar::Opaque ? type.bytes % 8 == 0
                                       : type.scalarBytes == 8 && !isReal(type);
}

KERNELPAD_ANYWHERE Bits signBitOf(const ElementType& type) {
  return 1ull << (8 * type.scalarBytes - 1);
}

KERNELPAD_ANYWHERE Bits unsignedBitsOf(double value) { return fromBits<Bits>(value) << 1 >> 1; }
KERNELPAD_ANYWHERE double sizeOf(double value) { return fromBits<double>(unsignedBitsOf(value)); }
KERNELPAD_ANYWHERE bool isFinite(double value) { return unsignedBitsOf(value) < kInfinityBits; }
KERNELPAD_ANYWHERE bool isNan(double value) { return unsignedBitsOf(value) > kInfinityBits; }

KERNELPAD_ANYWHERE double valueOf(Bits bits, const ElementType& type) {
  if (type.scalar == Scalar::Unsigned) return static_cast<double>(bits);
  if (type.scalar == Scalar::Signed)
    return static_cast<double>(static_cast<long long>((bits ^ signBitOf(type)) - signBitOf(type)));
  if (type.scalarBytes == 4)
    return fromBits<float>(static_cast<unsigned>(bits >> unusedBitsOf(type) << unusedBitsOf(type)));
  if (type.scalarBytes == 8) return fromBits<double>(bits);
  if (type.scalar == Scalar::BrainFloat) return fromBits<float>(static_cast<unsigned>(bits) << 16);
  if (type.scalar == Scalar::FloatE4M3) {
    // It has no infinity, and only the last of its values is a NaN.
    const Bits moved = (bits & 0x80) << 56 | (bits & 0x7F) << 49;
    return (bits & 0x7F) == 0x7F ? fromBits<double>(moved | kInfinityBits)
                                 : fromBits<double>(moved) * 0x1p1016;
  }
  if (type.scalar == Scalar::FloatE5M2) bits <<= 8;
  // A half's exponent and fraction move to a double's places, and the product mends the bias.
  const Bits moved = (bits & 0x8000) << 48 | (bits & 0x7FFF) << 42;
  return (bits & 0x7C00) == 0x7C00 ? fromBits<double>(moved | kInfinityBits)
                                   : fromBits<double>(moved) * 0x1p1008;
}

/// How many steps of the type lie between two finite values.
KERNELPAD_ANYWHERE Bits stepsBetween(Bits one, Bits other, const ElementType& type) {
  const Bits sign = type.scalar == Scalar::Unsigned ? 0 : signBitOf(type) >> unusedBitsOf(type);
  one >>= unusedBitsOf(type);
  other >>= unusedBitsOf(type);
  if (!isReal(type)) {
    one ^= sign;
    other ^= sign;
  } else if (((one ^ other) & sign) != 0) {
    return (one & ~sign) + (other & ~sign);
  }
  return one > other ? one - other : other - one;
}

/// Infinite where only one is a NaN or that infinity. A double cannot tell large integers apart, so
/// they are subtracted first.
KERNELPAD_ANYWHERE double errorOf(Bits gotBits, Bits wantBits, const ElementType& type) {
  if (gotBits == wantBits) return 0;
  if (!isReal(type)) return static_cast<double>(stepsBetween(gotBits, wantBits, type));
  const double got = valueOf(gotBits, type);
  const double want = valueOf(wantBits, type);
  if (isFinite(got) && isFinite(want)) return sizeOf(got - want);
  return isNan(got) && isNan(want) ? 0 : fromBits<double>(kInfinityBits);
}

KERNELPAD_ANYWHERE bool allows(const Allowance& allowance, Bits got, Bits want,
                               const ElementType& type) {
  const double error = errorOf(got, want, type);
  if (error == 0) return true;
  if (!isFinite(error)) return false;
  return error <= allowance.relative * sizeOf(valueOf(want, type)) + allowance.absolute ||
         static_cast<double>(stepsBetween(got, want, type)) <= allowance.ulps;
}

KERNELPAD_ANYWHERE long long offsetOf(const ElementType& type, long long index,
                                      long long component) {
  return index * type.bytes + type.offset + component * type.scalarBytes;
}

KERNELPAD_ANYWHERE Bits scalarAt(Bits address, const ElementType& type, long long index,
                                 long long component) {
  return loadBits(address + offsetOf(type, index, component), type.scalarBytes);
}

KERNELPAD_ANYWHERE bool isSet(Bits flags, long long index) {
  return flags != 0 && loadBits(flags + index, 1) != 0;
}

/// Elements are read in words where their size allows, and in bytes otherwise.
KERNELPAD_ANYWHERE int wordBytes(const ElementType& type) {
  if (type.bytes % 8 == 0) return 8;
  return type.bytes % 4 == 0 ? 4 : 1;
}

KERNELPAD_ANYWHERE bool isPoisoned(const Search& search, long long index) {
  const int step = wordBytes(search.element);
  const Bits word = search.poison * (step == 8 ? 0x1000100010001 : 0x10001);
  const long long start = index * search.element.bytes;
  KERNELPAD_SHORT_LOOP
  for (long long at = start; at < start + search.element.bytes; at += step) {
    const Bits poison = step > 1 ? word : (search.poison >> (at & 1) * 8) & 0xFF;
    if (loadBits(search.got + at, step) != poison) return false;
  }
  return true;
}

/// What a scalar that nothing has written holds.
KERNELPAD_ANYWHERE Bits poisonAt(Bits poison, const ElementType& type, long long offset) {
  if ((offset & 1) != 0) poison = poison >> 8 | (poison & 0xFF) << 8;
  return poison * 0x1000100010001 & ~0ull >> (64 - 8 * type.scalarBytes);
}

KERNELPAD_ANYWHERE bool isPartlyPoisoned(const Search& search, long long index) {
  const ElementType& type = search.element;
  KERNELPAD_SHORT_LOOP
  for (long long component = 0; component < type.components; ++component) {
    const long long at = offsetOf(type, index, component);
    if (loadBits(search.got + at, type.scalarBytes) == poisonAt(search.poison, type, at) &&
        (search.want == 0 ||
         loadBits(search.want + at, type.scalarBytes) == poisonAt(search.earlierPoison, type, at)))
      return true;
  }
  return false;
}

KERNELPAD_ANYWHERE bool isDifferent(const Search& search, long long index) {
  const int step = wordBytes(search.element);
  const long long start = index * search.element.bytes;
  KERNELPAD_SHORT_LOOP
  for (long long at = start; at < start + search.element.bytes; at += step) {
    if (loadBits(search.got + at, step) != loadBits(search.want + at, step)) return true;
  }
  return false;
}

/// Whether a value moves so much with the inputs' last digits that rounding explains its error.
KERNELPAD_ANYWHERE bool isSensitive(const Search& search, Bits got, Bits want, Bits perturbed) {
  const double change = errorOf(perturbed, got, search.element);
  return allows(search.widest, got, want, search.element) && change <= search.largestChange &&
         change >= search.leastChange * errorOf(got, want, search.element) &&
         change >= search.leastShare * sizeOf(valueOf(got, search.element));
}

/// With `perturbed`, a sensitive value does not count as wrong.
KERNELPAD_ANYWHERE bool isWrong(const Search& search, long long index) {
  const ElementType& type = search.element;
  if (isSet(search.marks, index) || isSet(search.excused, index)) return false;
  KERNELPAD_SHORT_LOOP
  for (long long component = 0; component < type.components; ++component) {
    const Bits got = scalarAt(search.got, type, index, component);
    const Bits want = scalarAt(search.want, type, index, component);
    if (allows(search.allowance, got, want, type)) continue;
    if (search.perturbed == 0 ||
        !isSensitive(search, got, want, scalarAt(search.perturbed, type, index, component)))
      return true;
  }
  return false;
}

KERNELPAD_ANYWHERE bool isFound(const Search& search, long long index) {
  const Test test = search.test;
  if (test == Test::Wrong || test == Test::NotWrong)
    return isWrong(search, index) == (test == Test::Wrong);
  if (test == Test::MarkedWrong) return loadBits(search.marks + index, 1) == 2;
  if (test == Test::MarkedOrPartlyPoisoned)
    return isSet(search.marks, index) || isPartlyPoisoned(search, index);
  if (test != Test::Poisoned && test != Test::Different && !isSet(search.marks, index))
    return false;
  if (test == Test::Poisoned || test == Test::MarkedAndPoisoned) return isPoisoned(search, index);
  return test == Test::Marked || isDifferent(search, index);
}

/// A pointer to a buffer's end counts too.
KERNELPAD_ANYWHERE void notePointer(Bits word, Pointee* pointees, long long count) {
  KERNELPAD_SHORT_LOOP
  for (long long at = 0; at < count; ++at) {
    Pointee& pointee = pointees[at];
    if (word - pointee.address <= pointee.bytes && pointee.reached == 0) pointee.reached = 1;
  }
}

/// 1 for an element that is found. A search for wrong ones gives those 2, and keeps the marks.
KERNELPAD_ANYWHERE unsigned char markOf(const Search& search, long long index) {
  if (search.test != Test::Wrong) return isFound(search, index) ? 1 : 0;
  if (isSet(search.marks, index))
    return static_cast<unsigned char>(loadBits(search.marks + index, 1));
  return isWrong(search, index) ? 2 : 0;
}

template <class T>
KERNELPAD_ANYWHERE T largerOf(T one, T other) {
  return one < other ? other : one;
}

KERNELPAD_ANYWHERE void noteError(Summary& summary, double error, long long scalar, Bits wanted) {
  const bool first = summary.compared == 0;
  if (first || error > summary.largestError ||
      (error == summary.largestError && scalar < summary.largestErrorAt)) {
    summary.largestError = error;
    summary.largestErrorAt = scalar;
    summary.largestErrorWanted = wanted;
  }
}

KERNELPAD_ANYWHERE void merge(Summary& summary, const Summary& other) {
  if (other.compared > 0)
    noteError(summary, other.largestError, other.largestErrorAt, other.largestErrorWanted);
  summary.finite += other.finite;
  summary.squares += other.squares;
  summary.largestWanted = largerOf(summary.largestWanted, other.largestWanted);
  summary.compared += other.compared;
  summary.differing += other.differing;
  summary.slightlyOff += other.slightlyOff;
  summary.tooHigh += other.tooHigh;
  summary.tooLarge += other.tooLarge;
  summary.lean += other.lean;
  summary.wantedOnes |= other.wantedOnes;
  summary.wantedZeros |= other.wantedZeros;
}

KERNELPAD_ANYWHERE void noteDifference(Summary& summary, const Search& search, double got,
                                       double want, double error) {
  // So that a few values near 0 do not speak for all.
  constexpr double kMostLean = 8;
  const double notable = search.allowance.relative * sizeOf(want) + search.allowance.absolute;
  ++summary.differing;
  if (2 * error >= sizeOf(want)) return;
  ++summary.slightlyOff;
  summary.tooHigh += got > want ? 1 : 0;
  summary.tooLarge += sizeOf(got) > sizeOf(want) ? 1 : 0;
  summary.lean += error < kMostLean * notable ? error / notable : kMostLean;
  summary.wantedOnes |= fromBits<Bits>(want);
  summary.wantedZeros |= ~fromBits<Bits>(want);
}

/// Adds an element to `summary`, and calls `count` with its places in Sizes::counts. The search's
/// allowance is the error that is notable if it is all one way. Sizes counts a value as differing
/// only beyond the search's `widest`.
template <class Count>
KERNELPAD_ANYWHERE void survey(const Search& search, long long index, Summary& summary,
                               const Count& count) {
  const ElementType& type = search.element;
  const bool written = !isSet(search.marks, index);
  KERNELPAD_SHORT_LOOP
  for (long long component = 0; component < type.components; ++component) {
    const Bits gotBits = scalarAt(search.got, type, index, component);
    const Bits wantBits = scalarAt(search.want, type, index, component);
    const double want = valueOf(wantBits, type);
    const double error = written ? errorOf(gotBits, wantBits, type) : 0;
    if (written) {
      noteError(summary, error, index * type.components + component, wantBits);
      ++summary.compared;
    }
    if (!isFinite(want)) continue;
    ++summary.finite;
    summary.squares += (want * search.scale) * (want * search.scale);
    summary.largestWanted = largerOf(summary.largestWanted, sizeOf(want));
    const bool differs = error > 0 && isFinite(error);
    if (differs) noteDifference(summary, search, valueOf(gotBits, type), want, error);
    if (want == 0) continue;
    const int exponent = static_cast<int>(unsignedBitsOf(want) >> 52);
    count(exponent);
    if (differs && error > search.widest.relative * sizeOf(want) + search.widest.absolute)
      count(kExponents + exponent);
  }
}

/// Moves a value toward 0 by a random number of steps, so that it stays in its range. 0 and 1 are
/// often flags, and stay as they are.
KERNELPAD_ANYWHERE void perturbScalar(const Perturbation& perturbation, long long scalar) {
  const ElementType& type = perturbation.element;
  const Bits address =
      perturbation.address + offsetOf(type, scalar / type.components, scalar % type.components);
  const Bits bits = loadBits(address, type.scalarBytes);
  const double size = sizeOf(valueOf(bits, type));
  if (!isFinite(size) || size == 1 || (bits & ~signBitOf(type)) <= perturbation.mostSteps) return;
  Bits random = (scalar + (perturbation.key << 40) + 1) * 0x9E3779B97F4A7C15ull;
  random = (random ^ (random >> 30)) * 0xBF58476D1CE4E5B9ull;
  random = (random ^ (random >> 27)) * 0x94D049BB133111EBull;
  const Bits moved = bits - ((random >> 32) * (perturbation.mostSteps + 1) >> 32);
  KERNELPAD_SHORT_LOOP
  for (long long at = 0; at < type.scalarBytes; ++at)
    *reinterpret_cast<unsigned char*>(address + at) = static_cast<unsigned char>(moved >> 8 * at);
}

}  // namespace kernelpad_layout
