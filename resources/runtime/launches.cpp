// What nvcc's generated code registers, and launches.

#include <map>

#include "operation.h"

namespace kernelpad_runtime {
namespace {

constexpr int kSharedBytesWithoutOptIn = 48 << 10;
constexpr cudaError_t kNoKernel =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;

struct RegisteredSymbol {
  Size module;
  const char* name;
};

struct KnownKernel {
  wire::KernelFacts facts{};
  std::vector<std::uint32_t> parameterBytes;
  int mostDynamicSharedBytes = 0;
};

struct Registry {
  Size modules = 0;
  /// By their addresses in the host's code.
  std::map<const void*, RegisteredSymbol> functions;
  std::map<const void*, RegisteredSymbol> variables;
  std::map<const void*, KnownKernel> kernels;
};

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t sharedBytes;
  cudaStream_t stream;
  /// The launch itself is called from code that has the kernel's line, and not the caller's.
  wire::Frames frames;
};

/// A launch's arguments may launch too.
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configurationCount = 0;
thread_local const wire::Frames* bracketsFrames = nullptr;

template <class Find>
cudaError_t lookUp(const char* function, const RegisteredSymbol& symbol,
                   typename Find::Result& result, std::string* staged = nullptr) {
  Message message = messageOf(function, Find{symbol.module});
  message.staged = symbol.name;
  wire::Body bytes{};
  const cudaError_t error = send(message, &bytes);
  std::memcpy(&result, bytes.data(), sizeof result);
  if (staged != nullptr) *staged = message.staged;
  return noted(error);
}

cudaError_t findKernel(const char* function, const void* address, KnownKernel*& kernel) {
  const Lock lock = lockTables();
  auto& registry = lasting<Registry>();
  if (registry.kernels.count(address) == 0) {
    const auto symbol = registry.functions.find(address);
    if (symbol == registry.functions.end())
      return failed(function, kNoKernel, "it is not given a kernel", wire::Complain::Kind::Mistake);
    KnownKernel found;
    std::string sizes;
    if (const cudaError_t error =
            lookUp<wire::FindKernel>(function, symbol->second, found.facts, &sizes))
      return error;
    found.parameterBytes.resize(sizes.size() / sizeof(std::uint32_t));
    sizes.copy(reinterpret_cast<char*>(found.parameterBytes.data()), sizes.size());
    found.mostDynamicSharedBytes = kSharedBytesWithoutOptIn - found.facts.sharedBytes;
    registry.kernels[address] = found;
  }
  kernel = &registry.kernels[address];
  return cudaSuccess;
}

std::array<std::uint32_t, 3> axesOf(const dim3& size) { return {size.x, size.y, size.z}; }

/// `body` has what a node's parameters cannot say.
cudaError_t prepare(const char* function, const cudaKernelNodeParams& launch, wire::Launch body,
                    Operation& operation) {
  KnownKernel* kernel = nullptr;
  if (const cudaError_t error = findKernel(function, launch.func, kernel)) return error;
  if (launch.kernelParams == nullptr && !kernel->parameterBytes.empty())
    return failed(function, cudaErrorInvalidValue, "the kernel's arguments are missing");
  body.kernel = kernel->facts.kernel;
  body.grid = axesOf(launch.gridDim);
  body.block = axesOf(launch.blockDim);
  body.sharedBytes = launch.sharedMemBytes;
  body.mostSharedBytes = kernel->mostDynamicSharedBytes;
  body.stackBytes = deviceLimit(cudaLimitStackSize);
  body.heapBytes = deviceLimit(cudaLimitMallocHeapSize);
  body.returnsError = bracketsFrames == nullptr;
  operation = {cudaGraphNodeTypeKernel,
               messageOf(function, body, body.returnsError ? callers() : *bracketsFrames)};
  for (size_t at = 0; at < kernel->parameterBytes.size(); ++at)
    operation.message.staged.append(static_cast<const char*>(launch.kernelParams[at]),
                                    kernel->parameterBytes[at]);
  return cudaSuccess;
}

cudaError_t launchKernel(const char* function, const void* kernel, dim3 grid, dim3 block,
                         void** arguments, size_t sharedBytes, cudaStream_t stream,
                         const wire::Launch& body = {}) {
  const auto shared = static_cast<unsigned>(sharedBytes < ~0U ? sharedBytes : ~0U);
  Operation operation;
  cudaError_t error = prepare(function, {const_cast<void*>(kernel), grid, block, shared, arguments},
                              body, operation);
  bracketsFrames = nullptr;
  if (error == cudaSuccess) error = submit(function, stream, operation);
  if (error != cudaSuccess) markLaunchFailed();
  return error;
}

}  // namespace

cudaError_t prepareLaunch(const char* function, const cudaKernelNodeParams& launch,
                          Operation& operation) {
  return prepare(function, launch, {}, operation);
}

