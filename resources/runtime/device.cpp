// The one simulated device: its properties, limits and flags.

#include <cstddef>
#include <map>

#include "operation.h"

namespace kernelpad_runtime {
namespace {

/// clock() counts simulated instructions. A slow clock keeps a loop that waits on it short.
constexpr int kClockKilohertz = 1000;

struct DeviceSettings {
  unsigned flags = 0;
  cudaFuncCache cachePreference = cudaFuncCachePreferNone;
  std::map<cudaLimit, Size> limits{{cudaLimitStackSize, 1024},
                                   {cudaLimitPrintfFifoSize, 1 << 20},
                                   {cudaLimitMallocHeapSize, 8 << 20}};
};

cudaError_t checkOrdinal(const char* function, int device) {
  if (device == 0) return cudaSuccess;
  return failed(function, cudaErrorInvalidDevice, "the simulator is device 0, and the only one");
}

/// An attribute's value, and where cudaDeviceProp has it as an int or as a size_t, if it does.
struct Property {
  cudaDeviceAttr attribute;
  int value;
  size_t offset = 0;
  size_t bytes = 0;
};

/// Whatever is not here is 0.
std::vector<Property> propertiesOf(const wire::DeviceFacts& device) {
#define IN(member) offsetof(cudaDeviceProp, member), sizeof(cudaDeviceProp::member)
#define AT(member, index) offsetof(cudaDeviceProp, member) + (index) * sizeof(int), sizeof(int)
  return {
      {cudaDevAttrComputeCapabilityMajor, device.capability / 10, IN(major)},
      {cudaDevAttrComputeCapabilityMinor, device.capability % 10, IN(minor)},
      {cudaDevAttrMultiProcessorCount, device.multiprocessors, IN(multiProcessorCount)},
      {cudaDevAttrWarpSize, 32, IN(warpSize)},
      {cudaDevAttrMaxThreadsPerBlock, 1024, IN(maxThreadsPerBlock)},
      {cudaDevAttrMaxBlockDimX, 1024, AT(maxThreadsDim, 0)},
      {cudaDevAttrMaxBlockDimY, 1024, AT(maxThreadsDim, 1)},
      {cudaDevAttrMaxBlockDimZ, 64, AT(maxThreadsDim, 2)},
      {cudaDevAttrMaxGridDimX, 2147483647, AT(maxGridSize, 0)},
      {cudaDevAttrMaxGridDimY, 65535, AT(maxGridSize, 1)},
      {cudaDevAttrMaxGridDimZ, 65535, AT(maxGridSize, 2)},
      {cudaDevAttrMaxThreadsPerMultiProcessor, device.threadsPerSm,
       IN(maxThreadsPerMultiProcessor)},
      {cudaDevAttrMaxBlocksPerMultiprocessor, device.blocksPerSm, IN(maxBlocksPerMultiProcessor)},
      {cudaDevAttrMaxRegistersPerBlock, 65536, IN(regsPerBlock)},
      {cudaDevAttrMaxRegistersPerMultiprocessor, device.registersPerSm, IN(regsPerMultiprocessor)},
      {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10, IN(sharedMemPerBlock)},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, device.sharedBytesPerBlock,
       IN(sharedMemPerBlockOptin)},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, device.sharedBytesPerSm,
       IN(sharedMemPerMultiprocessor)},
      {cudaDevAttrReservedSharedMemoryPerBlock, device.reservedSharedBytes,
       IN(reservedSharedMemPerBlock)},
      {cudaDevAttrTotalConstantMemory, 64 << 10, IN(totalConstMem)},
      {cudaDevAttrMaxPitch, 2147483647, IN(memPitch)},
      {cudaDevAttrTextureAlignment, 512, IN(textureAlignment)},
      {cudaDevAttrTexturePitchAlignment, 32, IN(texturePitchAlignment)},
      {cudaDevAttrSurfaceAlignment, 512, IN(surfaceAlignment)},
      {cudaDevAttrMaxTexture1DWidth, 131072, IN(maxTexture1D)},
      {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
      {cudaDevAttrMaxTexture2DWidth, 131072, AT(maxTexture2D, 0)},
      {cudaDevAttrMaxTexture2DHeight, 65536, AT(maxTexture2D, 1)},
      {cudaDevAttrMaxTexture3DWidth, 16384, AT(maxTexture3D, 0)},
      {cudaDevAttrMaxTexture3DHeight, 16384, AT(maxTexture3D, 1)},
      {cudaDevAttrMaxTexture3DDepth, 16384, AT(maxTexture3D, 2)},
      {cudaDevAttrMaxTextureCubemapWidth, 32768, IN(maxTextureCubemap)},
      {cudaDevAttrMaxTexture1DLayeredWidth, 32768, AT(maxTexture1DLayered, 0)},
      {cudaDevAttrMaxTexture1DLayeredLayers, 2048, AT(maxTexture1DLayered, 1)},
      {cudaDevAttrMaxTexture2DLayeredWidth, 32768, AT(maxTexture2DLayered, 0)},
      {cudaDevAttrMaxTexture2DLayeredHeight, 32768, AT(maxTexture2DLayered, 1)},
      {cudaDevAttrMaxTexture2DLayeredLayers, 2048, AT(maxTexture2DLayered, 2)},
      // The simulator has neither a bus nor a cache, but programs divide by these.
      {cudaDevAttrGlobalMemoryBusWidth, 32, IN(memoryBusWidth)},
      {cudaDevAttrL2CacheSize, 1 << 20, IN(l2CacheSize)},
      {cudaDevAttrMaxPersistingL2CacheSize, 1 << 19, IN(persistingL2CacheMaxSize)},
      {cudaDevAttrMaxAccessPolicyWindowSize, 1 << 27, IN(accessPolicyMaxWindowSize)},
      {cudaDevAttrAsyncEngineCount, 2, IN(asyncEngineCount)},
      {cudaDevAttrConcurrentKernels, 1, IN(concurrentKernels)},
      {cudaDevAttrStreamPrioritiesSupported, 1, IN(streamPrioritiesSupported)},
      {cudaDevAttrUnifiedAddressing, 1, IN(unifiedAddressing)},
      {cudaDevAttrCanMapHostMemory, 1, IN(canMapHostMemory)},
      {cudaDevAttrHostRegisterSupported, 1, IN(hostRegisterSupported)},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, 1, IN(canUseHostPointerForRegisteredMem)},
      {cudaDevAttrManagedMemory, 1, IN(managedMemory)},
      {cudaDevAttrConcurrentManagedAccess, 1, IN(concurrentManagedAccess)},
      {cudaDevAttrMemoryPoolsSupported, 1, IN(memoryPoolsSupported)},
      {cudaDevAttrCooperativeLaunch, 1, IN(cooperativeLaunch)},
      {cudaDevAttrClusterLaunch, device.capability >= 90 ? 1 : 0, IN(clusterLaunch)},
#if CUDART_VERSION >= 13000
      {cudaDevAttrClockRate, kClockKilohertz},
      {cudaDevAttrMemoryClockRate, kClockKilohertz},
      {cudaDevAttrGpuOverlap, 1},
#else
      {cudaDevAttrClockRate, kClockKilohertz, IN(clockRate)},
      {cudaDevAttrMemoryClockRate, kClockKilohertz, IN(memoryClockRate)},
      {cudaDevAttrGpuOverlap, 1, IN(deviceOverlap)},
#endif
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 1}};
#undef IN
#undef AT
}

}  // namespace

