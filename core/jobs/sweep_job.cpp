#include "core/jobs/sweep_job.h"

#include <QThread>

#include "core/jobs/permission.h"
#include "core/report/phrases.h"
#include "core/source/sweep_sizes.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

constexpr int kMostCompilers = 32;
constexpr qsizetype kCombinationsPerFilter = 256;
/// A search puts all combinations to the compiler first only if that takes few compiles.
constexpr qsizetype kMostFiltersBeforeASearch = 100;

}  // namespace

void SweepJob::start(const SweepRequest& request, Listener listener) {
  stop();
  if (lease_ != nullptr) lease_->claim("A sweep is using the device.", [this] { stop(); });
  request_ = request;
  listener_ = std::move(listener);
  sweep_ = {request.devices.first()};
  if (const Result<void> planned = plan(); !planned) {
    finish(Sweep::Stage::Finished, planned.error());
    return;
  }
  workers_.clear();
  remeasurer_ = nullptr;
  nextWorker_ = 0;
  while (std::ssize(workers_) < sweep_.devices.size()) openWorker();
  const qsizetype cores = std::min<qsizetype>(QThread::idealThreadCount(), kMostCompilers);
  const qsizetype wanted = std::min<qsizetype>(cores, sweep_.space.size() - sweep_.skipped);
  while (std::ssize(compilers_) < wanted) compilers_.emplace_back();
  idle_.clear();
  for (CompileClient& compiler : compilers_) idle_.push_back(&compiler);
  advance();
}

Result<void> SweepJob::plan() {
  const Result<QList<DeviceInfo>> devices = devicesToSpreadOver(request_.devices);
  KERNELPAD_TRY(devices);
  sweep_.devices = *devices;
  sweep_.device = request_.source.device = devices->first();
  const CompileRequest& source = sweep_.source = request_.source;
  Compilation parsed;
  const SourceFile file(source.name, bytesToCompile(source.text));
  Experiment experiment = parseExperiment(file, parsed.diagnostics);
  if (!parsed.ok()) return tl::unexpected(whyNoProgram(parsed));
  for (const QString& definition : source.definitions) {
    const Macro macro = parseMacro(definition).value_or(Macro());
    if (experiment.hasTune(macro.name.toUtf8()))
      KERNELPAD_TRY(assign(experiment, macro.name + '=' + *macro.value));
  }
  for (const QString& assignment : source.assignments)
    KERNELPAD_TRY(assign(experiment, assignment));
  const Result<SweepSpace> space =
      sweepSpaceOf(experiment, request_.over, source.assignments + source.definitions);
  KERNELPAD_TRY(space);
  sweep_.space = *space;
  KERNELPAD_TRY(markSizes(sweep_.space, request_.sizes, experiment, file));
  for (const Variant& variant : std::as_const(experiment.variants))
    sweep_.variants.append(variant.name.text);
  if (sweep_.variants.isEmpty()) return codeProblem("The file has no launch line to sweep.");
  KERNELPAD_TRY(checkVariantNames(request_.variants, sweep_.variants));
  if (!request_.variants.isEmpty())
    sweep_.variants.removeIf(
        [&](const QString& name) { return !request_.variants.contains(name); });
  return queueCandidates(experiment, file);
}

Result<void> SweepJob::queueCandidates(const Experiment& experiment, const SourceFile& file) {
  const SweepSpace& space = sweep_.space;
  const bool simulated = sweep_.device.simulated;
  filterBatch_ = conditionsStandAlone(experiment, space, file) ? kCombinationsPerFilter : 1;
  const Result<SweepCandidates> candidates =
      request_.search ? findCandidatesToSearch(experiment, space, simulated, request_.settings.seed)
                      : findCandidates(experiment, space, simulated);
  KERNELPAD_TRY(candidates);
  const QList<qsizetype>& all = candidates->combinations;
  if (!candidates->mayAllowOthers) sweep_.skipped = space.size() - all.size();
  if (request_.search && (candidates->certain || candidates->mayAllowOthers ||
                          all.size() > kMostFiltersBeforeASearch * filterBatch_)) {
    startSearch(*candidates);
  } else {
    (candidates->certain ? admitted_ : unfiltered_).assign(all.begin(), all.end());
  }
  return {};
}

/// Once the `where` lines have been put to every combination.
void SweepJob::startMeasuring() {
  sweep_.stage = Sweep::Stage::Measuring;
  std::ranges::sort(admitted_);
  if (request_.search) {
    startSearch({QList<qsizetype>(admitted_.begin(), admitted_.end())});
    admitted_.clear();
  }
  // Points of one size can share their buffers.
  std::ranges::stable_sort(admitted_, {}, std::bind_front(&SweepSpace::problemOf, &sweep_.space));
}

