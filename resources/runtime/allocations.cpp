// Making and freeing memory of every kind.

#include "host_blocks.h"
#include "operation.h"

struct CUmemPoolHandle_st {};

namespace kernelpad_runtime {
namespace {

using wire::Memory;

/// Rows start at multiples of this, as on a GPU.
constexpr size_t kPitchUnit = 512;

size_t productOrMost(size_t one, size_t other) {
  size_t product = 0;
  return __builtin_mul_overflow(one, other, &product) ? ~size_t{0} : product;
}

cudaError_t allocate(const char* function, void** pointer, Memory kind, size_t bytes,
                     bool inGraph = false) {
  if (pointer == nullptr)
    return failed(function, cudaErrorInvalidValue,
                  "it must be given the address of a pointer, as in &pointer");
  // The pointer may be the device's, or one that was never set, so a crash should come from here.
  *pointer = nullptr;
  Address address = 0;
  const cudaError_t error = ask(function, wire::Allocate{kind, bytes, 0, inGraph}, &address);
  *pointer = pointerTo(address);
  return error;
}

cudaError_t allocateRows(const char* function, void** pointer, size_t* pitch, size_t width,
                         size_t rows) {
  const size_t rounded = productOrMost(width / kPitchUnit + (width % kPitchUnit != 0), kPitchUnit);
  if (const cudaError_t error = give(pitch, rounded)) return error;
  return allocate(function, pointer, Memory::Device, productOrMost(rounded, rows));
}

cudaError_t allocateArray(const char* function, cudaArray_t* array,
                          const cudaChannelFormatDesc* format, cudaExtent extent, unsigned flags) {
  if (array == nullptr || format == nullptr || extent.width == 0)
    return noted(cudaErrorInvalidValue);
  const cudaArray shape{0, *format, extent, flags};
  const size_t element = shape.elementBytes();
  if (element == 0 || element > 16 || (element & (element - 1)) != 0)
    return failed(function, cudaErrorInvalidChannelDescriptor,
                  "an element must have 1, 2 or 4 channels of 8, 16 or 32 bits");
  void* pointer = nullptr;
  const size_t bytes = productOrMost(productOrMost(extent.width, element),
                                     productOrMost(shape.rows(), shape.slices()));
  if (const cudaError_t error = allocate(function, &pointer, Memory::Array, bytes)) return error;
  auto* made = makeHandle<cudaArray>();
  *made = {addressOf(pointer), *format, extent, flags};
  return give(array, made);
}

Memory kindAt(const void* pointer) {
  Memory kind = Memory::Pageable;
  ask("cudaPointerGetAttributes", wire::Inspect{addressOf(pointer)}, &kind);
  return kind;
}

/// Where managed memory lies makes no difference here.
cudaError_t acceptHint(const char* function, const void* pointer) {
  const Memory kind = kindAt(pointer);
  if (kind == Memory::Managed || kind == Memory::Pageable) return cudaSuccess;
  return failed(function, cudaErrorInvalidValue, "the memory is not from cudaMallocManaged");
}

}  // namespace

bool watchesBlocksOf(Address /*caller*/) { return true; }

bool reportsFreeOf(Address block) {
  if (block < wire::kFirstDeviceAddress && !wire::isInArena(block)) return false;
  Message message = messageOf("free", wire::Free{wire::Memory::Pageable, block});
  send(message);
  return true;
}

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate(__func__, pointer, Memory::Device, bytes);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(__func__, pointer, Memory::Managed, bytes);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate(__func__, pointer, Memory::Pinned, bytes);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate(__func__, pointer, Memory::Pinned, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return allocateRows(__func__, pointer, pitch, width, height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  if (const cudaError_t error =
          give(memory, cudaPitchedPtr{nullptr, 0, extent.width, extent.height}))
    return error;
  return allocateRows(__func__, &memory->ptr, &memory->pitch, extent.width,
                      productOrMost(extent.height, extent.depth));
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return allocateArray(__func__, array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return allocateArray(__func__, array, format, extent, flags);
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return allocate(__func__, pointer, Memory::Device, bytes, isCapturing(stream));
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t stream) {
  return allocate(__func__, pointer, Memory::Device, bytes, isCapturing(stream));
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return ask(__func__, wire::Allocate{Memory::Registered, bytes, addressOf(pointer)});
}

cudaError_t cudaFree(void* pointer) {
  return ask(__func__, wire::Free{Memory::Device, addressOf(pointer), true});
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  // Each launch of the graph uses the memory again.
  if (isCapturing(stream)) return cudaSuccess;
  return ask(__func__, wire::Free{Memory::Device, addressOf(pointer), false});
}

cudaError_t cudaFreeHost(void* pointer) {
  return ask(__func__, wire::Free{Memory::Pinned, addressOf(pointer), true});
}

cudaError_t cudaHostUnregister(void* pointer) {
  return ask(__func__, wire::Free{Memory::Registered, addressOf(pointer), true});
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  if (array == nullptr) return cudaSuccess;
  if (const cudaError_t error = destroyHandle(__func__, array)) return error;
  return ask(__func__, wire::Free{Memory::Array, array->address, true});
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/) {
  const Memory kind = kindAt(host);
  if (kind == Memory::Pinned || kind == Memory::Registered) return give(device, host);
  return failed(__func__, cudaErrorInvalidValue, "the memory is neither pinned nor registered");
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const Memory kind = kindAt(pointer);
  cudaPointerAttributes found{};
  found.type = cudaMemoryTypeDevice;
  if (kind == Memory::Pageable) found.type = cudaMemoryTypeUnregistered;
  if (kind == Memory::Pinned || kind == Memory::Registered) found.type = cudaMemoryTypeHost;
  if (kind == Memory::Managed) found.type = cudaMemoryTypeManaged;
  found.device = kind == Memory::Pageable ? cudaInvalidDeviceId : 0;
  if (kind != Memory::Pageable) found.devicePointer = const_cast<void*>(pointer);
  if (found.type != cudaMemoryTypeDevice) found.hostPointer = const_cast<void*>(pointer);
  return give(attributes, found);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  if (!isAlive(array)) return noted(cudaErrorInvalidResourceHandle);
  if (format != nullptr) *format = array->format;
  if (extent != nullptr) *extent = array->extent;
  if (flags != nullptr) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return isAlive(array) ? give(format, array->format) : noted(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaMemGetInfo(size_t* freeBytes, size_t* totalBytes) {
  const wire::DeviceFacts device = deviceFacts();
  if (freeBytes != nullptr) *freeBytes = device.freeBytes;
  if (totalBytes != nullptr) *totalBytes = device.memoryBytes;
  return cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t /*bytes*/, cudaMemLocation /*to*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
  return acceptHint(__func__, pointer);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t /*bytes*/, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*location*/) {
  return acceptHint(__func__, pointer);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t /*bytes*/, int /*device*/,
                                 cudaStream_t /*stream*/) {
  return acceptHint(__func__, pointer);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t /*bytes*/, cudaMemoryAdvise /*advice*/,
                          int /*device*/) {
  return acceptHint(__func__, pointer);
}
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* pointer, size_t /*bytes*/,
                                     unsigned /*flags*/) {
  return acceptHint(__func__, pointer);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  return give(pool, &lasting<CUmemPoolHandle_st>());
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  return give(pool, makeHandle<CUmemPoolHandle_st>());
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return destroyHandle(__func__, pool); }

/// A pool's attributes only say when it gives memory back, and this one keeps none.
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return pool == nullptr ? noted(cudaErrorInvalidValue) : cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes*/) {
  return pool == nullptr ? noted(cudaErrorInvalidValue) : cudaSuccess;
}
}

}  // namespace kernelpad_runtime
