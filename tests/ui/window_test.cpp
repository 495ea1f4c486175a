#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QPlainTextEdit>

#include "core/jobs/await.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/diagnostic_marks.h"

namespace kernelpad::test {

/// From typing to a result, on the machine's first GPU or else in the simulator.
class WindowTest : public QObject {
  Q_OBJECT

  Folder folder_;

 private slots:
  void opensAnExampleOneKeyFromAResult() {
    WindowDriver driver;
    for (const ui::Table* table : driver.window.findChildren<ui::Table*>())
      new QAbstractItemModelTester(table->model(), &driver.window);
    QVERIFY(QRegularExpression(R"(^add\|\d+\|0 B\|0 B\|0 B\|)")
                .match(driver.rows("Kernels").value(0))
                .hasMatch());
    QVERIFY(!driver.document().run());
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Correct");
    if (driver.device().simulated) {
      QCOMPARE(driver.label("Median time"), "");
      VERIFY_CONTAINS(driver.visibleText(), "Simulated, so not timed");
      VERIFY_CONTAINS(driver.rows("Counts by line").join('\n'),
                      "15|if (i < n) c[i] = a[i] + b[i];|1,024 (4.00)|512 (4.00)|");
    } else {
      QVERIFY(driver.label("Median time").endsWith('s'));
      VERIFY_CONTAINS(driver.visibleText(), "FLOP/s");
      VERIFY_CONTAINS(driver.visibleText(), "with a cold L2");
    }
  }

  void marksAnErrorAsItIsTyped() {
    WindowDriver driver;
    driver.select("threadIdx");
    driver.type("threadIndex");
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(driver.rows("Problems").join(' ').section('\n', 0, 0),
             "error|14:37|identifier \"threadIndex\" is undefined");
    VERIFY_CONTAINS(driver.editor().marks().messagesOn(14).join(' '),
                    "is undefined\nThe built-in names");

    driver.press(Qt::Key_Home, Qt::ControlModifier);
    driver.press(Qt::Key_F8);
    QCOMPARE(driver.document().caret(), (ui::TextPosition{14, 37}));
    QVERIFY(driver.runAndWait());
    QVERIFY(!driver.document().run() && QApplication::activeModalWidget() == nullptr);

    while (driver.editor().isUndoAvailable()) driver.press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(driver.document().text(), exampleText("vector_add.cu"));
    QVERIFY(driver.rows("Problems").isEmpty() && driver.editor().marks().messagesOn(14).isEmpty());
  }

  void liveRunsEachEditButNoFileThatIsOpened() {
    WindowDriver driver;
    driver.press(Qt::Key_L, Qt::ControlModifier);
    QVERIFY(driver.waitUntilIdle());
    driver.select("c[i] = a[i] + b[i]");
    driver.type("c[i] = 9");
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(driver.label("Verdict"), "Wrong");
    QVERIFY(driver.rows("First wrong elements").first().startsWith("c[0]|9|"));

    driver.window.tabs().open(examplePath("hello.cu"));
    QVERIFY(driver.waitUntilIdle());
    QVERIFY(driver.document().compilation()->ok() && !driver.document().run());
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.named<QPlainTextEdit>("Output").toPlainText().count("Hello from block"), 8);
  }