void SweepJob::startSearch(const SweepCandidates& candidates) {
  using enum SearchExtent::Count;
  const SearchBudget budget = request_.search.value_or(SearchBudget());
  sweep_.stage = Sweep::Stage::Measuring;
  search_.emplace(sweep_.space, candidates, budget, request_.settings.seed);
  searchTime_.start();
  sweep_.search = {qRound64(static_cast<double>(candidates.combinations.size()) / candidates.share),
                   candidates.certain ? Exact : AtMost, search_->planned(), budget.seconds,
                   request_.settings.seed};
  // A sample tells nothing of lines that only the compiler can work out.
  if (candidates.mayAllowOthers && !candidates.certain)
    sweep_.search->allowed = sweep_.space.size();
  if (candidates.mayAllowOthers && candidates.certain &&
      sweep_.search->allowed < sweep_.space.size())
    sweep_.search->count = Estimated;
}

void SweepJob::feedCompilers() {
  // Programs that wait for the device take memory.
  while (!idle_.empty() && compiled_.size() < 2 * (compilers_.size() + workers_.size())) {
    if (search_ && sweep_.search && unfiltered_.empty() && admitted_.empty()) {
      const bool unsure = sweep_.search->count == SearchExtent::Count::AtMost;
      if (const auto chosen = search_->next(static_cast<double>(searchTime_.elapsed()) / 1000))
        (unsure ? unfiltered_ : admitted_).push_back(*chosen);
    }
    const bool filters = !unfiltered_.empty();
    if (!filters && (admitted_.empty() || sweep_.stage != Sweep::Stage::Measuring)) return;
    CompileClient& compiler = *idle_.back();
    idle_.pop_back();
    if (filters) {
      filter(compiler);
    } else {
      compile(compiler);
    }
  }
}

void SweepJob::advance() {
  if (sweep_.stage == Sweep::Stage::Filtering && unfiltered_.empty() &&
      idle_.size() == compilers_.size())
    startMeasuring();
  if (sweep_.stage <= Sweep::Stage::Measuring) feedCompilers();
  if (sweep_.stage == Sweep::Stage::Measuring &&
      (search_ ? search_->finished() : sweep_.done + sweep_.skipped == sweep_.space.size())) {
    for (CompileClient& compiler : compilers_) compiler.stop();
    sweep_.stage = Sweep::Stage::Remeasuring;
    leaders_ = sweep_.leaders();
  }
  if (sweep_.stage == Sweep::Stage::Remeasuring && leaders_.isEmpty()) {
    const Problem empty{Problem::Cause::UserCode, "The where lines refuse every combination."};
    finish(Sweep::Stage::Finished, sweep_.done == 0 ? std::optional(empty) : std::nullopt);
    return;
  }
  feedWorkers();
  listener_(sweep_);
}

void SweepJob::addDevice(const DeviceInfo& device) {
  if (!busy()) return;
  const Result<QList<DeviceInfo>> together = devicesToSpreadOver(sweep_.devices + QList{device});
  if (!together || device.driverVersion < sweep_.device.driverVersion) {
    sweep_.losses.append(device.title() + " was left out. " +
                         (together ? "Its driver is older than the code that was compiled."
                                   : together.error().message));
  } else if (together->size() > sweep_.devices.size()) {
    sweep_.devices.append(device);
    openWorker();
  }
}

void SweepJob::openWorker() {
  DeviceWorker& worker = workers_.emplace_back();
  worker.index = std::ssize(workers_) - 1;
  // One that waits in a queue must not sit on a point meanwhile.
  worker.client.open(sweep_.devices[worker.index], [this, &worker](const Result<void>& opened) {
    worker.state = DeviceWorker::State::Ready;
    if (opened) {
      advance();
    } else {
      lose(worker, opened.error());
    }
  });
}

void SweepJob::feedWorkers() {
  const size_t first = nextWorker_;
  for (size_t turn = 0; turn < workers_.size(); ++turn) {
    DeviceWorker& worker = workers_[(first + turn) % workers_.size()];
    if (worker.state != DeviceWorker::State::Ready || worker.client.running()) continue;
    if (!compiled_.empty()) measure(worker);
    if (!leaders_.isEmpty() && remeasurer_ == nullptr) remeasurer_ = &worker;
    if (!leaders_.isEmpty() && remeasurer_ == &worker) remeasure(worker);
  }
}

