#include "core/engine/tracing/gpu_buffers.h"

#include "core/assembly/ptx_reach.h"
#include "core/assembly/symbols.h"

namespace kernelpad::tracing {

void GpuBuffers::learn(std::vector<records::Target> targets, bool frees) {
  targets_ = std::move(targets);
  for (const records::Target& target : targets_) {
    const ProgramBuffer* known = near(target.address);
    const bool isOwn = known != nullptr && !known->maker.function.isEmpty();
    if (target.kind == wire::Memory::Pageable) {
      if (known != nullptr && (!isOwn || (known->freed && target.readable != 0 && !frees)))
        forget(known->address);
    } else if (!isOwn || known->freed ||
               // The driver's own functions have freed it and allocated another.
               (known->maker.function == "cudaMalloc" && known->bytes != target.allocation.bytes)) {
      clear(target.allocation);
      enter({.kind = target.kind,
             .name = target.kind == wire::Memory::Pinned ? "pinned memory" : "the device's memory",
             .address = target.allocation.address,
             .bytes = target.allocation.bytes,
             .owned = true});
    }
  }
}

void GpuBuffers::clear(wire::Span span) {
  if (const ProgramBuffer* first = near(span.address)) forget(first->address);
  buffers.erase(buffers.lower_bound(span.address),
                buffers.lower_bound(std::max(span.address, span.address + span.bytes)));
}

const ProgramBuffer& GpuBuffers::allocate(const Caller& caller, const wire::Allocate& made) {
  clear({made.address, made.bytes});
  // A library's work space is not the program's to free.
  return enter({made.kind, nameFor(caller), made.address, made.bytes, nullptr, caller,
                caller.site == nullptr});
}

std::optional<ProgramBuffer> GpuBuffers::free(const Caller& caller, wire::Address address) {
  const auto found = buffers.find(address);
  if (found == buffers.end() || found->second.freed) return std::nullopt;
  ProgramBuffer before = found->second;
  release(found->second, caller);
  return before;
}

ProgramBuffer* GpuBuffers::near(wire::Address address) {
  const auto above = buffers.upper_bound(address);
  if (above == buffers.begin()) return nullptr;
  ProgramBuffer& below = std::prev(above)->second;
  return below.holds(address, 1) ? &below : nullptr;
}

bool GpuBuffers::isDeviceAddress(wire::Address address) {
  const ProgramBuffer* buffer = near(address);
  return buffer != nullptr && buffer->isOnDevice();
}

bool GpuBuffers::hostHasMemoryAt(wire::Address address) const {
  return std::ranges::any_of(targets_, [&](const records::Target& target) {
    return target.address == address && target.readable != 0;
  });
}

bool GpuBuffers::hasVariable(const QString& name) const {
  for (const DeviceModule& module : executable_.modules) {
    for (const QByteArray& symbol : reachOf(module.ptx, {}).variables)
      if (variableNameOf(symbol) == name) return true;
  }
  return false;
}

}  // namespace kernelpad::tracing
