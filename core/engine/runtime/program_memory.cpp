#include "core/engine/runtime/program_memory.h"

#include "core/base/units.h"
#include "core/engine/runtime/shrinking.h"
#include "core/hardware/sim_info.h"

namespace kernelpad::runtime {
namespace {

/// More than this is refused as a GPU would refuse it, and is not blamed on the simulator.
constexpr wire::Size kLargestGpuBytes = wire::Size{64} << 30;

/// With a page after it that belongs to nothing, so that a stray index says where it came from.
wire::Size arenaBytesFor(wire::Size bytes) {
  const wire::Size page = ProgramLink::pageBytes();
  return (bytes + page - 1) / page * page + page;
}

}  // namespace

ProgramMemory::ProgramMemory(ProgramLink& link, ProgramLog& log, sim::GlobalMemory* lent)
    : BufferLedger(log),
      link_(link),
      capacity_(*simulatorInfo().memoryBytes),
      own_(capacity_),
      simulated_(lent != nullptr ? *lent : own_) {
  for (const sim::Region* region : simulated_.globalRegions()) {
    if (region->name.isEmpty()) continue;
    addVariable(*simulated_.near(region->base));
    buffers[region->base].kind = wire::Memory::Device;
  }
}

ProgramMemory::~ProgramMemory() {
  for (const auto& [address, buffer] : buffers) {
    if (!buffer.maker.function.isEmpty()) simulated_.release(*buffer.region);
  }
}

ProgramBuffer* ProgramMemory::near(wire::Address address) {
  if (address >= wire::kFirstDeviceAddress) {
    const sim::Region* region = simulated_.near(address);
    const auto found = region != nullptr ? buffers.find(region->base) : buffers.end();
    const bool close = found != buffers.end() &&
                       address - found->first + sim::layout::kReach <= 2 * sim::layout::kReach;
    return close ? &found->second : nullptr;
  }
  const auto above = buffers.upper_bound(address);
  if (above == buffers.begin()) return nullptr;
  ProgramBuffer& below = std::prev(above)->second;
  const wire::Size reach =
      wire::isInArena(below.address) ? arenaBytesFor(below.bytes) : below.bytes;
  return address - below.address < reach ? &below : nullptr;
}

bool ProgramMemory::hostHasMemoryAt(wire::Address address) const {
  return !wire::isInArena(address) && link_.hasMemoryAt(address);
}

bool ProgramMemory::hasVariable(const QString& name) const {
  return std::ranges::any_of(buffers, [&](const auto& entry) {
    return entry.second.kind == wire::Memory::Variable && entry.second.name == name;
  });
}

sim::Region* ProgramMemory::placeInArena(wire::Size bytes, const QString& name) {
  const wire::Address first = wire::kArenaBase + wire::kStagingBytes + ProgramLink::pageBytes();
  const wire::Address end = wire::kArenaBase + wire::kArenaBytes;
  const wire::Size needed = arenaBytesFor(bytes);
  // Addresses are used again only after all have been, so that a freed one stays closed for long.
  wire::Address at = std::max(nextInArena_, first);
  for (int rounds = 0; rounds < 2;) {
    if (at + needed > end) {
      at = first;
      ++rounds;
      continue;
    }
    const auto above = buffers.lower_bound(at + needed);
    const ProgramBuffer* below = above == buffers.begin() ? nullptr : &std::prev(above)->second;
    if (below == nullptr || below->address + arenaBytesFor(below->bytes) <= at) {
      nextInArena_ = at + needed;
      return simulated_.allocateAt(at, bytes, name, link_.arenaAt(at));
    }
    if (below->freed) {
      forget(below->address);
    } else {
      at = below->address + arenaBytesFor(below->bytes);
    }
  }
  return nullptr;
}

void ProgramMemory::addVariable(sim::Region& region) {
  buffers[region.base] = {
      .kind = wire::isInArena(region.base) ? wire::Memory::Managed : wire::Memory::Variable,
      .name = region.name,
      .address = region.base,
      .bytes = region.bytes,
      .region = &region,
      .owned = true};
}

void ProgramMemory::openPages(const ProgramBuffer& buffer) {
  // A closed page between two open ones costs the program two of the mappings that Linux allows it.
  constexpr size_t kMostClosedPages = 8192;
  const wire::Size whole = arenaBytesFor(buffer.bytes);
  link_.allow({buffer.address, whole}, true);
  if (buffers.size() <= kMostClosedPages) link_.allow({buffer.address + whole - 1, 1}, false);
}

void ProgramMemory::checkRoom(const Caller& caller, wire::Size bytes) {
  // Small enough for a kernel to pass over it in a fraction of a second.
  constexpr double kComfortableBytes = 8 << 20;
  if (bytes <= simulated_.freeBytes()) return;
  ProgramFault fault{
      Mistake::TooLarge, Severity::Error,
      QString("The program is too large for the simulator. %1 asks for %2, which is more than is "
              "left of the simulator's %3.")
          .arg(caller.function, units::bytes(static_cast<qint64>(bytes)),
               units::bytes(static_cast<qint64>(capacity_))),
      caller.place};
  const auto amount = static_cast<double>(bytes);
  if (!offerSmallerSize(fault, caller.sizes, amount / 4, std::max(amount / kComfortableBytes, 4.0)))
    offerNoEdit(fault);
  log().add(fault);
  throw EndOfProgram{};
}

wire::Error ProgramMemory::allocate(const Caller& caller, const wire::Allocate& request,
                                    wire::Address& address) {
  const bool registers = request.kind == wire::Memory::Registered;
  if (request.bytes == 0) return registers ? wire::Error::InvalidValue : wire::Error::None;
  if (request.bytes > kLargestGpuBytes)
    return log().refuse(caller, wire::Error::MemoryAllocation, whyTooLarge(request.bytes));
  if (registers) {
    const auto above = buffers.lower_bound(request.address);
    if (near(request.address) != nullptr || request.address >= wire::kFirstDeviceAddress ||
        (above != buffers.end() && above->first - request.address < request.bytes))
      return log().refuse(caller, wire::Error::AlreadyRegistered, "CUDA has that memory already");
    if (request.address == 0 || !link_.hasMemoryAt(request.address))
      return log().refuse(caller, wire::Error::InvalidValue, "the host has no memory there");
  }
  checkRoom(caller, request.bytes);
  const QString name = nameFor(caller);
  sim::Region* region = nullptr;
  if (registers) {
    region = simulated_.allocateAt(request.address, request.bytes, name, nullptr);
  } else if (request.kind == wire::Memory::Managed || request.kind == wire::Memory::Pinned) {
    region = placeInArena(request.bytes, name);
  } else {
    region = simulated_.allocate(sim::Space::Global, request.bytes, name, 0);
  }
  if (region == nullptr)
    return log().refuse(caller, wire::Error::MemoryAllocation, "this machine has no more memory");
  address = region->base;
  const ProgramBuffer& buffer =
      enter({request.kind, name, address, request.bytes, region, caller, request.inGraph});
  if (wire::isInArena(address)) openPages(buffer);
  log().add({.kind = ProgramEvent::Kind::Allocate, .name = name, .bytes = request.bytes}, caller);
  return wire::Error::None;
}

wire::Error ProgramMemory::free(const Caller& caller, const wire::Free& request) {
  wire::Error error = wire::Error::None;
  ProgramBuffer* buffer = request.address == 0 ? nullptr : freedBy(caller, request, error);
  if (buffer == nullptr) return error;
  log().add({.kind = ProgramEvent::Kind::Free, .name = buffer->name, .bytes = buffer->bytes},
            caller);
  release(*buffer, caller);
  return wire::Error::None;
}

void ProgramMemory::release(ProgramBuffer& buffer, const Caller& caller) {
  if (buffer.kind != wire::Memory::Registered) simulated_.retire(*buffer.region);
  if (wire::isInArena(buffer.address)) {
    const wire::Span pages{buffer.address, arenaBytesFor(buffer.bytes)};
    link_.allow(pages, false);
    link_.discard(pages);
  }
  BufferLedger::release(buffer, caller);
}

void ProgramMemory::forget(wire::Address address) {
  simulated_.release(*buffers.extract(address).mapped().region);
}

}  // namespace kernelpad::runtime
