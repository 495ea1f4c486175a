#include "core/ipc/call_builds.h"

#include <QCache>

#include "core/base/cbor.h"
#include "core/base/files.h"

namespace kernelpad::call_builds {
namespace {

constexpr qint64 kMostCalledBytes = qint64{256} << 20;

/// By CallGlue::key. Each costs its bytes.
QCache<QByteArray, CalledCode>& builtCode() {
  static QCache<QByteArray, CalledCode> built(2 * kMostCalledBytes);
  return built;
}

BuildRequest waitingBuild(const Compilation& compilation) {
  return cbor::read<BuildRequest>(QCborValue::fromCbor(compilation.callBuilds.first()));
}

QByteArray keyOfCalls(const BuildRequest& request) {
  return request.calls.value_or(CallGlue()).key;
}

/// The case that the waiting build is for, or null. The cases' builds are the last.
Program* waitingCase(Compilation& compilation) {
  if (!compilation.program) return nullptr;
  const qsizetype place = compilation.program->cases.size() - compilation.callBuilds.size();
  return place < 0 ? nullptr : &compilation.program->cases[place];
}

void settle(Compilation& compilation, const CalledCode& code) {
  Program* ofCase = waitingCase(compilation);
  compilation.callBuilds.removeFirst();
  if (!compilation.program) return;
  CalledCode& whole = compilation.program->called;
  if (ofCase != nullptr && code.failure.isEmpty() && code.image == whole.image) return;
  CalledCode& own = ofCase != nullptr ? ofCase->called : whole;
  own = {code.image, code.executable, code.failure, own.variables};
}

/// Warnings are left out: a build that is used again has those of other lines.
void refuseCalls(Compilation& compilation, const QList<Diagnostic>& diagnostics) {
  const Program* ofCase = waitingCase(compilation);
  for (Diagnostic error : diagnostics) {
    if (error.severity == Diagnostic::Severity::Warning) continue;
    if (error.message.contains("__device__ function") && error.message.contains("__kp_call"))
      error.message = "a call line is host code, which cannot call a __device__ function";
    if (ofCase != nullptr)
      error.message.prepend("with " + ofCase->caseName + " from a cases line: ");
    if (error.message.contains("__global__ function call must be configured"))
      error.hint = "To start a kernel, use a launch line.";
    compilation.diagnostics << error;
  }
  compilation.callBuilds.clear();
  compilation.program.reset();
}

Result<CalledCode> codeOfBuild(const ProgramBuild& built) {
  if (built.compilation.problem) return tl::unexpected(*built.compilation.problem);
  const Executable executable = built.executable.value_or(Executable());
  return readFile(executable.path, kMostCalledBytes).map([&](const QByteArray& image) {
    return CalledCode{qCompress(image, 1), cbor::write(executable).toCbor()};
  });
}

}  // namespace

std::optional<BuildRequest> next(Compilation& compilation) {
  if (!compilation.ok()) compilation.callBuilds.clear();
  while (!compilation.callBuilds.isEmpty()) {
    BuildRequest request = waitingBuild(compilation);
    const CalledCode* known = builtCode().object(keyOfCalls(request));
    if (known == nullptr) return request;
    settle(compilation, *known);
  }
  return std::nullopt;
}

void take(Compilation& compilation, const Result<ProgramBuild>& built) {
  if (built && !built->compilation.problem && !built->compilation.ok()) {
    refuseCalls(compilation, built->compilation.diagnostics);
    return;
  }
  const BuildRequest request = waitingBuild(compilation);
  const Result<CalledCode> code = built.and_then(codeOfBuild);
  if (code) {
    builtCode().insert(keyOfCalls(request), new CalledCode(*code),
                       code->image.size() + code->executable.size());
    settle(compilation, *code);
    return;
  }
  // The variants with no call can still run.
  const Problem& problem = code.error();
  compilation.diagnostics.append({.severity = Diagnostic::Severity::Warning,
                                  .message = "the call lines cannot run. " + problem.message,
                                  .file = request.files.value(0).name,
                                  .hint = problem.remedy});
  while (!compilation.callBuilds.isEmpty())
    settle(compilation, {.failure = (problem.message + ' ' + problem.remedy).trimmed()});
}

}  // namespace kernelpad::call_builds
