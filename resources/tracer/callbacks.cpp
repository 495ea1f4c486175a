#include "resources/tracer/callbacks.h"

#include <atomic>
#include <utility>

#include "resources/tracer/call_stack.h"
#include "resources/tracer/capture.h"
#include "resources/tracer/host_crashes.h"
#include "resources/tracer/runtime_calls.h"

namespace kernelpad_tracer::callbacks {
namespace {

/// Above the number of any function in the runtime or the driver.
constexpr CUpti_CallbackId kMostFunctions = 1024;

struct WatchedFunction {
  enum class InDriver { Launch, Lookup, BeginsGraph };

  /// Without the suffixes for its version and for per-thread streams.
  std::string name;
  RuntimeFunction inRuntime;
  std::optional<InDriver> inDriver;
};

struct Subscription {
  CUpti_SubscriberHandle handle = nullptr;
  bool captures = false;
  std::array<WatchedFunction, kMostFunctions> runtime;
  std::array<WatchedFunction, kMostFunctions> driver;
};

std::atomic<Size> events{0};
std::atomic<bool> leftAlone{false};
/// The tracer's own calls come back to it too.
thread_local bool inCallback = false;
thread_local bool launchWasReported = false;
thread_local std::optional<wire::Frames> noticedLaunch;

int errorOf(const CUpti_CallbackData& call) {
  return *static_cast<const int*>(call.functionReturnValue);
}

void onDriverCall(const WatchedFunction& function, const CUpti_CallbackData& call) {
  using enum WatchedFunction::InDriver;
  const bool returned = call.callbackSite == CUPTI_API_EXIT;
  if (function.inDriver == BeginsGraph) {
    expectGraphs();
  } else if (function.inDriver == Lookup) {
    // Both functions start with where to put the address and the size.
    const auto* results = static_cast<const Size* const*>(call.functionParams);
    if (returned && errorOf(call) == 0) noteVariableLookup(results[0], results[1]);
  } else if (lasting<Subscription>().captures) {
    const LaunchCall launch(function.name, call);
    if (returned) capture::afterLaunch(launch, errorOf(call));
    if (!returned) capture::beforeLaunch(launch);
  } else if (returned) {
    LaunchCall(function.name, call).report(errorOf(call), call.correlationId, noticedLaunch);
    noticedLaunch.reset();
    launchWasReported = true;
    ++events;
  }
}

void onRuntimeCall(const WatchedFunction& function, const CUpti_CallbackData& call) {
  using enum RuntimeFunction::Role;
  const auto [role, describe, isHarmful] = function.inRuntime;
  const bool isReported = role == Lifetime || (role == Event && !leftAlone);
  if (call.callbackSite == CUPTI_API_ENTER) {
    currentFunction = function.name.c_str();
    launchWasReported = false;
    forgetVariableLookup();
    *call.correlationData = isReported ? libraries().now() : 0;
    if (isHarmful == nullptr || !isHarmful(call.functionParams)) return;
    CallReport early(function.name, 0, call.correlationId, 0);
    if (describe(call.functionParams, early)) early.send();
    Outlet::own().flush();
    return;
  }
  currentFunction = nullptr;
  if (role == Lifetime) forgetTargets();
  // These two return no error.
  if (function.name.starts_with("cudaGetError") || function.name == "cudaCreateChannelDesc") return;
  const int error = errorOf(call);
  const bool failed = error != 0 && error != CUDA_ERROR_NOT_READY;
  const bool mayMatter = failed || isReported || (role == Other && describe != nullptr);
  if (launchWasReported || !mayMatter) return;
  CallReport report(function.name, error, call.correlationId, *call.correlationData);
  if (describe != nullptr && !describe(call.functionParams, report)) return;
  report.send(role == Launch ? std::exchange(noticedLaunch, {}) : std::nullopt);
  if (isReported) ++events;
}

void onCall(void* /*own*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (id >= kMostFunctions || std::exchange(inCallback, true)) return;
  const int savedNumber = errno;
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const auto& own = lasting<Subscription>();
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) onDriverCall(own.driver[id], call);
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) onRuntimeCall(own.runtime[id], call);
  errno = savedNumber;
  inCallback = false;
}

/// Empty if there is no such function.
std::string plainNameOf(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const char* found = nullptr;
  if (libraries().callbackName(domain, id, &found) != CUPTI_SUCCESS || found == nullptr) return {};
  std::string_view name = found;
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return std::string(name.substr(0, name.find('_')));
}

std::optional<WatchedFunction::InDriver> roleInDriver(std::string_view name, bool captures) {
  using enum WatchedFunction::InDriver;
  if (name == "cuLaunchKernel" || name == "cuLaunchKernelEx" || name == "cuLaunchCooperativeKernel")
    return Launch;
  if (name.starts_with("cuStreamBeginCapture")) return BeginsGraph;
  if (captures) return std::nullopt;
  if (name == "cuLibraryGetGlobal" || name == "cuModuleGetGlobal") return Lookup;
  return std::nullopt;
}

void subscribe(bool captures) {
  const Libraries& api = libraries();
  auto& own = lasting<Subscription>();
  own.captures = captures;
  if (!api.accepts(api.subscribe(&own.handle, onCall, nullptr))) return;
  for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
    std::string name = plainNameOf(CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (const auto role = roleInDriver(name, captures)) {
      own.driver[id] = {name, {}, role};
      api.enableCallback(1, own.handle, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    name = plainNameOf(CUPTI_CB_DOMAIN_RUNTIME_API, id);
    if (captures || !name.starts_with("cuda")) continue;
    own.runtime[id] = {name, runtimeFunctionOf(name)};
    api.enableCallback(1, own.handle, CUPTI_CB_DOMAIN_RUNTIME_API, id);
  }
}

}  // namespace

void offerLaunches() { subscribe(true); }

void reportCalls() { subscribe(false); }

void noticeLaunch() {
  if (!leftAlone) noticedLaunch = callerFrames();
}

Size eventCount() { return events; }

void leaveEventsAlone() {
  leftAlone = true;
  const auto& own = lasting<Subscription>();
  for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
    if (own.driver[id].inDriver == WatchedFunction::InDriver::Launch)
      libraries().enableCallback(0, own.handle, CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (own.runtime[id].inRuntime.role == RuntimeFunction::Role::Launch)
      libraries().enableCallback(0, own.handle, CUPTI_CB_DOMAIN_RUNTIME_API, id);
  }
}

}  // namespace kernelpad_tracer::callbacks
