#include "core/engine/marking/examiner.h"

#include <QCryptographicHash>

#include "core/assembly/symbols.h"
#include "core/base/cbor.h"
#include "core/engine/compile/program_builder.h"
#include "core/engine/execute/cases.h"
#include "core/engine/execute/reached_buffers.h"
#include "core/engine/execute/runner.h"
#include "core/source/submission_changes.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

/// Steps and processor time bound a submission, so the simulator's clock must never do so.
constexpr double kNoTimeLimit = 1e9;
/// How many times the steps of optimised code the second pass may take.
constexpr qint64 kSecondPassFactor = 20;

/// The exercise's lines become negative, so that none is taken for one of the submission's.
Program withKernels(Program program, const SubmittedKernels& kernels) {
  program.sourceName = SubmissionFiles::kMainFile;
  program.kernels = kernels.ptx;
  program.variables = kernels.variables;
  for (ProgramVariant& variant : program.variants) {
    for (qint64& line : variant.stepLines) line = -line;
    for (ProgramLaunch& launch : variant.launches) {
      launch.symbol = kernels.symbols[launch.symbol];
      launch.line = -launch.line;
      launch.traits = {};
      launch.sizedBy.clear();
    }
  }
  for (ProgramStorage& storage : program.storage) {
    storage.symbol = kernels.symbols.value(storage.symbol);
    storage.line = -storage.line;
    if (storage.expectLine) storage.expectLine = -*storage.expectLine;
  }
  for (ProgramRequirement& requirement : program.requirements) requirement.line = -requirement.line;
  for (ProgramSetting& amount : program.amounts) amount.line = -amount.line;
  for (ProgramView& view : program.views) view.line = -view.line;
  // How a texture is made depends on how it is read.
  if (!program.views.isEmpty()) describeCode(program, kernels.ptx, program.harness);
  return program;
}

/// Call it before any launch, while the buffers hold only what the exercise put there.
Attempt<QList<DeviceAddress>> memoryGivenBy(Workspace& workspace) {
  BufferSearch search(workspace);
  QSet<DeviceAddress> addresses;
  for (qsizetype variant = 0; variant < workspace.program().variants.size(); ++variant) {
    const Workload& workload = workspace.workloadOf(variant);
    const Attempt<QSet<qsizetype>> reached = reachedBuffers(workspace, search, workload);
    KERNELPAD_TRY(reached);
    for (const Buffer& buffer : workspace.buffers()) {
      if (reached->contains(buffer.index)) addresses << buffer.home->span().address;
    }
    // A tensor map may be passed by its address.
    for (const Launch& launch : workload.launches()) {
      for (const Argument& argument : launch.arguments) {
        if (argument.type == Argument::Type::Pointer) addresses << argument.addresses().value(0);
      }
    }
  }
  return addresses.values();
}

/// The buffers that the variant's launches take only as const, by the exercise's own declarations.
QStringList constantInputs(Workspace& workspace, qsizetype variant,
                           const ProgramVariant& declared) {
  const QList<ProgramLaunch>& lines = workspace.program().variants[variant].launches;
  QList<QStringList> types;
  for (const ProgramLaunch& line : declared.launches)
    types.append(demangleFunction(line.symbol).parameterTypes.value_or(QStringList()));
  QSet<DeviceAddress> read;
  QSet<DeviceAddress> written;
  for (const Launch& launch : workspace.workloadOf(variant).launches()) {
    for (qsizetype at = 0; at < launch.arguments.size(); ++at) {
      const QString type = types[launch.declared - lines.constData()].value(at);
      for (const DeviceAddress address : launch.arguments[at].addresses())
        (type.startsWith("const ") && type.count('*') == 1 ? read : written) << address;
    }
  }
  QStringList names;
  for (const Buffer& buffer : workspace.buffers()) {
    const auto isInIt = [span = buffer.home->span()](DeviceAddress address) {
      return address - span.address < static_cast<quint64>(span.bytes);
    };
    if (buffer.initial && buffer.declared.swapsWith.isEmpty() &&
        std::ranges::any_of(read, isInIt) && std::ranges::none_of(written, isInIt))
      names.append(buffer.declared.name);
  }
  return names;
}

/// A missed limit does not count.
bool hasMistake(const ExaminedRun& run) {
  return run.unprepared || !run.changedInputs.isEmpty() ||
         std::ranges::any_of(run.variants, [](const VariantResult& variant) {
           return !variant.ranToItsEnd() ||
                  !std::ranges::all_of(variant.checks, &BufferCheck::passed);
         });
}

bool ranOutOfSteps(const ExaminedRun& run) {
  return std::ranges::any_of(run.variants, [](const VariantResult& variant) {
    return std::ranges::any_of(variant.faults, &Fault::tooLarge);
  });
}

}  // namespace

