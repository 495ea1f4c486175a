#include "core/jobs/second_pass_client.h"

#include "core/analysis/second_pass.h"
#include "core/base/cbor.h"

namespace kernelpad {

bool SecondPassClient::isDue(const RunResult& run) {
  return run.request.secondPass && run.request.depth != RunDepth::Launched &&
         !run.request.program.source.isEmpty() && run.device.simulated && !run.problem &&
         !run.lostAWorker && std::ranges::any_of(run.variants, wantsSecondPass);
}

void SecondPassClient::start(const RunResult& run, Done done) {
  first_ = run;
  done_ = std::move(done);
  auto source = cbor::read<CompileRequest>(QCborValue::fromCbor(run.request.program.source));
  source.goal = CompileGoal::Kernels;
  source.secondPass = true;
  compiler_.compile(source, [this](const Compilation& compilation) {
    if (!done_) return;
    if (!compilation.ok()) {
      conclude({}, "It does not compile with -G: " + whyNoProgram(compilation).message);
      return;
    }
    devices_.run(first_.device, secondPassOf(first_, compilation.ptx),
                 [this](const RunResult& second) {
                   if (done_ && !second.busy())
                     conclude(second.variants, second.problem.value_or(Problem()).message);
                 });
  });
  devices_.open(run.device);
}

void SecondPassClient::cancel() {
  done_ = nullptr;
  if (devices_.running()) devices_.stop();
}

void SecondPassClient::conclude(const QList<VariantResult>& found, const QString& whyMissing) {
  QList<VariantResult> variants = std::exchange(first_, {}).variants;
  for (VariantResult& variant : variants) {
    const auto second = std::ranges::find(found, variant.name, &VariantResult::name);
    if (second != found.end())
      takeSecondPass(variant, *second);
    else if (wantsSecondPass(variant))
      noteUnfinishedSecondPass(variant, whyMissing);
  }
  std::exchange(done_, nullptr)(variants);
}

}  // namespace kernelpad
