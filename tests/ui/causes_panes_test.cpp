#include <QCheckBox>
#include <QClipboard>
#include <QSignalSpy>
#include <QToolButton>

#include "core/base/units.h"
#include "tests/support/recorded_counters.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/cost_margin.h"
#include "ui/panes/assembly/listing_view.h"
#include "ui/state/current_diagnosis.h"
#include "ui/state/history_keeper.h"
#include "ui/state/shown_result.h"

namespace kernelpad::test {

/// Causes, Traffic, Figures and the heat margins, and when the window looks for causes.
class CausesPanesTest : public QObject {
  Q_OBJECT

  using State = ui::CurrentDiagnosis::State;

  /// Line 11 has 32-way bank conflicts, until its rows are padded.
  static constexpr const char* kColumnReader = R"(//> let n = simulated ? 128 : 8192
//> buffer float x[n][n] = uniform(0, 1)
//> buffer float y[n][n]
//> launch tiled<<<dim3(n / 32, n / 32), dim3(32, 8)>>>(x, y, n)
//> expect y = x[col * n + row]
__global__ void tiled(const float* x, float* y, int n) {
  __shared__ float tile[32][32 + 0];
  int tx = threadIdx.x, ty = threadIdx.y, r = blockIdx.y * 32, c = blockIdx.x * 32;
  for (int k = 0; k < 32; k += 8) tile[ty + k][tx] = x[(r + ty + k) * n + c + tx];
  __syncthreads();
  for (int k = 0; k < 32; k += 8) y[(c + ty + k) * n + r + tx] = tile[tx][ty + k];
}
)";

  Folder folder_;

  static ui::CurrentDiagnosis& diagnosisOf(const WindowDriver& driver) {
    return driver.state<ui::CurrentDiagnosis>();
  }

  static bool waitForCauses(const WindowDriver& driver) {
    return WindowDriver::waitFor([&] {
      return diagnosisOf(driver).state() == State::Whole && !diagnosisOf(driver).collecting();
    });
  }

  static bool waitUntilCollecting(const WindowDriver& driver) {
    return WindowDriver::waitFor([&] { return diagnosisOf(driver).collecting(); });
  }

  static QString answerOf(const WindowDriver& driver) {
    return QStringList{driver.label("What limits it"), driver.label("Why"),
                       driver.label("How to mend it")}
        .join(' ')
        .simplified();
  }

  static QString figure(const WindowDriver& driver, const QString& name,
                        const QString& table = "Every figure") {
    return driver.rows(table).filter(QRegularExpression('^' + name + "\\|")).value(0);
  }

  static void pad(WindowDriver& driver) {
    driver.editor().setFocus();
    driver.select("+ 0]");
    driver.type("+ 1]");
  }

  /// As if the run had just ended.
  static void showRun(WindowDriver& driver, const RunReport& report) {
    static quint64 lastId = 0;
    ui::Document& document = driver.document();
    RunResult run = report.run.value();
    run.request.id = ++lastId;
    document.setText(report.source.text);
    QVERIFY(driver.waitUntilIdle());
    document.setRun(run, {document.revision(), report.source.text.split('\n'), report.source,
                          report.compilation});
  }

  static RunReport recordedTransposes() { return recordedCounters("five_transposes").diagnosed(); }

  /// At the size of a small laptop, and at the least.
  static void takePictures(WindowDriver& driver, const QString& name) {
    if (!qEnvironmentVariableIsSet("KERNELPAD_PICTURES")) return;
    driver.window.resize(driver.window.minimumSize());
    driver.takePicture("least-" + name);
    driver.window.resize(1366, 700);
    driver.takePicture(name);
  }

