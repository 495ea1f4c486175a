// Textures, surfaces and tensor maps.

#include <cuda.h>

#include <algorithm>

#include "operation.h"

namespace kernelpad_runtime {
namespace {

cudaError_t describeResource(const char* function, const cudaResourceDesc& resource,
                             wire::MakeImage& image) {
  cudaChannelFormatDesc format{};
  if (resource.resType == cudaResourceTypeArray) {
    cudaArray_const_t array = resource.res.array.array;
    if (!isAlive(array))
      return failed(function, cudaErrorInvalidResourceHandle,
                    "the array was never allocated, or is freed");
    const bool layered = (array->flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
    format = array->format;
    image = {array->address,
             array->rowBytes(),
             array->extent.width,
             array->extent.height,
             layered ? 0 : array->extent.depth,
             layered ? array->extent.depth : 0};
    image.cube = (array->flags & cudaArrayCubemap) != 0;
  } else if (resource.resType == cudaResourceTypePitch2D) {
    const auto& rows = resource.res.pitch2D;
    format = rows.desc;
    image = {addressOf(rows.devPtr), rows.pitchInBytes, rows.width, rows.height};
  } else if (resource.resType == cudaResourceTypeLinear) {
    const auto& run = resource.res.linear;
    format = run.desc;
    const size_t element = std::max<size_t>(cudaArray{0, format}.elementBytes(), 1);
    image = {addressOf(run.devPtr), run.sizeInBytes, run.sizeInBytes / element};
    image.linearMemory = true;
  } else {
    return unsupported(function, "mipmaps");
  }
  if (format.f > cudaChannelFormatKindNone) return unsupported(function, "this channel format");
  image.scalar = static_cast<wire::MakeImage::Scalar>(format.f);
  image.scalarBytes = format.x / 8;
  for (const int bits : {format.x, format.y, format.z, format.w}) image.components += bits != 0;
  return cudaSuccess;
}

cudaError_t makeImage(const char* function, const wire::MakeImage& image,
                      unsigned long long* object) {
  Size made = 0;
  if (const cudaError_t error = ask(function, image, &made)) return error;
  return give(object, made);
}

cudaError_t findDriverFunction(const char* function, const char* name, void** address,
                               cudaDriverEntryPointQueryResult* status) {
  if (std::strcmp(name, "cuTensorMapEncodeTiled") != 0) return unsupported(function, name);
  if (status != nullptr) *status = cudaDriverEntryPointSuccess;
  return give(address, reinterpret_cast<void*>(&::cuTensorMapEncodeTiled));
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* texture,
                                    const cudaResourceViewDesc* view) {
  if (resource == nullptr || texture == nullptr) return noted(cudaErrorInvalidValue);
  if (view != nullptr || texture->sRGB != 0)
    return unsupported(__func__, "resource views or sRGB textures");
  wire::MakeImage image{};
  if (const cudaError_t error = describeResource(__func__, *resource, image)) return error;
  const bool floats = image.scalar == wire::MakeImage::Scalar::Float;
  image.scaled = texture->readMode == cudaReadModeNormalizedFloat && !floats;
  if (image.scaled && image.scalarBytes > 2)
    return failed(__func__, cudaErrorInvalidNormSetting,
                  "only integers of 8 or 16 bits can be read as floats");
  if (image.linearMemory) return makeImage(__func__, image, object);

  image.filters = texture->filterMode == cudaFilterModeLinear;
  image.normalized = texture->normalizedCoords != 0 || image.cube;
  if (image.filters && !floats && !image.scaled)
    return failed(__func__, cudaErrorInvalidFilterSetting,
                  "integers can be filtered only when they are read as floats");
  for (size_t axis = 0; axis < image.addressing.size(); ++axis) {
    const cudaTextureAddressMode mode = texture->addressMode[axis];
    // Wrapping and mirroring need coordinates from 0 to 1, and otherwise clamp.
    const bool clamps = !image.normalized && mode != cudaAddressModeBorder;
    image.addressing[axis] = clamps ? cudaAddressModeClamp : mode;
    const auto isColoured = [](float channel) { return channel != 0; };
    if (mode == cudaAddressModeBorder &&
        std::any_of(texture->borderColor, texture->borderColor + 4, isColoured))
      return unsupported(__func__, "a border colour other than zero");
  }
  return makeImage(__func__, image, object);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  if (resource == nullptr || resource->resType != cudaResourceTypeArray)
    return failed(__func__, cudaErrorInvalidValue, "a surface needs an array");
  wire::MakeImage image{};
  if (const cudaError_t error = describeResource(__func__, *resource, image)) return error;
  image.surface = true;
  return makeImage(__func__, image, object);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return ask(__func__, wire::DestroyImage{object});
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return ask(__func__, wire::DestroyImage{object});
}

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion /*promotion*/,
                                CUtensorMapFloatOOBfill fill) {
  wire::MakeTensorMap body{addressOf(address), type, rank, swizzle};
  if (map == nullptr || rank < 1 || rank > body.sizes.size()) return CUDA_ERROR_INVALID_VALUE;
  if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE || fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE ||
      std::any_of(steps, steps + rank, [](cuuint32_t step) { return step > 1; }))
    unsupported(__func__, "tensor maps that interleave, skip elements or fill with NaN");
  std::copy_n(sizes, rank, body.sizes.begin());
  std::copy_n(strides, rank - 1, body.strides.begin());
  std::copy_n(box, rank, body.box.begin());
  // The driver's errors are not the runtime's last error.
  Message message = messageOf(__func__, body);
  wire::Body bytes{};
  if (send(message, &bytes) != cudaSuccess) return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(map, bytes.data(), sizeof *map);
  return CUDA_SUCCESS;
}

// Programs that make tensor maps call these three too.

CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }

CUresult cuGetErrorName(CUresult error, const char** name) {
  if (error != CUDA_SUCCESS && error != CUDA_ERROR_INVALID_VALUE) return CUDA_ERROR_INVALID_VALUE;
  *name = error == CUDA_SUCCESS ? "CUDA_SUCCESS" : "CUDA_ERROR_INVALID_VALUE";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** words) {
  *words = cudaGetErrorString(static_cast<cudaError_t>(error));
  return CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** address, unsigned long long /*flags*/,
                                    cudaDriverEntryPointQueryResult* status) {
  return findDriverFunction(__func__, name, address, status);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** address, unsigned /*version*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* status) {
  return findDriverFunction(__func__, name, address, status);
}
}

}  // namespace kernelpad_runtime
