#include "core/engine/compile/unit_jobs.h"

namespace kernelpad {

CompileJob jobOf(const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
                 const cuda::NvrtcInput& input) {
  return {&nvrtc, input, !units.readsFromDisk(), units.code.leadingIncludes, units.nvcc};
}

cuda::NvrtcOutput compileKernels(CachedCompile& cache, CompileJob job) {
  const cuda::NvrtcOutput& output = cache.run(job);
  if (!output.failure || output.ptx.isEmpty() || job.nvcc != nullptr) return output;
  // ptxas failed, and when it is verbose its figures take the place of its errors.
  job.input.options.removeAll(kVerbosePtxas);
  return job.compile();
}

}  // namespace kernelpad
