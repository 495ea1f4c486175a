#include "crashes.h"

#include <ucontext.h>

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

}  // namespace

void handleCrashesWith(void (*handler)(int, siginfo_t*, void*)) {
  // An array that is too large for the stack leaves no room there for a handler.
  static std::array<char, size_t{256} << 10> spare;
  const stack_t stack{spare.data(), 0, spare.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGXCPU})
    sigaction(number, &action, nullptr);
}

wire::Crash crashOf(const siginfo_t& details, const void* context, wire::Frames& frames) {
  const bool badAccess = details.si_signo == SIGSEGV || details.si_signo == SIGBUS;
  wire::Crash crash{details.si_signo, details.si_code == SI_KERNEL,
                    badAccess && details.si_code > 0 ? addressOf(details.si_addr) : 0};
  const Address instruction =
      readRegisters(static_cast<const ucontext_t*>(context)->uc_mcontext, crash);
  // In place of the handler's own frame. The worker takes each for the end of a call.
  if (instruction != 0) frames[0] = instruction + 1;
  for (size_t at = 1; at < frames.size(); ++at)
    if (frames[at] == instruction) ++frames[at];
  return crash;
}

void dieOf(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace kernelpad_runtime