 private slots:
  void findsCausesOnlyForAPaneInSight() {
    WindowDriver driver({folder_.put("sight.cu", kColumnReader)});
    driver.choose("Device", "Simulator");
    QVERIFY(driver.runAndWait());
    QApplication::processEvents();
    QCOMPARE(diagnosisOf(driver).diagnosis(), nullptr);
    takePictures(driver, "causes-offered");

    const QSignalSpy others(&driver.state<ui::ShownResult>(), &ui::ShownResult::variantChanged);
    driver.command("findCauses").trigger();
    QVERIFY(waitForCauses(driver));
    QCOMPARE(others.size(), 0);
    const QString answer = diagnosisOf(driver).diagnosis()->answer();
    QCOMPARE(answerOf(driver), answer);
    QCOMPARE(driver.label("Cause 1"), "Bank conflicts");
    VERIFY_CONTAINS(driver.label("State of Causes"), "simulator");
    QVERIFY(driver.editor().costs().isGuilty(11) && !driver.editor().costs().isGuilty(9));
    driver.named<QToolButton>("Line of cause 1").click();
    QCOMPARE(driver.editor().caret().line, 11);
    takePictures(driver, "causes-simulated");
    driver.showPane("Result");
    QCOMPARE(driver.label("Answer"), answer);
  }

  void saysWhyItHasNothing() {
    WindowDriver driver({folder_.put("states.cu", kColumnReader)});
    driver.choose("Device", "Simulator");
    driver.command("layoutTune").trigger();
    driver.showPane("Traffic");
    VERIFY_CONTAINS(driver.visibleText(), "After a run, this says what limits");
    takePictures(driver, "causes-empty");
    QVERIFY(driver.runAndWait() && waitForCauses(driver));
    const QString traffic = driver.named<QWidget>("Picture of the traffic").accessibleDescription();
    VERIFY_CONTAINS(traffic, "L1 to SMs: 64.0 KiB");
    VERIFY_CONTAINS(traffic, "DRAM to L2: –");
    takePictures(driver, "traffic-simulated");

    const QString answer = answerOf(driver);
    driver.select("y[(c");
    driver.type("y[n * n + (c");
    QCOMPARE(answerOf(driver), answer);
    VERIFY_CONTAINS(driver.label("State of Causes"), "The text has changed");
    QVERIFY(!driver.named<QToolButton>("Line of cause 1").isEnabled());
    QVERIFY(!driver.editor().costs().isGuilty(11));
    takePictures(driver, "causes-stale");

    QVERIFY(driver.runAndWait());
    QTRY_COMPARE(answerOf(driver), "");
    VERIFY_CONTAINS(driver.visibleText(), "This variant failed");
    takePictures(driver, "causes-failed");
  }

  void showsWhatAnEditChanged() {
    const QString path = folder_.put("edited.cu", kColumnReader);
    {
      WindowDriver driver({path});
      driver.choose("Device", "Simulator");
      driver.command("layoutTune").trigger();
      driver.showPane("Figures");
      QVERIFY(driver.runAndWait() && waitForCauses(driver));
      QCOMPARE(figure(driver, "Bank conflicts"), "Bank conflicts|15,872");
      pad(driver);
      QVERIFY(driver.runAndWait() && waitForCauses(driver));
      QVERIFY(driver.runAndWait() && waitForCauses(driver));
      QCOMPARE(figure(driver, "Bank conflicts"), "Bank conflicts|0|15,872|down to 0");
      QCOMPARE(figure(driver, "Global load sectors"), "Global load sectors|2,048|2,048|same");
      driver.named<QCheckBox>("Only changes").setChecked(true);
      QCOMPARE(figure(driver, "Global load sectors"), "");
      QCOMPARE(figure(driver, "Shared load wavefronts"),
               "Shared load wavefronts|512|16,384|32.0x less");
      driver.table("Every figure").selectRow(1);
      VERIFY_CONTAINS(driver.label("Meaning of the figure"), "passes through the banks");
      takePictures(driver, "figures-simulated");
      driver.command("pin").trigger();
      QVERIFY(WindowDriver::waitFor([&] { return driver.command("unpin").isEnabled(); }));
    }

    WindowDriver driver({path});
    driver.choose("Device", "Simulator");
    driver.showPane("Figures");
    QVERIFY(driver.runAndWait() && waitForCauses(driver));
    QCOMPARE(figure(driver, "Bank conflicts"), "Bank conflicts|15,872|0|up from 0");
    VERIFY_CONTAINS(driver.label("Meaning of the figure"), "the pinned run");

    driver.showPane("History");
    QTRY_COMPARE(driver.rows("Runs").size(), 4);
    const QList<RunSummary>& runs = driver.state<ui::HistoryKeeper>().runs();
    driver.choose("Beside the runs", "Causes");
    driver.table("Runs").selectKeys({runs[0].id, runs[1].id});
    QTRY_COMPARE(figure(driver, "Bank conflicts", "Stored figures"),
                 "Bank conflicts|0|15,872|down to 0");
    VERIFY_CONTAINS(driver.label("Stored answers"),
                    "Run 1, simulated: " + diagnosisOf(driver).diagnosis()->answer());
    takePictures(driver, "history-causes");
  }

