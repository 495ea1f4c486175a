#include "core/jobs/run_job.h"

#include <QTest>

#include "core/hardware/sim_info.h"
#include "core/ipc/local_stream.h"
#include "core/jobs/sweep_job.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

class RunJobTest : public QObject {
  Q_OBJECT

  static constexpr const char* kBare =
      "__global__ void twice(float* x, int n) {\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  if (i < n) x[i] *= 2;\n}\n\n\n";

  struct Ending {
    RunReport report;
    std::optional<Problem> refusal;
  };

  static QString storing(int value) {
    return QString(
               "//> buffer int x[1]\n//> launch k<<<1, 1>>>(x)\n//> expect x = 7\n"
               "__global__ void k(int* x) { *x = %1; }")
        .arg(value);
  }

  static RunOrder orderOf(const QString& text, RunOrder::Use use = RunOrder::Use::Batch) {
    return {.source = {.name = "a.cu", .text = text, .device = simulatorInfo()}, .use = use};
  }

  Ending carryOut(const RunOrder& order) {
    return await<Ending>([&](const auto& done) {
      job_.start(
          order,
          {.ran =
               [done](const RunReport& report) {
                 if (!report.run->busy()) done({report});
               },
           .refused = [done](const RunReport& report,
                             const std::optional<Problem>& problem) { done({report, problem}); }});
    });
  }

  static RunResult timedRun(const QByteArray& kernels, double microseconds) {
    return {.device = {.id = "0", .name = "A"},
            .variants = {{.name = "v", .timing = Timing{{microseconds}}}},
            .request = {.program = {.kernels = kernels}}};
  }

  CompileClient compiler_;
  DeviceLease lease_;
  RunJob job_{compiler_, lease_};

 private slots:
  void takesTextToAVerdict() {
    VERIFY_VERDICT(carryOut(orderOf(storing(7))).report.run->variants.first(), Verdict::Correct);
    VERIFY_VERDICT(carryOut(orderOf(storing(8))).report.run->variants.first(), Verdict::Wrong);
  }

  void putsProposedLinesAfterTheEndForOneRun() {
    const RunReport report = carryOut(orderOf(kBare)).report;
    QVERIFY(report.run && report.run->ok());
    QCOMPARE(report.compilation.proposal->line, 6);
    QCOMPARE(report.source.text.split('\n').mid(5), report.compilation.proposal->lines);
  }

  void handsProposedLinesBackToAnEditor() {
    const auto [report, refusal] = carryOut(orderOf(kBare, RunOrder::Use::Editing));
    QVERIFY(!report.run && !refusal && report.compilation.proposal);
    QCOMPARE(report.source.text, kBare);
  }

  void saysWhyNothingRuns() {
    const Ending broken = carryOut(orderOf("__global__ void k() { nothing(); }"));
    QVERIFY(!broken.report.run && !broken.refusal && !broken.report.compilation.ok());
    RunOrder order = orderOf(storing(7));
    order.variants = QStringList{"absent"};
    VERIFY_CONTAINS(carryOut(order).refusal.value().message, "absent");
    order.variants.clear();
    order.checkProgram = [](const Program& /*program*/) -> Result<void> {
      return usageProblem("No.");
    };
    QCOMPARE(carryOut(order).refusal.value().message, "No.");
  }

  void forgetsAnOrderThatIsWithdrawnOrReplaced() {
    int heard = 0;
    const auto hear = [&heard](const RunReport& /*report*/) { ++heard; };
    job_.start(orderOf(storing(1)), {hear, hear});
    job_.withdraw();
    QVERIFY(awaitCompile(compiler_, orderOf(storing(2)).source).ok());
    job_.start(orderOf(storing(3)), {hear, hear});
    QVERIFY(carryOut(orderOf(storing(7))).report.run->ok());
    QCOMPARE(heard, 0);
  }

