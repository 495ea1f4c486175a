#include "signals.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "connection.h"
#include "crashes.h"

namespace kernelpad_runtime {
namespace {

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
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  if (number == SIGTRAP && finishStep(machine)) return;
  wire::Frames frames = callers();
  const wire::Crash crash = crashOf(*details, context, frames);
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
  dieOf(number);
}

}  // namespace

void catchSignals() { handleCrashesWith(onSignal); }

}  // namespace kernelpad_runtime
