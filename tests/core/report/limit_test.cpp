#include <QJsonDocument>
#include <QRegularExpression>
#include <QTest>

#include "core/analysis/executed_arithmetic.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/report/sweep_text.h"
#include "core/storage/history_format.h"
#include "core/storage/stored_sweep.h"
#include "tests/support/lab.h"
#include "tests/support/recorded_counters.h"
#include "tests/support/suite.h"

namespace kernelpad {

class LimitTest : public QObject {
  Q_OBJECT

  const Ceilings card_{
      .dram = 2e12, .l2 = 5e12, .fp32 = 4e13, .fp64 = 1e13, .launchMicroseconds = 6};

  static RunResult runOf(double bytes, double flops, double microseconds,
                         Arithmetic arithmetic = Arithmetic::Single) {
    RunResult run{.device = {.multiprocessors = 100, .l2Bytes = 50'000'000}};
    run.variants = {{.name = "<v>",
                     .verdict = Verdict::Correct,
                     .timing = Timing{{microseconds}},
                     .workBytes = bytes,
                     .workFlops = flops}};
    run.request.program.variants = {{"<v>", {{.traits = {.inLoops = arithmetic}}}}};
    return run;
  }

  QString findingsOf(double microseconds, qint64 blocks, const KernelResources& used,
                     double share) const {
    const LaunchOccupancy launch{
        .kernel = {.name = "k", .resources = used},
        .launch = LaunchInfo{.variant = "<v>", .blocks = blocks},
        .occupancy = Occupancy{.share = share, .limitedBy = {Resource::Registers}}};
    return assess(runOf(2e6, 0, microseconds), {launch}, card_).first().findings.join(' ');
  }

 private slots:
  void saysWhatBoundsAVariant() {
    const auto limit = [&](const RunResult& run) { return assess(run, {}, card_).first().limit; };
    QCOMPARE(limit(runOf(1e8, 1e7, 100)),
             "Bound by memory, at 0.100 FLOP a byte: 50 % of this card's measured DRAM bandwidth "
             "of 2.00 TB/s.");
    VERIFY_CONTAINS(
        limit(runOf(3e6, 3e9, 100)),
        "Bound by arithmetic, at 1000 FLOP a byte: 75 % of this card's measured FP32 rate");
    VERIFY_CONTAINS(limit(runOf(1e6, 5e8, 100, Arithmetic::Double)),
                    "50 % of this card's measured FP64 rate");
    VERIFY_CONTAINS(limit(runOf(0, 1e11, 100, Arithmetic::Tensor)),
                    "No ceiling is measured for its tensor-core arithmetic.");
    VERIFY_CONTAINS(limit(runOf(4e8, 0, 100)), "the work line overstates it");
    RunResult warm = runOf(1e7, 0, 4);
    warm.variants[0].timing->cache = CacheState::Warm;
    VERIFY_CONTAINS(limit(warm), "50 % of this card's measured L2 bandwidth");
    QCOMPARE(assess(warm, {}, std::nullopt).first().limit, QString());
  }

  void saysWhyACeilingIsMissing() {
    RunResult run = runOf(1e6, 5e10, 100, Arithmetic::TensorBf16);
    Ceilings card = card_;
    const auto limitOn = [&](int capability) {
      run.device.capability = capability;
      return assess(run, {}, card).first().limit;
    };
    VERIFY_CONTAINS(limitOn(90),
                    "no ceiling for its BF16 tensor arithmetic. It has not been measured");
    VERIFY_CONTAINS(limitOn(100), "no kernel with this GPU's fastest instructions");
    card.tensorBf16 = 8e14;
    VERIFY_CONTAINS(limitOn(90), "of this card's measured BF16 tensor rate of 800 TFLOP/s");
    QCOMPARE(rooflineOf(assess(run, {}, card)).lines.value(0).name, "DRAM and BF16 tensor");
  }

