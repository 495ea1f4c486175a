#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QListWidget>
#include <QSpinBox>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/pages/monitor/monitor_strip.h"
#include "ui/pages/monitor/timeline.h"
#include "ui/state/machine_roster.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::test {

/// Monitor, Devices, Architectures and the occupancy panes, with stand-in GPUs or none.
class HardwarePagesTest : public QObject {
  Q_OBJECT

 private slots:
  void monitorShowsEveryGpuAndSortsProcesses() {
    const StandIns libraries("capped xid");
    const ScopedVariable three("FAKE_GPUS", "3");
    WindowDriver driver;
    for (const ui::Table* table : driver.window.findChildren<ui::Table*>())
      new QAbstractItemModelTester(table->model(), &driver.window);
    QTRY_VERIFY(
        driver.named<QAbstractButton>("GPU readings").accessibleDescription().contains("42 %"));
    driver.press(Qt::Key_2, Qt::ControlModifier);
    QTRY_COMPARE(driver.rows("Processes").size(), 9);
    QCOMPARE(driver.rows("GPUs")[0],
             "0|=Stand-in, <b>GPU</b>||41 %|0 B / 16.0 GiB|62 °C|123 W / 300 W|1.50 GHz|"
             "Throttled by power limit and temperature. (not visible) 600 MiB. CUDA's device 1");
    VERIFY_CONTAINS(driver.rows("GPUs")[1], "Xid 31");
    VERIFY_CONTAINS(driver.rows("GPUs")[2], "Hidden from CUDA");
    QCOMPARE(driver.rows("Processes")[0], "0|5000002|–|300 MiB|–|–|–|–||Not visible");
    driver.table("Processes").sortByColumn(1, Qt::AscendingOrder);
    QVERIFY(driver.rows("Processes")[0].startsWith("0|1|"));
    driver.table("GPUs").selectRow(1);
    QTRY_VERIFY(driver.rows("Errors").last().startsWith("Xid 31"));

    auto& charts = driver.named<ui::Timeline>("Charts");
    charts.setFocus();
    driver.press(Qt::Key_Left);
    VERIFY_CONTAINS(charts.caption(), "throttled by power limit");
  }

  void aRunIsMarkedAndHoldsBackCostlyCalls() {
    const Folder folder;
    const StandIns libraries;
    const ScopedVariable log("FAKE_NVML_LOG", folder.filePath("log"));
    ui::MachineRoster machines;
    ui::MonitorFeed feed(machines);
    feed.noteRun(
        {.device = {.uuid = "GPU-a0a0a0a0-00a0-a0a0-a0a0-a0a0a0a0a0a0"}, .stage = RunStage::Timing},
        "a.cu");
    feed.setReading(ui::MonitorFeed::Reader::Page, true);
    QTRY_COMPARE(feed.history().gpus().size(), 2);
    QVERIFY(feed.history().gpus()[0].events().empty());
    QCOMPARE(feed.history().gpus()[1].events().front().text, "a.cu");
    QVERIFY(!folder.get("log").contains("processes") && !folder.get("log").contains("fields"));
  }

  void nvmlIsLetGoOfUnlessSomethingShowsOrRecords() {
    const Folder folder;
    const StandIns libraries;
    WindowDriver driver;
    auto& feed = driver.state<ui::MonitorFeed>();
    QTRY_VERIFY(feed.processId() != 0);
    QVERIFY(feed.startRecording(folder.filePath("a.csv")));
    driver.window.hide();
    QTRY_VERIFY(readRecording(folder.filePath("a.csv")).has_value());
    feed.stopRecording();
    QCOMPARE(feed.processId(), 0);
  }

  void theWindowOutlivesNvmlAndOffersARealRecording() {
    const StandIns libraries("crash", {"nvml"});
    WindowDriver driver;
    driver.press(Qt::Key_2, Qt::ControlModifier);
    QTRY_VERIFY(driver.visibleText().contains("crashed"));
    driver.command("openSampleRecording").trigger();
    QTRY_VERIFY(driver.label("Source of the readings").contains("not of this machine"));
    VERIFY_CONTAINS(driver.rows("GPUs").value(0), "NVIDIA");
  }

