// How the tracer gets going in a process, and how it ends there.

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "resources/runtime/host_blocks.h"
#include "resources/tracer/activity.h"
#include "resources/tracer/callbacks.h"
#include "resources/tracer/host_crashes.h"

// On a GPU that is a crash, which is reported as one.
bool kernelpad_runtime::reportsFreeOf(Address /*block*/) { return false; }

namespace kernelpad_tracer {
namespace {

/// Where the C++ library has operator new.
wire::Span operatorNew{};

/// The process whose calls are reported, if any, and after how many events that stops.
pid_t hostProcess = 0;
Size mostEvents = 0;

pid_t timedProcess = 0;
/// Keeps the tracer's thread out of CUPTI while the process ends.
std::mutex flushing;
bool ending = false;

[[gnu::constructor]] void watchHostIfPreloaded() {
  const char* limit = std::getenv(records::kHostVariable);
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (limit == nullptr || preloaded == nullptr) return;
  Dl_info found;
  void* symbol = nullptr;
  if (dladdr1(dlsym(RTLD_NEXT, "_Znwm"), &found, &symbol, RTLD_DL_SYMENT) != 0 && symbol != nullptr)
    operatorNew = {addressOf(found.dli_saddr), static_cast<const ElfW(Sym)*>(symbol)->st_size};
  hostProcess = getpid();
  mostEvents = std::strtoull(limit, nullptr, 10);
  // The programs that this one starts have other lines.
  unsetenv(records::kHostVariable);
  if (const char* others = std::strchr(preloaded, ':')) {
    setenv("LD_PRELOAD", std::string(others + 1).c_str(), 1);
  } else {
    unsetenv("LD_PRELOAD");
  }
  Outlet::own();
  reportCrashes();
}

void flushNowAndThen() {
  constexpr std::chrono::duration<double> kTurn(0.01);
  // What timing may add to a program's kernels: so many seconds, or this share of its time so far.
  constexpr double kLeastAllowance = 0.02;
  constexpr double kShareAllowed = 0.05;
  bool limited = hostProcess == getpid();
  for (int turn = 1;; ++turn) {
    constexpr int kTurnsBetweenFlushes = 5;
    std::this_thread::sleep_for(kTurn);
    const std::lock_guard lock(flushing);
    if (ending) return;
    if (limited && (std::max(callbacks::eventCount(), activity::count()) > mostEvents ||
                    activity::secondsAdded() >
                        std::max(kLeastAllowance, kShareAllowed * turn * kTurn.count()))) {
      limited = false;
      callbacks::leaveEventsAlone();
      activity::stop();
      Outlet::own().add(records::LeftAlone());
    }
    if (turn % kTurnsBetweenFlushes != 0) continue;
    activity::flush();
    Outlet::own().flush();
  }
}

void flushAtExit() {
  if (timedProcess != getpid()) return;
  const std::lock_guard lock(flushing);
  ending = true;
  Outlet::own().add(activity::finish());
  Outlet::own().stopGathering();
}

void startTiming() {
  timedProcess = getpid();
  if (hostProcess == getpid()) callbacks::reportCalls();
  activity::start();
  Outlet::own().add(records::Began());
  Outlet::own().flush();
  std::atexit(flushAtExit);
  // A signal for the program must never go to this thread.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread(flushNowAndThen).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace
}  // namespace kernelpad_tracer

/// Only the program's own, which is linked to low addresses. The driver's are very many.
bool kernelpad_runtime::watchesBlocksOf(Address caller) {
  using kernelpad_tracer::operatorNew;
  return caller < Address{1} << 32 || caller - operatorNew.address < operatorNew.bytes;
}

/// A program that Kernelpad has built calls it at each <<<...>>>.
extern "C" void kernelpadNoticeLaunch() { kernelpad_tracer::callbacks::noticeLaunch(); }

/// The driver calls it as it starts, in the library that CUDA_INJECTION64_PATH names.
extern "C" int InitializeInjection() {
  using namespace kernelpad_tracer;
  Outlet& outlet = Outlet::own();
  if (const std::string trouble = libraries().load(); !trouble.empty()) {
    outlet.add(records::Troubled(), trouble);
    outlet.flush();
  } else if (std::getenv(records::kCaptureVariable) != nullptr) {
    callbacks::offerLaunches();
  } else {
    startTiming();
  }
  return 1;
}
