#include "core/base/files.h"
#include "core/engine/cuda/driver.h"
#include "core/engine/device/own_launch.h"
#include "core/engine/execute/runner.h"
#include "core/engine/execute/sustained_loop.h"
#include "core/engine/execute/timing_loop.h"
#include "core/engine/gpu/kernel_spans.h"
#include "core/engine/sim/sim_device.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {
namespace {

/// Makes up its times, and keeps a clock on which each sample costs 50 µs more than it takes.
struct ScriptedSampler : Sampler {
  Attempt<Timing> sample(const Trial& trial, int count) override {
    trials.append(trial);
    if (taken >= faultsFrom) return fault(Fault::Kind::Assert, "An assert failed.");
    Timing timing{.method = trial.method, .cache = trial.cache};
    if (taken >= fallsBackFrom) {
      timing.method = TimingMethod::Events;
      timing.fallbackReason = "CUPTI broke";
    }
    while (timing.microseconds.size() < count) {
      const double extra = timing.method == TimingMethod::Events ? 1 : 0;
      milliseconds += (timing.microseconds.emplace_back(microseconds(taken++) + extra) + 50) / 1000;
    }
    return timing;
  }

  Attempt<double> runBackToBack(const Workload& /*workload*/, int count) override {
    batches.append(count);
    if (batches.size() > faultsAfterBatches) return fault(Fault::Kind::Assert, "An assert failed.");
    double all = 0;
    for (int run = 0; run < count; ++run) all += microseconds(taken++);
    milliseconds += all / 1000;
    return all;
  }

  QList<int> batches;
  int faultsAfterBatches = INT_MAX;
  std::function<double(int)> microseconds = [](int) { return 10; };
  int fallsBackFrom = INT_MAX;
  int faultsFrom = INT_MAX;
  int taken = 0;
  double milliseconds = 0;
  QList<Trial> trials;
};

/// The simulator with a cache of 768 KiB and a sampler. That really restores and runs each batch's
/// first sample, so that a kernel can assert what it finds.
class TimedSimulator final : public Device, public ScriptedSampler {
 public:
  explicit TimedSimulator(bool passesForAGpu = false) {
    info_.l2Bytes = 768 << 10;
    info_.simulated = !passesForAGpu;
  }

  int loads = 0;
  /// Those of kLargeBytes, in order.
  QList<DeviceSpan> largeAllocations;
  static constexpr qint64 kLargeBytes = 1236;

  Attempt<Timing> sample(const Trial& trial, int count) override {
    for (const auto& [to, from] : trial.restores) {
      KERNELPAD_TRY(execute(ownLaunch(info_, *trial.support, "kernelpad_restore", from.bytes / 16,
                                      to, from.address, from.bytes, 1),
                            {.limitSeconds = 120}));
    }
    const Observation observation = observe(trial.workload, {.limitSeconds = 120});
    if (!observation.faults.isEmpty()) return tl::unexpected(observation.faults.first());
    return ScriptedSampler::sample(trial, count);
  }

  const DeviceInfo& info() const override { return info_; }
  Sampler* sampler() override { return this; }
  bool usable() const override { return true; }
  Attempt<std::unique_ptr<Module>> load(const QByteArray& image, const QString& name) override {
    ++loads;
    return simulator_->load(image, name);
  }
  Attempt<std::unique_ptr<Allocation>> allocate(const AllocationRequest& request) override {
    auto made = simulator_->allocate(request);
    if (made && request.bytes == kLargeBytes) largeAllocations.append((*made)->span());
    return made;
  }
  Attempt<void> upload(DeviceAddress to, const QByteArray& bytes) override {
    return simulator_->upload(to, bytes);
  }
  Attempt<QByteArray> download(DeviceSpan from) override { return simulator_->download(from); }
  Attempt<void> copy(DeviceAddress to, DeviceSpan from) override {
    return simulator_->copy(to, from);
  }
  Attempt<void> poison(DeviceSpan span, quint16 pattern) override {
    return simulator_->poison(span, pattern);
  }
  Attempt<void> execute(const Launch& launch, const Pacing& pacing) override {
    return simulator_->execute(launch, pacing);
  }
  Observation observe(const Workload& workload, const Pacing& pacing) override {
    return simulator_->observe(workload, pacing);
  }