void SweepJob::lose(DeviceWorker& worker, const Problem& problem) {
  worker.state = DeviceWorker::State::Lost;
  worker.client.stop();
  if (std::ranges::count(workers_, DeviceWorker::State::Lost, &DeviceWorker::state) ==
      std::ssize(workers_)) {
    finish(Sweep::Stage::Finished, problem);
    return;
  }
  const DeviceInfo& device = sweep_.devices[worker.index];
  sweep_.losses.append(QString("The others took over from device %1, %2. %3")
                           .arg(device.id, device.title(), problem.message));
  if (remeasurer_ == &worker) {
    remeasurer_ = nullptr;
    for (qsizetype index = 0; index < sweep_.points.size(); ++index) {
      SweepPoint& point = sweep_.points[index];
      if (std::exchange(point.remeasured, false) && !point.failed()) leaders_.append(index);
    }
  }
  advance();
}

void SweepJob::filter(CompileClient& compiler) {
  QList<qsizetype> batch;
  QList<QStringList> combinations;
  for (; batch.size() < filterBatch_ && !unfiltered_.empty(); unfiltered_.pop_front())
    combinations.append(sweep_.space.assignmentsAt(batch.emplace_back(unfiltered_.front())));
  compiler.admit(request_.source, combinations,
                 [this, &compiler, batch](const Result<QList<bool>>& admitted) {
                   idle_.push_back(&compiler);
                   if (compiler.lostItsWorker() && !recompiled_.contains(batch.first())) {
                     recompiled_.insert(batch.first());
                     unfiltered_.insert(unfiltered_.begin(), batch.begin(), batch.end());
                   } else if (compiler.lostItsWorker()) {
                     finish(Sweep::Stage::Finished, admitted.error());
                     return;
                   } else {
                     admit(batch, admitted.value_or(QList<bool>()));
                   }
                   if (std::ssize(admitted_) > kMostSweptCombinations) {
                     finish(Sweep::Stage::Finished, tooManyCombinations());
                   } else {
                     advance();
                   }
                 });
}

void SweepJob::admit(const QList<qsizetype>& combinations, const QList<bool>& allowed) {
  for (qsizetype at = 0; at < combinations.size(); ++at) {
    // Where the lines cannot be worked out, the combination's own compile says why.
    if (allowed.value(at, true)) {
      admitted_.push_back(combinations[at]);
      continue;
    }
    ++sweep_.skipped;
    if (!search_ || !sweep_.search) continue;
    search_->refuse(combinations[at]);
    --sweep_.search->allowed;
  }
}

void SweepJob::compile(CompileClient& compiler) {
  const qsizetype combination = admitted_.front();
  admitted_.pop_front();
  CompileRequest request = request_.source;
  request.goal = CompileGoal::Program;
  request.buildsCalls = request_.settings.hostCode;
  request.assignments += sweep_.space.assignmentsAt(combination);
  compiler.compile(request, [this, &compiler, combination](const Compilation& compilation) {
    idle_.push_back(&compiler);
    if (compiler.lostItsWorker() && !recompiled_.contains(combination)) {
      recompiled_.insert(combination);
      admitted_.push_front(combination);
      advance();
      return;
    }
    const Problem problem = whyNoProgram(compilation);
    // A combination that costs the compiler all its memory says nothing of the others.
    if (problem.cause != Problem::Cause::UserCode && !compiler.lostItsWorker()) {
      finish(Sweep::Stage::Finished, problem);
      return;
    }
    if (const Result<void> permitted =
            checkPermission(compilation.program.value_or(Program()), request_.settings);
        !permitted) {
      finish(Sweep::Stage::Finished, permitted.error());
      return;
    }
    // An edit to a header must not change the points that are still to come.
    if (!compilation.headers.isEmpty())
      sweep_.source.headers = request_.source.headers = compilation.headers;
    if (compilation.program) {
      compiled_.push_back({combination, compilation});
    } else {
      addFailure(combination, problem);
    }
    advance();
  });
}

/// Its points are the last ones.
void SweepJob::countTry(qsizetype combination, qsizetype newPoints) {
  ++sweep_.done;
  if (!search_) return;
  std::optional<double> least;
  for (const SweepPoint& point : sweep_.points.last(newPoints)) {
    // With no times, the search can only learn what fails.
    const std::optional<double> cost =
        sweep_.device.simulated && !point.failed() ? std::optional(1.0) : point.cost();
    if (cost && (!least || cost < least)) least = cost;
  }
  search_->record(combination, least);
}

void SweepJob::addFailure(qsizetype combination, const Problem& problem) {
  for (const QString& variant : std::as_const(sweep_.variants)) {
    sweep_.points.emplace_back(SweepPoint{combination, {variant}, problem.message}).machine =
        problem.cause == Problem::Cause::Machine;
  }
  countTry(combination, sweep_.variants.size());
}