  void waitsForNoClaimant() {
    SweepJob sweep(&lease_);
    std::optional<Sweep::Stage> stage;
    const QString endless = kEndlessThenGood;
    sweep.start({orderOf("//> tune N = 1, 2\n" + endless).source,
                 {simulatorInfo()},
                 {.timeLimitSeconds = 3600}},
                [&stage](const Sweep& soFar) { stage = soFar.stage; });
    VERIFY_CONTAINS(carryOut(orderOf(storing(7))).refusal.value().message, "A sweep is using");
    const RunOrder bare = orderOf("__global__ void k(int* x) {}", RunOrder::Use::Editing);
    VERIFY_CONTAINS(carryOut(bare).refusal.value().message, "A sweep is using");
    QString whyNot;
    lease_.measureCeilings(simulatorInfo(), [&](const Result<Ceilings>& figures) {
      whyNot = figures.error().message;
    });
    QCOMPARE(whyNot, "Measuring needs the GPU to itself.");
    lease_.stop();
    QVERIFY(stage == Sweep::Stage::Stopped && !lease_.busy());
    QVERIFY(carryOut(orderOf(storing(7))).report.run->ok());
  }

  void comparesWithTheLastOtherCodeOnTheSameGpu() {
    const RunResult first = timedRun("first", 10);
    const RunResult second = timedRun("second", 20);
    LastTry last;
    QVERIFY(!last.before(first.request.program, first.device));
    last.note(first);
    QVERIFY(!last.before(first.request.program, first.device));
    QCOMPARE(last.before(second.request.program, first.device).value().program.kernels, "first");
    last.note(second);
    QCOMPARE(last.before(second.request.program, first.device).value().program.kernels, "first");
    QVERIFY(!last.before(second.request.program, {.id = "0", .name = "B"}));
    last.note(timedRun("slow", 60'000));
    QVERIFY(last.before(first.request.program, first.device).value().variants.isEmpty());
  }

  void judgesANewVariantOnlyAfterARenaming() {
    PinnedRun pinned{.variants = {"old"}};
    const Program extended{.variants = {{"old"}, {"new"}}};
    QVERIFY(baselineOf(pinned, {}, extended).orFastest);
    pinned.againstPath = "before.json";
    QVERIFY(!baselineOf(pinned, {}, extended).orFastest);
    QVERIFY(baselineOf(pinned, {}, {.variants = {{"new"}}}).orFastest);
  }

  void saysThatAPinnedRunDoesNotCompile() {
    RunOrder order = orderOf(storing(7));
    order.source.device.simulated = false;
    order.source.device.driverVersion = 13000;
    order.pinned = PinnedRun{orderOf("__global__ void k() { nothing(); }").source};
    const auto problem = await<Problem>([&](const auto& done) {
      job_.start(order, {.refused =
                             [done](const RunReport& report, const std::optional<Problem>& why) {
                               done(why.value_or(whyNoProgram(report.compilation)));
                             },
                         .lacksBaseline =
                             [this, done](const Problem& why) {
                               job_.withdraw();
                               done(why);
                             }});
    });
    VERIFY_CONTAINS(problem.message, "nothing");
  }

  void compilesAPinnedRunOnce() {
    BaselineCompiler baselines;
    const CompileRequest current = orderOf(storing(7)).source;
    const auto compile = [&](const QString& text) {
      return await<Result<Program>>(
          [&](const auto& done) { baselines.compile({{.text = text}}, current, done); });
    };
    const Program program = compile(storing(1)).value();
    std::optional<Program> again;
    baselines.compile({{.text = storing(1)}}, current,
                      [&again](const Result<Program>& compiled) { again = compiled.value(); });
    QCOMPARE(again.value().kernels, program.kernels);
    QVERIFY(compile(storing(2)).value().kernels != program.kernels);
    VERIFY_CONTAINS(compile("__global__ void k() { nothing(); }").error().message, "nothing");
  }

  void logsOnlyWhenAsked() {
    const Folder folder;
    const QString path = folder.put("a.cu", storing(7).toUtf8());
    const auto errorsOf = [&path](const QString& rules) {
      const ScopedVariable logging("QT_LOGGING_RULES", rules);
      QProcess kpad;
      kpad.start(kpadPath(), {"run", path, "--device", "sim"});
      kpad.waitForFinished(-1);
      return QString::fromUtf8(kpad.readAllStandardError());
    };
    QCOMPARE(errorsOf({}), "");
    const QString log = errorsOf("kernelpad.*=true");
    VERIFY_CONTAINS(log, "kernelpad.worker: \"Compile\" took");
    VERIFY_CONTAINS(log, "kernelpad.job: \"Checking\"");
    VERIFY_CONTAINS(log, "kernelpad.cuda: loaded");
  }
};

KERNELPAD_SUITE(RunJobTest)

}  // namespace kernelpad::test

#include "run_job_test.moc"