 private:
  std::unique_ptr<Device> simulator_ = makeSimulator(1);
  DeviceInfo info_ = simulator_->info();
};

}  // namespace

/// All of timing that lies above the sampler.
class TimingTest : public QObject {
  Q_OBJECT

  static constexpr const char* kOneLaunch = "//> launch k<<<1, 1>>>()\n__global__ void k() {}";

  test::Lab lab_{"sim"};

  static TimingLoop loopOn(ScriptedSampler& sampler, QList<Timing>& reports) {
    return {sampler, 0.1, [] { return false; },
            [&](const std::optional<Timing>& timing) {
              if (timing) reports.append(*timing);
            },
            [&] { return sampler.milliseconds; }};
  }

  Program programOf(const QString& text) {
    const Compilation compilation = lab_.compile(text);
    if (!compilation.program) qFatal("%s", qPrintable(compilation.diagnostics.value(0).message));
    return *compilation.program;
  }

  VariantResult runOn(TimedSimulator& device, const QString& text, CacheState cache,
                      const std::optional<Baseline>& baseline = {}) {
    RunRequest request{.program = programOf(text), .depth = RunDepth::Rough, .baseline = baseline};
    request.settings.cache = cache;
    request.settings.timeLimitSeconds = 120;
    request.variants = request.program.variantNames();
    RunResult result;
    Runner(
        device, request, [&](const RunUpdate& update) { result.apply(update); },
        [] { return false; })
        .run(nullptr);
    return result.variants.value(0);
  }

  using SustainedReports = QList<std::pair<std::optional<double>, std::optional<Sustained>>>;

  static SustainedLoop sustainedLoopOn(ScriptedSampler& sampler, SustainedReports& reports) {
    return {sampler,
            2,
            false,
            [] { return false; },
            [&](std::optional<double> share, const std::optional<Sustained>& soFar) {
              reports.append({share, soFar});
            },
            [&] { return sampler.milliseconds; }};
  }

  /// `stages` gets each stage that is entered, with its variant.
  RunResult sustainOn(Device& device, const QString& text, QStringList& stages) {
    RunRequest request{.program = programOf(text),
                       .settings = {.timeLimitSeconds = 120, .sustainedSeconds = 0.1},
                       .depth = RunDepth::Rough};
    request.variants = request.program.variantNames();
    RunResult result;
    const auto listen = [&](const RunUpdate& update) {
      result.apply(update);
      if (update.stage == RunStage::Timing) stages << "timing " + update.variant;
      if (update.stage == RunStage::Sustaining) stages << "sustaining " + update.variant;
    };
    Runner(device, request, listen, [] { return false; }).run(nullptr);
    stages.removeDuplicates();
    return result;
  }

