// How the CUDA driver is told of a buffer's textures, surfaces and tensor maps. Exported programs
// hold this too.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <array>

#include "resources/device/layout.h"

namespace kernelpad_layout {

struct TexelFormat {
  CUarray_format format;
  unsigned channels;
};

/// An element that no texture takes is so many unsigned words to a surface.
inline TexelFormat texelFormatOf(const ElementType& element) {
  const bool natural = element.scalarBytes <= 4 &&
                       (element.scalar == Scalar::Float || element.scalar == Scalar::Signed ||
                        element.scalar == Scalar::Unsigned);
  const long long bytes = natural ? element.scalarBytes : std::min(element.bytes, 4LL);
  const auto channels = static_cast<unsigned>(element.bytes / bytes);
  if (natural && element.scalar == Scalar::Float)
    return {bytes == 2 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT, channels};
  constexpr std::array kSigned{CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16,
                               CU_AD_FORMAT_SIGNED_INT32};
  constexpr std::array kUnsigned{CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16,
                                 CU_AD_FORMAT_UNSIGNED_INT32};
  return {(natural && element.scalar == Scalar::Signed ? kSigned : kUnsigned).at(bytes / 2),
          channels};
}

/// Dimension 0 is the innermost, as CUDA counts. One that the buffer lacks has size `absent`.
inline size_t sideOf(const Shape& shape, long long dimension, size_t absent) {
  const Extents& extents = shape.extents;
  return dimension < extents.rank ? extents.sizes[extents.rank - 1 - dimension] : absent;
}

inline CUDA_ARRAY3D_DESCRIPTOR describeArray(const Shape& shape) {
  const size_t width = sideOf(shape, 0, 0);
  const size_t height = sideOf(shape, 1, 0);
  const size_t depth = sideOf(shape, 2, 0);
  // Each use is allowed wherever the size permits, as a later view may want it.
  constexpr size_t kLongestSide = 32768;
  unsigned uses = height > 0 || width <= kLongestSide ? CUDA_ARRAY3D_SURFACE_LDST : 0;
  if (height > 0 && depth == 0 && std::max(width, height) <= kLongestSide)
    uses |= CUDA_ARRAY3D_TEXTURE_GATHER;
  const TexelFormat texel = texelFormatOf(shape.element);
  return {width, height, depth, texel.format, texel.channels, uses};
}

/// From the buffer to its array, or else back.
inline CUDA_MEMCPY3D describeCopy(const Shape& shape, CUdeviceptr buffer, CUarray array,
                                  bool fromBuffer) {
  CUDA_MEMCPY3D copy{};
  copy.WidthInBytes = copy.srcPitch = copy.dstPitch = sideOf(shape, 0, 1) * shape.element.bytes;
  copy.Height = copy.srcHeight = copy.dstHeight = sideOf(shape, 1, 1);
  copy.Depth = sideOf(shape, 2, 1);
  copy.srcMemoryType = fromBuffer ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_ARRAY;
  copy.dstMemoryType = fromBuffer ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE;
  (fromBuffer ? copy.srcDevice : copy.dstDevice) = buffer;
  (fromBuffer ? copy.dstArray : copy.srcArray) = array;
  return copy;
}

/// With no array, a texture reads the buffer itself.
inline CUDA_RESOURCE_DESC describeResource(const Shape& shape, CUdeviceptr buffer, CUarray array) {
  CUDA_RESOURCE_DESC resource{};
  if (array != nullptr) {
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array;
    return resource;
  }
  const TexelFormat texel = texelFormatOf(shape.element);
  resource.resType = CU_RESOURCE_TYPE_LINEAR;
  size_t bytes = shape.element.bytes;
  for (long long at = 0; at < shape.extents.rank; ++at) bytes *= sideOf(shape, at, 1);
  resource.res.linear = {buffer, texel.format, texel.channels, bytes};
  return resource;
}

struct TextureReading {
  /// Clamp, wrap, mirror or border, counted from 0.
  int addressing;
  bool linear;
  bool normalized;
  bool scaled;
};

inline CUDA_TEXTURE_DESC describeReading(const ElementType& element, TextureReading reading) {
  constexpr std::array kModes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_WRAP,
                              CU_TR_ADDRESS_MODE_MIRROR, CU_TR_ADDRESS_MODE_BORDER};
  CUDA_TEXTURE_DESC description{};
  for (CUaddress_mode& mode : description.addressMode) mode = kModes.at(reading.addressing);
  description.filterMode = reading.linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  if (reading.normalized) description.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (element.scalar != Scalar::Float && !reading.scaled)
    description.flags |= CU_TRSF_READ_AS_INTEGER;
  return description;
}

/// Reductions go by it. Copies need only the size.
inline CUtensorMapDataType tensorTypeOf(const ElementType& element) {
  const Scalar scalar = element.components == 1 ? element.scalar : Scalar::Opaque;
  const bool real = scalar == Scalar::Float;
  const bool negative = scalar == Scalar::Signed;
  if (element.bytes == 1) return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  if (scalar == Scalar::BrainFloat) return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  if (element.bytes == 2)
    return real ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_UINT16;
  if (real)
    return element.bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32 : CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  if (element.bytes == 4)
    return negative ? CU_TENSOR_MAP_DATA_TYPE_INT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  return negative ? CU_TENSOR_MAP_DATA_TYPE_INT64 : CU_TENSOR_MAP_DATA_TYPE_UINT64;
}

/// `encode` is cuTensorMapEncodeTiled. `box` has a size for each dimension, outermost first.
template <class Encode>
auto encodeTensorMap(Encode encode, CUtensorMap& map, const Shape& shape, void* buffer,
                     const long long* box, long long swizzleBytes) {
  const long long rank = shape.extents.rank;
  std::array<cuuint64_t, kMostDimensions> sizes{};
  std::array<cuuint64_t, kMostDimensions> strides{};
  std::array<cuuint32_t, kMostDimensions> boxSizes{};
  std::array<cuuint32_t, kMostDimensions> steps{};
  cuuint64_t stride = shape.element.bytes;
  for (long long at = 0; at < rank; ++at) {
    sizes.at(at) = sideOf(shape, at, 1);
    // The innermost dimension has no stride, so each of these is the next one's.
    strides.at(at) = stride *= sizes.at(at);
    boxSizes.at(at) = static_cast<cuuint32_t>(box[rank - 1 - at]);
    steps.at(at) = 1;
  }
  // CUDA numbers 0, 32, 64 and 128 bytes from 0.
  const auto swizzle = static_cast<CUtensorMapSwizzle>(std::min(swizzleBytes / 32, 3LL));
  return encode(&map, tensorTypeOf(shape.element), static_cast<cuuint32_t>(rank), buffer,
                sizes.data(), strides.data(), boxSizes.data(), steps.data(),
                CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

}  // namespace kernelpad_layout
