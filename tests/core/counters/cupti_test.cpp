#include <QTest>

#include "core/engine/cuda/counter_session.h"
#include "core/engine/execute/counter_collection.h"
#include "tests/support/lab.h"
#include "tests/support/sanitizers.h"
#include "tests/support/suite.h"

namespace kernelpad {
namespace {

std::optional<cuda::Cupti> standInCupti(const QStringList& folders) {
  QStringList paths;
  for (const QString& folder : folders)
    paths << QCoreApplication::applicationDirPath() + "/../fakes/" + folder;
  const test::ScopedVariable path("KERNELPAD_CUDA_PATH", paths.join(':'));
  QList<SkippedLibrary> skipped;
  return cuda::Cupti::find(13000, skipped);
}

Trial trialOfK() { return {.workload = {{Launch{.symbol = "k"}}}}; }

/// Says what it was asked for, and reads one value of each kind.
class ListingReader final : public CounterReader {
 public:
  QStringList asked;
  Result<qint64> passes = 9;
  QList<InstructionReadings> samples{{"samples", "k", {16, 32}, {50, 50}}};

  Result<qint64> open() override { return passes; }
  Result<QList<Counts>> totals(const Trial& /*trial*/,
                               const std::function<bool()>& /*goesOn*/) override {
    asked << "totals";
    return QList<Counts>(1);
  }
  Result<QList<InstructionReadings>> instructions(const Trial& /*trial*/) override {
    asked << "instructions";
    return QList<InstructionReadings>{{"instructions", "k", {0, 16}, {1, 1}}};
  }
  Result<QList<InstructionReadings>> stalls(const std::function<Attempt<Trial>()>& /*load*/,
                                            double /*microseconds*/) override {
    asked << "stalls";
    return samples;
  }
};

}  // namespace

class CuptiTest : public QObject {
  Q_OBJECT

  /// Everything, through the stand-in. It stops at the first refusal.
  static Result<VariantReadings> readAll(const cuda::Cupti& cupti, const cuda::Replay& replay) {
    Result<cuda::CounterSession> session = cuda::CounterSession::open(cupti, nullptr, 0);
    KERNELPAD_TRY(session);
    const auto totals = session->totals(replay, 2);
    KERNELPAD_TRY(totals);
    const auto instructions = session->instructions(replay);
    KERNELPAD_TRY(instructions);
    return session->stalls(replay, 10).map([&](const QList<InstructionReadings>& stalls) {
      return VariantReadings{*totals, *instructions + stalls};
    });
  }

  static int enabledIn(const cuda::Cupti& cupti) {
    int (*enabled)() = cupti.file().optional("fakeCuptiEnabled");
    return enabled();
  }

  const cuda::Replay idle_{[] { return Result<void>(); }, [] { return Result<void>(); }};

 private slots:
  void everyChipHasItsMetrics_data() {
    QTest::addColumn<QByteArray>("chip");
    for (const char* chip :
         {"TU102", "TU116", "GA100", "GA102", "AD102", "GH100", "GB100", "GB202"})
      QTest::newRow(chip) << QByteArray(chip);
  }

  void everyChipHasItsMetrics() {
    if (test::runsUnderSanitizer())
      QSKIP("CUPTI loads its helper with RTLD_DEEPBIND, which the sanitizers refuse.");
    QFETCH(QByteArray, chip);
    QList<SkippedLibrary> skipped;
    const cuda::ProfilingCalls call(cuda::Cupti::find(13000, skipped).value().file());
    QVERIFY(call.load());
    const Result<cuda::RangeMetrics> metrics = cuda::RangeMetrics::of(call, chip);
    QVERIFY2(metrics, metrics ? "" : qPrintable(metrics.error().message));
    QVERIFY2(metrics->missing().isEmpty(), infoOf(metrics->missing().value(0)).key);
    QVERIFY(metrics->passes() > 1 && metrics->passes() <= 14);
    const auto sass = cuda::sassMetricsOf(call, chip);
    QVERIFY2(sass, sass ? "" : qPrintable(sass.error().message));
    QCOMPARE(sass->size(), 9);
  }

  void readsEachKindAndReleasesTheCounters() {
    const cuda::Cupti cupti = standInCupti({"cupti"}).value();
    QString steps;
    const auto note = [&](char step) {
      return [&steps, step] {
        steps += step;
        return Result<void>();
      };
    };
    const VariantReadings readings = readAll(cupti, {note('p'), note('l')}).value();
    QCOMPARE(steps, QString("pl").repeated(5));
    QCOMPARE(enabledIn(cupti), 0);

    const Counts total = readings.total();
    QVERIFY(total[Counter::Cycles] == 208 && total[Counter::DramReadBytes] == 208);
    QCOMPARE(total[Counter::L2HitRate], 100);
    QVERIFY(!total[Counter::DramThroughput]);
    QStringList values;
    for (const InstructionReadings& column : readings.instructions) {
      if (!column.values.isEmpty())
        values
            << QString("%1 %2@%3").arg(column.counter).arg(column.values[0]).arg(column.offsets[0]);
    }
    QCOMPARE(values.join(", "),
             "instructions 2@16, excess_sectors 56@16, global_sectors 64@16, samples 50@32, "
             "stall_barrier 50@32");
  }

