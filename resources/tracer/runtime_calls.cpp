#include "resources/tracer/runtime_calls.h"

#include <map>

#include "resources/runtime/host_blocks.h"

namespace kernelpad_tracer {
namespace {

using kernelpad_runtime::sideAt;
using wire::Memory;
using Role = RuntimeFunction::Role;

thread_local wire::Span latestLookup{};

/// The runtime asks the driver only the first time.
wire::Span variableOf(const void* symbol) {
  struct Known {
    std::mutex mutex;
    std::map<const void*, wire::Span> variables;
  };
  auto& known = lasting<Known>();
  const std::lock_guard lock(known.mutex);
  wire::Span& variable = known.variables[symbol];
  if (latestLookup.address != 0) variable.address = latestLookup.address;
  if (latestLookup.bytes != 0) variable.bytes = latestLookup.bytes;
  return variable;
}

template <class Parameters>
constexpr bool kHasStream = requires(Parameters given) { given.stream; };

/// Returns whether the work is really done now.
template <class Parameters>
bool setStream(const Parameters& given, CallReport& report) {
  if constexpr (kHasStream<Parameters>) {
    report.record.request.stream = addressOf(given.stream);
    return report.record.error != 0 || !isRecordingGraph(given.stream);
  }
  return true;
}

bool describeAllocation(Memory kind, void* const* pointer, Size bytes, CallReport& report) {
  const bool made = report.record.error == 0 && pointer != nullptr;
  report.setBody(wire::Allocate{kind, bytes, made ? addressOf(*pointer) : 0});
  return true;
}

/// All of these functions start with the same two parameters.
template <Memory kKind>
bool describeMalloc(const cudaMalloc_v3020_params& given, CallReport& report) {
  return describeAllocation(kKind, given.devPtr, given.size, report);
}

bool describePitched(const cudaMallocPitch_v3020_params& given, CallReport& report) {
  const Size pitch = report.record.error == 0 ? *given.pitch : given.width;
  return describeAllocation(Memory::Device, given.devPtr, pitch * given.height, report);
}

bool describeRegistering(const cudaHostRegister_v4000_params& given, CallReport& report) {
  return describeAllocation(Memory::Registered, &given.ptr, given.size, report);
}

bool describeMallocAsync(const cudaMallocAsync_v11020_params& given, CallReport& report) {
  return !isRecordingGraph(given.hStream) &&
         describeAllocation(Memory::Device, given.devPtr, given.size, report);
}

template <Memory kKind>
bool describeFree(const cudaFree_v3020_params& given, CallReport& report) {
  report.setBody(wire::Free{kKind, addressOf(given.devPtr)});
  if (report.record.error != 0) report.add(libraries().targetOf(addressOf(given.devPtr)));
  return given.devPtr != nullptr;
}

void describeEnds(const wire::Copy& copy, const records::Target& to, const records::Target& from,
                  CallReport& report) {
  report.setBody(copy);
  report.add(to);
  report.add(from);
}

template <class Parameters>
bool describeCopy(const Parameters& given, CallReport& report) {
  if (!setStream(given, report)) return false;
  wire::Copy copy{.direction = static_cast<wire::Direction>(given.kind),
                  .asynchronous = kHasStream<Parameters>};
  if constexpr (requires { given.dpitch; }) {
    copy.to = sideAt(given.dst, given.dpitch);
    copy.from = sideAt(given.src, given.spitch);
    copy.box = {given.width, given.height, 1};
  } else {
    copy.to = sideAt(given.dst);
    copy.from = sideAt(given.src);
    copy.box = {given.count, 1, 1};
  }
  describeEnds(copy, libraries().targetOf(copy.to.address), libraries().targetOf(copy.from.address),
               report);
  return true;
}

/// For cudaMemcpy, and for cudaMemcpyAsync, whose parameters start the same.
bool overrunsHost(const void* parameters) {
  const auto& given = *static_cast<const cudaMemcpy_v3020_params*>(parameters);
  const auto overruns = [&](const wire::Side& side) {
    return side.block.bytes != 0 &&
           given.count > side.block.address + side.block.bytes - side.address;
  };
  return overruns(sideAt(given.dst)) || overruns(sideAt(given.src));
}

template <class Parameters>
bool describeSymbolCopy(const Parameters& given, CallReport& report) {
  const wire::Span variable = variableOf(given.symbol);
  if (!setStream(given, report)) return false;
  // The runtime refuses an overrun before it has asked the driver anything.
  if (variable.address == 0 || variable.bytes == 0) {
    if constexpr (requires { given.src; }) {
      report.add(libraries().targetOf(addressOf(given.src)));
    } else {
      report.add(libraries().targetOf(addressOf(given.dst)));
    }
    return true;
  }
  const records::Target own{variable.address + given.offset, variable, Memory::Variable};
  wire::Copy copy{{own.address},
                  {own.address},
                  {given.count, 1, 1},
                  static_cast<wire::Direction>(given.kind),
                  kHasStream<Parameters>};
  if constexpr (requires { given.src; }) {
    copy.from = sideAt(given.src);
    describeEnds(copy, own, libraries().targetOf(copy.from.address), report);
  } else {
    copy.to = sideAt(given.dst);
    describeEnds(copy, libraries().targetOf(copy.to.address), own, report);
  }
  return true;
}

bool describeSymbolAddress(const cudaGetSymbolAddress_v3020_params& given, CallReport& report) {
  variableOf(given.symbol);
  return report.record.error != 0;
}

template <class Parameters>
bool describeFill(const Parameters& given, CallReport& report) {
  if (!setStream(given, report)) return false;
  report.setBody(wire::Fill{sideAt(given.devPtr),
                            {given.count, 1, 1},
                            static_cast<std::uint32_t>(given.value),
                            1,
                            kHasStream<Parameters>});
  report.add(libraries().targetOf(addressOf(given.devPtr)));
  return true;
}

template <wire::Synchronise::With kWith>
bool describeWait(const void* parameters, CallReport& report) {
  report.setBody(wire::Synchronise{kWith});
  if (kWith == wire::Synchronise::With::Stream)
    report.record.request.stream =
        addressOf(static_cast<const cudaStreamSynchronize_v3020_params*>(parameters)->stream);
  return true;
}

bool describeNewStream(const cudaStreamCreate_v3020_params& given, CallReport& report) {
  CUcontext context = nullptr;
  std::uint32_t number = 0;
  if (report.record.error == 0 && libraries().currentContext(&context) == CUDA_SUCCESS &&
      libraries().streamId(context, *given.pStream, 0, &number) == CUPTI_SUCCESS)
    Outlet::own().add(records::StreamMade{addressOf(*given.pStream), number});
  return report.record.error != 0;
}

bool describeErrorCheck(const void* /*parameters*/, CallReport& report) {
  report.setBody(wire::CheckedLaunch{});
  return report.record.error != 0;
}

bool describeReset(const void* /*parameters*/, CallReport& report) {
  report.setBody(wire::Reset{});
  return true;
}

/// Its line is all that is wanted of it.
bool describePlace(const void* /*parameters*/, CallReport& /*report*/) { return true; }

template <class Parameters>
Parameters parametersOf(bool (*describe)(const Parameters&, CallReport&));

template <auto kDescribe>
bool typed(const void* parameters, CallReport& report) {
  return kDescribe(*static_cast<const decltype(parametersOf(kDescribe))*>(parameters), report);
}

}  // namespace

void noteVariableLookup(const Address* address, const Size* bytes) {
  if (address != nullptr) latestLookup.address = *address;
  if (bytes != nullptr) latestLookup.bytes = *bytes;
}

void forgetVariableLookup() { latestLookup = {}; }

RuntimeFunction runtimeFunctionOf(std::string_view name) {
  using With = wire::Synchronise::With;
  using enum Role;
  // A function for per-thread streams has the same parameters as the plain one.
  static constexpr std::pair<std::string_view, RuntimeFunction> kFunctions[] = {
      {"cudaMalloc", {Lifetime, typed<describeMalloc<Memory::Device>>}},
      {"cudaMallocManaged", {Lifetime, typed<describeMalloc<Memory::Managed>>}},
      {"cudaMallocHost", {Lifetime, typed<describeMalloc<Memory::Pinned>>}},
      {"cudaHostAlloc", {Lifetime, typed<describeMalloc<Memory::Pinned>>}},
      {"cudaMallocPitch", {Lifetime, typed<describePitched>}},
      {"cudaMallocAsync", {Lifetime, typed<describeMallocAsync>}},
      {"cudaHostRegister", {Lifetime, typed<describeRegistering>}},
      {"cudaFree", {Lifetime, typed<describeFree<Memory::Device>>}},
      {"cudaFreeAsync", {Lifetime, typed<describeFree<Memory::Device>>}},
      {"cudaFreeHost", {Lifetime, typed<describeFree<Memory::Pinned>>}},
      {"cudaHostUnregister", {Lifetime, typed<describeFree<Memory::Registered>>}},
      {"cudaDeviceReset", {Lifetime, describeReset}},
      {"cudaStreamCreate", {Lifetime, typed<describeNewStream>}},
      {"cudaStreamCreateWithFlags", {Lifetime, typed<describeNewStream>}},
      {"cudaStreamCreateWithPriority", {Lifetime, typed<describeNewStream>}},
      {"cudaMemcpy", {Event, typed<describeCopy<cudaMemcpy_v3020_params>>, overrunsHost}},
      {"cudaMemcpyAsync", {Event, typed<describeCopy<cudaMemcpyAsync_v3020_params>>, overrunsHost}},
      {"cudaMemcpy2D", {Event, typed<describeCopy<cudaMemcpy2D_v3020_params>>}},
      {"cudaMemcpy2DAsync", {Event, typed<describeCopy<cudaMemcpy2DAsync_v3020_params>>}},
      {"cudaMemcpyToSymbol", {Event, typed<describeSymbolCopy<cudaMemcpyToSymbol_v3020_params>>}},
      {"cudaMemcpyToSymbolAsync",
       {Event, typed<describeSymbolCopy<cudaMemcpyToSymbolAsync_v3020_params>>}},
      {"cudaMemcpyFromSymbol",
       {Event, typed<describeSymbolCopy<cudaMemcpyFromSymbol_v3020_params>>}},
      {"cudaMemcpyFromSymbolAsync",
       {Event, typed<describeSymbolCopy<cudaMemcpyFromSymbolAsync_v3020_params>>}},
      {"cudaMemset", {Event, typed<describeFill<cudaMemset_v3020_params>>}},
      {"cudaMemsetAsync", {Event, typed<describeFill<cudaMemsetAsync_v3020_params>>}},
      {"cudaGraphLaunch", {Event, describePlace}},
      {"cudaDeviceSynchronize", {Event, describeWait<With::Device>}},
      {"cudaStreamSynchronize", {Event, describeWait<With::Stream>}},
      {"cudaEventSynchronize", {Event, describeWait<With::Event>}},
      {"cudaGetSymbolAddress", {Other, typed<describeSymbolAddress>}},
      {"cudaGetLastError", {Other, describeErrorCheck}},
      {"cudaPeekAtLastError", {Other, describeErrorCheck}},

      {"cudaLaunchKernel", {Launch}},
      {"cudaLaunchKernelExC", {Launch}},
      {"cudaLaunchCooperativeKernel", {Launch}}};
  for (const auto& [own, function] : kFunctions)
    if (own == name) return function;
  if (name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset"))
    return {Event, describePlace};
  return {};
}

}  // namespace kernelpad_tracer
