#include "resources/tracer/host_signals.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "resources/runtime/crashes.h"
#include "resources/tracer/call_stack.h"

namespace kernelpad_tracer {
namespace {

/// Atomic, since a signal handler reads it.
struct GuardedPage {
  /// It stays when the page is opened, for a thread that ran into it just before.
  std::atomic<Address> address;
  std::atomic<std::uint32_t> correlation;
  std::atomic<bool> closed;

  /// Returns whether it was closed.
  bool open() {
    if (!closed.exchange(false)) return false;
    mprotect(pointerTo(address), 1, PROT_READ | PROT_WRITE);
    return true;
  }
};

std::array<GuardedPage, 8> guardedPages;
std::mutex guarding;
std::atomic<bool> anyGuarded{false};
pid_t watchedProcess = 0;

template <class Body>
void sendFromHandler(const Body& body, const wire::Frames& frames, std::uint32_t correlation) {
  if (getpid() != watchedProcess) return;
  records::Called record{.request = {.call = Body::kCall}, .correlation = correlation};
  std::memcpy(record.request.body.data(), &body, sizeof body);
  if (currentFunction != nullptr)
    std::strncpy(record.request.function.data(), currentFunction,
                 record.request.function.size() - 1);
  record.request.frames = frames;
  Outlet::own().sendFromHandler(record);
}

void onHostSignal(int number, siginfo_t* details, void* context) {
  wire::Frames frames = unwoundFrames();
  const wire::Crash crash = kernelpad_runtime::crashOf(*details, context, frames);
  const Address touched = crash.address / getpagesize() * getpagesize();
  bool known = false;
  for (GuardedPage& page : guardedPages) {
    if (touched == 0 || page.address != touched) continue;
    known = true;
    // The driver may read it for a later copy.
    if (page.open() && currentFunction == nullptr)
      sendFromHandler(wire::Touch{{crash.address, 1}}, frames, page.correlation);
  }
  // It is a real crash if the page has been unmapped since.
  if (known && mprotect(pointerTo(touched), 1, PROT_READ | PROT_WRITE) == 0) return;
  sendFromHandler(crash, frames, 0);
  kernelpad_runtime::dieOf(number);
}

}  // namespace

thread_local const char* currentFunction = nullptr;

void reportCrashes() {
  watchedProcess = getpid();
  // The first unwinding sets tables up, which a signal handler must not.
  unwoundFrames();
  kernelpad_runtime::handleCrashesWith(onHostSignal);
}

void guardDestination(wire::Span destination, std::uint32_t correlation) {
  const Size pageBytes = getpagesize();
  const Address first = (destination.address + pageBytes - 1) / pageBytes * pageBytes;
  if (first + pageBytes > destination.address + destination.bytes) return;
  const std::lock_guard lock(guarding);
  for (GuardedPage& page : guardedPages) {
    if (page.closed && page.address != first) continue;
    page.correlation = correlation;
    page.address = first;
    anyGuarded = true;
    if (!page.closed.exchange(true)) mprotect(pointerTo(first), 1, PROT_NONE);
    return;
  }
}

void openGuardedPages() {
  if (!anyGuarded) return;
  const std::lock_guard lock(guarding);
  for (GuardedPage& page : guardedPages) page.open();
  anyGuarded = false;
}

}  // namespace kernelpad_tracer