  void namesEachRefusalAndItsRemedy_data() {
    QTest::addColumn<QString>("scenario");
    QTest::addColumn<int>("code");
    QTest::addColumn<QString>("said");
    QTest::newRow("no privileges")
        << "cuptiProfilerInitialize" << 35 << "NVreg_RestrictProfilingToAdminUsers=0";
    QTest::newRow("none, found late") << "cuptiRangeProfilerEnable" << 35 << "only administrators";
    QTest::newRow("virtual") << "cuptiRangeProfilerEnable" << 40 << "enable profiling";
    QTest::newRow("busy") << "cuptiRangeProfilerStart" << 26 << "Close Nsight Compute";
    QTest::newRow("busy sampler") << "cuptiPCSamplingEnable" << 26 << "Another program";
    QTest::newRow("unknown chip") << "cuptiProfilerHostInitialize" << 27
                                  << "does not support this GPU";
    QTest::newRow("patching") << "cuptiSassMetricsFlushData" << 999 << "999";
    QTest::newRow("overflow") << "cuptiPCSamplingGetData" << 8 << "cannot be read";
    QTest::newRow("silence") << "silence" << 0 << "no counters and no error";
    QTest::newRow("zeros") << "zeros" << 0 << "no counters and no error";
  }

  void namesEachRefusalAndItsRemedy() {
    QFETCH(QString, scenario);
    QFETCH(int, code);
    QFETCH(QString, said);
    const test::ScopedVariable failing("FAKE_CUPTI", scenario);
    const test::ScopedVariable failure("FAKE_CUPTI_CODE", QString::number(code));
    const cuda::Cupti cupti = standInCupti({"cupti"}).value();
    const Result<VariantReadings> readings = readAll(cupti, idle_);
    QVERIFY(!readings);
    VERIFY_CONTAINS(readings.error().message + readings.error().remedy, said);
    QCOMPARE(enabledIn(cupti), 0);
  }

  void takesNoKindOfSilenceForZeros() {
    const test::ScopedVariable silent("FAKE_CUPTI", "silence");
    auto session = cuda::CounterSession::open(standInCupti({"cupti"}).value(), nullptr, 0);
    QVERIFY(session && !session->instructions(idle_) &&
            session->stalls(idle_, 10).value().isEmpty());
  }

  void releasesTheCountersWhenALaunchFails() {
    const cuda::Cupti cupti = standInCupti({"cupti"}).value();
    const cuda::Replay failing{idle_.prepare,
                               []() -> Result<void> { return machineProblem("It faulted."); }};
    QCOMPARE(readAll(cupti, failing).error().message, "It faulted.");
    QCOMPARE(enabledIn(cupti), 0);
  }

  void prefersARecentCuptiAndRefusesAnOlderOne() {
    VERIFY_CONTAINS(standInCupti({"old_cupti", "cupti"}).value().library().path, "/cupti/");
    const Problem why = readAll(standInCupti({"old_cupti"}).value(), idle_).error();
    VERIFY_CONTAINS(why.message, "12.6.2 or later");
    VERIFY_CONTAINS(why.remedy, "nvidia-cuda-cupti");
  }

  void readsTheDriversRestriction() {
    const QByteArray restricted = "ModifyDeviceFiles: 1\nRmProfilingAdminOnly: 1\n";
    const QByteArray user = "CapPrm:\t000001ffffffffff\nCapEff:\t0000000000000000\n";
    QVERIFY(cuda::whyCountersAreForbidden(restricted, user));
    QVERIFY(cuda::whyCountersAreForbidden(restricted, "CapEff:\t00000000a80425fb\n"));
    QVERIFY(!cuda::whyCountersAreForbidden(restricted, "CapEff:\t0000004000000000\n"));
    QVERIFY(!cuda::whyCountersAreForbidden(restricted, "CapEff:\t0000000000200000\n"));
    QVERIFY(!cuda::whyCountersAreForbidden("RmProfilingAdminOnly: 0\n", user));
    QVERIFY(!cuda::whyCountersAreForbidden({}, user));
  }

  void keepsToItsBudget_data() {
    QTest::addColumn<double>("microseconds");
    QTest::addColumn<QString>("asked");
    QTest::newRow("1 ms") << 1e3 << "totals instructions stalls";
    QTest::newRow("100 ms") << 1e5 << "totals stalls";
    QTest::newRow("1 s") << 1e6 << "stalls";
    QTest::newRow("5 s") << 5e6 << "";
  }

  void keepsToItsBudget() {
    QFETCH(double, microseconds);
    ListingReader reader;
    VariantReadings last;
    CounterCollection{reader, microseconds, [] { return false; }}.readAll(
        trialOfK(), {}, [&](const VariantReadings& soFar) { last = soFar; });
    QTEST(reader.asked.join(' '), "asked");
    QCOMPARE(last.notes.size(), 3 - reader.asked.size());
    QVERIFY(!last.refusal);
  }

  void dropsSamplesOfCodeThatDidNotRun() {
    for (const QList<InstructionReadings>& samples :
         {QList<InstructionReadings>{{"samples", "earlier", {16}, {50}}},
          {{"samples", "k", {16, 160}, {50, 50}}},
          {}}) {
      ListingReader reader;
      reader.samples = samples;
      VariantReadings last;
      CounterCollection{reader, 10, [] { return false; }}.readAll(
          trialOfK(), {}, [&](const VariantReadings& soFar) { last = soFar; });
      QVERIFY(last.instructions.size() == 1 && last.notes.size() == 1 && !last.refusal);
    }
  }

  void stopsOnceItIsSupersededOrRefused() {
    ListingReader reader;
    int told = 0;
    const auto count = [&](const VariantReadings& /*soFar*/) { ++told; };
    CounterCollection{reader, 10, [&] { return told > 0; }}.readAll({}, {}, count);
    QVERIFY(told == 1 && !reader.asked.contains("stalls"));
    reader = {};
    reader.passes = machineProblem("No.");
    CounterCollection{reader, 10, [] { return false; }}.readAll({}, {}, count);
    QVERIFY(told == 2 && reader.asked.isEmpty());
  }
};

KERNELPAD_SUITE(CuptiTest)

}  // namespace kernelpad

#include "cupti_test.moc"