  void comparesWithTheLastFiguresAfterARerunThatGotNone() {
    WindowDriver driver({folder_.put("rerun.cu", kColumnReader)});
    driver.choose("Device", "Simulator");
    driver.command("layoutTune").trigger();
    QVERIFY(driver.runAndWait() && waitForCauses(driver));
    driver.command("layoutWrite").trigger();
    QVERIFY(driver.runAndWait() && diagnosisOf(driver).diagnosis() == nullptr);
    pad(driver);
    driver.showPane("Figures");
    QVERIFY(driver.runAndWait() && waitForCauses(driver));
    VERIFY_CONTAINS(figure(driver, "Bank conflicts"), "down to 0");
  }

  void showsAGpusCounters() {
    WindowDriver driver({folder_.put("recorded.cu", "")});
    driver.command("layoutTune").trigger();
    driver.showPane("Traffic");
    showRun(driver, recordedTransposes());
    QCOMPARE(answerOf(driver), diagnosisOf(driver).diagnosis()->summary);
    VERIFY_CONTAINS(driver.label("State of Causes"), "From the counters of NVIDIA H");
    takePictures(driver, "causes-ceiling");

    for (const char* variant : {"uncoalesced", "local_array", "hot_atomic", "bank_conflicts"}) {
      driver.choose("Variant in Causes", variant);
      const Diagnosis& diagnosis = *diagnosisOf(driver).diagnosis();
      QCOMPARE(answerOf(driver), diagnosis.answer());
      QCOMPARE(driver.label("Answer"), diagnosis.answer());
      const int line = diagnosis.causes.first().line.value();
      driver.named<QToolButton>("Line of cause 1").click();
      QVERIFY(driver.editor().caret().line == line && driver.editor().costs().isGuilty(line));
      VERIFY_CONTAINS(driver.editor().costs().helpAt(line), diagnosis.causes.first().advice);
      takePictures(driver, QString("causes-") + variant);
    }
    const Counts totals = diagnosisOf(driver).diagnosis()->metrics.total;
    const QString traffic = driver.named<QWidget>("Picture of the traffic").accessibleDescription();
    QVERIFY2(!traffic.contains("–"), qPrintable(traffic));
    VERIFY_CONTAINS(traffic, "DRAM to L2: " + units::bytes(totals.count(Counter::DramReadBytes)));
    VERIFY_CONTAINS(traffic, "L1 to L2: " + units::bytes(totals.count(Counter::L2WriteBytes)));

    driver.command("showTraffic").trigger();
    driver.command("movePane").trigger();
    takePictures(driver, "traffic-beside");

    driver.command("resetLayout").trigger();
    driver.showPane("Figures");
    driver.choose("Figures to compare with", "vs. good");
    VERIFY_CONTAINS(figure(driver, "Bank conflicts"), "|0|up from 0");
    QVERIFY(figure(driver, "Global sectors").endsWith("|same"));
    takePictures(driver, "figures");
  }

