#include "core/engine/execute/cases.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

/// Sizes and indices differ from case to case, so a message's numbers do not count.
bool saysTheSame(const Fault& one, const Fault& other) {
  static const QRegularExpression number(R"(\b\d[\d,.]*\b)");
  return one.kind == other.kind && one.line == other.line &&
         QString(one.message).remove(number) == QString(other.message).remove(number);
}

}  // namespace

RunRequest requestForCase(const RunRequest& whole, qsizetype place) {
  RunRequest request = whole;
  request.baseline.reset();
  request.depth = RunDepth::Checked;
  request.program = whole.program.cases[place];
  request.program.support = whole.program.support;
  if (request.program.kernels.isEmpty()) request.program.kernels = whole.program.kernels;
  if (CalledCode& called = request.program.called;
      called.image.isEmpty() && called.failure.isEmpty()) {
    called.image = whole.program.called.image;
    called.executable = whole.program.called.executable;
  }
  return request;
}

void CaseTally::add(const QString& caseName, VariantResult inCase) {
  for (Fault& found : inCase.faults) {
    if (found.warning && std::ranges::any_of(told_, std::bind_front(saysTheSame, found))) continue;
    told_.append(found);
    found.message.prepend("With " + caseName + ": ");
    // The Warps pane follows the run with the file's own values.
    found.instant.reset();
    result_.add(found);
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
