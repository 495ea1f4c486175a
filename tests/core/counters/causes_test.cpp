#include <QDir>
#include <QJsonArray>
#include <QTest>

#include "core/jobs/diagnosis_job.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/source/line_accesses.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/recorded_counters.h"
#include "tests/support/suite.h"

namespace kernelpad {
namespace {

QString firstCausesOf(const RunResult& run) {
  QStringList causes;
  for (const VariantResult& variant : run.variants) {
    const Cause first = variant.diagnosis.value().causes.value(0, {"none", 0});
    causes << first.kind + ' ' + QString::number(first.line.value_or(-1));
  }
  return causes.join(", ");
}

constexpr const char* kFiveCauses =
    "none 0, uncoalesced 26, bank_conflicts 23, local_memory 27, atomics 28";

}  // namespace

/// A device's workers, with the job that diagnoses their runs.
struct DiagnosingLab {
  explicit DiagnosingLab(const QString& deviceId) : lab(deviceId) {}

  RunReport compile(const QString& text) {
    const CompileRequest source{
        .name = "a.cu", .text = text, .device = lab.device, .goal = CompileGoal::Program};
    return {source, awaitCompile(lab.compiler, source)};
  }
  RunReport run(const QString& text) {
    RunReport report = compile(text);
    report.run = awaitRun(lease.client(), lab.device,
                          {.program = report.compilation.program.value(), .secondPass = false});
    return report;
  }
  RunResult diagnose(const RunReport& report) {
    return await<RunResult>([&](const auto& done) {
      job.start(report, {}, [done](const RunResult& run, bool finished) {
        if (finished) done(run);
      });
    });
  }
  Diagnosis diagnose(const QString& text) {
    return diagnose(run(text)).variants.first().diagnosis.value();
  }

  test::Lab lab;
  DeviceLease lease;
  DiagnosisJob job{lease};
};

class CausesTest : public QObject {
  Q_OBJECT

  static Diagnosis recorded(const QString& name, qsizetype variant = 0) {
    return test::recordedCounters(name).diagnosed().run.value().variants[variant].diagnosis.value();
  }

  static void addPlanted(const QStringList& leftOut) {
    QTest::addColumn<QString>("name");
    for (const QString& name : test::plantedNames()) {
      const bool planted = test::plantedText(name).startsWith("// First cause");
      if (planted && !leftOut.contains(test::PlantedCause(test::plantedText(name)).kind))
        QTest::newRow(qPrintable(name)) << name;
    }
  }

  /// A run on the stand-in GPU, which can run nothing, as if it had taken 100 us.
  static RunReport pretendRun(DiagnosingLab& gpu, const QString& text) {
    RunReport report = gpu.compile(text);
    RunResult run{.device = gpu.lab.device,
                  .stage = RunStage::Finished,
                  .request = {.program = report.compilation.program.value(), .deviceId = "0"}};
    for (const QString& name : run.request.program.variantNames())
      run.variant(name).timing = Timing{{100}};
    report.run = run;
    return report;
  }

  /// A search path with the stand-in, and the real NVRTC with no CUPTI beside it.
  QString pathWith(const QString& standIn) {
    const QFileInfo nvrtc(
        awaitSurvey(simulator_.lab.compiler).value().compilers.first().library.path);
    for (const QFileInfo& file : nvrtc.dir().entryInfoList({"libnvrtc*"}))
      QFile::link(file.filePath(), nvrtcOnly_.filePath(file.fileName()));
    return QCoreApplication::applicationDirPath() + "/../fakes/" + standIn + ':' +
           nvrtcOnly_.path();
  }

  DiagnosingLab simulator_{"sim"};
  test::Folder nvrtcOnly_;

 private slots:
  void findsWhatWasPlantedInAGpusCounters_data() { addPlanted({}); }
  void findsWhatWasPlantedInAGpusCounters() {
    QFETCH(QString, name);
    const Diagnosis diagnosis = recorded(name);
    QVERIFY2(test::PlantedCause(test::plantedText(name)).isFoundBy(diagnosis),
             qPrintable(test::describe(diagnosis)));
    QEXPECT_FAIL("none_chebyshev_recurrence", "No figure shows its waits for register banks.",
                 Continue);
    QCOMPARE(diagnosis.summary.startsWith("At the ceiling"), diagnosis.causes.isEmpty());
    QVERIFY(diagnosis.notes.isEmpty() && diagnosis.metrics.total[Counter::Samples] > 0);
    QVERIFY(std::ranges::is_sorted(diagnosis.causes, std::greater(), &Cause::cost));
    for (const Cause& cause : diagnosis.causes) {
      QVERIFY(cause.cost > 0 && cause.cost <= 1 && cause.line);
      QVERIFY(cause.message.endsWith('.') && cause.advice.endsWith('.') &&
              cause.evidence.endsWith('.'));
    }
  }

