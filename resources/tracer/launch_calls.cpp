#include "resources/tracer/launch_calls.h"

#include <atomic>
#include <map>

namespace kernelpad_tracer {
namespace {

/// A parameter's offset and size.
using ParameterLayout = std::vector<std::pair<size_t, size_t>>;

std::atomic<Size> memoryChanges{1};

/// The symbol is part of the key, since a handle is used again once its module has gone.
const ParameterLayout& layoutOf(CUfunction handle, Size symbol) {
  struct Known {
    std::mutex mutex;
    std::map<std::pair<CUfunction, Size>, ParameterLayout> layouts;
  };
  auto& known = lasting<Known>();
  const std::lock_guard lock(known.mutex);
  const auto [found, isNew] = known.layouts.try_emplace({handle, symbol});
  ParameterLayout& layout = found->second;
  if (!isNew) return layout;
  for (const auto ask : {libraries().kernelParameter, libraries().functionParameter}) {
    size_t offset = 0;
    size_t bytes = 0;
    while (ask(handle, layout.size(), &offset, &bytes) == CUDA_SUCCESS)
      layout.emplace_back(offset, bytes);
    if (!layout.empty()) break;
  }
  return layout;
}

records::Target rememberedTargetOf(Address address) {
  struct Remembered {
    records::Target target;
    Size changes;
  };
  auto& recent = threadsOwn<std::array<Remembered, 61>>();
  Remembered& entry = recent[address % recent.size()];
  if (entry.target.address != address || entry.changes != memoryChanges)
    entry = {libraries().targetOf(address), memoryChanges};
  return entry.target;
}

/// Only those words of the arguments that may be mistaken pointers.
void addStrayTargets(CallReport& report, const std::vector<std::string_view>& arguments) {
  constexpr Address kLowest = Address{1} << 16;
  constexpr std::uint32_t kMostTargets = 32;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::string_view bytes = arguments[index];
    for (size_t at = 0; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
      Address word = 0;
      std::memcpy(&word, bytes.data() + at, sizeof word);
      if (word < kLowest || word >= wire::kFirstDeviceAddress) continue;
      records::Target target = rememberedTargetOf(word);
      target.argument = index;
      target.argumentBytes = bytes.size();
      if (target.kind == wire::Memory::Pageable && report.record.targets < kMostTargets)
        report.add(target);
    }
  }
}

}  // namespace

void forgetTargets() { ++memoryChanges; }

template <class Shape>
void LaunchCall::setShape(const Shape& shape) {
  launch.grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ};
  launch.block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ};
  launch.sharedBytes = shape.sharedMemBytes;
  stream = shape.hStream;
}

LaunchCall::LaunchCall(std::string_view function, const CUpti_CallbackData& call) {
  launch.kernel = Outlet::own().numberOf(call.symbolName);
  if (function != "cuLaunchKernelEx") {
    // A cooperative launch has the same parameters, but for the last.
    const auto& given = *static_cast<const cuLaunchKernel_params*>(call.functionParams);
    setShape(given);
    handle = given.f;
    parameters_ = given.kernelParams;
    launch.cooperative = function == "cuLaunchCooperativeKernel";
    if (!launch.cooperative) extra_ = given.extra;
    return;
  }
  const auto& given = *static_cast<const cuLaunchKernelEx_params*>(call.functionParams);
  if (given.config == nullptr) return;
  setShape(*given.config);
  handle = given.f;
  parameters_ = given.kernelParams;
  extra_ = given.extra;
  for (unsigned index = 0; index < given.config->numAttrs; ++index) {
    const auto& attribute = given.config->attrs[index];
    const auto& cluster = attribute.value.clusterDim;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      launch.cooperative = attribute.value.cooperative != 0;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      launch.cluster = {cluster.x, cluster.y, cluster.z};
  }
}

std::optional<std::vector<std::string_view>> LaunchCall::arguments() const {
  if (handle == nullptr || libraries().kernelParameter == nullptr) return std::nullopt;
  // cuBLAS, for one, passes them all in one block.
  const char* block = nullptr;
  for (void** pair = extra_; pair != nullptr && *pair != CU_LAUNCH_PARAM_END; pair += 2)
    if (*pair == CU_LAUNCH_PARAM_BUFFER_POINTER) block = static_cast<const char*>(pair[1]);
  std::vector<std::string_view> all;
  for (const auto& [offset, bytes] : layoutOf(handle, launch.kernel)) {
    if (parameters_ == nullptr && block == nullptr) return std::nullopt;
    all.emplace_back(
        parameters_ != nullptr ? static_cast<const char*>(parameters_[all.size()]) : block + offset,
        bytes);
  }
  return all;
}

void LaunchCall::report(int error, std::uint32_t correlation,
                        const std::optional<wire::Frames>& noticed) const {
  if (error == 0 && isRecordingGraph(stream)) return;
  CallReport report("launch", error, correlation, 0);
  report.record.request.stream = addressOf(stream);
  wire::Launch body = launch;
  body.returnsError = !noticed;
  if (error == 0) {
    if (const auto given = arguments()) addStrayTargets(report, *given);
  } else if (handle != nullptr) {
    const auto attribute = [function = libraries().functionOf(handle)](CUfunction_attribute name) {
      int value = 0;
      libraries().functionAttribute(&value, name, function);
      return value;
    };
    report.record.kernel = {0, attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                            attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                            attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
    body.mostSharedBytes = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  }
  report.setBody(body);
  report.send(noticed);
}

}  // namespace kernelpad_tracer
