#include "core/engine/compile/cached_compile.h"

namespace kernelpad {

bool CachedCompile::holds(const CompileJob& job) const {
  return job.nvrtc == job_.nvrtc && job.nvcc == job_.nvcc && job.repeatable &&
         job.input == job_.input;
}

bool CachedCompile::busy() const {
  return output_.valid() &&
         output_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
}

CachedCompile::Output CachedCompile::launch(const CompileJob& job, std::launch policy) {
  // What failed under nvcc may have done so for want of a header, or of room on the disk.
  if (holds(job) && (job.nvcc == nullptr || busy() || !output_.get().failure)) return output_;
  if (job.nvcc != nullptr) {
    job_ = job;
    preamble_ = {};
    compilesOfPreamble_ = 0;
    return output_ = std::async(policy, &CompileJob::compile, job);
  }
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

void CachedCompile::shareHeadersOf(const CachedCompile& other) {
  if (job_.nvrtc != other.job_.nvrtc) job_ = {other.job_.nvrtc};
  preamble_ = other.preamble_;
  headers_ = other.headers_;
}

const cuda::NvrtcOutput& CachedCompile::run(const CompileJob& job) {
  launch(job, std::launch::deferred);
  return output_.get();
}

}  // namespace kernelpad