 private slots:
  void aSustainedMeanLeavesOutTheLeadIn() {
    ScriptedSampler sampler;
    sampler.microseconds = [](int run) { return run < 5000 ? 197 : 233; };
    SustainedReports reports;
    QVERIFY(sustainedLoopOn(sampler, reports).run({.cache = CacheState::Warm}));
    const Sustained last = reports.last().second.value();
    QCOMPARE(last.microseconds, 233);
    QCOMPARE(last.runs, 8584);
    QCOMPARE(last.seconds, 8584 * 233e-6);
    QCOMPARE(last.notes, QStringList());
    QVERIFY(!last.watts && !last.joules && !last.clockHertz && !last.throttling);
    QVERIFY(!reports.first().first && reports.last().first == 1);
    for (const double share : {0.0, 1.0})
      QCOMPARE(std::ranges::count(reports, share, &SustainedReports::value_type::first), 1);
    // A batch is short, so that a newer run does not wait and the time limit is not reached.
    QVERIFY(std::ranges::max(sampler.batches) * 197 < 110'000);
  }

  void aSlowKernelIsSustainedOneRunAtATime() {
    ScriptedSampler sampler;
    sampler.microseconds = [](int) { return 5e6; };
    SustainedReports reports;
    QVERIFY(sustainedLoopOn(sampler, reports).run({}));
    QCOMPARE(sampler.batches, (QList<int>{1, 1}));
    QCOMPARE(reports.last().second.value().seconds, 5);
  }

  void aSustainedRunRestoresWhatAKernelChanges() {
    ScriptedSampler sampler;
    SustainedReports reports;
    SustainedLoop loop = sustainedLoopOn(sampler, reports);
    loop.prints = true;
    QVERIFY(loop.run({.restores = {{0, {0, 4096}}}}));
    QVERIFY(sampler.batches.isEmpty());
    const Trial& trial = sampler.trials.last();
    QVERIFY(trial.restoredBytes() == 4096 && trial.cache == CacheState::Warm);
    const Sustained last = reports.last().second.value();
    QCOMPARE(last.microseconds, 11);
    for (const char* words : {"L2 is not emptied", "4.00 KiB is restored", "cost of printf"})
      VERIFY_CONTAINS(last.notes.join(' '), words);
  }

  void aSustainedRunSaysThatTheHostMayHoldItBack() {
    ScriptedSampler sampler;
    sampler.microseconds = [](int) { return 3; };
    SustainedReports reports;
    QVERIFY(sustainedLoopOn(sampler, reports).run({.workload = {{Launch()}}}));
    VERIFY_CONTAINS(reports.last().second.value().notes.join(' '), "wait for the host");
  }

  void aSustainedRunStopsWhenSuperseded() {
    ScriptedSampler sampler;
    SustainedReports reports;
    SustainedLoop loop = sustainedLoopOn(sampler, reports);
    loop.superseded = [&] { return reports.size() == 2; };
    QVERIFY(loop.run({}));
    QCOMPARE(sampler.batches.size(), 2);
  }

  void sustainsThoseThatPassOnceAllAreTimed() {
    TimedSimulator device;
    QStringList stages;
    const RunResult run = sustainOn(device, R"(//> buffer int x[1] = 5
      //> expect x = 6
      //> variant right
      //> launch k<<<1, 1>>>(x, 1)
      //> variant wrong
      //> launch k<<<1, 1>>>(x, 2)
      __global__ void k(int* x, int step) { assert(*x == 5); *x += step; })",
                                    stages);
    QCOMPARE(stages, (QStringList{"timing right", "timing wrong", "sustaining right"}));
    VERIFY_VERDICT(run.variants[0], Verdict::Correct);
    QVERIFY(run.variants[0].timing && run.variants[0].sustained.value().runs > 0);
    QVERIFY(!run.variants[1].sustained);
  }

  void aFaultInASustainedRunFailsItsVariant() {
    TimedSimulator device;
    device.faultsAfterBatches = 1;
    QStringList stages;
    const VariantResult result = sustainOn(device, kOneLaunch, stages).variants.value(0);
    VERIFY_VERDICT(result, Verdict::Fault);
    QVERIFY(!result.timing && !result.sustained);
  }

  void reportsEachBatchAndLeavesOutTheWarmUp() {
    ScriptedSampler sampler;
    sampler.microseconds = [](int sample) { return sample < 3 ? 500 : 10; };
    QList<Timing> reports;
    QVERIFY(loopOn(sampler, reports).runUntilSettled({.notes = {"Mind."}}));
    QCOMPARE(reports.first().microseconds, (QList<double>{10, 10, 10}));
    QCOMPARE(std::ranges::count_if(reports, &Timing::finished), 1);
    QVERIFY(reports.last().finished && reports.last().settled);
    QCOMPARE(reports.last().microseconds, QList<double>(sampler.taken - 3, 10));
    QCOMPARE(reports.last().notes, QStringList{"Mind."});
  }

  void endsOnATimeThatKeepsMoving() {
    ScriptedSampler sampler;
    sampler.microseconds = [](int sample) { return 10 + sample; };
    QList<Timing> reports;
    QVERIFY(loopOn(sampler, reports).runUntilSettled({}));
    QVERIFY(reports.last().finished && !reports.last().settled && sampler.milliseconds < 200);
  }

  void startsAgainWhenTheMethodChanges() {
    ScriptedSampler sampler;
    sampler.fallsBackFrom = 100;
    QList<Timing> reports;
    QVERIFY(loopOn(sampler, reports).runUntilSettled({}));
    QCOMPARE(reports.first().method, TimingMethod::Cupti);
    QCOMPARE(reports.last().fallbackReason, "CUPTI broke");
    QCOMPARE(std::ranges::min(reports.last().microseconds), 11);
  }

