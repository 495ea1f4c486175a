#include "core/jobs/baselines.h"

#include "core/report/phrases.h"

namespace kernelpad {

PinnedRun PinnedRun::of(const RunRecord& record) {
  QStringList names = timedVariants(record.variants);
  for (const VariantResult& variant : record.variants) {
    if (!variant.failed() && !variant.timing) names.append(variant.name);
  }
  return {record.source, names};
}

std::optional<PinnedRun> PinnedRun::of(const StoredRun& stored, const QString& path) {
  if (!stored.source) return std::nullopt;
  return PinnedRun{*stored.source, stored.variantNames(), path};
}

void BaselineCompiler::compile(const PinnedRun& pinned, const CompileRequest& current, Done done) {
  CompileRequest source = pinned.source;
  source.name = current.name;
  source.device = current.device;
  source.includeFolders += current.includeFolders;
  source.goal = CompileGoal::Program;
  done_ = std::move(done);
  const QByteArray key = cbor::write(source).toCbor();
  const bool lost = program_ && !*program_ && program_->error().cause == Problem::Cause::Machine;
  if (std::exchange(key_, key) == key && !lost) {
    if (program_) std::exchange(done_, nullptr)(*program_);
    return;
  }
  program_.reset();
  compiler_.compile(source, [this](const Compilation& compilation) {
    compiler_.stop();
    program_ = compilation.program ? Result<Program>(*compilation.program)
                                   : tl::unexpected(whyNoProgram(compilation));
    std::exchange(done_, nullptr)(*program_);
  });
}

Baseline baselineOf(const PinnedRun& pinned, const Program& compiled, const Program& current) {
  const bool renamed = std::ranges::none_of(
      current.variantNames(), [&](const QString& name) { return pinned.variants.contains(name); });
  return {compiled, pinned.variants, pinned.againstPath.isEmpty() || renamed};
}

Result<void> judgeAgainstStored(const RunResult& run, const QString& path) {
  if (run.device.simulated)
    return machineProblem("--against needs a GPU, because the simulator gives no times.");
  QStringList slower;
  bool compared = false;
  for (const VariantResult& variant : run.variants) {
    if (!variant.comparison) continue;
    const QString sentence =
        variant.name + ": " + phrases::againstBaseline(*variant.comparison, variant.name);
    if (!variant.comparison->failure.isEmpty()) return usageProblem(sentence);
    if (variant.comparison->change == Change::Slower) slower.append(sentence);
    compared = true;
  }
  if (!compared) return usageProblem(path + " has none of these variants.");
  return slower.isEmpty() ? Result<void>()
                          : tl::unexpected(Problem{Problem::Cause::UserCode, slower.join(' ')});
}

void LastTry::note(const RunResult& run) {
  if (!run.variants.isEmpty()) newest_ = run;
}

std::optional<Baseline> LastTry::before(const Program& program, const DeviceInfo& device) {
  const auto differs = [&](const Program& other) {
    return other.kernels != program.kernels || other.harness != program.harness ||
           other.called.image != program.called.image;
  };
  if (newest_ && differs(newest_->request.program) && !timedVariants(newest_->variants).isEmpty()) {
    QList<VariantResult> quick = newest_->variants;
    quick.removeIf([](const VariantResult& variant) {
      return variant.timing &&
             variant.timing->median() > 1000 * Baseline::kLongestUnaskedMilliseconds;
    });
    baseline_ = {
        .program = newest_->request.program, .variants = timedVariants(quick), .pinned = false};
    device_ = newest_->device;
  }
  const bool sameGpu = device_.key() == device.key() && device_.name == device.name;
  return baseline_ && sameGpu && differs(baseline_->program) ? baseline_ : std::nullopt;
}

}  // namespace kernelpad