  void findsWhatWasPlantedInTheSimulator_data() {
    addPlanted({"latency", "small_grid", "tail", "constant_memory"});
    for (const QString& name : test::plantedNames("simulated/"))
      QTest::newRow(qPrintable(name)) << name;
  }
  void findsWhatWasPlantedInTheSimulator() {
    QFETCH(QString, name);
    const Diagnosis diagnosis = simulator_.diagnose(test::plantedText(name));
    QCOMPARE(diagnosis.causes.value(0).kind, test::PlantedCause(test::plantedText(name)).kind);
    QEXPECT_FAIL("local_memory_capped_gemm", "PTX has no spills, so the kernel's line is named.",
                 Continue);
    QVERIFY2(test::PlantedCause(test::plantedText(name)).isFoundBy(diagnosis),
             qPrintable(test::describe(diagnosis)));
    QVERIFY(diagnosis.finished && diagnosis.metrics.simulated);
    VERIFY_CONTAINS(diagnosis.notes.join(' '), "simulator's counts");
  }

  void tellsFiveTransposesApart() {
    QCOMPARE(firstCausesOf(test::recordedCounters("five_transposes").diagnosed().run.value()),
             kFiveCauses);
    QCOMPARE(
        firstCausesOf(simulator_.diagnose(simulator_.run(test::plantedText("five_transposes")))),
        kFiveCauses);
    QCOMPARE(recorded("five_transposes", 2).answer(),
             "Limited by shared memory. Line 23 reads a column of `t`, 32 lanes to a bank. Pad "
             "each row by one element.");
  }

  void givesEachLineItsCounts() {
    const Profile metrics = recorded("five_transposes", 2).metrics;
    constexpr double kWarpsOfElements = 8192.0 * 8192 / 32;
    const Counts& column = std::ranges::find(metrics.lines, 23, &LineCounts::line)->counts;
    QCOMPARE(column[Counter::SharedLoadWavefronts], 32 * kWarpsOfElements);
    QCOMPARE(column[Counter::BankConflicts], 31 * kWarpsOfElements);
    QCOMPARE(column[Counter::GlobalStoreSectors], 4 * kWarpsOfElements);
    QCOMPARE(column[Counter::GlobalLoadSectors], 0);
    Counts sums;
    for (const LineCounts& line : metrics.lines) sums.add(line.counts);
    QCOMPARE(sums[Counter::Instructions], metrics.total[Counter::Instructions]);
    double stalls = 0;
    for (const Counter id : kStallCounters) stalls += sums[id].value();
    QCOMPARE(sums[Counter::Samples], stalls);
    QVERIFY(!sums[Counter::DramThroughput] && !metrics.total[Counter::Atomics]);
  }

  void averagesSharesOverLaunchesByTheirLength() {
    Counts brief;
    brief[Counter::Cycles] = 100;
    brief[Counter::DramThroughput] = 90;
    Counts both;
    both[Counter::Cycles] = 300;
    both[Counter::DramThroughput] = 10;
    both.add(brief);
    QVERIFY(both[Counter::Cycles] == 400 && both[Counter::DramThroughput] == 30);
  }

