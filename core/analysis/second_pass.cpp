#include "core/analysis/second_pass.h"

#include <algorithm>

namespace kernelpad {
namespace {

/// Of the time limit. The user waits for it after every run.
constexpr double kSecondPassShare = 0.2;

bool hasErrorOf(const VariantResult& variant, Fault::Kind kind) {
  return std::ranges::any_of(
      variant.faults, [kind](const Fault& fault) { return fault.kind == kind && !fault.warning; });
}

/// It explains the other errors, and so comes before them.
void putFirst(VariantResult& variant, const Fault& error) {
  variant.add(error);
  variant.faults.move(variant.faults.size() - 1, 0);
  variant.checks.clear();
  variant.unmet.clear();
}

void takeFaultAsWritten(VariantResult& variant, const Fault& found) {
  for (Fault& fault : variant.faults) {
    // A run has at most one stray access, since that ends it.
    if (fault.kind != found.kind ||
        (fault.line != found.line && found.kind != Fault::Kind::OutOfBounds))
      continue;
    if (found.kind == Fault::Kind::Barrier) return;
    if (!fault.asWritten) continue;
    // Only the second pass knows the names of local variables, and its lines are exact.
    fault.line = found.line;
    fault.inHeader = found.inHeader;
    fault.message = found.message;
    return;
  }
  if (found.warning) {
    variant.add(found);
    return;
  }
  // The optimiser puts a bare trap where it can see that the code is wrong.
  variant.faults.removeIf([](const Fault& fault) {
    return fault.kind == Fault::Kind::Other && !fault.warning && !fault.timeout;
  });
  putFirst(variant, found);
}

bool lostItsSharedAccesses(const VariantResult& variant, std::optional<int> line) {
  return variant.profile && line &&
         std::ranges::none_of(variant.profile->lines, [&](const LineCounts& each) {
           return each.line == *line && each.counts.sharedWavefronts() > 0;
         });
}

/// An error that the code on a GPU does not have, or has under another name.
void takeHiddenError(VariantResult& variant, Fault found) {
  using enum Fault::Kind;
  if (found.kind == Barrier && !hasErrorOf(variant, Barrier) && hasErrorOf(variant, Race)) {
    variant.faults.removeIf([](const Fault& fault) {
      return fault.kind == Barrier || (fault.kind == Race && !fault.warning);
    });
    putFirst(variant, found);
    return;
  }
  if (std::ranges::find(variant.faults, found.kind, &Fault::kind) != variant.faults.end()) return;
  // Where the accesses are still there, the first pass has judged them with more to go on.
  if (found.kind == Race && !lostItsSharedAccesses(variant, found.line) &&
      !lostItsSharedAccesses(variant, found.otherLine))
    return;
  found.warning = true;
  found.message += " Only unoptimised code does this: the compiler removes or changes it.";
  variant.add(found);
}

}  // namespace

bool wantsSecondPass(const VariantResult& variant) {
  return !variant.calls && std::ranges::none_of(variant.faults, [](const Fault& fault) {
    return !fault.warning && (fault.kind == Fault::Kind::Launch ||
                              fault.kind == Fault::Kind::Unsupported || fault.tooLarge);
  });
}

RunRequest secondPassOf(const RunResult& first, const QByteArray& kernels) {
  RunRequest request{.program = first.request.program,
                     .settings = first.request.settings,
                     .depth = RunDepth::Launched};
  request.program.kernels = kernels;
  request.settings.timeLimitSeconds *= kSecondPassShare;
  for (const VariantResult& variant : first.variants) {
    if (wantsSecondPass(variant)) request.variants.append(variant.name);
  }
  return request;
}

void takeSecondPass(VariantResult& variant, const VariantResult& second) {
  using enum Fault::Kind;
  const bool hadFault = variant.verdict == Verdict::Fault || variant.verdict == Verdict::Timeout;
  // Both passes find these, and the optimiser may have given the first a neighbouring line.
  const auto isDivision = [](const Fault& fault) { return fault.asWritten && fault.kind == Other; };
  if (std::ranges::any_of(second.faults, isDivision)) variant.faults.removeIf(isDivision);
  for (Fault found : second.faults) {
    // It counts instructions of code that nobody can step through.
    found.instant.reset();
    if (found.asWritten) {
      takeFaultAsWritten(variant, found);
    } else if (found.warning) {
      continue;
    } else if (found.kind == OutOfBounds || found.kind == Misaligned || found.kind == Race ||
               found.kind == Barrier) {
      takeHiddenError(variant, found);
    } else if (!hadFault) {
      noteUnfinishedSecondPass(variant, found.tooLarge
                                            ? "It needs a smaller size, or a longer time limit."
                                            : found.message);
    }
  }
}

void noteUnfinishedSecondPass(VariantResult& variant, const QString& reason) {
  variant.notes.append(
      "The search for unset variables and overruns of local arrays did not finish. " + reason);
}

}  // namespace kernelpad
