#pragma once

#include "core/model/compilation.h"

/// How NVRTC's and nvcc's answers become one, and what this process remembers of the files that
/// only nvcc compiles. It is for the main thread.
namespace kernelpad::compile_route {

/// The request's own choice, or else that of KERNELPAD_COMPILER. It is nvcc too where NVRTC has
/// already failed on just this source, and nvcc has not.
CompilerChoice choiceFor(const CompileRequest& request);

/// NVRTC's answer without the errors that nvcc overruled in an earlier text of the file. Absent if
/// no error is left.
std::optional<Compilation> worthShowing(const CompileRequest& request, Compilation byNvrtc);

/// The last word on a file that NVRTC could not compile.
Compilation verdict(const CompileRequest& request, Compilation byNvrtc, Compilation byNvcc);

/// Whether the file's own assertion refuses the request's values, where NVRTC has compiled the same
/// text with others. A sweep meets that at many points, and nvcc would only agree.
bool refusesItsValues(const CompileRequest& request, const Compilation& byNvrtc);

/// NVRTC has compiled the file.
void noteFastPath(const CompileRequest& request);

}  // namespace kernelpad::compile_route