  void devicesAreSearchedAndCopied() {
    const StandIns libraries;
    WindowDriver driver;
    driver.press(Qt::Key_3, Qt::ControlModifier);
    QCOMPARE(driver.label("Device's name"), "Stand-in <b>GPU</b>");
    driver.named<QLineEdit>("Search the properties").setFocus();
    driver.type("warp size");
    QCOMPARE(
        driver.rows("Properties"),
        QStringList({"Multiprocessors||", "Warp size|1,024|Threads that are scheduled as one."}));
    driver.command("copyProperties").trigger();
    QCOMPARE(QGuiApplication::clipboard()->text(), "Stand-in <b>GPU</b>\nWarp size\t1,024");
    driver.command("measure").trigger();
    QTRY_VERIFY_WITH_TIMEOUT(driver.label("State of the measuring").contains("could not be loaded"),
                             60'000);
  }

  void aSustainedRunIsAskedForOnceAndShownBesideTheTime() {
    const StandIns none({}, {});
    WindowDriver driver({examplePath("vector_add.cu")});
    ui::Document& document = driver.document();
    driver.command("runSustained").trigger();
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(document.result().value().request.settings.sustainedSeconds, 2);
    VERIFY_CONTAINS(driver.visibleText(), "The simulator has no times");
    QVERIFY(driver.runAndWait());
    RunResult run = document.result().value();
    QCOMPARE(run.request.settings.sustainedSeconds, 0);
    QCOMPARE(driver.label("Sustained time"), "");

    run.variants[0].timing = Timing{{197}};
    run.variants[0].sustained = {2, 8000, 233, 1.7e9, 690, 0.16, 4};
    document.setRun(run, document.snapshot({.text = exampleText("vector_add.cu")}));
    QTRY_VERIFY(driver.label("Sustained time").contains("averaged 233 µs, against 197 µs"));
    QCOMPARE(driver.rows("Sustained figures"),
             (QStringList{"SM clock|1.70 GHz", "Power|690 W", "Energy for a run|160 mJ",
                          "Throttled by|power limit"}));
    driver.takePicture("sustained");
  }

  void architecturesAreComparedWithNoGpu() {
    const StandIns none({}, {});
    WindowDriver driver;
    driver.press(Qt::Key_4, Qt::ControlModifier);
    QVERIFY(driver.rows("Comparison").contains("Resident warps per SM  ≠|32|48|64|48"));
    QVERIFY(driver.rows("Comparison").contains("Registers per thread|255|255|255|255"));
    driver.showPane("Occupancy calculator");
    driver.named<QSpinBox>("Registers per thread").setValue(64);
    QCOMPARE(driver.label("Calculated occupancy"), "67 %");
  }

  void occupancyFollowsTheLaunchAsItIsTyped() {
    const StandIns none({}, {});
    WindowDriver driver;
    driver.showPane("Occupancy");
    QTRY_COMPARE_WITH_TIMEOUT(driver.label("Occupancy of the launch"), "100 %", 60'000);
    driver.editor().setFocus();
    driver.select("256");
    driver.type("32");
    QTRY_COMPARE_WITH_TIMEOUT(driver.label("Occupancy of the launch"), "50 %", 60'000);
    VERIFY_CONTAINS(driver.label("What limits the launch"), "Limited by blocks per SM");
    QVERIFY(!driver.document().run());
    driver.showPane("Targets");
    QTRY_VERIFY_WITH_TIMEOUT(
        driver.rows("Targets").filter("sm_86").value(0).endsWith("|16|33 %|blocks per SM"), 60'000);
  }
};

KERNELPAD_SUITE(HardwarePagesTest)

}  // namespace kernelpad::test

#include "hardware_pages_test.moc"
