#include <QTest>

#include "core/report/exports.h"
#include "core/report/sweep_text.h"
#include "tests/support/lab.h"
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
    QCOMPARE(phrases::conclusion(sweep), "Best: B=4, at 10.2 µs.");
    sweep.points[2].result.workFlops = 4;
    QVERIFY(sweep.ranksByRate() && sweep.ranking().first() == 2);
  }
};

KERNELPAD_SUITE(LimitTest)

}  // namespace kernelpad

#include "limit_test.moc"