  void goesByTheInstructionsThatRan() {
    using enum Arithmetic;
    using Lanes = QList<std::pair<QString, double>>;
    const auto kindOf = [](Arithmetic compiled, const Lanes& lanes, bool simulated = false) {
      RunResult run = runOf(0, 1e6, 100, compiled);
      run.device.capability = 90;
      LineCounts line;
      for (const auto& [opcode, count] : lanes) {
        InstructionCounts& instruction = line.instructions.emplace_back();
        instruction.opcode = opcode;
        instruction.counts[Counter::ActiveLanes] = count;
      }
      run.variants[0].diagnosis = Diagnosis{.metrics = {.lines = {line}, .simulated = simulated}};
      return arithmeticOf(run, run.variants[0], {});
    };
    QCOMPARE(kindOf(Unclear, {{"FFMA", 5e5}, {"DFMA", 1e3}, {"IMAD.WIDE", 9e6}}), Single);
    QCOMPARE(kindOf(Unclear, {{"FFMA", 5e5}}, true), Unclear);
    QCOMPARE(kindOf(Single, {{"FFMA", 1e3}, {"DFMA", 5e5}}), Double);
    QCOMPARE(kindOf(Single, {{"FFMA", 5e5}, {"DFMA", 5e5}}), Unclear);
    QCOMPARE(kindOf(Single, {}), Single);
    QCOMPARE(kindOf(Single, {{"FADD", 1e6}, {"HFMA2.MMA", 1e6}}), Single);
    QCOMPARE(kindOf(Unclear, {{"FFMA", 5e5}, {"HADD2.F32", 1e6}}), Single);
    QCOMPARE(kindOf(Unclear, {{"HFMA2.BF16_V2", 3e5}, {"FADD", 1e3}}), Half);
    QCOMPARE(kindOf(Single, {{"FMUL", 10}, {"IMAD", 5e5}}), None);
    QCOMPARE(kindOf(None, {{"MUFU.RCP", 1e6}, {"IMAD", 5e6}}), None);

    // A lane of this product does 128 operations.
    QCOMPARE(kindOf(Tensor, {{"HMMA.16816.F32.BF16", 8e3}, {"FFMA", 1e5}}), TensorBf16);
    QCOMPARE(kindOf(Tensor, {{"HMMA.16816.F32.BF16", 4e3}, {"FFMA", 1e5}}), Unclear);
    QCOMPARE(kindOf(TensorFp16, {{"HMMA.16816.F32", 0}, {"FFMA", 5e5}}), Single);
    QCOMPARE(kindOf(Tensor, {{"HGMMA.64x128x16.F32", 500}, {"FFMA", 1e5}}), TensorFp16);
    QCOMPARE(kindOf(Tensor, {{"HGMMA.64x128x8.F32.TF32", 500}}), TensorTf32);
    QCOMPARE(kindOf(Tensor, {{"QGMMA.64x128x32.F32.E4M3.E4M3", 500}}), TensorFp8);
    QCOMPARE(kindOf(Tensor, {{"IMMA.8816.S8.S8", 1e4}, {"IMAD", 1e6}}), TensorInt8);
    QCOMPARE(kindOf(Tensor, {{"DMMA.16x8x8", 1e4}}), TensorFp64);
    QCOMPARE(kindOf(Tensor, {{"DMMA.884", 1e5}, {"HMMA.1688.F32", 2e4}}), Tensor);
    QCOMPARE(kindOf(Tensor, {{"HMMA.SP.16832.F32", 1e4}}), Tensor);
    QCOMPARE(kindOf(Tensor, {{"UTCHMMA", 10}, {"FMUL", 1e5}}), Tensor);
  }

  void readsTheArithmeticFromAGpusCounters() {
    const auto kindOf = [](const char* name) {
      const RunResult run = test::recordedCounters(name).diagnosed().run.value();
      return executedArithmetic(run.variants[0], Arithmetic::Unclear, run.device.capability);
    };
    QCOMPARE(kindOf("none_double_leapfrog"), Arithmetic::Double);
    QCOMPARE(kindOf("none_quadratic_map"), Arithmetic::Single);
  }

  void keepsAndExportsASustainedRun() {
    RunResult run = runOf(0, 0, 197);
    run.variants[0].sustained = {2, 8000, 233, 1.7e9, 690, 0.16, 4, {"Mind."}};
    const RunRecord record{.settings = {.sustainedSeconds = 2}, .variants = run.variants};
    const RunRecord kept = history_format::readRecord(history_format::write(record)).value();
    QCOMPARE(kept.settings.sustainedSeconds, 2);
    run.variants = kept.variants;
    QCOMPARE(QJsonDocument(json::run({.run = run}).value("variants")[0]["sustained"].toObject())
                 .toJson(QJsonDocument::Compact),
             R"({"energy_j":0.16,"mean_us":233,"notes":["Mind."],"power_w":690,"runs":8000,)"
             R"("seconds":2,"sm_clock_mhz":1700,"throttled_by":["power limit"]})");
    VERIFY_CONTAINS(htmlOf({.run = run}),
                    "8,000 runs in 2.00 s averaged 233 µs, against 197 µs one at a time. Mind.");
  }

  void namesNoBoundWithoutEvidence() {
    const auto bound = [&](const RunResult& run) {
      const Assessment assessment = assess(run, {}, card_).first();
      return assessment.placement.value().isBound() || assessment.limit.contains("Bound by");
    };
    QVERIFY(!bound(runOf(1e6, 1e9, 100)));
    QVERIFY(!bound(runOf(1e6, 6e9, 100)));
    QVERIFY(!bound(runOf(4e8, 1e7, 100)));
    QVERIFY(!bound(runOf(1e7, 0, 100)));
    QVERIFY(bound(runOf(1.8e8, 0, 100)));
    for (const Arithmetic other : {Arithmetic::Tensor, Arithmetic::Half, Arithmetic::Unclear})
      QVERIFY(!bound(runOf(1.2e8, 1e10, 100, other)));
  }

