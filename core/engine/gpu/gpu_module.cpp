#include "core/engine/gpu/gpu_module.h"

namespace kernelpad {
namespace {

/// With the opt-in for sizes that are not portable. A GPU that takes fewer refuses the launch.
constexpr qint64 kMostBlocksInCluster = 16;

unsigned narrowed(qint64 size) { return static_cast<unsigned>(size); }

/// A launch's sizes and forms, for cuLaunchKernelEx.
struct LaunchConfiguration : CUlaunchConfig {
  LaunchConfiguration(const Launch& launch, CUstream stream)
      : CUlaunchConfig{narrowed(launch.grid.x),
                       narrowed(launch.grid.y),
                       narrowed(launch.grid.z),
                       narrowed(launch.block.x),
                       narrowed(launch.block.y),
                       narrowed(launch.block.z),
                       narrowed(launch.dynamicSharedBytes),
                       stream,
                       nullptr,
                       0} {
    attrs = forms.data();
    if (const std::optional<Extent>& cluster = launch.cluster) {
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {
          narrowed(cluster->x), narrowed(cluster->y), narrowed(cluster->z)};
    }
    if (launch.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  }
  ~LaunchConfiguration() = default;
  Q_DISABLE_COPY_MOVE(LaunchConfiguration)

  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    forms.at(numAttrs).id = id;
    return forms.at(numAttrs++).value;
  }

  std::array<CUlaunchAttribute, 2> forms{};
};

}  // namespace

Attempt<std::unique_ptr<Module>> GpuModule::load(GpuContext& context, const QByteArray& image) {
  char log[4096] = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log - 1)};
  CUmodule module = nullptr;
  const Attempt<void> loaded = context.check(context.api().moduleLoadDataEx(
      &module, image.constData(), std::size(options), options, values));
  if (!loaded) {
    return fault(
        loaded.error().kind,
        ("The code could not be loaded. " + loaded.error().message + ' ' + &log[0]).trimmed());
  }
  // The driver keeps more for a module than its image.
  constexpr qint64 kModuleOverheadBytes = 256 << 10;
  if (context.pinsModules()) context.notePinned(image.size() + kModuleOverheadBytes);
  return std::make_unique<GpuModule>(context, module);
}

GpuModule::~GpuModule() {
  if (!pinned_) context_.api().moduleUnload(module_);
}

Attempt<GpuModule::Function*> GpuModule::function(const QByteArray& symbol) {
  Function& found = functions_[symbol];
  if (found.handle == nullptr) {
    KERNELPAD_TRY(context_.check(
        context_.api().moduleGetFunction(&found.handle, module_, symbol.constData())));
  }
  return &found;
}