  void judgesNothingFromCountersThatDoNotSuffice() {
    const test::RecordedCounters whole = test::recordedCounters("uncoalesced_row_norms");
    const auto diagnosisOf = [](const test::RecordedCounters& counters) {
      return counters.diagnosed().run.value().variants.first().diagnosis.value();
    };
    test::RecordedCounters part = whole;
    part.readings.first().launches.clear();
    QVERIFY(!diagnosisOf(part).judged() && !diagnosisOf(part).metrics.lines.isEmpty());
    part = whole;
    part.readings.first().instructions.clear();
    QVERIFY(!diagnosisOf(part).judged() &&
            !diagnosisOf(part).metrics.total[Counter::BankConflicts]);
    part = whole;
    part.sass = test::recordedCounters("none_saxpy").sass;
    QVERIFY(!diagnosisOf(part).judged() && diagnosisOf(part).metrics.lines.isEmpty());
    const QJsonValue variant = json::run(part.diagnosed())["variants"].toArray().first();
    QVERIFY(variant["causes"].isNull() && variant["metrics"]["l1_throughput"].toDouble() > 80);
    // Without stalls, what is wasted in a busy unit still shows.
    part = whole;
    part.readings.first().instructions.removeIf([](const InstructionReadings& each) {
      return each.counter == "samples" || each.counter.startsWith("stall");
    });
    QCOMPARE(diagnosisOf(part).causes.value(0).kind, "uncoalesced");
  }

  void putsCountersInJsonAndCsv() {
    const RunReport report = test::recordedCounters("five_transposes").diagnosed();
    const QJsonValue variants = json::run(report)["variants"];
    QCOMPARE(variants[0]["causes"], QJsonArray());
    QCOMPARE(variants[1]["causes"][0].toObject().keys().join(' '),
             "advice cost evidence kind line message");
    QVERIFY(variants[1]["metrics"]["source"] == "gpu" && variants[1]["counts"].isNull());
    QCOMPARE(variants[1]["metrics"]["lines"][0]["line"], 26);
    const QStringList rows = csvOf(report).trimmed().split('\n');
    const qsizetype column = rows[0].split(',').indexOf("dram_throughput");
    QVERIFY(rows[1].split(',').value(column).toDouble() > 75);
  }

  void takesCausesFromTheSimulatorWhereCountersAreRefused_data() {
    QTest::addColumn<QString>("standIn");
    QTest::addColumn<QString>("refusal");
    QTest::newRow("forbidden") << "cupti" << "only administrators";
    QTest::newRow("old") << "old_cupti" << "is older";
    QTest::newRow("missing") << "none" << "not found";
  }

  void takesCausesFromTheSimulatorWhereCountersAreRefused() {
    QFETCH(QString, standIn);
    QFETCH(QString, refusal);
    const test::ScopedVariable path("KERNELPAD_CUDA_PATH", pathWith(standIn));
    const test::ScopedVariable failing("FAKE_CUPTI", "cuptiProfilerInitialize");
    const test::ScopedVariable failure("FAKE_CUPTI_CODE", "35");
    const test::StandIns standIns;
    DiagnosingLab gpu("0");
    VERIFY_CONTAINS(awaitSurvey(gpu.lease.client(), {}, true).whyNoCounters.value().message,
                    refusal);
    const RunReport report = pretendRun(gpu, test::plantedText("five_transposes"));
    QVERIFY(DiagnosisJob::isDue(report.run.value()));
    const RunResult run = gpu.diagnose(report);
    QCOMPARE(firstCausesOf(run), kFiveCauses);
    for (const VariantResult& variant : run.variants) {
      const Diagnosis diagnosis = variant.diagnosis.value();
      VERIFY_CONTAINS(diagnosis.refusal.value().message, refusal);
      QVERIFY(diagnosis.metrics.simulated && !diagnosis.metrics.total[Counter::DramThroughput]);
      QVERIFY(variant.timing && !variant.profile);
    }
    QVERIFY(!DiagnosisJob::isDue(run) && !gpu.job.running());

    // The real launch's size is known, though the simulator's is another.
    const RunResult few =
        gpu.diagnose(pretendRun(gpu, test::plantedText("small_grid_channel_means")));
    QCOMPARE(firstCausesOf(few), "small_grid 7");
    const RunResult huge = gpu.diagnose(pretendRun(
        gpu, "//> buffer char x[1LL << 33]\n//> launch k<<<1, 1>>>()\n__global__ void k() {}"));
    const Diagnosis unknown = huge.variants.first().diagnosis.value();
    QVERIFY(unknown.finished && !unknown.judged());
    VERIFY_CONTAINS(unknown.notes.join(' '), "no cause is known");
  }