  void findsOnlyWhatTheEvidenceSupports() {
    QCOMPARE(findingsOf(100, 1000, {}, 1), QString());
    QCOMPARE(findingsOf(1.1, 10, {}, 0.1), QString());
    VERIFY_CONTAINS(findingsOf(100, 1000, {.registers = 32, .spillStoreBytes = 96}, 1),
                    "k spills 96 B a thread");
    VERIFY_CONTAINS(findingsOf(100, 1000, {}, 0.25), "occupancy of 25 %, limited by registers");
    VERIFY_CONTAINS(findingsOf(100, 10, {}, 0.25), "only 10 blocks, so 90 of this card's 100 SMs");
    VERIFY_CONTAINS(findingsOf(3, 10, {}, 0.25), "more on launching this");
  }

  void writesUsersTextAsText() {
    RunReport report{.source = {.name = "a&b %2.cu", .text = "</pre><script>"},
                     .run = runOf(1e8, 1e7, 100)};
    report.assessments = assess(*report.run, {}, card_);
    const QString html = htmlOf(report);
    QVERIFY(html.contains("<circle") && !html.contains("<script>") && !html.contains("<v>"));
    VERIFY_CONTAINS(html, "<h1>a&amp;b %2.cu</h1>");
    report.run->variants[0].name = "=1+1";
    VERIFY_CONTAINS(csvOf(report), ",'=1+1,correct,100,100,100,1,1e+12,1e+11,");
  }

  void namesTheBestOnlyAmongThoseMeasuredAgain() {
    Sweep sweep{.space = {{{"B", {"1", "2", "3", "4"}}}}, .stage = Sweep::Stage::Finished};
    for (const double time : {10.0, 5.0, 20.0, 10.2})
      sweep.points.append({sweep.points.size(), runOf(1, 1, time).variants[0]});
    sweep.points[1].result.verdict = Verdict::Wrong;
    QCOMPARE(sweep.leaders(), (QList<qsizetype>{0, 3}));
    QCOMPARE(sweep.best(), nullptr);
    sweep.points[3].remeasured = true;
    QCOMPARE(phrases::conclusions(sweep), QStringList{"Best: B=4, at 10.2 µs."});
    sweep.points[2].result.workFlops = 4;
    QVERIFY(sweep.ranksByRate() && sweep.rankings()[0].first() == 2);
  }

  void namesAWinnerForEachSize() {
    Sweep sweep{.space = {{{"B", {"1", "2", "3"}}, {"n", {"10", "1 << 10", "7"}, true}}},
                .stage = Sweep::Stage::Finished};
    for (const double time : {3.0, 100.0, 1.0, 2.0, 200.0, 1.0, 4.0, 150.0, 1.0}) {
      SweepPoint& point =
          sweep.points.emplace_back(SweepPoint{sweep.points.size(), runOf(1, 1, time).variants[0]});
      point.result.workFlops = point.combination % 3 == 1 ? 1024 : 10;
      if (point.combination % 3 == 2) point.result.verdict = Verdict::Wrong;
    }
    QVERIFY(sweep.worksDiffer() && !sweep.ranksByRate());
    QCOMPARE(sweep.leaders(), (QList<qsizetype>{3, 0, 1, 7}));
    for (const qsizetype leader : sweep.leaders()) sweep.points[leader].remeasured = true;
    QCOMPARE(phrases::conclusions(sweep).join('\n'),
             "Best with n=10: B=2, at 2.00 µs.\nBest with n=1 << 10: B=1, at 100 µs.\nNo point "
             "with n=7 passed.");
    QCOMPARE(csvOf(sweep).count(QRegularExpression("(?m),true\r?$")), 2);

    sweep.source = {.text = "text", .assignments = {"m=5"}};
    QJsonObject stored = json::sweep(sweep);
    QCOMPARE(stored["best"].toObject()["values"], (QJsonObject{{"B", 2}, {"n", 10}}));
    const test::Folder folder;
    const auto read = [&] {
      return readStoredSweep(folder.put("old.json", QJsonDocument(stored).toJson()),
                             Blocking::Refused);
    };
    const StoredWinner large = read().value().at(1);
    QCOMPARE(large.run.source.value().assignments, (QStringList{"m=5", "B=1", "n=1 << 10"}));
    QVERIFY(large.hasSizeOf({"n=1<<10"}, {"B=3", "n=1<<10"}) &&
            large.hasSizeOf({"m=5"}, {"m=5", "n=1<<10"}));
    QVERIFY(!large.hasSizeOf({"n=10"}, {"n=10"}) && !large.hasSizeOf({}, {"B=1"}));
    // As earlier releases wrote it.
    for (const char* key : {"winners", "source"}) stored.remove(key);
    const StoredWinner only = read().value().at(0);
    QVERIFY(only.hasSizeOf({"n=10"}, {"n=10"}) && !only.run.source);
    QCOMPARE(only.run.variants[0].microseconds.value().median, 2);
    stored.remove("best");
    VERIFY_CONTAINS(read().error().message, "names no best");
  }
};

KERNELPAD_SUITE(LimitTest)

}  // namespace kernelpad

#include "limit_test.moc"