  void showsHeatByLineAndByInstruction() {
    WindowDriver driver({folder_.put("heat.cu", "")});
    const RunReport report = recordedCounters("uncoalesced_matmul_rows").diagnosed();
    driver.choose("Target", report.compilation.target);
    driver.command("layoutTune").trigger();
    showRun(driver, report);
    const Diagnosis& diagnosis = *diagnosisOf(driver).diagnosis();
    const int hottest = std::ranges::max(diagnosis.metrics.lines, {}, [](const LineCounts& line) {
                          return line.counts[Counter::Samples];
                        }).line;
    QVERIFY(driver.editor().costs().textAt(hottest).endsWith(" %"));
    VERIFY_CONTAINS(driver.editor().costs().helpAt(hottest), "Global memory's queue is full");
    driver.named<QToolButton>("Line of cause 1").click();

    driver.showPane("Assembly");
    driver.choose("Assembly language", "SASS");
    const auto& listing = driver.named<ui::ListingView>("Assembly");
    QVERIFY(WindowDriver::waitFor([&] { return listing.text().contains("EXIT"); }));
    if (driver.document().compilation().value().compilerVersion !=
        report.compilation.compilerVersion)
      QSKIP("The counters are of another compiler's code.");
    double sum = 0;
    int hottestRow = 0;
    QStringList guilty;
    for (int row = 0; row < listing.lines(); ++row) {
      sum += listing.heatAt(row).share.value_or(0);
      if (listing.heatAt(row).share > listing.heatAt(hottestRow).share) hottestRow = row;
      if (listing.heatAt(row).guilty) guilty << listing.text(row);
    }
    QVERIFY2(std::abs(sum - 1) < 0.01, qPrintable(QString::number(sum)));
    QVERIFY(!guilty.filter("LDG").isEmpty());
    driver.named<ui::ListingView>("Assembly").setFirstVisibleLine(hottestRow - 3);
    VERIFY_CONTAINS(listing.helpFor(hottestRow), "Waiting for");
    driver.editor().setFirstVisibleLine(8);
    takePictures(driver, "heat");

    driver.type(" ");
    QCOMPARE(driver.editor().costs().textAt(hottest), "");
    QCOMPARE(driver.label("Key to the heat"), "");
  }

  void saysARefusalOnceAndComparesNoUnlikeCounts() {
    WindowDriver driver({folder_.put("refused.cu", plantedText("five_transposes").toUtf8())});
    driver.choose("Device", "Simulator");
    driver.command("layoutTune").trigger();
    driver.showPane("Figures");
    QVERIFY(driver.runAndWait() && waitForCauses(driver));
    RunReport refused = recordedTransposes();
    RunResult run = refused.run.value();
    copyDiagnoses(driver.document().result().value().variants, run.variants);
    const QString command =
        "echo 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' | sudo tee counters.conf";
    const Problem refusal{Problem::Cause::Machine, "Only root may read <b>counters</b> here.",
                          "To allow all users from the next boot on, run: " + command};
    for (VariantResult& variant : run.variants) variant.diagnosis.value().refusal = refusal;
    refused.run = run;

    showRun(driver, recordedTransposes());
    QVERIFY(!driver.command("copyRemedy").isEnabled());
    QCOMPARE(driver.named<QComboBox>("Figures to compare with").findText("vs. Previous run"), -1);
    driver.type(" ");
    showRun(driver, refused);
    QCOMPARE(driver.named<QComboBox>("Figures to compare with").findText("vs. Previous run"), -1);
    QCOMPARE(driver.visibleText().count(refusal.message), 1);
    VERIFY_CONTAINS(driver.label("State of Figures"), "simulator's counts, at its small size");
    driver.command("copyRemedy").trigger();
    QCOMPARE(QApplication::clipboard()->text(), command);
    driver.command("layoutWrite").trigger();
    driver.showPane("Causes");
    driver.choose("Variant in Causes", "bank_conflicts");
    takePictures(driver, "causes-refused");
  }

