#include "core/engine/runtime/kernel_faults.h"

#include "core/base/compiled_name.h"

namespace kernelpad::runtime {
namespace {

/// Which argument holds the host's pointer that the address was most likely reached from.
std::optional<qsizetype> argumentLeadingTo(wire::Address address, const Launch& launch,
                                           const ProgramLink& link) {
  constexpr wire::Size kFarthestIndex = wire::Size{1} << 32;
  std::optional<qsizetype> nearest;
  wire::Size least = kFarthestIndex;
  for (qsizetype index = 0; index < launch.arguments.size(); ++index) {
    for (const wire::Address held : launch.arguments[index].addresses()) {
      if (address - held >= least || wire::isInArena(held) || !link.hasMemoryAt(held)) continue;
      least = address - held;
      nearest = index;
    }
  }
  return nearest;
}

/// Empty if the address is none of the host's.
QString hostPointerText(wire::Address address, const FaultedLaunch& faulted,
                        const ProgramLink& link, const ProgramMemory& memory) {
  const std::optional<qsizetype> index = argumentLeadingTo(address, faulted.launch, link);
  if (!index) {
    if (wire::isInArena(address) || !link.hasMemoryAt(address)) return {};
    return QString(
               "The kernel %1 follows a pointer that it found in memory, and that leads to the "
               "host's "
               "memory. Copying a struct does not copy what its pointers point to.")
        .arg(faulted.name);
  }
  return hostArgumentText(faulted.caller, faulted.name, *index,
                          faulted.launch.arguments[*index].bytes.size(), memory);
}

}  // namespace

QString hostArgumentText(const Caller& caller, const QString& kernel, qsizetype index,
                         qsizetype bytes, const BufferLedger& memory) {
  constexpr const char* kRemedy =
      "A kernel cannot reach that. Allocate the device's own with cudaMalloc, and copy the data "
      "there with cudaMemcpy.";
  const QString variable = caller.argument(index);
  const QString advice = memory.adviceOnHostArgument(variable);
  return QString("The launch passes %1 to %2, and that %3 the host's memory. %4")
      .arg(variable.isEmpty() ? QString("argument %1").arg(index + 1) : variable, kernel,
           bytes == sizeof(wire::Address) ? "points to" : "holds a pointer to",
           advice.isEmpty() ? kRemedy : advice);
}

ProgramFault faultInKernel(const Fault& fault, const FaultedLaunch& launch) {
  ProgramFault found{Mistake::Kernel,     fault.warning ? Severity::Warning : Severity::Error,
                     fault.message,       launch.caller.place,
                     launch.caller.place, fault.kind};
  if (fault.line) {
    found.place = {launch.file, *fault.line};
  } else if (fault.inHeader) {
    found.place = {pathOfCompiledName(fault.inHeader->file), fault.inHeader->line};
  }
  return found;
}

bool reportKernelFault(const Fault& fault, const FaultedLaunch& launch, ProgramLink& link,
                       ProgramLog& log, ProgramMemory& memory, UnfinishedWrites& unfinished) {
  const Caller& caller = launch.caller;
  ProgramFault found = faultInKernel(fault, launch);
  const wire::Address address = fault.address.value_or(0);
  const ProgramBuffer* buffer = memory.near(address);
  if (fault.kind == Fault::Kind::Uninitialised && buffer != nullptr) {
    for (const UnfinishedWrites::Write* write : unfinished.unorderedWith(*buffer, caller.stream)) {
      if (!write->touches({address, 1})) continue;
      unfinished.reportOvertaken(caller, "The kernel " + launch.name, *buffer, *write);
      return true;
    }
    // Programs warm a kernel up, or time it, on buffers that nothing has filled.
    found.severity = Severity::Warning;
  } else if (fault.kind == Fault::Kind::OutOfBounds && buffer != nullptr && buffer->freed) {
    log.add(Mistake::UseAfterFree, caller,
            QString("The kernel %1 uses %2, which was freed%3.")
                .arg(launch.name, buffer->name, ProgramLog::onLine(buffer->freedAt, caller.place)),
            buffer->freedAt);
    return false;
  } else if (fault.kind == Fault::Kind::OutOfBounds && buffer != nullptr) {
    memory.explainOverrun(*buffer, address - buffer->address + 1);
  } else if (fault.kind == Fault::Kind::OutOfBounds && address != 0 &&
             address < wire::kFirstDeviceAddress) {
    if (const QString text = hostPointerText(address, launch, link, memory); !text.isEmpty()) {
      log.add(Mistake::HostPointer, caller, text, found.place);
      return false;
    }
  }
  log.add(found);
  return false;
}

wire::Error errorAfter(const Fault& fault) {
  if (fault.kind == Fault::Kind::OutOfBounds) return wire::Error::IllegalAddress;
  if (fault.kind == Fault::Kind::Misaligned) return wire::Error::MisalignedAddress;
  return fault.kind == Fault::Kind::Assert ? wire::Error::Assert : wire::Error::LaunchFailure;
}

}  // namespace kernelpad::runtime