Result<Examination> Examiner::examine(const ExaminationOrder& order,
                                      const std::function<void(const Overrun&)>& lastWords) {
  KERNELPAD_TRY(compiler_.setExercise(order.exercise));
  const QByteArray key =
      QCryptographicHash::hash(cbor::write(order.exercise).toCbor(), QCryptographicHash::Sha1);
  if (std::exchange(exerciseKey_, key) != key) support_.reset();
  std::erase_if(references_, [&](const auto& kept) {
    return !support_ || !order.seeds.contains(kept.first.second);
  });

  Watchdog watchdog(order.bounds, lastWords);
  const auto files = compiler_.read(order.submission);
  if (!files) return Examination{files.error()};
  const SubmittedKernels kernels = compiler_.compile(*files, false);
  Examination examination{kernels.refusal, kernels.errors};
  if (!kernels.ok()) return examination;
  const SourceFile set({}, bytesToCompile(order.exercise.source.text));
  const SourceFile answer({}, bytesToCompile(files->original));
  examination.changesLines = changesLines(set, answer);
  examination.changedConstants = changedConstants(set, answer);

  watchdog.setCompiling(false);
  runFirstPass(order, kernels, examination);

  const bool endless =
      examination.runs.last().caseName.isEmpty() && ranOutOfSteps(examination.runs.last());
  if (order.secondPass && !endless) {
    watchdog.setCompiling(true);
    const SubmittedKernels unoptimised = compiler_.compile(*files, true);
    watchdog.setCompiling(false);
    if (unoptimised.ok()) runSecondPass(order, unoptimised, examination);
    if (!unoptimised.ok())
      examination.whyNoSecondPass =
          unoptimised.refusal.value_or(unoptimised.errors.value(0)).message;
  }
  examination.seconds = watchdog.seconds();
  return examination;
}

void Examiner::runFirstPass(const ExaminationOrder& order, const SubmittedKernels& kernels,
                            Examination& examination) {
  for (qsizetype place = -1; place < order.exercise.program.cases.size(); ++place) {
    for (const quint64 seed : order.seeds) {
      const ExaminedRun& last = examination.runs.emplace_back(run(order, kernels, {place, seed}));
      if (!hasMistake(last)) continue;
      if (place < 0) return;
      break;
    }
  }
}

/// It repeats the run of each case that failed, or else that with the first seed.
void Examiner::runSecondPass(const ExaminationOrder& order, const SubmittedKernels& kernels,
                             Examination& examination) {
  const QList<ExaminedRun> first = examination.runs;
  qsizetype place = -1;
  for (qsizetype at = 0; at < first.size(); ++at) {
    if (at + 1 < first.size() && first[at + 1].seed != order.seeds.first()) continue;
    const quint64 seed = hasMistake(first[at]) ? first[at].seed : order.seeds.first();
    if (!ranOutOfSteps(first[at]))
      examination.runs.append(run(order, kernels, {place, seed, true}));
    ++place;
  }
}

ExaminedRun Examiner::run(const ExaminationOrder& order, const SubmittedKernels& kernels,
                          const Sitting& sitting) {
  RunRequest request{.program = order.exercise.program,
                     .settings = {.seed = sitting.seed, .timeLimitSeconds = kNoTimeLimit}};
  if (sitting.place >= 0) request = requestForCase(request, sitting.place);
  const QList<ProgramVariant> declared = request.program.variants;
  request.program = withKernels(request.program, kernels);
  request.depth = sitting.secondPass ? RunDepth::Launched : RunDepth::Checked;
  request.compareWithFirst = false;
  restraints_ = {.mostSteps = order.bounds.steps * (sitting.secondPass ? kSecondPassFactor : 1)};

  // Before all else, so that no address depends on what this worker has marked before.
  if (!support_) {
    auto loaded = device_->load(request.program.support, {});
    if (loaded) support_ = std::move(*loaded);
  }
  ExaminedRun examined{request.program.caseName, sitting.seed, sitting.secondPass};
  Runner runner(*device_, request, [](const RunUpdate& /*update*/) {}, [] { return false; });
  Workspace& workspace = runner.workspace();
  Workspace::KeptReferences& references = references_[{sitting.place, sitting.seed}];
  const Attempt<QList<DeviceAddress>> given =
      runner.prepare({.support = std::move(support_), .references = references}).and_then([&] {
        return memoryGivenBy(workspace);
      });
  if (!given) {
    examined.unprepared = given.error();
    return examined;
  }
  references = workspace.keptReferences();
  examined.limits = workspace.requiredCounts();
  examined.ownSteps = restraints_.ownSteps;
  restraints_.reachable = *given;
  for (qsizetype variant = 0; variant < declared.size() && !ranOutOfSteps(examined); ++variant) {
    const VariantResult& result = examined.variants.emplace_back(runner.checkAsCase(variant));
    if (result.unchecked.isEmpty()) continue;
    for (const QString& name : constantInputs(workspace, variant, declared[variant])) {
      if (result.unchecked.contains(name)) examined.changedInputs.append(name);
    }
  }
  examined.changedInputs.removeDuplicates();
  examined.steps = restraints_.longestRun;
  support_ = workspace.takeSupport();
  return examined;
}

}  // namespace kernelpad
