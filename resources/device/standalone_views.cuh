// The textures, surfaces and tensor maps of an exported experiment.
#pragma once

#include <map>

#include "kernelpad/standalone.cuh"
#include "resources/device/view_descriptions.h"

namespace __kp {

inline void require(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* meaning = "unknown";
  cuGetErrorString(status, &meaning);
  stop(std::string("CUDA error: ") + meaning);
}

/// The CUDA arrays behind textures and surfaces. Each is a copy of a buffer, and whichever of the
/// two is behind catches up before a launch uses it.
class Arrays {
 public:
  explicit Arrays(Bench& bench) : bench_(bench) {
    bench.beforeLaunches = [this] {
      for (auto& [memory, each] : arrays_) copy(memory, each, true);
    };
    bench.afterLaunches = [this] {
      for (auto& [memory, each] : arrays_) {
        if (each.bufferStale) copy(memory, each, false);
      }
    };
  }

  Bench& bench() const { return bench_; }

  /// For a launch that is given a texture of this memory, or a surface.
  CUarray view(const void* memory, bool written) {
    Array& each = arrays_[memory];
    if (each.handle == nullptr) {
      const CUDA_ARRAY3D_DESCRIPTOR description = describeArray(bench_.shapeOf(memory));
      require(cuArray3DCreate(&each.handle, &description));
    }
    if (each.arrayStale) copy(memory, each, true);
    each.bufferStale = each.bufferStale || written;
    return each.handle;
  }

  /// For a launch that reaches this memory in another way.
  void reach(const void* memory) {
    const auto found = arrays_.find(memory);
    if (found != arrays_.end() && found->second.bufferStale) copy(memory, found->second, false);
  }

  /// After the launch's views are made. If it writes through one, the array counts as the newer.
  void mayChange(const void* memory) {
    const auto found = arrays_.find(memory);
    if (found != arrays_.end()) found->second.arrayStale = !found->second.bufferStale;
  }

 private:
  struct Array {
    CUarray handle = nullptr;
    bool arrayStale = true;
    bool bufferStale = false;
  };

  void copy(const void* memory, Array& each, bool fromBuffer) {
    const CUDA_MEMCPY3D description = describeCopy(
        bench_.shapeOf(memory), reinterpret_cast<CUdeviceptr>(memory), each.handle, fromBuffer);
    require(cuMemcpy3DAsync(&description, bench_.stream()));
    each.arrayStale = each.bufferStale = false;
  }

  Bench& bench_;
  std::map<const void*, Array> arrays_;
};

/// A swap may give a view other memory to show, so each of these keeps a handle for each.
class Texture {
 public:
  /// One that is only `fetched` reads the buffer itself.
  Texture(Arrays& arrays, TextureReading reading, bool fetched)
      : arrays_(arrays), reading_(reading), fetched_(fetched) {}

  cudaTextureObject_t of(const void* memory) {
    if (fetched_) arrays_.reach(memory);
    const CUarray array = fetched_ ? nullptr : arrays_.view(memory, false);
    CUtexObject& handle = handles_[memory];
    if (handle != 0) return handle;
    const Shape shape = arrays_.bench().shapeOf(memory);
    const auto resource = describeResource(shape, reinterpret_cast<CUdeviceptr>(memory), array);
    const CUDA_TEXTURE_DESC reading = describeReading(shape.element, reading_);
    require(cuTexObjectCreate(&handle, &resource, &reading, nullptr));
    return handle;
  }

 private:
  Arrays& arrays_;
  TextureReading reading_;
  bool fetched_;
  std::map<const void*, CUtexObject> handles_;
};

class Surface {
 public:
  explicit Surface(Arrays& arrays) : arrays_(arrays) {}

  cudaSurfaceObject_t of(const void* memory, bool written = true) {
    const auto resource = describeResource({}, 0, arrays_.view(memory, written));
    CUsurfObject& handle = handles_[memory];
    if (handle == 0) require(cuSurfObjectCreate(&handle, &resource));
    return handle;
  }

 private:
  Arrays& arrays_;
  std::map<const void*, CUsurfObject> handles_;
};

class TensorMap {
 public:
  TensorMap(Arrays& arrays, std::vector<long long> box, long long swizzleBytes)
      : arrays_(arrays), box_(std::move(box)), swizzleBytes_(swizzleBytes) {}

  const CUtensorMap& of(void* memory) { return madeFor(memory).map; }
  CUtensorMap* onDevice(void* memory) { return madeFor(memory).copy; }

 private:
  struct Made {
    CUtensorMap map;
    CUtensorMap* copy;
  };

  const Made& madeFor(void* memory) {
    arrays_.reach(memory);
    arrays_.mayChange(memory);
    Made& made = made_[memory];
    if (made.copy != nullptr) return made;
    const Shape shape = arrays_.bench().shapeOf(memory);
    if (box_.size() != static_cast<size_t>(shape.extents.rank))
      stop("A box must have as many dimensions as its buffer.");
    if (swizzleBytes_ != 0 && swizzleBytes_ != 32 && swizzleBytes_ != 64 && swizzleBytes_ != 128)
      stop("A swizzle must be 32, 64 or 128 bytes.");
    require(encodeTensorMap(cuTensorMapEncodeTiled, made.map, shape, memory, box_.data(),
                            swizzleBytes_));
    require(cudaMalloc(&made.copy, sizeof made.map));
    require(cudaMemcpy(made.copy, &made.map, sizeof made.map, cudaMemcpyHostToDevice));
    return made;
  }

  Arrays& arrays_;
  std::vector<long long> box_;
  long long swizzleBytes_;
  std::map<const void*, Made> made_;
};

}  // namespace __kp
