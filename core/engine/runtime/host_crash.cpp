#include "core/engine/runtime/host_crash.h"

#include <csignal>
#include <cstring>
#include <set>

#include "core/base/units.h"

namespace kernelpad::runtime {
namespace {

/// Those that the crash may have been in.
std::set<const ProgramBuffer*> deviceBuffersOf(const wire::Crash& crash, bool inOwnCode,
                                               BufferLedger& memory) {
  std::set<const ProgramBuffer*> found;
  const auto look = [&](const auto& addresses) {
    for (const wire::Address address : addresses) {
      const ProgramBuffer* buffer = memory.near(address);
      if (buffer != nullptr && buffer->isOnDevice()) found.insert(buffer);
    }
  };
  if (crash.address != 0) {
    look(std::array{crash.address});
    return found;
  }
  if (!inOwnCode) look(crash.libraryPointers);
  if (found.empty()) look(crash.ownPointers);
  if (found.empty()) look(crash.libraryPointers);
  return found;
}

ProgramFault faultOfCrash(const Caller& caller, const wire::Crash& crash, bool inOwnCode,
                          const QString& call, BufferLedger& memory) {
  constexpr wire::Address kNearNull = 1 << 16;
  constexpr wire::Size kBelowStackPointer = 1 << 16;
  ProgramFault fault = faultOfSignal(crash.signal);
  fault.place = caller.place;
  if (crash.signal != SIGSEGV && crash.signal != SIGBUS) return fault;
  const ProgramBuffer* shared = memory.near(crash.address);
  if (shared != nullptr && (shared->isOnDevice() || shared->kind == wire::Memory::Registered))
    shared = nullptr;
  const std::set<const ProgramBuffer*> onDevice = crash.mayLackAddress || crash.address != 0
                                                      ? deviceBuffersOf(crash, inOwnCode, memory)
                                                      : std::set<const ProgramBuffer*>();
  if (shared != nullptr && shared->freed) {
    fault.kind = Mistake::UseAfterFree;
    fault.otherPlace = shared->freedAt;
    fault.message = QString("The host uses %1, which was freed%2.")
                        .arg(shared->name, ProgramLog::onLine(shared->freedAt, caller.place));
  } else if (shared != nullptr) {
    memory.explainOverrun(*shared, crash.address - shared->address + 1);
    fault.kind = Mistake::Overrun;
    fault.otherPlace = shared->maker.place;
    fault.message = QString("The host goes past the end of %1, which has %2.")
                        .arg(shared->name, bytesText(shared->bytes));
  } else if (!call.isEmpty()) {
    fault.message =
        "The program crashed in " + call +
        ", where the host has no memory. Its pointer is no good, or its size too large.";
  } else if (const ProgramBuffer* given = memory.near(crash.libraryPointers[1]);
             !inOwnCode && given != nullptr &&
             given->address == crash.address + sizeof(wire::Address)) {
    // free() reads just before the pointer that it is given.
    fault.kind = Mistake::BadFree;
    fault.otherPlace = given->maker.place;
    fault.message = QString("free or delete is given %1, so the program crashed. Free it with %2.")
                        .arg(given->name, given->isOnDevice() ? "cudaFree" : "cudaFreeHost");
  } else if (!onDevice.empty()) {
    const ProgramBuffer* only = onDevice.size() == 1 ? *onDevice.begin() : nullptr;
    fault.kind = Mistake::DevicePointer;
    if (only != nullptr) fault.otherPlace = only->maker.place;
    fault.message = QString(
                        "The host uses %1, which only kernels can reach, so the program "
                        "crashed. Copy the data to or from the host's memory with cudaMemcpy.")
                        .arg(only != nullptr ? only->name + ", a pointer to the device's memory"
                                             : "a pointer to the device's memory");
  } else if (crash.address < kNearNull && !crash.mayLackAddress) {
    fault.message = "The program crashed: its host code used a null pointer.";
  } else if (crash.address + kBelowStackPointer - crash.stackPointer < 2 * kBelowStackPointer) {
    fault.message =
        "The program crashed: its stack overflowed. A large array needs malloc or new, "
        "and a recursion needs an end.";
  }
  return fault;
}

}  // namespace

ProgramFault faultOfSignal(int signal) {
  static const std::map<int, const char*> kMeanings{
      {SIGSEGV, "The program crashed: its host code used an address where it has no memory."},
      {SIGBUS, "The program crashed: its host code used an address that it cannot use."},
      {SIGFPE, "The program crashed: its host code divided an integer by zero."},
      {SIGILL,
       "The program crashed on an illegal instruction, as when a function ends without "
       "returning its value."},
      {SIGABRT,
       "The program aborted, as after a failed assert or an exception that nothing "
       "caught. Its last output may say why."},
      {SIGKILL, "The program was killed, as happens when the machine runs out of memory."}};
  const auto known = kMeanings.find(signal);
  return {
      Mistake::Crash, Severity::Error,
      known != kMeanings.end()
          ? known->second
          : QString("The program was ended by signal %1 (%2).").arg(signal).arg(strsignal(signal))};
}

QString timeLimitText(double seconds) {
  return "The program was ended at its time limit of " + units::seconds(seconds) + '.';
}

void reportCrash(const wire::Request& report, const QString& call, double timeLimitSeconds,
                 ProgramLog& log, BufferLedger& memory) {
  const Caller caller = log.callerOf(report);
  const auto crash = bodyOf<wire::Crash>(report);
  if (crash.signal != SIGXCPU) {
    log.add(faultOfCrash(caller, crash, log.placeOf(report.frames[0]).has_value(), call, memory));
    return;
  }
  log.add(Mistake::Timeout, caller,
          timeLimitText(timeLimitSeconds) +
              (caller.function.isEmpty()
                   ? " Its host code was here, and may have been waiting for input or stuck in a "
                     "loop."
                   : " It was in " + caller.function +
                         ", and may have been waiting for a kernel "
                         "that never ends."));
}

}  // namespace kernelpad::runtime
