// Copies and fills. Every form becomes one of a box of rows and slices.

#include <algorithm>

#include "host_blocks.h"
#include "operation.h"

namespace kernelpad_runtime {
namespace {

/// A call that takes no stream, and so works in the default one and may hold the host up.
struct NoStream {};

struct When {
  When(NoStream /*none*/) {}
  When(cudaStream_t given) : stream(given), asynchronous(true) {}

  cudaStream_t stream = nullptr;
  bool asynchronous = false;
};

Operation boxCopyOf(const char* function, const wire::Side& to, const wire::Side& from,
                    const wire::Box& box, cudaMemcpyKind kind, bool asynchronous) {
  return operationOf(cudaGraphNodeTypeMemcpy, function,
                     wire::Copy{to, from, box, static_cast<wire::Direction>(kind), asynchronous});
}

cudaError_t copyBytes(const char* function, void* to, const void* from, size_t bytes,
                      cudaMemcpyKind kind, When when) {
  return submit(function, when.stream, copyOf(function, to, from, bytes, kind, when.asynchronous));
}

cudaError_t copyRows(const char* function, const wire::Side& to, const wire::Side& from,
                     size_t width, size_t height, cudaMemcpyKind kind, When when) {
  return submit(function, when.stream,
                boxCopyOf(function, to, from, {width, height, 1}, kind, when.asynchronous));
}

cudaError_t copyBox(const char* function, const cudaMemcpy3DParms* copy, When when) {
  Operation operation;
  if (const cudaError_t error = prepareCopy(function, copy, when.asynchronous, operation))
    return error;
  return submit(function, when.stream, operation);
}

/// `corner.x` is in bytes. It fails unless the box lies within the array.
cudaError_t placeInArray(const char* function, cudaArray_const_t array, cudaPos corner,
                         const wire::Box& box, wire::Side& side) {
  if (!isAlive(array))
    return failed(function, cudaErrorInvalidResourceHandle,
                  "the array was never allocated, or is freed");
  if (corner.x + box.width > array->rowBytes() || corner.y + box.height > array->rows() ||
      corner.z + box.depth > array->slices())
    return failed(function, cudaErrorInvalidValue,
                  "the copy goes outside the array, whose rows have " +
                      std::to_string(array->rowBytes()) + " bytes");
  const size_t slice = array->rowBytes() * array->rows();
  side = {array->address + corner.z * slice + corner.y * array->rowBytes() + corner.x,
          array->rowBytes(), slice};
  return cudaSuccess;
}

cudaError_t copyWithArray(const char* function, cudaArray_const_t array, cudaPos corner,
                          bool toArray, const wire::Side& other, size_t width, size_t height,
                          cudaMemcpyKind kind, When when) {
  wire::Side own{};
  if (const cudaError_t error = placeInArray(function, array, corner, {width, height, 1}, own))
    return error;
  return copyRows(function, toArray ? own : other, toArray ? other : own, width, height, kind,
                  when);
}

/// The oldest form runs on from one row into the next.
cudaError_t copyRunWithArray(const char* function, cudaArray_const_t array, cudaPos corner,
                             bool toArray, const void* other, size_t bytes, cudaMemcpyKind kind,
                             When when) {
  wire::Side side{};
  if (const cudaError_t error = placeInArray(function, array, corner, {0, 1, 1}, side))
    return error;
  void* own = pointerTo(side.address);
  return copyBytes(function, toArray ? own : const_cast<void*>(other), toArray ? other : own, bytes,
                   kind, when);
}

cudaError_t copyWithSymbol(const char* function, const void* symbol, size_t offset, bool toSymbol,
                           const void* other, size_t bytes, cudaMemcpyKind kind, When when) {
  wire::Span variable{};
  if (const cudaError_t error = findSymbol(function, symbol, variable)) return error;
  if (kind == cudaMemcpyHostToHost ||
      kind == (toSymbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
    return failed(function, cudaErrorInvalidMemcpyDirection,
                  std::string("it always copies ") + (toSymbol ? "to" : "from") +
                      " the device, and is told otherwise. Leave the direction out",
                  wire::Complain::Kind::ReversedCopy);
  void* own = pointerTo(variable.address + offset);
  return copyBytes(function, toSymbol ? own : const_cast<void*>(other), toSymbol ? other : own,
                   bytes, kind, when);
}

cudaError_t fillBox(const char* function, const wire::Side& to, const wire::Box& box, int value,
                    When when) {
  const wire::Fill body{to, box, static_cast<std::uint32_t>(value), 1, when.asynchronous};
  return submit(function, when.stream, operationOf(cudaGraphNodeTypeMemset, function, body));
}

wire::Side placeInRows(const cudaPitchedPtr& memory, cudaPos corner) {
  const size_t slice = memory.pitch * memory.ysize;
  return sideAt(
      static_cast<char*>(memory.ptr) + corner.z * slice + corner.y * memory.pitch + corner.x,
      memory.pitch, slice);
}

}  // namespace

Operation copyOf(const char* function, void* to, const void* from, size_t bytes,
                 cudaMemcpyKind kind, bool asynchronous) {
  return boxCopyOf(function, sideAt(to), sideAt(from), {bytes, 1, 1}, kind, asynchronous);
}

cudaError_t prepareCopy(const char* function, const cudaMemcpy3DParms* copy, bool asynchronous,
                        Operation& operation) {
  if (copy == nullptr) return noted(cudaErrorInvalidValue);
  // With an array at either end, the width counts its elements.
  size_t unit = 1;
  for (cudaArray_const_t array : {copy->srcArray, copy->dstArray})
    if (isAlive(array)) unit = array->elementBytes();
  const wire::Box box{copy->extent.width * unit, copy->extent.height, copy->extent.depth};
  const auto place = [&](cudaArray_const_t array, const cudaPitchedPtr& memory, cudaPos corner,
                         wire::Side& side) {
    if (array != nullptr)
      return placeInArray(function, array, {corner.x * unit, corner.y, corner.z}, box, side);
    side = placeInRows(memory, corner);
    return cudaSuccess;
  };
  wire::Side to{};
  wire::Side from{};
  if (const cudaError_t error = place(copy->dstArray, copy->dstPtr, copy->dstPos, to)) return error;
  if (const cudaError_t error = place(copy->srcArray, copy->srcPtr, copy->srcPos, from))
    return error;
  operation = boxCopyOf(function, to, from, box, copy->kind, asynchronous);
  return cudaSuccess;
}

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copyBytes(__func__, to, from, bytes, kind, NoStream());
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copyBytes(__func__, to, from, bytes, kind, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copyRows(__func__, sideAt(to, toPitch), sideAt(from, fromPitch), width, height, kind,
                  NoStream());
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copyRows(__func__, sideAt(to, toPitch), sideAt(from, fromPitch), width, height, kind,
                  stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return copyBox(__func__, copy, NoStream());
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return copyBox(__func__, copy, stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copyWithArray(__func__, to, {x, y, 0}, true, sideAt(from, pitch), width, height, kind,
                       NoStream());
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copyWithArray(__func__, to, {x, y, 0}, true, sideAt(from, pitch), width, height, kind,
                       stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copyWithArray(__func__, from, {x, y, 0}, false, sideAt(to, pitch), width, height, kind,
                       NoStream());
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copyWithArray(__func__, from, {x, y, 0}, false, sideAt(to, pitch), width, height, kind,
                       stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                     size_t fromX, size_t fromY, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  wire::Side source{};
  if (const cudaError_t error =
          placeInArray(__func__, from, {fromX, fromY, 0}, {width, height, 1}, source))
    return error;
  return copyWithArray(__func__, to, {toX, toY, 0}, true, source, width, height, kind, NoStream());
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copyRunWithArray(__func__, to, {x, y, 0}, true, from, bytes, kind, NoStream());
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyRunWithArray(__func__, to, {x, y, 0}, true, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copyRunWithArray(__func__, from, {x, y, 0}, false, to, bytes, kind, NoStream());
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copyWithSymbol(__func__, symbol, offset, true, from, bytes, kind, NoStream());
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copyWithSymbol(__func__, symbol, offset, true, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copyWithSymbol(__func__, symbol, offset, false, to, bytes, kind, NoStream());
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copyWithSymbol(__func__, symbol, offset, false, to, bytes, kind, stream);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  wire::Span variable{};
  if (const cudaError_t error = findSymbol(__func__, symbol, variable)) return error;
  return give(pointer, pointerTo(variable.address));
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  wire::Span variable{};
  if (const cudaError_t error = findSymbol(__func__, symbol, variable)) return error;
  return give(bytes, variable.bytes);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fillBox(__func__, sideAt(to), {bytes, 1, 1}, value, NoStream());
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fillBox(__func__, sideAt(to), {bytes, 1, 1}, value, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fillBox(__func__, sideAt(to, pitch), {width, height, 1}, value, NoStream());
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fillBox(__func__, sideAt(to, pitch), {width, height, 1}, value, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fillBox(__func__, placeInRows(to, {}), {extent.width, extent.height, extent.depth}, value,
                 NoStream());
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fillBox(__func__, placeInRows(to, {}), {extent.width, extent.height, extent.depth}, value,
                 stream);
}
}

}  // namespace kernelpad_runtime
