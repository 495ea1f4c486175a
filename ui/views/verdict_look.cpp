#include "ui/views/verdict_look.h"

#include "core/report/phrases.h"

namespace kernelpad::ui {

Colour colourOf(const Comparison& comparison) {
  if (comparison.change == Change::Unclear) return Colour::Muted;
  return comparison.change == Change::Faster ? Colour::Good : Colour::Bad;
}

VerdictLook lookOf(const VariantResult& variant) {
  switch (variant.verdict) {
    case Verdict::Correct:
      if (variant.hasWarnings()) return {"Correct this time", "warning", Colour::Warning};
      return {"Correct", "correct", Colour::Good};
    case Verdict::Wrong:
      if (phrases::onlyMissesALimit(variant)) return {"Misses a limit", "warning", Colour::Warning};
      return {"Wrong", "error", Colour::Bad};
    case Verdict::Fault:
      return {"Fault", "warning", Colour::Bad};
    case Verdict::Timeout:
      return {"Timed out", "warning", Colour::Bad};
    default:
      if (variant.hasWarnings()) return {"Unchecked", "warning", Colour::Warning};
      return {"Unchecked", "unchecked", Colour::Muted};
  }
}

VerdictLook lookOfRun(const VariantResult& shown, const QStringList& unfinished, bool overruled) {
  if (overruled) return {"Not passed", "error", Colour::Bad};
  return unfinished.isEmpty() || shown.failed()
             ? lookOf(shown)
             : VerdictLook{"Incomplete", "warning", Colour::Warning};
}

Colour colourOf(Diagnostic::Severity severity) {
  if (severity == Diagnostic::Severity::Error) return Colour::Bad;
  return severity == Diagnostic::Severity::Warning ? Colour::Warning : Colour::Muted;
}

}  // namespace kernelpad::ui
