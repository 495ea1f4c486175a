#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QStandardPaths>

#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/diagnostic_marks.h"
#include "ui/panes/timeline/stream_lanes.h"
#include "ui/state/host_problems.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::test {
namespace {

/// Its first argument says what it does, so that one build serves most of the tests.
constexpr const char* kManySided = R"(#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
__global__ void scale(float* x, float by) { x[threadIdx.x] *= by; }
int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  fclose(fopen("ran", "w"));
  float by = 2, sum = 0, host[32];
  if (!strcmp(mode, "ask")) {
    printf("Factors? ");
    for (float each; scanf("%f", &each) == 1;) by = sum += each;
  }
  for (int i = 0; i < 32; ++i) host[i] = i;
  float* x;
  cudaMalloc(&x, sizeof host);
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  cudaStream_t side;
  cudaStreamCreate(&side);
  scale<<<1, 32>>>(x, 1);
  scale<<<1, 32, 0, side>>>(x, by);
  cudaStreamSynchronize(side);
  cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(x);
  if (!strcmp(mode, "twice")) cudaFree(x);
  printf("<b>%g</b> %s\n", host[1], argc > 2 ? argv[2] : "");
  fflush(stdout);
  if (!strcmp(mode, "twice")) fprintf(stderr, "oh dear\n");
  while (!strcmp(mode, "flood")) puts("more and more and more and more and more and more");
  if (!strcmp(mode, "wait")) pause();
}
)";

constexpr const char* kLargeMain = R"(#include <cstdio>
#include "size.h"
void clear(float* x);
int main() {
  float* x;
  cudaMalloc(&x, N * sizeof(float));
  clear(x);
  printf("%s\n", WORD);
  cudaFree(x);
}
)";

constexpr const char* kLargeFurther = R"(__global__ void zero(float* x) { x[threadIdx.x] = 0; }
void clear(float* x) {
  zero<<<1, 32>>>(x);
}
)";

constexpr const char* kChunks = R"(#include <cstdio>
__global__ void smooth(float* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int turn = 0; turn < 4000; ++turn) x[i] = 0.5f * x[i] + 1.5f;
}
int main() {
  const int chunk = 1 << 21, bytes = chunk * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, 3 * bytes);
  cudaMalloc(&device, 3 * bytes);
  for (int i = 0; i < 3 * chunk; ++i) host[i] = i % 7;
  cudaStream_t streams[3];
  for (auto& stream : streams) cudaStreamCreate(&stream);
  for (int part = 0; part < 3; ++part) {
    float *h = host + part * chunk, *d = device + part * chunk;
    cudaStream_t s = streams[part];
    cudaMemcpyAsync(d, h, bytes, cudaMemcpyHostToDevice, s);
    smooth<<<chunk / 256, 256, 0, s>>>(d);
    cudaMemcpyAsync(h, d, bytes, cudaMemcpyDeviceToHost, s);
  }
  cudaDeviceSynchronize();
  printf("%g\n", host[5]);
  cudaFree(device);
  cudaFreeHost(host);
}
)";

}  // namespace

/// Whole programs in the window, built by the real nvcc and run in the simulator.
class ProgramPanesTest : public QObject {
  Q_OBJECT

  Folder folder_;
  QString path_ = folder_.put("many.cu", kManySided);

  static bool finishes(const WindowDriver& driver) {
    return WindowDriver::waitFor([&] { return !driver.state<ui::CurrentProgram>().busy(); });
  }

  static bool runs(WindowDriver& driver) {
    driver.press(Qt::Key_Return, Qt::ControlModifier);
    return finishes(driver);
  }

  static bool isChecked(const WindowDriver& driver) {
    return driver.waitUntilIdle() &&
           WindowDriver::waitFor([&] { return !driver.state<ui::HostProblems>().checking(); });
  }

  static QString output(const WindowDriver& driver) {
    return driver.named<QsciScintilla>("Program's output").text();
  }

