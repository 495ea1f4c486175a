#include "core/engine/compile/case_builder.h"

#include "core/assembly/ptx_outline.h"
#include "core/engine/compile/call_build.h"
#include "core/engine/compile/log_mapper.h"
#include "core/engine/compile/program_builder.h"
#include "core/engine/compile/simulator_annotations.h"
#include "core/engine/compile/translation_units.h"

namespace kernelpad {
namespace {

/// In the order that describeProgram() takes them.
QByteArrayList symbolsOf(const Program& program, const Experiment& experiment) {
  QByteArrayList symbols;
  for (const ProgramVariant& variant : program.variants) {
    for (const ProgramLaunch& launch : variant.launches) {
      if (!launch.call) symbols.append(launch.symbol);
    }
  }
  for (qsizetype at = 0; at < program.storage.size(); ++at) {
    if (experiment.storage[at].needsSymbol()) symbols.append(program.storage[at].symbol);
  }
  return symbols;
}

void refuseCase(Compilation& compilation, const QString& name, QList<Diagnostic> diagnostics) {
  for (Diagnostic& diagnostic : diagnostics)
    diagnostic.message.prepend("with " + name + " from a cases line: ");
  compilation.diagnostics += diagnostics;
  compilation.program.reset();
}

}  // namespace

void CaseBuilder::addTo(Compilation& compilation, const CompileRequest& request,
                        const UnitBuilder& units, CachedCompile& own, const QByteArrayList& symbols,
                        const JobMaker& jobFor) {
  const QList<Case> cases = casesOf(units.experiment);
  if (cases.isEmpty() || !compilation.program) return;
  const auto unitsFor = [&](const Case& each) {
    return UnitBuilder{units.sources,  each.experiment, units.code,      units.rewrite,
                       units.compiler, units.target,    units.simulated, units.nvcc};
  };
  while (std::ssize(caches_) < cases.size()) caches_.emplace_back();
  // Else each case would read CUDA's headers again, which can take seconds.
  if (cases.size() > 1 && !units.code.leadingIncludes.isEmpty()) own.prepareForMore(true);
  QList<std::pair<TranslationUnit, CachedCompile::Output>> harnesses;
  for (const Case& each : cases) {
    const TranslationUnit unit = unitsFor(each).harness();
    caches_[harnesses.size()].harness.shareHeadersOf(own);
    harnesses.append({unit, caches_[harnesses.size()].harness.start(jobFor(unit.input))});
  }

  const Program whole = *compilation.program;
  const bool cubins = compilation.loadable == ImageKind::Cubin;
  for (qsizetype at = 0; at < cases.size(); ++at) {
    const Case& each = cases[at];
    const cuda::NvrtcOutput& harness = harnesses[at].second.get();
    if (harness.failure) {
      refuseCase(compilation, each.name,
                 mapHarnessLog(harness, harnesses[at].first, units.file(), false));
      return;
    }
    cuda::NvrtcOutput kernels{.ptx = compilation.ptx};
    kernels.symbols = symbolsOf(whole, units.experiment);
    const bool sameKernels = harness.symbols == symbols;
    if (!sameKernels) {
      const TranslationUnit unit = unitsFor(each).kernels(true);
      kernels = caches_[at].kernels.run(jobFor(unit.input));
      if (kernels.failure) {
        refuseCase(compilation, each.name,
                   mapKernelLog(kernels, unit, units.file(), {kernels.ptx, units.file().name()}));
        return;
      }
    }
    Program program =
        describeProgram(units.sources, each.experiment, kernels.symbols, harness.symbols);
    program.caseName = each.name;
    program.sourceName = whole.sourceName;
    program.harness = cubins ? harness.cubin : harness.ptx;
    program.variables = PtxOutline(kernels.ptx, units.file().name()).variables();
    if (!sameKernels) program.kernels = cubins ? kernels.cubin : kernels.ptx;
    if (!sameKernels && units.simulated)
      program.kernels += firstPassAnnotations(kernels.log, each.experiment);
    addCalls(request, unitsFor(each), harness.symbols, kernels.ptx, program, compilation);
    describeCode(program, kernels.ptx, harness.ptx);
    compilation.program->cases.append(program);
  }
}

}  // namespace kernelpad