cudaError_t findSymbol(const char* function, const void* symbol, wire::Span& variable) {
  const Lock lock = lockTables();
  const auto& variables = lasting<Registry>().variables;
  const auto found = variables.find(symbol);
  if (found != variables.end())
    return lookUp<wire::FindVariable>(function, found->second, variable);
  return failed(function, cudaErrorInvalidSymbol, wire::kWhyNoSymbol,
                wire::Complain::Kind::Mistake);
}

extern "C" {

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc's generated code calls these.

void** __cudaRegisterFatBinary(void* /*binary*/) {
  const Lock lock = lockTables();
  return static_cast<void**>(pointerTo(++lasting<Registry>().modules));
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

void __cudaUnregisterFatBinary(void** /*module*/) {}

char __cudaInitModule(void** /*module*/) { return 1; }

void __cudaRegisterFunction(void** module, const char* host, char* /*device*/, const char* name,
                            ...) {
  const Lock lock = lockTables();
  lasting<Registry>().functions[host] = {reinterpret_cast<Size>(module) - 1, name};
}

void __cudaRegisterVar(void** module, const char* host, char* /*device*/, const char* name, ...) {
  const Lock lock = lockTables();
  lasting<Registry>().variables[host] = {reinterpret_cast<Size>(module) - 1, name};
}

void __cudaRegisterManagedVar(void** module, void** host, char* /*device*/, const char* name, ...) {
  const RegisteredSymbol symbol{reinterpret_cast<Size>(module) - 1, name};
  wire::Span variable{};
  lookUp<wire::FindVariable>("A __managed__ variable", symbol, variable);
  *host = pointerTo(variable.address);
  const Lock lock = lockTables();
  lasting<Registry>().variables[*host] = symbol;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                     cudaStream_t stream) {
  // One is left behind whenever an argument throws.
  configurations[configurationCount++ % configurations.size()] = {grid, block, sharedBytes, stream,
                                                                  callers()};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
  if (configurationCount == 0)
    return failed("The call of a kernel", cudaErrorMissingConfiguration, "it has no <<<...>>>");
  const Configuration& top = configurations[--configurationCount % configurations.size()];
  *grid = top.grid;
  *block = top.block;
  *sharedBytes = top.sharedBytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  bracketsFrames = &top.frames;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(void** handle, const void* kernel) {
  return give(handle, const_cast<void*>(kernel));
}

cudaError_t __cudaLaunchKernel(void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t sharedBytes, cudaStream_t stream) {
  return launchKernel("The launch", kernel, grid, block, arguments, sharedBytes, stream);
}

cudaError_t __cudaLaunchKernel_ptsz(void* kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t sharedBytes, cudaStream_t stream) {
  return __cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}

// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t sharedBytes, cudaStream_t stream) {
  return launchKernel(__func__, kernel, grid, block, arguments, sharedBytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  wire::Launch body{};
  body.cooperative = true;
  return launchKernel(__func__, kernel, grid, block, arguments, sharedBytes, stream, body);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel,
                                void** arguments) {
  wire::Launch body{};
  for (unsigned at = 0; at < launch->numAttrs; ++at) {
    const cudaLaunchAttributeValue& value = launch->attrs[at].val;
    if (launch->attrs[at].id == cudaLaunchAttributeCooperative)
      body.cooperative = value.cooperative != 0;
    if (launch->attrs[at].id == cudaLaunchAttributeClusterDimension)
      body.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  }
  return launchKernel("cudaLaunchKernelEx", kernel, launch->gridDim, launch->blockDim, arguments,
                      launch->dynamicSmemBytes, launch->stream, body);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  KnownKernel* kernel = nullptr;
  if (const cudaError_t error = findKernel(__func__, function, kernel)) return error;
  cudaFuncAttributes found{};
  found.sharedSizeBytes = kernel->facts.sharedBytes;
  found.localSizeBytes = kernel->facts.localBytes;
  found.maxThreadsPerBlock = kernel->facts.mostThreads;
  found.numRegs = kernel->facts.registers;
  found.ptxVersion = found.binaryVersion = deviceFacts().capability;
  found.maxDynamicSharedSizeBytes = kernel->mostDynamicSharedBytes;
  found.preferredShmemCarveout = -1;
  return give(attributes, found);
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  KnownKernel* kernel = nullptr;
  if (const cudaError_t error = findKernel(__func__, function, kernel)) return error;
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  const int most = deviceFacts().sharedBytesPerBlock - kernel->facts.sharedBytes;
  if (value < 0 || value > most)
    return failed(
        __func__, cudaErrorInvalidValue,
        "this kernel can have " + std::to_string(most) + " bytes of dynamic shared memory at most");
  kernel->mostDynamicSharedBytes = value;
  return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
  KnownKernel* kernel = nullptr;
  return findKernel(__func__, function, kernel);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned /*flags*/) {
  const char* name = "cudaOccupancyMaxActiveBlocksPerMultiprocessor";
  KnownKernel* kernel = nullptr;
  if (const cudaError_t error = findKernel(name, function, kernel)) return error;
  return ask(name, wire::Occupancy{kernel->facts.kernel, threads, sharedBytes}, blocks);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                                sharedBytes, 0);
}
}

}  // namespace kernelpad_runtime
