#include "core/report/exports.h"
#include "core/report/heat.h"
#include "core/report/metric_rows.h"
#include "tests/support/lab.h"
#include "tests/support/recorded_counters.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// A diagnosis as rows of figures, as heat, and as a page.
class FiguresTest : public QObject {
  Q_OBJECT

  using enum Counter;

  static Counts countsOf(std::initializer_list<std::pair<Counter, double>> values) {
    Counts counts;
    for (const auto& [id, value] : values) counts[id] = value;
    return counts;
  }

  static Profile gpuTotals(std::initializer_list<std::pair<Counter, double>> values) {
    return {.total = countsOf(values), .simulated = false};
  }

  static QStringList linesOf(const QList<Profile>& profiles) {
    QStringList lines;
    for (const MetricRow& row : metricRows(profiles))
      lines << (QStringList{row.name} << row.values << row.change).join('|') +
                   (row.notable ? "!" : "");
    return lines;
  }

  /// Line 2 loads badly, and line 3 waits for it.
  static Diagnosis scatteredLoad() {
    const Counts load = countsOf({{Samples, 10}, {StallWait, 10}, {ExcessSectors, 28}});
    const Counts use = countsOf({{Samples, 80}, {StallLongScoreboard, 60}, {StallWait, 20}});
    const Counts none = countsOf({{Samples, 0}});
    return {.metrics = {countsOf({{Samples, 100}}),
                        {{0, countsOf({{Samples, 10}})},
                         {2, load, {{"k", 0, none, "IMAD"}, {"k", 16, load, "LDG.E"}}},
                         {3, use, {{"k", 32, use, "FADD"}}}},
                        false},
            .summary = "Limited by <b>.",
            .causes = {{cause_kind::kUncoalesced, 2, "It reads <i>.", "Mend <u>.", "See <s>.", 0.5},
                       {"<kind>", std::nullopt, "Also <em>.", "Try <q>.", "", 0.1}},
            .notes = {"Without <tt>."},
            .finished = true};
  }

 private slots:
  void givesEachChangeInItsOwnTerms() {
    const Profile now = gpuTotals({{L1HitRate, 12},
                                   {GlobalSectors, 100},
                                   {ExcessSectors, 0},
                                   {LocalSectors, 103},
                                   {Samples, 1000},
                                   {StallWait, 250}});
    const Profile before = gpuTotals({{L1HitRate, 50},
                                      {GlobalSectors, 800},
                                      {ExcessSectors, 700},
                                      {LocalSectors, 100},
                                      {Samples, 40},
                                      {StallWait, 10},
                                      {Cycles, 7}});
    QCOMPARE(
        linesOf({now, before}),
        (QStringList{"Global sectors|100|800|8.00x less!", "Wasted sectors|0|700|down to 0!",
                     "Local sectors|103|100|+3.0 %", "L1 hit rate|12 %|50 %|−38 points!",
                     "Waiting for arithmetic|25 %|25 %|same", "Cycles||7|", "Samples|1,000|40|"}));
  }

  void hasARowForEveryCounter() {
    Profile all;
    all.total.fields().fill(1);
    QCOMPARE(metricRows({all}).size(), std::ssize(kCounters));
  }

  void neverComparesTheSimulatorWithAGpu() {
    QCOMPARE(
        linesOf({gpuTotals({{BankConflicts, 5}}), {countsOf({{BankConflicts, 1}, {Branches, 1}})}}),
        QStringList{"Bank conflicts|5||"});
  }

  void tellsTheGuiltyLineFromTheHotOne() {
    Diagnosis diagnosis = scatteredLoad();
    const QMap<int, Heat> heat = heatOfLines(diagnosis);
    QCOMPARE(heat.keys(), (QList{2, 3}));
    QVERIFY(heat[2].guilty && heat[2].share == 0.1 && !heat[3].guilty && heat[3].share == 0.8);
    VERIFY_CONTAINS(heat[2].details, "Wasted sectors: 28");
    VERIFY_CONTAINS(heat[3].details, "Waiting for global memory: 75 %");

    for (LineCounts& line : diagnosis.metrics.lines) line.counts[Samples].reset();
    QVERIFY(heatOfLines(diagnosis)[2].guilty && !heatOfLines(diagnosis)[2].share);
  }

  void putsHeatOnlyOnTheCodeThatRan() {
    Listing listing{.lines = {{.opcode = "IMAD", .offset = 0},
                              {.opcode = "LDG.E", .offset = 16},
                              {.opcode = "FADD", .offset = 32}},
                    .symbol = "k"};
    const QMap<qint64, Heat> heat = heatOfInstructions(scatteredLoad(), listing);
    QVERIFY(!heat[0].guilty && heat[16].guilty && heat[32].share == 0.8);
    QVERIFY(
        heatOfInstructions(scatteredLoad(), {.lines = listing.lines, .symbol = "other"}).isEmpty());
    listing.lines.last().opcode = "FMUL";
    QVERIFY(heatOfInstructions(scatteredLoad(), listing).isEmpty());
  }

  void putsAGpusDiagnosesOnThePage() {
    const RunReport report = test::recordedCounters("five_transposes").diagnosed();
    const QString html = htmlOf(report);
    for (const VariantResult& variant : report.run.value().variants) {
      const Diagnosis diagnosis = variant.diagnosis.value();
      QCOMPARE(html.count(diagnosis.answer().toHtmlEscaped()), 1);
      for (const Cause& cause : diagnosis.causes) {
        VERIFY_CONTAINS(html, cause.evidence.toHtmlEscaped());
        VERIFY_CONTAINS(html, QString(">%1 guilty<").arg(cause.line.value()));
      }
    }
    VERIFY_CONTAINS(html, "<td>DRAM throughput<small>");
    VERIFY_CONTAINS(html, "<td>Waiting for global memory</td>");
  }

  void escapesEveryPartOfADiagnosis() {
    RunReport report{.source = {.text = "\nx = \"<a>\";\n"}, .run = RunResult()};
    for (const char* name : {"<one>", "<two>"})
      report.run->variants.append({.name = name, .diagnosis = scatteredLoad()});
    const QString html = htmlOf(report);
    for (const QString tag : {"a", "b", "i", "u", "s", "em", "q", "tt", "one"}) {
      VERIFY_CONTAINS(html, "&lt;" + tag + "&gt;");
      QVERIFY2(!html.contains('<' + tag + '>'), qPrintable(tag));
    }
    QVERIFY(!html.contains("<kind>"));
    QCOMPARE(html.count("Without &lt;tt"), 1);
  }
};

KERNELPAD_SUITE(FiguresTest)

}  // namespace kernelpad

#include "figures_test.moc"
