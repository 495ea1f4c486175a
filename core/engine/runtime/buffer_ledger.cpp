#include "core/engine/runtime/buffer_ledger.h"

#include "core/base/units.h"

namespace kernelpad::runtime {
namespace {

using wire::Memory;

/// A use after free is named while fewer than so many others have been freed since.
constexpr size_t kRememberedFrees = 4096;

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

QString BufferLedger::whyTooLarge(wire::Size bytes) {
  return static_cast<qint64>(bytes) < 0 ? "its size is negative, as after an int has overflowed"
                                        : "it asks for " + units::bytes(static_cast<qint64>(bytes));
}

QString BufferLedger::nameFor(const Caller& caller) {
  if (QString name = caller.argument(0); !name.isEmpty()) return name;
  return "(memory" + ProgramLog::onLine(caller.place, caller.place).replace(" on", " from") + ')';
}

ProgramBuffer& BufferLedger::enter(const ProgramBuffer& buffer) {
  const HostCallSite* site = buffer.maker.site;
  if (site != nullptr && site->sizeIsCount && site->elementBytes > 1) {
    ProgramFault doubt = missingSizeof(*site, buffer.bytes);
    doubt.severity = Severity::Warning;
    log_.add(doubt);
  }
  return buffers[buffer.address] = buffer;
}

QString BufferLedger::adviceOnHostArgument(const QString& argument) const {
  if (argument.startsWith('&'))
    return QString("With the &, it is the address of the pointer itself: write %1.")
        .arg(argument.mid(1));
  if (!hasVariable(argument)) return {};
  return "It is a variable of the device's, which host code reaches only with cudaMemcpyToSymbol, "
         "cudaMemcpyFromSymbol or cudaGetSymbolAddress.";
}

wire::Error BufferLedger::refuseFree(const Caller& caller, const wire::Free& request,
                                     const ProgramBuffer* buffer) {
  const QString given = caller.argument(0).isEmpty() ? "a pointer" : caller.argument(0);
  if (buffer == nullptr && request.kind == Memory::Registered)
    return log_.refuse(caller, wire::Error::NotRegistered, "that memory is not registered");
  if (buffer == nullptr || buffer->kind == Memory::Registered) {
    const bool host = !isDeviceAddress(request.address) && hostHasMemoryAt(request.address);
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
    log_.add(
        Mistake::BadFree, caller,
        QString("%1 is given %2, which is a %3 and cannot be freed.")
            .arg(caller.function, buffer->name,
                 buffer->kind == wire::Memory::Device ? "buffer of the //> lines" : "variable"));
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

ProgramBuffer* BufferLedger::freedBy(const Caller& caller, const wire::Free& request,
                                     wire::Error& error) {
  ProgramBuffer* buffer = near(request.address);
  if (buffer != nullptr && !buffer->freed && buffer->address == request.address &&
      !buffer->maker.function.isEmpty() &&
      request.kind == (buffer->kind == Memory::Managed ? Memory::Device : buffer->kind))
    return buffer;
  error = refuseFree(caller, request, buffer);
  return nullptr;
}

void BufferLedger::release(ProgramBuffer& buffer, const Caller& caller) {
  if (buffer.kind == Memory::Registered) {
    forget(buffer.address);
    return;
  }
  buffer.freed = true;
  buffer.freedAt = caller.place;
  freed_.push_back(buffer.address);
  if (freed_.size() <= kRememberedFrees) return;
  // Another may have taken its address since.
  const auto oldest = buffers.find(freed_.front());
  if (oldest != buffers.end() && oldest->second.freed) forget(oldest->first);
  freed_.pop_front();
}

void BufferLedger::forget(wire::Address address) { buffers.erase(address); }

void BufferLedger::freeAll(const Caller& caller) {
  std::vector<wire::Address> live;
  for (const auto& [address, buffer] : buffers)
    if (!buffer.freed && !buffer.maker.function.isEmpty()) live.push_back(address);
  for (const wire::Address address : live) {
    buffers.at(address).freedByReset = true;
    release(buffers.at(address), caller);
  }
}

void BufferLedger::explainOverrun(const ProgramBuffer& buffer, wire::Size reach) {
  blameMissingSizeof(buffer.maker.site, buffer.bytes, reach);
}

void BufferLedger::blameMissingSizeof(const HostCallSite* site, wire::Size bytes,
                                      wire::Size reach) {
  if (site == nullptr || site->sizeWithoutSizeof.isEmpty() || site->elementType.isEmpty()) return;
  // With a type of unknown size, only the file's own habit shows that the size is a count.
  if (site->elementBytes > 0 ? reach <= bytes * site->elementBytes : site->sizeIsCount)
    log_.add(missingSizeof(*site, bytes));
}

void BufferLedger::reportLeaks() {
  std::map<std::pair<QString, int>, std::vector<const ProgramBuffer*>> byLine;
  for (const auto& [address, buffer] : buffers) {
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