  static const Execution& execution(const WindowDriver& driver) {
    return driver.state<ui::CurrentProgram>().record()->execution;
  }

  /// Trusts the folder, and gives the current file these choices.
  bool prepare(WindowDriver& driver, const ui::ProgramChoices& choices) const {
    driver.choose("Device", "Simulator");
    ui::TrustedFolders::instance().trustFolderOf(path_);
    driver.state<ui::ChosenProgram>().setChoices(driver.document().name(), choices);
    return driver.waitUntilIdle();
  }

 private slots:
  void initTestCase() {
    if (QStandardPaths::findExecutable("nvcc").isEmpty()) QSKIP("nvcc is not installed.");
  }

  void cleanup() {
    ui::TrustedFolders::instance().withdraw(ui::TrustedFolders::folderOf(path_));
    ui::ProgramChoices().storeFor(path_);
    QFile::remove(folder_.filePath("ran"));
  }

  void runsOnlyWhenAskedAndTrusted() {
    WindowDriver driver({path_});
    driver.choose("Device", "Simulator");
    driver.press(Qt::Key_L, Qt::ControlModifier);
    QVERIFY(isChecked(driver));
    VERIFY_CONTAINS(driver.visibleText(), "Press Ctrl+Return to build this program");
    driver.takePicture("program-empty");
    QVERIFY(runs(driver));
    VERIFY_CONTAINS(driver.visibleText(), "waits until you trust /");
    driver.takePicture("program-untrusted");
    QVERIFY(!QFile::exists(folder_.filePath("ran")));

    driver.command("trustFolder").trigger();
    QVERIFY(finishes(driver));
    QCOMPARE(driver.label("Outcome"), "The program ended with exit code 0");
    QVERIFY2(execution(driver).reusedBuild, "the background's build was of no use");
    QVERIFY(QFile::remove(folder_.filePath("ran")));
    QTRY_COMPARE(output(driver), "<b>2</b> \n");
    VERIFY_CONTAINS(driver.label("State of the program"), "elapsed times mean nothing");
    QCOMPARE(driver.document().text(), kManySided);

    driver.type(" ");
    QCOMPARE(driver.label("State of the program"), "The text has changed since this run.");
    driver.press(Qt::Key_Backspace);
    QVERIFY(isChecked(driver) && !QFile::exists(folder_.filePath("ran")));
  }

