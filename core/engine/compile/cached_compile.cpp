#include "core/engine/compile/cached_compile.h"

namespace kernelpad {

bool CachedCompile::holds(const CompileJob& job) const {
  return job.nvrtc == job_.nvrtc && job.repeatable && job.input == job_.input;
}

bool CachedCompile::busy() const {
  return output_.valid() &&
         output_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
}

CachedCompile::Output CachedCompile::launch(const CompileJob& job, std::launch policy) {
  if (holds(job)) return output_;
  cuda::NvrtcInput preamble = PrecompiledHeaders::preambleOf(job.input, job.leadingIncludes);
  if (job.nvrtc != job_.nvrtc || preamble != preamble_) {
    preamble_ = std::move(preamble);
    compilesOfPreamble_ = 0;
    headers_ = {};
  }
  ++compilesOfPreamble_;
  job_ = job;
  // Waiting for the headers costs nothing: NVRTC parses one unit at a time.
  output_ = std::async(policy, [nvrtc = *job.nvrtc, input = job.input, made = headers_] {
    const PrecompiledHeaders* headers = made.valid() ? made.get().get() : nullptr;
    return headers != nullptr ? headers->compile(nvrtc, input) : nvrtc.compile(input);
  });
  return output_;
}

void CachedCompile::prepareForMore(bool eagerly) {
  if (headers_.valid() || compilesOfPreamble_ < (eagerly ? 1 : 2)) return;
  headers_ = std::async(std::launch::async, PrecompiledHeaders::make, *job_.nvrtc, preamble_);
}

const cuda::NvrtcOutput& CachedCompile::run(const CompileJob& job) {
  launch(job, std::launch::deferred);
  return output_.get();
}

}  // namespace kernelpad