  void stopsWhenSuperseded() {
    ScriptedSampler sampler;
    QList<Timing> reports;
    TimingLoop loop = loopOn(sampler, reports);
    loop.superseded = [&] { return !reports.isEmpty(); };
    QVERIFY(loop.runUntilSettled({}));
    QVERIFY(reports.size() == 1 && !reports.last().finished);
  }

  void aRoughWarmTimeLeavesOutItsFirstSample() {
    ScriptedSampler sampler;
    sampler.microseconds = [](int sample) { return sample == 0 ? 17 : 10; };
    QList<Timing> reports;
    QVERIFY(loopOn(sampler, reports).runRoughly({.cache = CacheState::Warm}));
    QCOMPARE(reports.last().microseconds, QList<double>(9, 10));
  }

  void aFaultWhileTimingLeavesNoTime() {
    TimedSimulator device;
    device.faultsFrom = 0;
    const VariantResult result = runOn(device, kOneLaunch, CacheState::Cold);
    VERIFY_VERDICT(result, Verdict::Fault);
    QVERIFY(!result.timing);
  }

  void restoresOnlyWhatARunChangesAndReads_data() {
    QTest::addColumn<QString>("arguments");
    QTest::addColumn<QString>("body");
    QTest::addColumn<QList<qint64>>("restored");
    const auto row = [](const char* name, const char* body, const QList<qint64>& restored,
                        const char* arguments = "x, x") {
      QTest::newRow(name) << arguments << body << restored;
    };
    constexpr qint64 kPiece = 64 << 10;
    row("only read", "assert(*a == 5);", {});
    row("only written", "*a = 1;", {});
    row("written back unchanged", "*a = min(*a, 9);", {});
    row("in place", "assert(++a[20000] == 6);", {kPiece});
    row("the last element", "assert(++a[49152] == 6);", {4});
    row("both ends", "assert(++a[0] + ++a[49152] == 12);", {3 * kPiece + 4});
    row("an atomic", "assert(atomicAdd(a, 1) == 5);", {kPiece});
    row("read through another parameter", "assert(*b == 5); *a = 1;", {kPiece});
    row("another buffer is read", "*a = *b + 1;", {}, "x, y");
    row("indices from 1", "assert(b[1] == 5); *a = 1;", {kPiece}, "x, x - 1");
    row("a table", "volatile auto* t = &table; *t = a; assert(++**t == 6);", {8, kPiece});
    row("a variable", "assert(++bytes[2] == 1);", {3});
    row("a variable that is only written", "bytes[2] = 1;", {});
  }

  void restoresOnlyWhatARunChangesAndReads() {
    QFETCH(QString, arguments);
    QFETCH(QString, body);
    QFETCH(QList<qint64>, restored);
    TimedSimulator device;
    const VariantResult result = runOn(device,
                                       QString(R"(//> buffer int x[49153] = 5
      //> buffer int y[4] = 5
      //> launch k<<<1, 1>>>(%1)
      __device__ int* table;
      __device__ char bytes[3];
      __global__ void k(int* a, int* b) { %2 })")
                                           .arg(arguments, body),
                                       CacheState::Warm);
    QVERIFY2(result.timing, qPrintable(test::describe(result)));
    QList<qint64> sizes;
    for (const Restore& restore : device.trials.last().restores) sizes << restore.from.bytes;
    QCOMPARE(sizes, restored);
    QCOMPARE(result.timing->notes, QStringList());
  }

  void aLargeOutputLeavesTheCacheAlone() {
    // Smaller, for the simulator's sake.
    const QString text = QString(resource("data/timing/warm_with_large_output.cu"))
                             .replace("1 << 24", "1 << 18")
                             .replace("<<<dim3(16, 16)", "<<<1");
    TimedSimulator device;
    QCOMPARE(runOn(device, text, CacheState::Warm).timing.value().notes, QStringList());
    QCOMPARE(device.trials.last().restoredBytes(), 0);
  }