  void unsavedTextWaitsForAFile() {
    WindowDriver driver;
    QVERIFY(prepare(driver, {}));
    driver.press(Qt::Key_N, Qt::ControlModifier);
    driver.press(Qt::Key_R, Qt::ControlModifier);
    QVERIFY(!driver.state<ui::CurrentProgram>().awaitsTrust());
    driver.document().setText(kManySided);
    QVERIFY(runs(driver));
    VERIFY_CONTAINS(driver.visibleText(), "until you save the file and trust its folder");
    WindowDriver::chooseNextFile(path_);
    driver.command("saveAs").trigger();
    QTRY_COMPARE_WITH_TIMEOUT(output(driver), "<b>2</b> \n", 60'000);
  }

  void remembersItsSettingsAndMarksFaults() {
    {
      WindowDriver driver({path_});
      driver.command("programSettings").trigger();
      driver.named<QLineEdit>("Arguments").setText("twice \"a, b\"");
      auto& files = driver.named<QPlainTextEdit>("Further files");
      files.setPlainText("absent.cu");
      QCOMPARE(driver.label("Remark on the settings"), "Not a file: absent.cu");
      driver.takePicture("program-settings");
      files.setPlainText("many.cu\n\n");
      QTest::keyClick(&driver.named<QSpinBox>("Time limit"), Qt::Key_Return);
    }
    WindowDriver driver({path_});
    driver.window.resize(1366, 700);
    driver.choose("Layout", "Program");
    QVERIFY(prepare(driver, ui::ProgramChoices::storedFor(path_)) && runs(driver));
    QVERIFY2(driver.table("Events").isVisible(), "Problems has come in front of the timeline");
    QCOMPARE(driver.label("Outcome"), "The program has 1 fault");
    QTRY_COMPARE(output(driver), "<b>2</b> a, b\noh dear\n");
    VERIFY_CONTAINS(driver.rows("Program's problems").value(0), "error\nline 25|");
    VERIFY_CONTAINS(driver.rows("Problems").value(0), "error|25|");
    QCOMPARE(driver.editor().marks().messagesOn(25).size(), 1);
    emit driver.table("Program's problems").rowChosen(0);
    QCOMPARE(driver.document().caret().line, 25);
    driver.takePicture("program-fault");
    driver.type(" ");
    QVERIFY(driver.waitUntilIdle());
    QVERIFY(driver.rows("Problems").isEmpty() && driver.editor().marks().messagesOn(25).isEmpty());
    driver.takePicture("program-stale");
  }

  void takesInputAndMakesAnExperimentOfALaunch() {
    WindowDriver driver({path_});
    driver.window.resize(1366, 700);
    QVERIFY(prepare(driver, {.arguments = "ask"}));
    driver.choose("Layout", "Program");
    driver.press(Qt::Key_R, Qt::ControlModifier);
    QTRY_COMPARE_WITH_TIMEOUT(output(driver), "Factors? ", 60'000);
    driver.named<QLineEdit>("Program's input").setFocus();
    driver.type("3\r4");
    driver.takePicture("program-input");
    driver.press(Qt::Key_D, Qt::ControlModifier);
    QVERIFY(finishes(driver) && driver.editor().hasFocus());
    QTRY_COMPARE(output(driver), "Factors? 3\n4<b>7</b> \n");

    const QStringList events = driver.rows("Events");
    QCOMPARE(events.value(0), "16|+ Allocate|x|host|128 B");
    const auto second =
        static_cast<int>(events.indexOf("21|▸ Launch|scale, launch 2|1|1 block of 32"));
    QVERIFY2(second > 0, qPrintable(events.join('\n')));
    QVERIFY(!driver.command("makeExperiment").isEnabled());
    auto& lanes = driver.named<ui::StreamLanes>("Lanes of the streams");
    QTest::mouseClick(lanes.viewport(), Qt::LeftButton, {}, lanes.placeOf(second).center());
    QCOMPARE(driver.document().caret().line, 21);
    driver.takePicture("program-timeline");

    QVERIFY(QDir(folder_.path()).mkdir("many-scale"));
    driver.command("makeExperiment").trigger();
    QVERIFY(finishes(driver) && driver.waitUntilIdle());
    VERIFY_CONTAINS(driver.document().name(), "/many-scale-2/");
    VERIFY_CONTAINS(driver.document().text().section("#include", 0, 0), "7");
    QTRY_COMPARE(driver.label("Verdict"), "Correct");
    driver.takePicture("program-experiment");
  }

  void readsInputFromAFileAndRefusesAPipe() {
    WindowDriver driver({path_});
    folder_.put("ones", QByteArray("1\n").repeated(100'000));
    QVERIFY(prepare(driver, {.arguments = "ask", .inputFile = "ones"}) && runs(driver));
    QTRY_COMPARE(output(driver), "Factors? <b>100000</b> \n");
    const Pipe pipe(folder_.filePath("ones"));
    QVERIFY(runs(driver));
    VERIFY_CONTAINS(driver.label("Why it was not run"), "ones is not an ordinary file");
    driver.takePicture("program-refused");
  }

  void isEndedByEscapeItsLimitAndItsTab() {
    WindowDriver driver({path_});
    QVERIFY(prepare(driver, {.arguments = "flood"}));
    driver.press(Qt::Key_R, Qt::ControlModifier);
    QVERIFY(WindowDriver::waitFor([&] { return !driver.label("Limit of the output").isEmpty(); }));
    driver.takePicture("program-flood");
    driver.press(Qt::Key_Escape);
    QCOMPARE(driver.label("Outcome"), "The program was stopped");
    QVERIFY(WindowDriver::waitFor([&] {
      return driver.named<QsciScintilla>("Program's output").length() ==
             Execution::kMostOutputBytes;
    }));

    QVERIFY(prepare(driver, {.arguments = "wait", .timeLimitSeconds = 1}) && runs(driver));
    QCOMPARE(driver.label("Outcome"), "The program ran out of time");

    QVERIFY(prepare(driver, {.arguments = "wait"}));
    driver.press(Qt::Key_R, Qt::ControlModifier);
    QVERIFY(driver.state<ui::CurrentProgram>().busy());
    driver.press(Qt::Key_W, Qt::ControlModifier);
    QVERIFY(!driver.state<ui::CurrentProgram>().busy() && !driver.command("stop").isEnabled());
  }

  void buildsOpenTabsAndShrinksAHeader() {
    const QString further = folder_.put("clear.cu", kLargeFurther);
    const QByteArray sizes = "#define WORD \"saved\"\nconst long N = 1L << 34;\n";
    const QString header = folder_.put("size.h", sizes);
    WindowDriver driver({further, header, folder_.put("large.cu", kLargeMain)});
    QVERIFY(prepare(driver, {.furtherFiles = {"clear.cu"}}));
    auto& documents = driver.state<ui::Documents>();
    ui::Document& sizesTab = *documents.find(header);
    sizesTab.setText(sizesTab.text().replace("saved", "typed"));
    documents.find(further)->setText(QString(kLargeFurther).replace("(x);", "(x - 1);"));
    QVERIFY(runs(driver));
    QCOMPARE(driver.label("Outcome"), "The program is too large for the simulator");
    driver.takePicture("program-large");

    const QString before = sizesTab.text();
    driver.command("shrinkProgram").trigger();
    QVERIFY(&driver.document() == &sizesTab && sizesTab.text() != before && finishes(driver));
    QTRY_COMPARE(output(driver), "typed\n");
    QCOMPARE(folder_.get("size.h"), sizes);
    VERIFY_CONTAINS(driver.rows("Program's problems").value(0), "error\nclear.cu:1|");
    emit driver.table("Program's problems").rowChosen(0);
    QVERIFY(driver.document().name() == further && driver.waitUntilIdle());
    QCOMPARE(driver.editor().marks().messagesOn(1).size(), 1);
    driver.takePicture("program-further");

    documents.setCurrent(sizesTab);
    driver.editor().undo();
    QCOMPARE(sizesTab.text(), before);
    QCOMPARE(driver.label("State of the program"), "The text has changed since this run.");
  }

  void marksHostErrorsInTheBackground() {
    WindowDriver driver({folder_.put(
        "typo.cu", "__global__ void k() { int unused; }\nint main() {\n  return nothing;\n}\n")});
    QVERIFY(isChecked(driver));
    QCOMPARE(driver.rows("Problems").size(), 2);
    VERIFY_CONTAINS(driver.editor().marks().messagesOn(3).join(' '), "\"nothing\" is undefined");
    driver.takePicture("program-host-error");
    for (const char* text : {"#include <absent/library.h>\nint main() { return fromThere(); }\n",
                             "int elsewhere();\nint main() { return elsewhere(); }\n"}) {
      driver.document().setText(text);
      QVERIFY(isChecked(driver));
      QVERIFY(!hasErrors(driver.document().problems()));
    }
  }

  void saysWhatItLacks() {
    const ScopedVariable nowhere("KERNELPAD_CUDA_PATH", "/none");
    WindowDriver driver({path_});
    QVERIFY(prepare(driver, {}) && isChecked(driver));
    QVERIFY(!driver.rows("Problems").join(' ').contains("whole program"));
    QVERIFY(runs(driver));
    VERIFY_CONTAINS(driver.label("Why it was not run"), "needs nvcc");
    driver.takePicture("program-no-nvcc");
  }

  void drawsTimesToScaleAndZooms() {
    using enum ProgramEvent::Kind;
    int chosen = -1;
    ui::StreamLanes lanes([&](int index) { chosen = index; });
    lanes.resize(800, 100);
    lanes.present({{.kind = Allocate, .start = 0, .duration = 200'000},
                   {.kind = Copy, .stream = 0, .start = 200'000, .duration = 3000},
                   {.kind = Launch, .stream = 1, .start = 203'000, .duration = 1000},
                   {.kind = Launch, .stream = 0, .start = 204'000, .duration = 2}},
                  false, false);
    // The start of CUDA is out of sight.
    const QRect copy = lanes.placeOf(1);
    QVERIFY(copy.left() > 0 && copy.width() > 400 && lanes.placeOf(3).right() < 800);
    QVERIFY(std::abs(copy.width() - 3 * lanes.placeOf(2).width()) <= 3);
    const QPoint beside = lanes.placeOf(3).center() + QPoint(2, 0);
    QTest::mouseClick(lanes.viewport(), Qt::LeftButton, {}, beside);
    QCOMPARE(chosen, 3);
    QTest::mouseDClick(lanes.viewport(), Qt::LeftButton, {}, beside);
    QVERIFY(lanes.placeOf(3).width() > 200 && lanes.placeOf(3).left() < 800);
    QTest::mouseDClick(lanes.viewport(), Qt::LeftButton, {}, {5, 5});
    QCOMPARE(lanes.placeOf(1), copy);
  }

  void timesAndCapturesALaunchOnAGpu() {
    WindowDriver driver({folder_.put("chunks.cu", kChunks)});
    if (driver.device().simulated) QSKIP("This machine has no GPU.");
    driver.choose("Layout", "Program");
    ui::TrustedFolders::instance().trustFolderOf(path_);
    QVERIFY(runs(driver));
    QTRY_COMPARE(output(driver), "3\n");
    driver.showPane("Timeline");
    QVERIFY(driver.waitUntilIdle());
    QVERIFY(execution(driver).faults.isEmpty());
    VERIFY_CONTAINS(driver.label("Summary of the timeline"), "% in copies");
    const auto second = static_cast<int>(driver.rows("Events").indexOf(
        QRegularExpression("18.▸ Launch.smooth, launch 2.2.* [µm]s")));
    QVERIFY2(second > 0, qPrintable(driver.rows("Events").join('\n')));
    auto& lanes = driver.named<ui::StreamLanes>("Lanes of the streams");
    QTest::mouseClick(lanes.viewport(), Qt::LeftButton, {}, lanes.placeOf(second).center());
    QCOMPARE(driver.document().caret().line, 18);
    driver.takePicture("program-times");
    driver.command("makeExperiment").trigger();
    QVERIFY(finishes(driver) && driver.waitUntilIdle());
    QTRY_COMPARE(driver.label("Verdict"), "Correct");
  }

  void hasAGpuToItself() {
    const StandIns libraries({}, {"driver"});
    WindowDriver driver({path_});
    QVERIFY(!driver.device().simulated);
    ui::TrustedFolders::instance().trustFolderOf(path_);
    driver.showPane("Timeline");
    driver.press(Qt::Key_R, Qt::ControlModifier);
    QCOMPARE(driver.state<DeviceLease>().claimant(), "A program is using the device.");
    VERIFY_CONTAINS(driver.visibleText(), "Building the program");
    driver.press(Qt::Key_Escape);
    QCOMPARE(driver.label("Outcome"), "The program was stopped");
    QCOMPARE(driver.state<DeviceLease>().claimant(), "");
  }
};

KERNELPAD_SUITE(ProgramPanesTest)

}  // namespace kernelpad::test

#include "program_panes_test.moc"
