// What an exported experiment's lines need of the host: built-in names, and the forms of a launch.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace __kp {

[[maybe_unused]] constexpr bool simulated = false;

template <class A, class B>
__host__ __device__ constexpr auto ceil_div(A a, B b) {
  return a / b + (a % b != 0 && (a > 0) == (b > 0) ? 1 : 0);
}

/// What size(NAME, K) becomes.
template <size_t rank>
__host__ __device__ constexpr long long extentAt(const long long (&sizes)[rank], long long at) {
  return at >= 0 && at < static_cast<long long>(rank) ? sizes[at] : 1;
}

[[noreturn]] inline void stop(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(1);
}

inline void require(cudaError_t status) {
  if (status != cudaSuccess) stop(std::string("CUDA error: ") + cudaGetErrorString(status));
}

#ifdef KERNELPAD_SM_COUNT
__host__ __device__ constexpr int multiprocessors() { return KERNELPAD_SM_COUNT; }
inline void findMultiprocessors() {}
#else
__constant__ int multiprocessorsOnDevice;
inline int multiprocessorsOnHost = 0;

__host__ __device__ inline int multiprocessors() {
#ifdef __CUDA_ARCH__
  return multiprocessorsOnDevice;
#else
  return multiprocessorsOnHost;
#endif
}

inline void findMultiprocessors() {
  require(cudaDeviceGetAttribute(&multiprocessorsOnHost, cudaDevAttrMultiProcessorCount, 0));
  require(cudaMemcpyToSymbol(multiprocessorsOnDevice, &multiprocessorsOnHost, sizeof(int)));
}
#endif

template <class... Parameters>
void allowShared(void (*kernel)(Parameters...), long long bytes) {
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, kernel));
  if (bytes <= attributes.maxDynamicSharedSizeBytes) return;
  require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(bytes)));
}

/// What stands between <<< and >>>.
struct LaunchSizes {
  LaunchSizes(dim3 grid, dim3 block, size_t sharedBytes = 0, std::nullptr_t /*stream*/ = nullptr)
      : grid(grid), block(block), sharedBytes(sharedBytes) {}

  dim3 grid;
  dim3 block;
  size_t sharedBytes;
};

/// A launch that <<<...>>> cannot express.
class ExtendedLaunch {
 public:
  ExtendedLaunch(const LaunchSizes& sizes, cudaStream_t stream)
      : configuration_{sizes.grid, sizes.block, sizes.sharedBytes, stream, nullptr, 0} {}

  ExtendedLaunch& cooperative() {
    add(cudaLaunchAttributeCooperative).cooperative = 1;
    return *this;
  }

  ExtendedLaunch& cluster(dim3 blocks) {
    add(cudaLaunchAttributeClusterDimension).clusterDim = {blocks.x, blocks.y, blocks.z};
    constexpr unsigned kMostPortableBlocks = 8;
    portable_ = blocks.x * blocks.y * blocks.z <= kMostPortableBlocks;
    return *this;
  }

  /// Gives a function of the kernel's arguments.
  template <class... Parameters>
  auto of(void (*kernel)(Parameters...)) {
    if (!portable_)
      require(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    configuration_.attrs = attributes_.data();
    configuration_.numAttrs = static_cast<unsigned>(attributes_.size());
    return [this, kernel](const Parameters&... arguments) {
      require(cudaLaunchKernelEx(&configuration_, kernel, arguments...));
    };
  }

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    attributes_.emplace_back().id = id;
    return attributes_.back().val;
  }

  cudaLaunchConfig_t configuration_;
  std::vector<cudaLaunchAttribute> attributes_;
  bool portable_ = true;
};

}  // namespace __kp