  void saysWhenRestoringDisturbsAWarmCache() {
    const QString text = R"(//> buffer int x[1 << 17] = 0
      //> launch k<<<1, 1>>>(x)
      __global__ void k(int* x) { ++x[0], ++x[100000]; })";
    TimedSimulator device;
    VERIFY_CONTAINS(runOn(device, text, CacheState::Warm).timing.value().notes.join(' '),
                    "needs 448 KiB restored first, so L2 may not hold");
    QCOMPARE(runOn(device, text, CacheState::Cold).timing.value().notes, QStringList());
    QCOMPARE(device.trials.last().restoredBytes(), 4 << 17);
  }

  void timesASequenceAsOneSpanAndItsBaselineAlike() {
    TimedSimulator device;
    const VariantResult result =
        runOn(device, QString("//> launch k<<<1, 1>>>()\n") + kOneLaunch, CacheState::Cold,
              Baseline{programOf(kOneLaunch), {"default"}});
    QCOMPARE(result.timing.value().method, TimingMethod::Events);
    VERIFY_CONTAINS(result.timing->fallbackReason, "sequence");
    VERIFY_CONTAINS(result.timing->notes.join(' '), "spans 2 launches, with the gaps");
    QVERIFY(result.comparison.value().rounds >= 8);
    QCOMPARE(result.comparison->ratio, 1);
  }

  void aSampleSpansAllOfItsTimedKernels() {
    const std::vector<cuda::KernelInterval> kernels{{1000, 9000},   {10000, 12000}, {13000, 14000},
                                                    {20000, 29000}, {30000, 37000}, {31000, 32000}};
    QCOMPARE(timedSpans(kernels, 2, 2, 1).value(), (QList<double>{1, 1}));
    QCOMPARE(timedSpans(kernels, 2, 1, 2).value(), (QList<double>{4, 7}));
    QVERIFY(!timedSpans(kernels, 2, 1, 1) && !timedSpans(kernels, 1, 1, 6));
    QVERIFY(!timedSpans({{0, 5}}, 1, 0, 1) && !timedSpans({{5, 5}}, 1, 0, 1));
  }

  void aCallsTimeCountsEachBusyMomentOnce() {
    QCOMPARE(busyMicroseconds({{1000, 5000}, {2000, 3000}, {4000, 7000}, {9000, 10000}}), 7.0);
    QCOMPARE(busyMicroseconds({}), 0.0);
    QVERIFY(!busyMicroseconds({{0, 5}}) && !busyMicroseconds({{6, 5}}));
  }

  void anEditOnAGpuKeepsTheMemoryAndFillsItAgain() {
    TimedSimulator device(true);
    std::unique_ptr<Runner> last;
    Device& target = device;
    const auto verdictOf = [&](const char* start, const char* body) {
      RunRequest request{.program = programOf(QString(R"(//> buffer int x[309] = %1
        //> expect x = x[i] + 1
        //> launch k<<<1, 309>>>(x)
        __global__ void k(int* x) { %2; })")
                                                  .arg(start, body)),
                         .variants = {"default"},
                         .depth = RunDepth::Checked};
      RunResult result;
      auto runner = std::make_unique<Runner>(
          target, request, [&](const RunUpdate& update) { result.apply(update); },
          [] { return false; });
      runner->run(std::move(last));
      last = std::move(runner);
      return result.variants.value(0).verdict;
    };
    QCOMPARE(verdictOf("i", "++x[threadIdx.x]"), Verdict::Correct);
    QCOMPARE(device.largeAllocations.size(), 3);

    // As a stray write might: the first and the wanted contents now agree.
    for (const DeviceSpan span : std::as_const(device.largeAllocations))
      QVERIFY(device.upload(span.address, QByteArray(span.bytes, '\0')).has_value());
    QCOMPARE(verdictOf("i", "x[threadIdx.x] = 0"), Verdict::Wrong);
    QCOMPARE(verdictOf("i", "x[threadIdx.x] = threadIdx.x + 1"), Verdict::Correct);
    QCOMPARE(device.largeAllocations.size(), 3);
    QCOMPARE(device.loads, 3 + 2 + 2);

    QCOMPARE(verdictOf("2 * i", "++x[threadIdx.x]"), Verdict::Correct);
    QCOMPARE(device.largeAllocations.size(), 6);
  }

  void theDriverNeverSeesLaunchBlocking() {
    const test::ScopedVariable blocking("CUDA_LAUNCH_BLOCKING", "1");
    const test::StandIns standIns;
    QList<SkippedLibrary> skipped;
    QVERIFY(cuda::Driver::find(skipped));
    QVERIFY(!qEnvironmentVariableIsSet("CUDA_LAUNCH_BLOCKING"));
  }
};

KERNELPAD_SUITE(TimingTest)

}  // namespace kernelpad

#include "timing_test.moc"
