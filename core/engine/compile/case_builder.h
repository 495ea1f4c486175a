#pragma once

#include <deque>

#include "core/engine/compile/cached_compile.h"
#include "core/model/compilation.h"

namespace kernelpad {

struct UnitBuilder;

/// Compiles the file again for each value on its `cases` lines.
class CaseBuilder {
 public:
  using JobMaker = std::function<CompileJob(const cuda::NvrtcInput&)>;

  /// The compilation has its program, whose harness `own` compiled, and gave `symbols`. If a case
  /// does not compile, it gets the errors and loses the program.
  void addTo(Compilation& compilation, const CompileRequest& request, const UnitBuilder& units,
             CachedCompile& own, const QByteArrayList& symbols, const JobMaker& jobFor);

 private:
  struct Caches {
    CachedCompile harness;
    /// Used only if the value changes which instance of a template is launched.
    CachedCompile kernels;
  };

  std::deque<Caches> caches_;
};

}  // namespace kernelpad
