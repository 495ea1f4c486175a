#include "core/engine/gpu/gpu_module.h"

namespace kernelpad {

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
  return KernelLimits{threads, shared, registers};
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

Attempt<void> GpuModule::enqueue(const Launch& launch) {
  auto& module = static_cast<GpuModule&>(*launch.module);
  GpuContext& context = module.context_;
  const Attempt<Function*> found = module.function(launch.symbol);
  KERNELPAD_TRY(found);
  Function& kernel = **found;

  KERNELPAD_TRY(module.allowShared(kernel, launch.dynamicSharedBytes));
  std::vector<void*> arguments;
  for (const Argument& argument : launch.arguments) {
    arguments.push_back(const_cast<char*>(argument.bytes.constData()));  // only read
  }
  const auto narrow = [](qint64 value) { return static_cast<unsigned>(value); };
  return context.check(context.api().launchKernel(
      kernel.handle, narrow(launch.grid.x), narrow(launch.grid.y), narrow(launch.grid.z),
      narrow(launch.block.x), narrow(launch.block.y), narrow(launch.block.z),
      narrow(launch.dynamicSharedBytes), nullptr, arguments.data(), nullptr));
}

}  // namespace kernelpad
