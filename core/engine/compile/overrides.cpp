#include "core/engine/compile/overrides.h"

#include "core/engine/cuda/nvcc.h"

namespace kernelpad {

bool hasDirectivesToEvaluate(const Experiment& experiment) {
  return !experiment.lets.isEmpty() || !experiment.storage.isEmpty() ||
         !experiment.variants.isEmpty() || !experiment.amounts.isEmpty();
}

Result<void> applyOverrides(Experiment& experiment, const CompileRequest& request,
                            bool linesAreSound) {
  for (const QString& definition : request.definitions) {
    const std::optional<Macro> macro = parseMacro(definition);
    if (!macro) return usageProblem(QString("\"%1\" is not NAME or NAME=VALUE.").arg(definition));
    const QByteArray value = macro->value.value_or("").toUtf8();
    const std::vector<Token> tokens = tokenize(value);
    // A list is a sound macro, so no other comma is refused.
    for (Tokens rest = tokens; !rest.empty(); rest = rest.subspan(1)) {
      if (startsGroupedNumber(rest))
        return usageProblem(
            QString("In \"%1\", write a number with no commas, as 1024.").arg(definition));
    }
    experiment.options.macros.append(*macro);
    // The command line has the last word, over a tune line too.
    if (experiment.hasTune(macro->name.toUtf8()))
      KERNELPAD_TRY(assign(experiment, macro->name + '=' + *macro->value));
  }
  // Those for a file with no lines may be for the lets that are about to be proposed.
  const bool awaitsProposal =
      request.goal == CompileGoal::Program && !hasDirectivesToEvaluate(experiment);
  for (const QString& assignment : request.assignments) {
    const Result<void> assigned = assign(experiment, assignment);
    if (linesAreSound && !awaitsProposal) KERNELPAD_TRY(assigned);
  }
  if (!request.target.isEmpty()) experiment.options.target = request.target;
  if (request.secondPass) {
    experiment.options.flags.removeAll("--dopt=on");
    experiment.options.flags.append("--device-debug");
    experiment.options.flags.removeDuplicates();
  }
  if (request.forDebugger)
    experiment.options.flags << (request.compiler == CompilerChoice::Nvcc
                                     ? cuda::kNvccKeepsVariables
                                     : cuda::kNvrtcKeepsVariables);
  return {};
}

}  // namespace kernelpad
