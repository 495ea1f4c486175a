#include "signals.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>

#include "connection.h"

namespace kernelpad_runtime {
namespace {

/// Returns the address of the instruction, or 0 on a processor whose registers are not known.
Address readRegisters([[maybe_unused]] const mcontext_t& machine,
                      [[maybe_unused]] wire::Crash& crash) {
#if defined(__x86_64__)
  const auto value = [&](int number) { return static_cast<Address>(machine.gregs[number]); };
  crash.stackPointer = value(REG_RSP);
  crash.ownPointers = {value(REG_RAX), value(REG_RDX), value(REG_RCX)};
  crash.libraryPointers = {value(REG_RSI), value(REG_RDI)};
  return value(REG_RIP);
#elif defined(__aarch64__)
  crash.stackPointer = machine.sp;
  return machine.pc;
#else
  return 0;
#endif
}

/// The page that is open for this thread's next instruction only, or 0.
thread_local Address pageOfStep = 0;

/// Where the processor cannot be made to stop after one instruction, the page stays open.
void setStepping([[maybe_unused]] mcontext_t& machine, [[maybe_unused]] bool steps) {
#if defined(__x86_64__)
  constexpr greg_t kTrapFlag = 0x100;
  greg_t& flags = machine.gregs[REG_EFL];
  flags = steps ? flags | kTrapFlag : flags & ~kTrapFlag;
#endif
}

void closeAfterOneStep(mcontext_t& machine, Address address) {
  pageOfStep = address / getpagesize() * getpagesize();
  setStepping(machine, true);
}

/// Returns whether the trap was that of a step.
bool finishStep(mcontext_t& machine) {
  if (pageOfStep == 0) return false;
  mprotect(pointerTo(pageOfStep), 1, PROT_NONE);
  pageOfStep = 0;
  setStepping(machine, false);
  return true;
}

void onSignal(int number, siginfo_t* details, void* context) {
  const bool badAccess = number == SIGSEGV || number == SIGBUS;
  wire::Crash crash{number, details->si_code == SI_KERNEL,
                    badAccess && details->si_code > 0 ? addressOf(details->si_addr) : 0};
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  if (number == SIGTRAP && finishStep(machine)) return;
  const Address instruction = readRegisters(machine, crash);
  // In place of this handler's own frame. The worker takes each for the end of a call.
  wire::Frames frames = callers();
  if (instruction != 0) frames[0] = instruction + 1;
  for (size_t at = 1; at < frames.size(); ++at)
    if (frames[at] == instruction) ++frames[at];

  if (wire::isInArena(crash.address) && !isSending()) {
    Message touch = messageOf("", wire::Touch{{crash.address, 1}}, frames);
    wire::Body answer{};
    send(touch, &answer);
    wire::Touched outcome{};
    std::memcpy(&outcome, answer.data(), sizeof outcome);
    if (outcome == wire::Touched::OpenForOneStep) closeAfterOneStep(machine, crash.address);
    if (outcome != wire::Touched::Refused) return;
  }
  sendLast(messageOf("", crash, frames).request);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void catchSignals() {
  // An array that is too large for the stack leaves no room there for a handler.
  static std::array<char, size_t{256} << 10> spare;
  const stack_t stack{spare.data(), 0, spare.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU})
    sigaction(number, &action, nullptr);
}

}  // namespace kernelpad_runtime
