#include "core/ipc/compile_route.h"

#include <QHash>
#include <QSet>

namespace kernelpad::compile_route {
namespace {

struct NvccFile {
  size_t sourceHash = 0;
  /// The messages of NVRTC's errors.
  QSet<QString> overruled;
};

/// By the file's name.
QHash<QString, NvccFile>& nvccFiles() {
  static QHash<QString, NvccFile> files;
  return files;
}

/// By the file's name, a hash of the text that NVRTC compiled last.
QHash<QString, size_t>& fastTexts() {
  static QHash<QString, size_t> texts;
  return texts;
}

size_t hashOfSource(const CompileRequest& request) {
  return qHashMulti(0, request.text, request.target, request.device.capability,
                    request.includeFolders, request.definitions, request.assignments);
}

bool isError(const Diagnostic& diagnostic) {
  return diagnostic.severity == Diagnostic::Severity::Error;
}

/// nvcc's errors on the lines that NVRTC faults too. Whichever compiler the file ends up with,
/// those have to be mended, and the others may not.
QList<Diagnostic> errorsOfBoth(const Compilation& byNvrtc, const Compilation& byNvcc) {
  QList<Diagnostic> agreed;
  for (const Diagnostic& error : byNvcc.diagnostics) {
    QList<Diagnostic> there = byNvrtc.diagnostics;
    there.removeIf([&](const Diagnostic& other) {
      return !isError(other) || other.file != error.file || other.line != error.line;
    });
    if (!isError(error) || there.isEmpty()) continue;
    // NVRTC's has the exact column, and plainer words for a use of host code.
    there.removeIf([&](const Diagnostic& other) {
      const bool ofHost = other.message.contains("is a host ") &&
                          error.message.contains(other.message.section('"', 1, 1));
      return other.message != error.message && !ofHost;
    });
    if (there.isEmpty()) there.append(error);
    for (const Diagnostic& each : std::as_const(there)) {
      if (!agreed.contains(each)) agreed.append(each);
    }
  }
  return agreed;
}

void mergeErrors(const Compilation& byNvrtc, Compilation& byNvcc) {
  if (const QList<Diagnostic> agreed = errorsOfBoth(byNvrtc, byNvcc); !agreed.isEmpty()) {
    QList<Diagnostic> remarks = byNvrtc.diagnostics;
    remarks.removeIf(isError);
    byNvcc.diagnostics = agreed + remarks;
    return;
  }
  const auto first = std::ranges::find_if(byNvrtc.diagnostics, isError);
  if (first == byNvrtc.diagnostics.end()) return;
  Diagnostic& note = byNvcc.diagnostics.emplace_back(*first);
  note.severity = Diagnostic::Severity::Note;
  note.message.prepend("NVRTC, which was tried first, stopped here: ");
}

/// NVRTC's code is still worth running, as when only the host code or a //> line is beyond nvcc.
Compilation withNvccsObjections(Compilation byNvrtc, const Compilation& byNvcc) {
  for (Diagnostic objection : byNvcc.diagnostics) {
    if (!isError(objection)) continue;
    objection.severity = Diagnostic::Severity::Warning;
    objection.message.prepend("nvcc refuses this: ");
    byNvrtc.diagnostics.append(objection);
  }
  return byNvrtc;
}

}  // namespace

CompilerChoice choiceFor(const CompileRequest& request) {
  if (request.compiler != CompilerChoice::Auto) return request.compiler;
  const CompilerChoice usual =
      compilerOfKey(qEnvironmentVariable("KERNELPAD_COMPILER")).value_or(CompilerChoice::Auto);
  const auto known = nvccFiles().constFind(request.name);
  const bool settled = known != nvccFiles().cend() && known->sourceHash == hashOfSource(request);
  return usual == CompilerChoice::Auto && settled ? CompilerChoice::Nvcc : usual;
}

std::optional<Compilation> worthShowing(const CompileRequest& request, Compilation byNvrtc) {
  const QSet<QString> overruled = nvccFiles().value(request.name).overruled;
  byNvrtc.diagnostics.removeIf([&](const Diagnostic& diagnostic) {
    return isError(diagnostic) && overruled.contains(diagnostic.message);
  });
  return hasErrors(byNvrtc.diagnostics) ? std::optional(byNvrtc) : std::nullopt;
}

Compilation verdict(const CompileRequest& request, Compilation byNvrtc, Compilation byNvcc) {
  byNvrtc.needsNvcc = false;
  if (byNvcc.problem) {
    byNvrtc.diagnostics.append(
        {.severity = Diagnostic::Severity::Note,
         .message =
             "only NVRTC has judged this file, and nvcc accepts more. " + byNvcc.problem->message,
         .file = request.name,
         .hint = byNvcc.problem->remedy});
    return byNvrtc;
  }
  if (byNvrtc.ok() && byNvcc.ok() && byNvcc.kernels.isEmpty()) return byNvrtc;
  if (!byNvcc.ok()) {
    if (byNvrtc.ok() && !byNvrtc.kernels.isEmpty()) return withNvccsObjections(byNvrtc, byNvcc);
    mergeErrors(byNvrtc, byNvcc);
    return byNvcc;
  }
  NvccFile& file = nvccFiles()[request.name] = {hashOfSource(request)};
  for (const Diagnostic& diagnostic : std::as_const(byNvrtc.diagnostics)) {
    if (isError(diagnostic)) file.overruled.insert(diagnostic.message);
  }
  return byNvcc;
}

bool refusesItsValues(const CompileRequest& request, const Compilation& byNvrtc) {
  const auto first = std::ranges::find_if(byNvrtc.diagnostics, isError);
  return first != byNvrtc.diagnostics.end() && !request.assignments.isEmpty() &&
         fastTexts().value(request.name) == qHash(request.text) &&
         (first->message.startsWith("static assertion failed") ||
          first->message.startsWith("#error"));
}

void noteFastPath(const CompileRequest& request) {
  nvccFiles().remove(request.name);
  fastTexts()[request.name] = qHash(request.text);
}

}  // namespace kernelpad::compile_route
