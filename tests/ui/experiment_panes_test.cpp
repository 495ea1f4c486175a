#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QTest>

#include "tests/app/experiments.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/chart.h"
#include "ui/shell/hand_offs.h"

namespace kernelpad::test {

constexpr const char* kVariantWord = "//> variant";
constexpr const char* kExpectWord = "//> expect";

class ExperimentPanesTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static bool waitForDevice(WindowDriver& driver) {
    return WindowDriver::waitFor([&] { return !driver.state<ui::CurrentRun>().deviceBusy(); }) &&
           driver.waitUntilIdle();
  }

  static bool waitForRuns(WindowDriver& driver, qsizetype count) {
    return WindowDriver::waitFor([&] { return driver.rows("Runs").size() == count; });
  }

 private slots:
  void keepsRunsToDiffAndRestore() {
    const QString path = folder_.put("a.cu", kBuggyGrid);
    {
      WindowDriver driver({path});
      QVERIFY(driver.runAndWait());
      driver.command("pin").trigger();
      driver.select("100");
      driver.type("0");
      QVERIFY(driver.runAndWait());
    }
    WindowDriver driver({path});
    driver.showPane("History");
    QVERIFY(waitForRuns(driver, 2));
    VERIFY_CONTAINS(driver.rows("Runs").last(), "Baseline");
    QCOMPARE(driver.named<ui::Chart>("Time over edits").series().first().points.size(), 2);
    driver.table("Runs").selectAll();
    const auto& changes = driver.named<QPlainTextEdit>("Changes");
    QTRY_VERIFY(changes.toPlainText().startsWith("From run 1 to run 2:\n-   1  "));
    VERIFY_CONTAINS(changes.toPlainText(), "offset = 0");
    driver.takePicture("history-changes");
    driver.table("Runs").selectKeys(driver.table("Runs").selectedKeys().first(1));
    driver.command("restoreRun").trigger();
    QTRY_VERIFY(driver.editor().text(0).contains("offset = 0"));
    driver.editor().undo();
    QCOMPARE(driver.document().text(), kBuggyGrid);
    driver.command("unpin").trigger();
    QTRY_VERIFY(!driver.rows("Runs").last().contains("Baseline"));
  }

  void sweepsStopsAndUsesAPoint() {
    WindowDriver driver({folder_.put("b.cu", kSweptFailures)});
    driver.choose("Device", "Simulator");
    driver.showPane("Sweep");
    driver.named<QLineEdit>("Sweep over").setText("MODE=4,0,3; n=64");
    driver.press(Qt::Key_F6);
    QVERIFY(waitForDevice(driver));
    VERIFY_CONTAINS(driver.label("State of the sweep"),
                    "Tried 4 of 4 combinations, leaving out 2 by where. 2 points failed.");
    QCOMPARE(driver.rows("Sweep as a heat map"), (QStringList{"32|8|–|–", "64|8|–|–"}));
    driver.table("Points").sortByColumn(2, Qt::DescendingOrder);
    driver.table("Points").selectRow(0);
    driver.takePicture("sweep-simulated");
    driver.command("usePoint").trigger();
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(driver.document().text(), "BLOCK = 64, 32\n");
    QCOMPARE(driver.label("Verdict"), "Correct");

    QStringList sizes;
    for (int size = 64; size < 64 * 500; size += 64) sizes.append(QString::number(size));
    driver.named<QLineEdit>("Sweep over").setText("MODE=0; n=" + sizes.join(','));
    driver.press(Qt::Key_F6);
    QVERIFY(WindowDriver::waitFor(
        [&] { return driver.label("State of the sweep").contains("of 998"); }));
    driver.press(Qt::Key_Escape);
    VERIFY_CONTAINS(driver.label("State of the sweep"), "Stopped after");
    WindowDriver::chooseNextFile(folder_.filePath("s.csv"));
    driver.command("exportSweep").trigger();
    QCOMPARE(folder_.get("s.csv").count('\n'), 1 + driver.rows("Points").size());

    // With the sizes taken for a choice, there are enough to search.
    const auto& budget = driver.named<QComboBox>("Budget");
    auto& sizesButton = driver.named<QToolButton>("Problem sizes");
    QVERIFY(sizesButton.text() == "A best for each n…" && !budget.isVisible());
    sizesButton.click();
    sizesButton.findChild<QMenu*>()->actions().last()->toggle();
    sizesButton.findChild<QMenu*>()->close();
    QVERIFY(budget.isVisible());
    driver.press(Qt::Key_F6, Qt::ShiftModifier);
    QVERIFY(WindowDriver::waitFor(
        [&] { return driver.label("State of the sweep").contains("The search tried"); }));
    driver.press(Qt::Key_Escape);
    VERIFY_CONTAINS(driver.label("State of the sweep"), "of 998 combinations (");
  }