void SweepJob::measure(DeviceWorker& worker) {
  nextWorker_ = static_cast<size_t>(worker.index) + 1;
  const Compiled compiled = std::move(compiled_.front());
  compiled_.pop_front();
  worker.client.run(
      sweep_.devices[worker.index],
      {.program = *compiled.compilation.program,
       .settings = request_.settings,
       .variants = sweep_.variants,
       .depth = RunDepth::Rough,
       .reusesContents = true,
       .readsTotals = request_.counters},
      [this, compiled, &worker](const RunResult& run) {
        if (run.stage == RunStage::Python) {
          sweep_.awaited = phrases::stage(run);
          listener_(sweep_);
        } else {
          sweep_.awaited.clear();
        }
        if (run.stage != RunStage::Finished) return;
        const bool retry = run.lostAWorker && !compiled.retried;
        if (retry || run.problem) {
          compiled_.push_front({compiled.combination, compiled.compilation, run.lostAWorker});
        } else {
          addPoints(compiled, run, worker);
        }
        if (run.problem && !retry) {
          lose(worker, *run.problem);
        } else {
          advance();
        }
      });
}

void SweepJob::addPoints(const Compiled& compiled, const RunResult& run,
                         const DeviceWorker& worker) {
  const Program& program = run.request.program;
  const qsizetype before = sweep_.points.size();
  for (const VariantResult& result : run.variants) {
    if (!sweep_.variants.contains(result.name)) continue;
    SweepPoint& point = sweep_.points.emplace_back(SweepPoint{compiled.combination, result});
    point.device = worker.index;
    point.result.output.clear();
    if (point.result.profile) point.result.profile->lines.clear();
    for (const ProgramLaunch& launch :
         std::ranges::find(program.variants, result.name, &ProgramVariant::name)->launches) {
      const QList<KernelInfo>& kernels = compiled.compilation.kernels;
      const auto kernel = std::ranges::find(kernels, launch.symbol, &KernelInfo::symbol);
      if (kernel == kernels.end() || !kernel->resources) continue;
      point.registers = std::max(point.registers.value_or(0), kernel->resources->registers);
      point.spillBytes = std::max(point.spillBytes.value_or(0), kernel->resources->spillStoreBytes);
    }
  }
  countTry(compiled.combination, sweep_.points.size() - before);
  programs_[compiled.combination] = program;
  if (std::ssize(programs_) < 2 * keptPrograms_ + 16 * Sweep::kMostLeaders) return;
  std::map<qsizetype, Program> leading;
  for (const QList<qsizetype>& ranking : sweep_.rankings()) {
    for (const qsizetype index : ranking.mid(0, Sweep::kMostLeaders))
      leading.insert(programs_.extract(sweep_.points[index].combination));
  }
  programs_ = std::move(leading);
  keptPrograms_ = std::ssize(programs_);
}

void SweepJob::remeasure(DeviceWorker& worker, bool retried) {
  const SweepPoint& leader = sweep_.points[leaders_.first()];
  worker.client.run(sweep_.devices[worker.index],
                    {.program = programs_[leader.combination],
                     .settings = request_.settings,
                     .variants = {leader.result.name},
                     .reusesContents = true,
                     .readsTotals = request_.counters},
                    [this, &worker, retried](RunResult run) {
                      if (run.stage != RunStage::Finished) return;
                      if (run.lostAWorker && !retried) {
                        remeasure(worker, true);
                      } else if (run.problem) {
                        lose(worker, *run.problem);
                      } else {
                        SweepPoint& point = sweep_.points[leaders_.takeFirst()];

                        point.result = run.variant(point.result.name);
                        point.remeasured = true;
                        point.device = worker.index;
                        advance();
                      }
                    });
}

void SweepJob::stop() {
  if (busy()) finish(Sweep::Stage::Stopped);
}

void SweepJob::finish(Sweep::Stage stage, const std::optional<Problem>& problem) {
  for (CompileClient& compiler : compilers_) compiler.stop();
  for (DeviceWorker& worker : workers_) worker.client.stop();
  unfiltered_.clear();
  admitted_.clear();
  recompiled_.clear();
  compiled_.clear();
  programs_.clear();
  keptPrograms_ = 0;
  search_.reset();
  leaders_.clear();
  sweep_.stage = stage;
  sweep_.problem = problem;
  if (lease_ != nullptr) lease_->release();
  std::exchange(listener_, nullptr)(sweep_);
}

}  // namespace kernelpad
