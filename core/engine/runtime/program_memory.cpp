#include "core/engine/runtime/program_memory.h"

#include "core/base/units.h"
#include "core/engine/runtime/shrinking.h"
#include "core/hardware/sim_info.h"

namespace kernelpad::runtime {
namespace {

using wire::Memory;

/// A use after free is named while fewer than so many others have been freed since.
constexpr size_t kRememberedFrees = 4096;
/// More than this is refused as a GPU would refuse it, and is not blamed on the simulator.
constexpr wire::Size kLargestGpuBytes = wire::Size{64} << 30;

/// With a page after it that belongs to nothing, so that a stray index says where it came from.
wire::Size arenaBytesFor(wire::Size bytes) {
  const wire::Size page = ProgramLink::pageBytes();
  return (bytes + page - 1) / page * page + page;
}

QString freeingFunctionOf(Memory kind) {
  if (kind == Memory::Pinned) return "cudaFreeHost";
  if (kind == Memory::Array) return "cudaFreeArray";
  return kind == Memory::Registered ? "cudaHostUnregister" : "cudaFree";
}

ProgramFault missingSizeof(const HostCallSite& site, wire::Size bytes) {
  return {Mistake::MissingSizeof, Severity::Error,
          QString("%1 counts bytes, so %2 gets only %3. For %4 elements, write %4 * sizeof(%5).")
              .arg(site.function, site.arguments.value(0), bytesText(bytes),
                   site.sizeWithoutSizeof.contains(' ') ? '(' + site.sizeWithoutSizeof + ')'
                                                        : site.sizeWithoutSizeof,
                   site.elementType),
          site.place};
}

}  // namespace

QString bytesText(wire::Size bytes) { return units::counted(static_cast<qint64>(bytes), "byte"); }

ProgramMemory::ProgramMemory(ProgramLink& link, ProgramLog& log)
    : link_(link), log_(log), capacity_(*simulatorInfo().memoryBytes), simulated_(capacity_) {}

ProgramBuffer* ProgramMemory::near(wire::Address address) {
  if (address >= wire::kFirstDeviceAddress) {
    const sim::Region* region = simulated_.near(address);
    const auto found = region != nullptr ? buffers_.find(region->base) : buffers_.end();
    const bool close = found != buffers_.end() &&
                       address - found->first + sim::layout::kReach <= 2 * sim::layout::kReach;
    return close ? &found->second : nullptr;
  }
  const auto above = buffers_.upper_bound(address);
  if (above == buffers_.begin()) return nullptr;
  ProgramBuffer& below = std::prev(above)->second;
  const wire::Size reach =
      wire::isInArena(below.address) ? arenaBytesFor(below.bytes) : below.bytes;
  return address - below.address < reach ? &below : nullptr;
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
    const auto above = buffers_.lower_bound(at + needed);
    const ProgramBuffer* below = above == buffers_.begin() ? nullptr : &std::prev(above)->second;
    if (below == nullptr || below->address + arenaBytesFor(below->bytes) <= at) {
      nextInArena_ = at + needed;
      return simulated_.allocateAt(at, bytes, name, link_.arenaAt(at));
    }
    if (below->freed) {
      std::erase(freed_, below->address);
      forget(below->address);
    } else {
      at = below->address + arenaBytesFor(below->bytes);
    }
  }
  return nullptr;
}

