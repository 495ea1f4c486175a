// Linked only into a program for a GPU. By the time that the driver hears of a launch, the stack
// no longer shows the line of its <<<...>>>, so the tracer is told here.

#include <cuda_runtime_api.h>
#include <dlfcn.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
extern "C" unsigned __real___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                                       cudaStream_t stream);

extern "C" unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                                       cudaStream_t stream) {
  static const auto notice =
      reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "kernelpadNoticeLaunch"));
  if (notice != nullptr) notice();
  return __real___cudaPushCallConfiguration(grid, block, sharedBytes, stream);
}
// NOLINTEND(bugprone-reserved-identifier)