Attempt<KernelLimits> GpuModule::kernel(const QByteArray& symbol) {
  const Attempt<Function*> found = function(symbol);
  KERNELPAD_TRY(found);
  int threads = 0;
  int shared = 0;
  int registers = 0;
  for (const auto& [value, attribute] :
       {std::pair{&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
        {&registers, CU_FUNC_ATTRIBUTE_NUM_REGS}}) {
    KERNELPAD_TRY(
        context_.check(context_.api().funcGetAttribute(value, attribute, (*found)->handle)));
  }
  KernelLimits limits{threads, shared, registers};
  if (!context_.hasClusters()) return limits;
  int x = 0;
  int y = 0;
  int z = 0;
  int needed = 0;
  for (const auto& [value, attribute] : {std::pair{&x, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH},
                                         {&y, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT},
                                         {&z, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH},
                                         {&needed, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET}}) {
    KERNELPAD_TRY(
        context_.check(context_.api().funcGetAttribute(value, attribute, (*found)->handle)));
  }
  if (x > 0) limits.requiredCluster = {x, y, z};
  limits.needsCluster = needed != 0;
  limits.blocksPerCluster = kMostBlocksInCluster;
  return limits;
}

Attempt<qint64> GpuModule::residentBlocks(const Launch& launch) {
  const Attempt<CUfunction> handle = readyFor(launch);
  KERNELPAD_TRY(handle);
  Launch sized = launch;
  if (!sized.cluster)
    sized.cluster = kernel(launch.symbol).value_or(KernelLimits()).requiredCluster;
  int count = 0;
  if (const std::optional<Extent> cluster = sized.cluster) {
    const LaunchConfiguration configuration(sized, nullptr);
    KERNELPAD_TRY(
        context_.check(context_.api().occupancyClusters(&count, *handle, &configuration)));
    return count * cluster->volume();
  }
  KERNELPAD_TRY(context_.check(
      context_.api().occupancyBlocks(&count, *handle, static_cast<int>(launch.block.volume()),
                                     static_cast<size_t>(launch.dynamicSharedBytes))));
  return count * context_.multiprocessors();
}

Attempt<DeviceSpan> GpuModule::variable(const QByteArray& symbol) {
  CUdeviceptr address = 0;
  size_t bytes = 0;
  KERNELPAD_TRY(context_.check(
      context_.api().moduleGetGlobal(&address, &bytes, module_, symbol.constData())));
  if (pinned_) context_.notePinned(static_cast<qint64>(bytes));
  return DeviceSpan{address, static_cast<qint64>(bytes)};
}

Attempt<void> GpuModule::allowShared(Function& kernel, qint64 dynamicBytes) {
  if (dynamicBytes <= kernel.allowedSharedBytes) return {};
  // Static and dynamic together need the opt-in above 48 KiB; what is left of that is the default.
  constexpr auto kAllowed = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  int allowed = 0;
  KERNELPAD_TRY(context_.check(context_.api().funcGetAttribute(&allowed, kAllowed, kernel.handle)));
  if (dynamicBytes > allowed) {
    allowed = static_cast<int>(dynamicBytes);
    KERNELPAD_TRY(
        context_.check(context_.api().funcSetAttribute(kernel.handle, kAllowed, allowed)));
  }
  kernel.allowedSharedBytes = allowed;
  return {};
}

Attempt<DriverOccupancy> GpuModule::occupancy(const QByteArray& symbol, qint64 dynamicSharedBytes,
                                              const LaunchLimits& limits) {
  const Attempt<KernelLimits> own = kernel(symbol);
  KERNELPAD_TRY(own);
  DriverOccupancy answer{{}, 0, *own->registers, own->staticSharedBytes};
  if (dynamicSharedBytes < 0 ||
      dynamicSharedBytes > limits.sharedBytesPerBlock - own->staticSharedBytes)
    return answer;
  Function& found = functions_[symbol];
  KERNELPAD_TRY(allowShared(found, dynamicSharedBytes));
  const auto shared = static_cast<size_t>(dynamicSharedBytes);
  for (qint64 threads = kWarpThreads; threads < own->threadsPerBlock + kWarpThreads;
       threads += kWarpThreads) {
    int blocks = 0;
    KERNELPAD_TRY(context_.check(context_.api().occupancyBlocks(
        &blocks, found.handle, static_cast<int>(std::min(threads, own->threadsPerBlock)), shared)));
    answer.blocksByWarps.append(blocks);
  }
  int grid = 0;
  int threads = 0;
  KERNELPAD_TRY(context_.check(
      context_.api().occupancyBlockSize(&grid, &threads, found.handle, nullptr, shared, 0)));
  answer.suggestedThreads = threads;
  return answer;
}

Attempt<CUfunction> GpuModule::readyFor(const Launch& launch) {
  const Attempt<Function*> found = function(launch.symbol);
  KERNELPAD_TRY(found);
  Function& kernel = **found;
  KERNELPAD_TRY(allowShared(kernel, launch.dynamicSharedBytes));
  // A kernel's own __cluster_dims__ may need it too.
  if (launch.declared != nullptr && context_.hasClusters() &&
      !std::exchange(kernel.allowsLargeClusters, true)) {
    KERNELPAD_TRY(context_.check(context_.api().funcSetAttribute(
        kernel.handle, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)));
  }
  return kernel.handle;
}

Attempt<void> GpuModule::enqueue(const Launch& launch, CUstream stream) {
  auto& module = static_cast<GpuModule&>(*launch.module);
  GpuContext& context = module.context_;
  const Attempt<CUfunction> kernel = module.readyFor(launch);
  KERNELPAD_TRY(kernel);
  std::vector<void*> arguments;
  for (const Argument& argument : launch.arguments) {
    arguments.push_back(const_cast<char*>(argument.bytes.constData()));  // only read
  }
  const LaunchConfiguration sizes(launch, stream);
  if (sizes.numAttrs == 0) {
    return context.check(context.api().launchKernel(
        *kernel, sizes.gridDimX, sizes.gridDimY, sizes.gridDimZ, sizes.blockDimX, sizes.blockDimY,
        sizes.blockDimZ, sizes.sharedMemBytes, stream, arguments.data(), nullptr));
  }
  if (context.api().launchKernelEx == nullptr)
    return fault(Fault::Kind::Unsupported,
                 "This form of launch needs a driver for CUDA 11.8 or later.");
  return context.check(context.api().launchKernelEx(&sizes, *kernel, arguments.data(), nullptr));
}

}  // namespace kernelpad