  void keepsAStaleResultAndSaysSo() {
    WindowDriver driver({examplePath("transpose.cu")});
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.rows("Variants").size(), 3);
    driver.type(" ");
    QCOMPARE(driver.label("Verdict"), "Correct");
    QCOMPARE(driver.label("State of the run"), "The text has changed since this run.");
  }

  void showsAFaultAtItsLineAndRunsAgain() {
    WindowDriver driver;
    driver.select("if (i < n)");
    driver.type("assert(i != 5);");
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Fault");
    VERIFY_CONTAINS(driver.editor().marks().messagesOn(15).value(0), "i != 5");

    driver.select("i != 5");
    driver.type("i < n");
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Correct");
    QVERIFY(driver.rows("Problems").isEmpty());
  }

  void escapeStopsAnEndlessKernel() {
    WindowDriver driver({folder_.put("endless.cu", kEndlessThenGood)});
    driver.press(Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(driver.waitFor([&] {
      return driver.document().run() && driver.document().run()->stage == RunStage::Running;
    }));
    driver.press(Qt::Key_Escape);
    QVERIFY(!driver.state<ui::CurrentRun>().running());
    VERIFY_CONTAINS(driver.visibleText(), "Stopped.");

    driver.select("launch spin<<<1, 1>>>(x, simulated ? ~0u : 1u << 24)");
    driver.type("launch spin<<<1, 1>>>(x, 7)");
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Correct");
  }

  void outlivesItsWorkers() {
    WindowDriver driver;
    QVERIFY(driver.runAndWait());
    const auto& compiler = driver.state<CompileClient>();
    const DeviceClient& device = driver.state<DeviceLease>().client();
    killProcess(compiler.processId());
    killProcess(device.processId());
    QVERIFY(driver.waitFor([&] { return compiler.processId() == 0 && device.processId() == 0; }));
    driver.type(" ");
    QVERIFY(driver.runAndWait());
    QVERIFY(driver.document().resultIsCurrent());
    QCOMPARE(driver.label("Verdict"), "Correct");
  }

  void showsThatNvccHadTheLastWord() {
    const ScopedVariable bothCompilers("KERNELPAD_COMPILER", "auto");
    CompileClient client;
    if (awaitSurvey(client).value_or(CompilerSurvey()).nvccs.isEmpty())
      QSKIP("nvcc is not installed.");
    WindowDriver driver({folder_.put(
        "nvcc.cu",
        "const float loss = 0.5f;\n__device__ inline void ask() { cudaGetDeviceCount({}); }\n"
        "__global__ void k(float* o) { *o = loss; }\n")});
    QVERIFY(driver.waitFor([&] { return driver.visibleText().contains(" by nvcc "); }));
    QVERIFY(driver.rows("Problems").isEmpty());
    driver.select("= loss");
    driver.type("= lose");
    QVERIFY(driver.waitFor([&] { return driver.visibleText().contains("1 error, asking nvcc"); }));
    QVERIFY(driver.waitFor([&] { return driver.visibleText().contains("1 error, says nvcc"); }));
  }

  void compilesAHeaderAsItsTabHasIt() {
    const QString header = folder_.put("value.h", "#define VALUE 1234\n");
    WindowDriver driver({folder_.put(
        "user.cu", "#include \"value.h\"\n__global__ void k(int* o) { *o = VALUE; }\n")});
    auto& documents = driver.state<ui::Documents>();
    ui::Document& user = driver.document();
    ui::Document* tab = documents.open(header).value();
    tab->setText("#define VALUE 5678\n");
    documents.setCurrent(user);
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(user.compilation().value_or(Compilation()).ptx, ", 5678;");
    documents.close(*tab);
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(user.compilation().value_or(Compilation()).ptx, ", 1234;");
  }

  void compilesForAChosenTarget() {
    WindowDriver driver;
    for (QComboBox* box : driver.window.findChildren<QComboBox*>()) {
      if (box->accessibleName() == "Target") QTest::keyClicks(box, "sm_86");
    }
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(driver.visibleText(), "Compiled for sm_86");
  }

  void saysWhatIsMissingWithNoLibraries() {
    const ScopedVariable noToolkit("KERNELPAD_CUDA_PATH", folder_.path());
    const ScopedVariable noDriver("KERNELPAD_DRIVER_PATH", folder_.path());
    WindowDriver driver;
    VERIFY_CONTAINS(driver.visibleText(), "NVRTC, NVIDIA's compiler library, was not found.");
    driver.press(Qt::Key_9, Qt::ControlModifier);
    QTRY_VERIFY(driver.visibleText().contains("nvidia-cuda-nvrtc"));
    VERIFY_CONTAINS(driver.visibleText(), "No NVIDIA driver");
  }

  void fitsASmallScreen() {
    const WindowDriver driver;
    QVERIFY(QRect(0, 0, 1000, 600).contains(QRect({}, driver.window.minimumSizeHint())));
    for (const QLabel* label : driver.window.findChildren<QLabel*>())
      QCOMPARE(label->textFormat(), Qt::PlainText);
  }
};

KERNELPAD_SUITE(WindowTest)

}  // namespace kernelpad::test

#include "window_test.moc"
