#include "core/model/diagnostic.h"

#include <algorithm>

namespace kernelpad {

QString severityName(Diagnostic::Severity severity) {
  if (severity == Diagnostic::Severity::Error) return "error";
  return severity == Diagnostic::Severity::Warning ? "warning" : "note";
}

bool hasErrors(const QList<Diagnostic>& diagnostics) {
  return std::ranges::any_of(diagnostics, [](const Diagnostic& diagnostic) {
    return diagnostic.severity == Diagnostic::Severity::Error;
  });
}

}  // namespace kernelpad