void ProgramMemory::addVariable(sim::Region& region) {
  buffers_[region.base] = {
      .kind = wire::isInArena(region.base) ? Memory::Managed : Memory::Variable,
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
  if (buffers_.size() <= kMostClosedPages) link_.allow({buffer.address + whole - 1, 1}, false);
}

QString ProgramMemory::adviceOnHostArgument(const QString& argument) const {
  if (argument.startsWith('&'))
    return QString("With the &, it is the address of the pointer itself: write %1.")
        .arg(argument.mid(1));
  const auto isNamed = [&](const auto& entry) {
    return entry.second.kind == Memory::Variable && entry.second.name == argument;
  };
  if (std::ranges::none_of(buffers_, isNamed)) return {};
  return "It is a variable of the device's, which host code reaches only with cudaMemcpyToSymbol, "
         "cudaMemcpyFromSymbol or cudaGetSymbolAddress.";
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
  if (!offerSmallerSize(fault, caller.site != nullptr ? caller.site->sizes : QList<SizeConstant>(),
                        amount / 4, std::max(amount / kComfortableBytes, 4.0)))
    offerNoEdit(fault);
  log_.add(fault);
  throw EndOfProgram{};
}

wire::Error ProgramMemory::allocate(const Caller& caller, const wire::Allocate& request,
                                    wire::Address& address) {
  const bool registers = request.kind == Memory::Registered;
  if (request.bytes == 0) return registers ? wire::Error::InvalidValue : wire::Error::None;
  if (request.bytes > kLargestGpuBytes) {
    const bool negative = static_cast<qint64>(request.bytes) < 0;
    return log_.refuse(caller, wire::Error::MemoryAllocation,
                       negative
                           ? "its size is negative, as after an int has overflowed"
                           : "it asks for " + units::bytes(static_cast<qint64>(request.bytes)));
  }
  if (registers) {
    const auto above = buffers_.lower_bound(request.address);
    if (near(request.address) != nullptr || request.address >= wire::kFirstDeviceAddress ||
        (above != buffers_.end() && above->first - request.address < request.bytes))
      return log_.refuse(caller, wire::Error::AlreadyRegistered, "CUDA has that memory already");
    if (request.address == 0 || !link_.hasMemoryAt(request.address))
      return log_.refuse(caller, wire::Error::InvalidValue, "the host has no memory there");
  }
  checkRoom(caller, request.bytes);
  QString name = caller.argument(0);
  if (name.isEmpty())
    name = "(memory" + ProgramLog::onLine(caller.place, caller.place).replace(" on", " from") + ')';
  sim::Region* region = nullptr;
  if (registers) {
    region = simulated_.allocateAt(request.address, request.bytes, name, nullptr);
  } else if (request.kind == Memory::Managed || request.kind == Memory::Pinned) {
    region = placeInArena(request.bytes, name);

  } else {
    region = simulated_.allocate(sim::Space::Global, request.bytes, name, 0);
  }
  if (region == nullptr)
    return log_.refuse(caller, wire::Error::MemoryAllocation, "this machine has no more memory");
  address = region->base;
  buffers_[address] = {request.kind, name, address, request.bytes, region, caller, request.inGraph};
  if (wire::isInArena(address)) openPages(buffers_[address]);
  log_.add({.kind = ProgramEvent::Kind::Allocate, .name = name, .bytes = request.bytes}, caller);
  if (caller.site != nullptr && caller.site->sizeIsCount && caller.site->elementBytes > 1) {
    ProgramFault doubt = missingSizeof(*caller.site, request.bytes);
    doubt.severity = Severity::Warning;
    log_.add(doubt);
  }
  return wire::Error::None;
}

wire::Error ProgramMemory::refuseFree(const Caller& caller, const wire::Free& request,
                                      const ProgramBuffer* buffer) {
  const QString given = caller.argument(0).isEmpty() ? "a pointer" : caller.argument(0);
  if (buffer == nullptr && request.kind == Memory::Registered)
    return log_.refuse(caller, wire::Error::NotRegistered, "that memory is not registered");
  if (buffer == nullptr || buffer->kind == Memory::Registered) {
    const bool host =
        request.address < wire::kFirstDeviceAddress && link_.hasMemoryAt(request.address);
    QString advice = host ? adviceOnHostArgument(given) : "Was it ever set?";
    if (advice.isEmpty())
      advice = "What comes from malloc needs free, and what comes from new needs delete.";
    log_.add(Mistake::BadFree, caller,
             QString("%1 is given %2, which points to %3. %4")
                 .arg(caller.function, given,
                      host ? "the host's own memory" : "nothing that CUDA allocated", advice));
  } else if (buffer->freedByReset) {
    log_.refuse(caller, wire::Error::InvalidValue,
                "cudaDeviceReset" + ProgramLog::onLine(buffer->freedAt, caller.place) +
                    " has freed " + buffer->name + " already");
  } else if (buffer->freed) {
    log_.add(
        Mistake::DoubleFree, caller,
        QString("%1 frees %2 a second time. It was freed%3.")
            .arg(caller.function, buffer->name,
                 buffer->freedAt ? ProgramLog::onLine(buffer->freedAt, caller.place) : " before"),
        buffer->freedAt);
  } else if (buffer->maker.function.isEmpty()) {
    log_.add(Mistake::BadFree, caller,
             QString("%1 is given %2, which is a variable and cannot be freed.")
                 .arg(caller.function, buffer->name));
  } else if (buffer->address != request.address) {
    log_.add(Mistake::BadFree, caller,
             QString("%1 is given an address within %2. It needs the one that %3 gave.")
                 .arg(caller.function, buffer->name, buffer->maker.function),
             buffer->maker.place);
  } else {
    log_.add(Mistake::BadFree, caller,
             QString("%1 is given %2, which comes from %3%4. Free it with %5.")
                 .arg(caller.function == "free" && caller.site == nullptr ? "free or delete"
                                                                          : caller.function,
                      buffer->name, buffer->maker.function,
                      ProgramLog::onLine(buffer->maker.place, caller.place),
                      freeingFunctionOf(buffer->kind)),
             buffer->maker.place);
  }
  return wire::Error::InvalidValue;
}

wire::Error ProgramMemory::free(const Caller& caller, const wire::Free& request) {
  if (request.address == 0) return wire::Error::None;
  ProgramBuffer* buffer = near(request.address);
  if (buffer == nullptr || buffer->freed || buffer->address != request.address ||
      buffer->maker.function.isEmpty() ||
      request.kind != (buffer->kind == Memory::Managed ? Memory::Device : buffer->kind))
    return refuseFree(caller, request, buffer);
  log_.add({.kind = ProgramEvent::Kind::Free, .name = buffer->name, .bytes = buffer->bytes},
           caller);
  release(*buffer, caller);
  return wire::Error::None;
}

void ProgramMemory::release(ProgramBuffer& buffer, const Caller& caller) {
  if (buffer.kind == Memory::Registered) {
    forget(buffer.address);
    return;
  }
  buffer.freed = true;
  buffer.freedAt = caller.place;
  simulated_.retire(*buffer.region);
  if (wire::isInArena(buffer.address)) {
    const wire::Span pages{buffer.address, arenaBytesFor(buffer.bytes)};
    link_.allow(pages, false);
    link_.discard(pages);
  }
  freed_.push_back(buffer.address);
  if (freed_.size() <= kRememberedFrees) return;
  forget(freed_.front());
  freed_.pop_front();
}

void ProgramMemory::forget(wire::Address address) {
  simulated_.release(*buffers_.extract(address).mapped().region);
}

void ProgramMemory::freeAll(const Caller& caller) {
  std::vector<wire::Address> live;
  for (const auto& [address, buffer] : buffers_)
    if (!buffer.freed && !buffer.maker.function.isEmpty()) live.push_back(address);
  for (const wire::Address address : live) {
    buffers_.at(address).freedByReset = true;
    release(buffers_.at(address), caller);
  }
}

void ProgramMemory::explainOverrun(const ProgramBuffer& buffer, wire::Size reach) {
  blameMissingSizeof(buffer.maker.site, buffer.bytes, reach);
}

void ProgramMemory::blameMissingSizeof(const HostCallSite* site, wire::Size bytes,
                                       wire::Size reach) {
  if (site == nullptr || site->sizeWithoutSizeof.isEmpty() || site->elementType.isEmpty()) return;
  // With a type of unknown size, only the file's own habit shows that the size is a count.
  if (site->elementBytes > 0 ? reach <= bytes * site->elementBytes : site->sizeIsCount)
    log_.add(missingSizeof(*site, bytes));
}

void ProgramMemory::reportLeaks() {
  std::map<std::pair<QString, int>, std::vector<const ProgramBuffer*>> byLine;
  for (const auto& [address, buffer] : buffers_) {
    if (!buffer.freed && !buffer.owned && buffer.kind != Memory::Registered && buffer.maker.place)
      byLine[{buffer.maker.place->file, buffer.maker.place->line}].push_back(&buffer);
  }
  for (const auto& [line, leaked] : byLine) {
    QStringList names;
    qint64 bytes = 0;
    for (const ProgramBuffer* buffer : leaked) {
      if (!names.contains(buffer->name)) names.append(buffer->name);
      bytes += static_cast<qint64>(buffer->bytes);
    }
    log_.add(Mistake::Leak, leaked[0]->maker,
             QString("%1 %2 never freed (%3). %4 does that.")
                 .arg(names.join(" and "), names.size() > 1 ? "are" : "is", units::bytes(bytes),
                      freeingFunctionOf(leaked[0]->kind)),
             {}, Severity::Note);
  }
}

}  // namespace kernelpad::runtime