  void exportsTheProgramAndTheResult() {
    WindowDriver driver({folder_.put("c.cu", kBuggyGrid)});
    QVERIFY(driver.runAndWait());
    auto& handOffs = *static_cast<ui::HandOffs*>(driver.window.findChild<QObject*>("hand-offs"));
    QVERIFY(handOffs.exportResultTo(folder_.filePath("r.json"), "json"));
    VERIFY_CONTAINS(folder_.get("r.json"), "\"verdict\": \"wrong\"");
    handOffs.exportProgramTo(folder_.filePath("main.cu"));
    QVERIFY(WindowDriver::waitFor(
        [&] { return folder_.get("main.cu").contains("::k<<<4, 5>>>(y, offset);"); }));
  }

  void findsTheLineOfAFaultOnAGpu() {
    WindowDriver driver({folder_.put("d.cu", kSanitized)});
    if (driver.device().simulated) QSKIP("This machine has no GPU.");
    QVERIFY(driver.runAndWait());
    driver.command("sanitize").trigger();
    QVERIFY(waitForDevice(driver));
    QCOMPARE(driver.document().caret().line, 9);
    VERIFY_CONTAINS(driver.rows("Problems").first(), "Invalid __global__ write");
    driver.takePicture("sanitizer");
  }

  void takesAProductFromNaiveToTunedOnAGpu() {
    const QString whole = exampleText("tuned_product.cu");
    const auto only = [&](const QString& kernel) {
      return QString(whole)
          .remove(QRegularExpression("(?m)^..> (variant|launch (?!" + kernel + ")).*\n"))
          .replace("tune BM = 128, 32", "tune BM = 32, 128");
    };
    WindowDriver driver({folder_.put("product.cu", only("naive").toUtf8())});
    if (driver.device().simulated) QSKIP("This machine has no GPU.");
    QVERIFY(driver.runAndWait());
    QVERIFY(WindowDriver::waitFor(
        [&] { return driver.label("Limit").contains("measured FP32 rate"); }));
    driver.takePicture("product-naive");
    for (const char* kernel : {"tiled", "registers"}) {
      driver.document().setText(only(kernel));
      QVERIFY(driver.runAndWait());
      VERIFY_CONTAINS(driver.label("Against the baseline"), "faster than the last try");
    }
    driver.command("pin").trigger();
    driver.press(Qt::Key_F6);
    QVERIFY(waitForDevice(driver));
    qInfo().noquote() << driver.label("State of the sweep");
    driver.command("usePoint").trigger();
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(driver.label("Against the baseline"), "faster than the baseline");
    driver.takePicture("product-sweep");
    driver.document().setText(driver.document().text().replace(
        QRegularExpression("(?m)^..> launch .*\n"),
        whole.mid(whole.indexOf(kVariantWord)).section(kExpectWord, 0, 0)));
    QVERIFY(driver.runAndWait());
    driver.showPane("History");
    QVERIFY(waitForRuns(driver, 5));
    driver.takePicture("product-history");
  }
};

KERNELPAD_SUITE(ExperimentPanesTest)

}  // namespace kernelpad::test

#include "experiment_panes_test.moc"
