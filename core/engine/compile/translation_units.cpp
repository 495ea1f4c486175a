#include "core/engine/compile/translation_units.h"

#include <algorithm>

#include "core/base/files.h"
#include "core/source/macro_listing.h"

namespace kernelpad {
namespace {

void preinclude(cuda::NvrtcInput& input, const QString& name, const QByteArray& text) {
  input.headers.insert("kernelpad/" + name.toUtf8(), text);
  input.options.append("--pre-include=kernelpad/" + name);
}

void preincludeResource(cuda::NvrtcInput& input, const QString& name) {
  preinclude(input, name, resource("device/" + name));
}

// --minimal saves a fifth of a small compile by leaving out textures, surfaces and the runtime
// API. Headers need those, and a file's own use of them shows in its words, //> lines included.
bool mayNeedFullBuiltins(const SourceFile& file) {
  const auto code = [&](const Token& token) {
    const auto starts = [&](std::string_view prefix) { return token.text.starts_with(prefix); };
    return token.isIdentifier() && (token.text == "include" || starts("cuda") || starts("CUDA") ||
                                    starts("tex") || starts("surf"));
  };
  return std::ranges::any_of(file.tokens(), [&](const Token& token) {
    const auto has = [&](const char* word) { return token.bytes().contains(word); };
    return code(token) ||
           (token.text.starts_with("//>") && (has("cuda") || has("tex") || has("surf")));
  });
}

cuda::NvrtcInput startInput(const UnitBuilder& builder, bool ptxOnly, int standard, bool minimal) {
  Target target = builder.target;
  target.ptxOnly = target.ptxOnly || ptxOnly;
  cuda::NvrtcInput input;
  input.options = {"--gpu-architecture=" + target.name(), QString("--std=c++%1").arg(standard)};
  if (minimal && builder.compiler.library.version >= 12040) input.options.append("--minimal");
  return input;
}

TranslationUnit startUnit(const UnitBuilder& builder, bool ptxOnly, int standard) {
  const bool forNvcc = builder.nvcc != nullptr;
  const bool minimal = !forNvcc && !mayNeedFullBuiltins(builder.rewrite.file()) &&
                       !builder.code.standIns.contains("#include") &&
                       !builder.code.launchesFromDevice();
  TranslationUnit unit{startInput(builder, ptxOnly, standard, minimal)};
  unit.input.name = builder.file().name();
  unit.input.options += builder.code.flags;
  unit.input.headers = builder.code.headers;
  unit.preprocessed = forNvcc;
  QStringList folders;
  if (forNvcc || builder.readsFromDisk()) folders = builder.sources.folders().user;
  if (forNvcc) {
    // As an -I, it would put a user's time.h in the place of the C library's.
    unit.input.options.append(cuda::Nvcc::kOwnFolder + folders.first());
    if (!builder.sources.needsOwnFolderAsInclude()) folders.removeFirst();
  } else {
    // Some of CUDA's headers include these, for what the prelude has.
    for (const char* name : {"stdint.h", "stdlib.h"}) unit.input.headers.insert(name, "");
    folders += builder.sources.libraryFolders() + builder.compiler.includeFolders;
  }
  if (builder.code.usesTorchStandIn())
    unit.input.headers.insert(kTorchStandIn, resource("device/torch.cuh"));
  for (const QString& folder : std::as_const(folders))
    unit.input.options.append("--include-path=" + folder);
  // NVRTC defines assert() before any header of ours is read.
  for (const Macro& macro : builder.experiment.options.macros) {
    if (macro.name != "NDEBUG") continue;
    unit.input.options.removeAll("-DNDEBUG");
    if (macro.value) unit.input.options.append("-DNDEBUG");
  }
  preincludeResource(unit.input, "binding.cuh");
  if (builder.code.namesTorch) preincludeResource(unit.input, "accessors.cuh");
  if (!forNvcc) preincludeResource(unit.input, "prelude.cuh");
  preinclude(unit.input, "stand_ins.h", builder.code.standIns);
  return unit;
}

// After Kernelpad's headers, which a macro named T or N would otherwise rewrite.
void addMacros(TranslationUnit& unit, const UnitBuilder& builder) {
  GeneratedText macros(unit.origins);
  writeMacros(macros, builder.experiment, builder.simulated, builder.code.lateTunes);
  preinclude(unit.input, "macros.h", macros.text());
}

void addNames(TranslationUnit& unit, const QList<NameExpression>& names) {
  unit.names = names;
  for (const NameExpression& name : std::as_const(unit.names)) {
    unit.input.nameExpressions.append(name.text);
  }
}

}  // namespace

TranslationUnit UnitBuilder::kernels(bool withBindings) const {
  TranslationUnit unit = startUnit(*this, false, code.standard);
  addMacros(unit, *this);
  for (const QString& flag : experiment.options.flags) {
    if (!code.flags.contains(flag)) unit.input.options << flag;
  }
  if (!experiment.options.flags.contains("--device-debug")) unit.input.options << "-lineinfo";
  if (!target.ptxOnly) unit.input.options << kVerbosePtxas;

  GeneratedText text(unit.origins);
  text << rewrite.whole(withBindings);
  if (forDebugger) text << macroListingCode(sources);
  if (withBindings) {
    unit.input.headers.insert(rewrite.headersWithSelectors());
    writeKernelBindings(text, experiment, rewrite, simulated);
    addNames(unit, nameExpressions(experiment));
  }
  unit.input.source = text.text();
  return unit;
}

TranslationUnit UnitBuilder::kernels(const QByteArrayList& instances) const {
  TranslationUnit unit = kernels(false);
  for (const QByteArray& instance : instances) unit.input.nameExpressions.append('&' + instance);
  return unit;
}

TranslationUnit UnitBuilder::harness() const {
  // It has none of the file's flags: an expectation must not share the kernel's fast maths.
  TranslationUnit unit = startUnit(*this, simulated, std::max(17, code.standard));
  unit.input.headers.insert("kernelpad/layout.h", resource("device/layout.h"));
  unit.input.headers.insert("kernelpad/values.cuh", resource("device/values.cuh"));
  preincludeResource(unit.input, "harness.cuh");
  addMacros(unit, *this);

  GeneratedText text(unit.origins);
  unit.input.headers.insert(rewrite.headersWithSelectors());
  text << rewrite.skeleton();
  writeHarness(text, experiment, rewrite, simulated);
  addNames(unit, nameExpressions(experiment) + nameExpressionsOfCalls(experiment));
  unit.input.source = text.text();
  return unit;
}

TranslationUnit UnitBuilder::conditions(const QList<Experiment>& combinations,
                                        bool withCode) const {
  TranslationUnit unit = startUnit(*this, true, std::max(17, code.standard));
  GeneratedText text(unit.origins);
  if (withCode) {
    writeMacros(text, combinations.first(), simulated, code.lateTunes);
    // A `where` line is often there to keep out what an assertion refuses.
    text << "\n#define static_assert(...)\n" << rewrite.skeleton();
  }
  writeConditions(text, combinations, rewrite, simulated);
  unit.input.source = text.text();
  return unit;
}

cuda::NvrtcInput UnitBuilder::frontEndOnly(cuda::NvrtcInput input) const {
  input.options.replaceInStrings("--gpu-architecture=sm_", "--gpu-architecture=compute_");
  if (compiler.library.version >= 12090) input.options << "--fdevice-syntax-only";
  return input;
}

cuda::NvrtcInput UnitBuilder::support() const {
  cuda::NvrtcInput input = startInput(*this, simulated, 17, true);
  input.name = "kernelpad/support.cu";
  input.source = resource("device/support.cu");
  input.headers.insert("kernelpad/timing.cuh", resource("device/timing.cuh"));
  input.headers.insert("kernelpad/judging.h", resource("device/judging.h"));
  input.headers.insert("kernelpad/layout.h", resource("device/layout.h"));
  return input;
}

}  // namespace kernelpad