  void hearsNothingOnceItIsCancelled() {
    const test::ScopedVariable path("KERNELPAD_CUDA_PATH", pathWith("old_cupti"));
    const test::StandIns standIns;
    DiagnosingLab gpu("0");
    const RunReport report = pretendRun(gpu, test::plantedText("none_saxpy"));
    int heard = 0;
    gpu.job.start(report, {}, [&](const RunResult& /*run*/, bool /*finished*/) { ++heard; });
    QVERIFY(gpu.job.running());
    gpu.job.cancel();
    QVERIFY(!gpu.job.running());
    QCOMPARE(firstCausesOf(gpu.diagnose(report)), "none 0");
    QCOMPARE(heard, 0);
  }

  void countsWhatCausesNeedInTheSimulator() {
    const Counts total = simulator_.lab
                             .runOne(R"(//> buffer float x[2048] = 1
//> launch k<<<1, 64>>>(x, 3, 0.5)
//> allow race in x
__global__ void k(float* x, int at, double scale) {
  float own[8];
  own[at] = x[threadIdx.x * 32];
  __syncthreads();
  atomicAdd(x + 1, (float)(((volatile float*)own)[at] * scale));
})")
                             .totals();
    QVERIFY(total[Counter::ExcessSectors] == 2 * 28 && total[Counter::GlobalLines] == 2 * 32);
    QVERIFY(total[Counter::ScatteredSectors] == 64 && total[Counter::SharedAtomics] == 0);
    QVERIFY(total[Counter::LocalSectors] == 2 * 2 * 4 && total[Counter::RepeatedAtomics] == 1);
    QVERIFY(total[Counter::DoubleInstructions] == 2 && total[Counter::DoubleConversions] == 4);
    QCOMPARE(total[Counter::BarrierWait], 0);
  }

  void blamesNeitherMisalignmentNorAFewThreads() {
    for (const char* text : {"//> launch k<<<2, 4>>>()\n__global__ void k() { printf(\"x\"); }",
                             R"(//> buffer float x[1024 + 64] = 1
//> buffer float y[1024]
//> launch k<<<4, 256>>>(x, y)
__global__ void k(const float* x, float* y) {
  int i = blockIdx.x * 256 + threadIdx.x;
  float sum = 0;
  for (int j = 1; j < 64; ++j) sum += x[i + j];
  y[i] = sum;
})"}) {
      const Diagnosis diagnosis = simulator_.diagnose(text);
      QVERIFY2(diagnosis.judged() && diagnosis.causes.isEmpty(),
               qPrintable(test::describe(diagnosis)));
    }
  }

  void findsACauseInAHeadersKernel() {
    const test::Folder folder;
    const QString header =
        folder.put("k.h", "__global__ void k(float* y) { y[threadIdx.x * 32] = 1; }");
    const Diagnosis diagnosis = simulator_.diagnose(
        "#include \"" + header + "\"\n//> buffer float y[8192] = 0\n//> launch k<<<1, 256>>>(y)");
    const Cause cause = diagnosis.causes.value(0);
    QVERIFY(cause.kind == "uncoalesced" && !cause.line);
    VERIFY_CONTAINS(cause.message, "The kernel writes global memory");
  }

  void leavesRequiredCountersToAGpu() {
    const VariantResult variant = simulator_.lab.runOne(test::plantedText("none_saxpy") +
                                                        "//> require dram_throughput >= 99\n");
    QVERIFY(!variant.failed() && !variant.hasWarnings());
    VERIFY_CONTAINS(variant.notes.join(' '), "Only a GPU checks");
  }

  void namesAnArrayOnlyWhereTheLineLeavesNoDoubt() {
    const QString text =
        "__shared__ float a[32][32], b[32][32], row[64];\nint tx = threadIdx.x;\n"
        "s += a[ty][k] * b[tx][k];\n"
        "out[map[i]] = row[2 * tx] + in[i];  // other[i]\n"
        "a[k][j] = a[j][k] + b[k][j];\n"
        "v = w[i] * q->m;\n"
        "v = w[0] * in[i]; /* old[i] \n old[tx] */ v = a[tx * 8][k];\n"
        "__shared__ unsigned char bytes[32][128];\n"
        "v = bytes[tx][k];\n";
    const auto named = [&](int line, bool shared, bool stores) {
      const LineAccess access = accessOnLine(text, line, shared, stores);
      return access.array + (access.column ? " column" : "");
    };
    QCOMPARE(named(3, true, false), "b column");
    QCOMPARE(named(4, true, false), "row");
    QCOMPARE(named(4, false, true), "out");
    QCOMPARE(named(4, false, false), "");
    QCOMPARE(named(5, true, true), "a");
    QCOMPARE(named(5, true, false), "");
    QCOMPARE(named(6, false, false), "");
    QCOMPARE(named(7, false, false), "in");
    QCOMPARE(named(8, true, false), "a");
    QVERIFY(accessOnLine(text, 10, true, false).narrow &&
            !accessOnLine(text, 3, true, false).narrow);
    QCOMPARE(test::checkOnJoinedTexts(
                 {"a", "[", "]", "=", "\n", "__shared__ ", "threadIdx.x", ";", "//"},
                 [](const QByteArray& any) {
                   return any.contains(accessOnLine(any, 1, true, false).array.toUtf8()) &&
                          sharedDeclarationOf(any, 1).value_or(1) <= any.count('\n') + 1;
                 }),
             "");
  }