  /// The stand-in GPU runs nothing, so the search ends in the simulator.
  void givesWayToOtherWork() {
    const StandIns libraries({}, {"driver"});
    WindowDriver driver({folder_.put("way.cu", "")});
    QVERIFY(!driver.device().simulated);
    ui::CurrentDiagnosis& diagnosis = diagnosisOf(driver);
    RunReport report = recordedTransposes();
    RunResult run = report.run.value();
    run.device = driver.device();
    for (VariantResult& variant : run.variants) variant.diagnosis.reset();
    report.run = run;
    const auto staysIdle = [&] {
      QTest::qWait(20);
      return !diagnosis.collecting() && !driver.command("stop").isEnabled();
    };
    driver.showPane("Causes");
    showRun(driver, report);
    QVERIFY(waitUntilCollecting(driver));
    QVERIFY(!driver.state<ui::CurrentRun>().running() &&
            !driver.state<ui::CurrentRun>().deviceBusy());
    VERIFY_CONTAINS(driver.visibleText(), "Reading the GPU's counters");

    driver.command("stop").trigger();
    QVERIFY(staysIdle() && diagnosis.state() == State::Stopped);
    takePictures(driver, "causes-stopped");
    driver.command("findCauses").trigger();
    QVERIFY(waitUntilCollecting(driver));

    auto& lease = driver.state<DeviceLease>();
    lease.claim("A sweep has the device.", [&lease] { lease.release(); });
    QVERIFY(!diagnosis.collecting() && diagnosis.state() == State::Waiting);
    lease.release();
    QVERIFY(waitUntilCollecting(driver));

    driver.state<ui::CurrentRun>().setScrubbing(true);
    QVERIFY(staysIdle());
    driver.state<ui::CurrentRun>().setScrubbing(false);
    QVERIFY(waitUntilCollecting(driver));

    driver.showPane("Result");
    QVERIFY(WindowDriver::waitFor([&] { return !diagnosis.collecting(); }));
    QVERIFY(diagnosis.state() != State::Whole);
    driver.showPane("Causes");
    QVERIFY(waitUntilCollecting(driver));

    driver.type(" ");
    QVERIFY(!diagnosis.collecting() && diagnosis.state() == State::Outdated);
    showRun(driver, report);
    QVERIFY(waitUntilCollecting(driver));

    driver.choose("Device", "Simulator");
    QVERIFY(staysIdle() && diagnosis.state() == State::Elsewhere);
    driver.state<ui::ChosenDevice>().choose(run.device.key());
    driver.command("findCauses").trigger();
    QVERIFY(waitForCauses(driver));
    QVERIFY(diagnosis.diagnosis()->refusal && diagnosis.diagnosis()->metrics.simulated);

    showRun(driver, report);
    QVERIFY(waitUntilCollecting(driver));
    driver.command("run").trigger();
    QVERIFY(!diagnosis.collecting());
  }

  void findsTheCauseOnAGpuAndGivesWayToAnEdit() {
    WindowDriver driver({folder_.put("gpu.cu", kColumnReader)});
    if (driver.device().simulated) QSKIP("This machine has no GPU.");
    driver.command("layoutTune").trigger();
    driver.showPane("Figures");
    QVERIFY(driver.runAndWait() && waitForCauses(driver));
    const Diagnosis first = *diagnosisOf(driver).diagnosis();
    QVERIFY2(!first.causes.isEmpty(), qPrintable(describe(first)));
    if (first.refusal) qInfo().noquote() << first.refusal->message;
    takePictures(driver, "causes-gpu");
    QCOMPARE(driver.label("Cause 1"), "Bank conflicts");
    QCOMPARE(driver.named<QToolButton>("Line of cause 1").text(), "Line 11");
    if (!first.refusal) {
      VERIFY_CONTAINS(driver.label("State of Causes"), driver.device().name);
      VERIFY_CONTAINS(driver.editor().costs().helpAt(11), "of their time here");
    }

    driver.press(Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(waitUntilCollecting(driver));
    pad(driver);
    QVERIFY(!diagnosisOf(driver).collecting() && !driver.command("stop").isEnabled());
    QCOMPARE(diagnosisOf(driver).state(), State::Outdated);

    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Correct");
    const Timing timing = diagnosisOf(driver).variant()->timing.value();
    QVERIFY2(timing.method == TimingMethod::Cupti, qPrintable(timing.fallbackReason));
    QVERIFY(waitForCauses(driver));
    QVERIFY(driver.label("Cause 1") != "Bank conflicts");
    VERIFY_CONTAINS(figure(driver, "Bank conflicts"), "down to 0");
    takePictures(driver, "causes-gpu-mended");
  }
};

KERNELPAD_SUITE(CausesPanesTest)

}  // namespace kernelpad::test

#include "causes_panes_test.moc"
