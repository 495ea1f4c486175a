#include "core/engine/execute/cases.h"

namespace kernelpad {

RunRequest requestForCase(const RunRequest& whole, qsizetype place) {
  RunRequest request = whole;
  request.baseline.reset();
  request.depth = RunDepth::Checked;
  request.program = whole.program.cases[place];
  request.program.support = whole.program.support;
  if (request.program.kernels.isEmpty()) request.program.kernels = whole.program.kernels;
  return request;
}

void CaseTally::add(const QString& caseName, VariantResult inCase) {
  for (Fault& found : inCase.faults) {
    found.message.prepend("With " + caseName + ": ");
    // The Warps pane follows the run with the file's own values.
    found.instant.reset();
    const auto same = [&](const Fault& known) {
      return known.kind == found.kind && known.line == found.line;
    };
    if (!found.warning || std::ranges::none_of(result_.faults, same)) result_.add(found);
  }
  if (!inCase.failed()) {
    (inCase.verdict == result_.verdict ? passed_ : unchecked_).append(caseName);
    return;
  }
  result_.verdict = inCase.verdict;
  result_.checks = inCase.checks;
  result_.unmet = inCase.unmet;
  result_.notes = inCase.notes;
  result_.blameCase(caseName);
}

void CaseTally::finish() {
  if (!passed_.isEmpty()) {
    result_.notes.append(
        (result_.verdict == Verdict::Unchecked ? "It also ran with " : "It passed with ") +
        passed_.join(", ") + '.');
  }
  if (!unchecked_.isEmpty())
    result_.add({.message = "It is unchecked with " + unchecked_.join(", ") +
                            ", since there was nothing to compare it with.",
                 .warning = true});
}

}  // namespace kernelpad