  void findsCausesOnAGpu() {
    DiagnosingLab gpu("0");
    if (!gpu.lab.available()) QSKIP("This machine has no GPU.");
    const RunReport report = gpu.run(test::plantedText("five_transposes"));
    const RunResult run = gpu.diagnose(report);
    QCOMPARE(firstCausesOf(run), kFiveCauses);
    if (const auto refusal = run.variants.first().diagnosis.value().refusal)
      QSKIP(qPrintable(refusal->message));

    // Later modules take the addresses of earlier ones, and must still get their own samples.
    for (const char* name :
         {"latency_find_byte", "barrier_first_warp_table", "latency_page_chain"}) {
      const Diagnosis diagnosis = gpu.diagnose(test::plantedText(name));
      QVERIFY2(diagnosis.notes.isEmpty(), qPrintable(diagnosis.notes.value(0)));
      QVERIFY(test::PlantedCause(test::plantedText(name)).isFoundBy(diagnosis));
    }

    // A new run ends a collection, and is timed as before.
    gpu.job.start(report, {}, [](const RunResult& /*run*/, bool /*finished*/) {});
    gpu.job.cancel();
    const RunResult again = gpu.run(test::plantedText("five_transposes")).run.value();
    QVERIFY(again.ok() && again.variants.first().timing.value().method == TimingMethod::Cupti);

    // Sampled modules cannot be unloaded, so a worker that holds large ones makes way for another.
    const QString large =
        "//> launch k<<<132, 256>>>()\n__device__ char big[200 << 20];\n"
        "__global__ void k() { big[blockIdx.x * 256 + threadIdx.x] = 1; }";
    const qint64 worker = gpu.lease.client().processId();
    for (int turn = 0; turn < 2; ++turn) QVERIFY(!gpu.diagnose(large).refusal);
    QVERIFY(gpu.lease.client().processId() != worker);

    // A worker that has lost the run makes it again.
    gpu.lease.client().stop();
    QCOMPARE(firstCausesOf(gpu.diagnose(report)), kFiveCauses);
  }

  void checksRequiredCountersOnAGpu() {
    DiagnosingLab gpu("0");
    if (!gpu.lab.available()) QSKIP("This machine has no GPU.");
    const QString text = test::plantedText("none_saxpy") +
                         "//> require dram_throughput %1 30\n//> require bank_conflicts == 7\n";
    const VariantResult met = gpu.lab.runOne(text.arg(">="));
    QVERIFY2(!met.failed(), qPrintable(test::describe(met)));
    if (const auto refusal = met.diagnosis.value().refusal) {
      VERIFY_CONTAINS(met.faults.value(0).message, "was not checked");
      QSKIP(qPrintable(refusal->message));
    }
    const VariantResult unmet = gpu.lab.runOne(text.arg("<="));
    VERIFY_VERDICT(unmet, Verdict::Wrong);
    VERIFY_CONTAINS(unmet.unmet.value(0).message, "may be 30 at most");

    const RunResult beforeAFault = gpu.lab.run(R"(//> buffer int y[256]
//> variant idle
//> launch k<<<1, 256>>>(y, 0)
//> variant faults
//> launch k<<<1, 256>>>(y, 1LL << 33)
//> require dram_throughput >= 50
__global__ void k(int* y, long long at) { y[at + threadIdx.x] = 1; })");
    VERIFY_VERDICT(beforeAFault.variants.first(), Verdict::Wrong);
  }
};

KERNELPAD_SUITE(CausesTest)

}  // namespace kernelpad

#include "causes_test.moc"