wire::DeviceFacts deviceFacts() {
  wire::DeviceFacts device{};
  ask("cudaGetDeviceProperties", wire::Describe{}, &device);
  return device;
}

Size deviceLimit(cudaLimit limit) {
  const Lock lock = lockTables();
  return lasting<DeviceSettings>().limits[limit];
}

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }

cudaError_t cudaGetDevice(int* device) { return give(device, 0); }

cudaError_t cudaSetDevice(int device) { return checkOrdinal(__func__, device); }

cudaError_t cudaInitDevice(int device, unsigned /*deviceFlags*/, unsigned /*flags*/) {
  return checkOrdinal(__func__, device);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return give(device, 0);
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  if (const cudaError_t error = checkOrdinal(__func__, device | peer)) return error;
  return give(can, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return checkOrdinal(__func__, -1);
}

cudaError_t cudaDeviceDisablePeerAccess(int /*peer*/) { return checkOrdinal(__func__, -1); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (const cudaError_t error = checkOrdinal("cudaGetDeviceProperties", device)) return error;
  const wire::DeviceFacts facts = deviceFacts();
  cudaDeviceProp found{};
  std::strcpy(found.name, "Kernelpad simulator");
  found.totalGlobalMem = facts.memoryBytes;
  for (const Property& property : propertiesOf(facts)) {
    // CUDA runs only where the low bytes come first.
    const auto value = static_cast<Size>(property.value);
    std::memcpy(reinterpret_cast<char*>(&found) + property.offset, &value, property.bytes);
  }
  return give(properties, found);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (const cudaError_t error = checkOrdinal(__func__, device)) return error;
  if (attribute < 1 || attribute >= cudaDevAttrMax) return noted(cudaErrorInvalidValue);
  for (const Property& property : propertiesOf(deviceFacts()))
    if (property.attribute == attribute) return give(value, property.value);
  return give(value, 0);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }

cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  const Lock lock = lockTables();
  lasting<DeviceSettings>().limits[limit] = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return give(value, deviceLimit(limit));
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  lasting<DeviceSettings>().flags = flags;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return give(flags, lasting<DeviceSettings>().flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  lasting<DeviceSettings>().cachePreference = preference;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return give(preference, lasting<DeviceSettings>().cachePreference);
}

cudaError_t cudaDeviceReset() {
  const cudaError_t error = ask(__func__, wire::Reset{});
  clearErrors();
  return error;
}

// These tune or watch hardware that the simulator does not have.

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) { return cudaSuccess; }

cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaProfilerStart() { return cudaSuccess; }

cudaError_t cudaProfilerStop() { return cudaSuccess; }
}

}  // namespace kernelpad_runtime
