#include "resources/tracer/host_crashes.h"

#include <unistd.h>

#include <cstring>

#include "resources/runtime/crashes.h"
#include "resources/tracer/call_stack.h"

namespace kernelpad_tracer {
namespace {

pid_t watchedProcess = 0;

void onCrash(int number, siginfo_t* details, void* context) {
  records::Called record{.request = {.call = wire::Call::Crash, .frames = unwoundFrames()}};
  wire::Request& request = record.request;
  const wire::Crash crash = kernelpad_runtime::crashOf(*details, context, request.frames);
  std::memcpy(request.body.data(), &crash, sizeof crash);
  if (currentFunction != nullptr)
    std::strncpy(request.function.data(), currentFunction, request.function.size() - 1);
  if (getpid() == watchedProcess) Outlet::own().sendFromHandler(record);
  kernelpad_runtime::dieOf(number);
}

}  // namespace

thread_local const char* currentFunction = nullptr;

void reportCrashes() {
  watchedProcess = getpid();
  // The first unwinding sets tables up, which a signal handler must not.
  unwoundFrames();
  kernelpad_runtime::handleCrashesWith(onCrash);
}

}  // namespace kernelpad_tracer
