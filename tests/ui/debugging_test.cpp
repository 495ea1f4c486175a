#include <QLineEdit>
#include <QStandardPaths>
#include <QTest>
#include <QToolButton>
#include <QToolTip>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/variables/lane_table.h"
#include "ui/panes/variables/value_grid.h"
#include "ui/panes/warps/warps_pane.h"
#include "ui/state/current_program.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::test {

/// The last row of each tile is left out of the sums of row 11.
constexpr const char* kFlawedProduct = R"(//> buffer float a[16][16] = i % 7 * 0.25f
//> buffer float b[16][16] = i % 5 + 1
//> buffer float c[16][16]
//> launch product<<<dim3(2, 2), dim3(8, 8)>>>(a, b, c)
//> expect c = dot(a, b, i / 16, i % 16)
__device__ float dot(const float* a, const float* b, int r, int c) {
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += a[r * 16 + k] * b[k * 16 + c];
  return sum;
}

__device__ __forceinline__ int steps(int row) {
  return row == 11 ? 7 : 8;
}

__global__ void product(const float* a, const float* b, float* c) {
  __shared__ float left[8][8], top[8][8];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
  float sum = 0, spare;
  for (int t = 0; t < 16; t += 8) {
    left[y][x] = a[row * 16 + t + x];
    top[y][x] = b[(t + y) * 16 + col];
    __syncthreads();
    int count = steps(row);
    for (int k = 0; k < count; ++k)
      sum += left[y][k] * top[k][x];
    __syncthreads();  // second
  }
  c[row * 16 + col] = sum;
}
)";

class DebuggingTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static const DebugView& viewOf(WindowDriver& driver) {
    const auto& debugger = driver.state<ui::Debugger>();
    if (!WindowDriver::waitFor([&] { return !debugger.busy() && debugger.view() != nullptr; }))
      qFatal("There is no view: %s", qPrintable(debugger.obstacle().first));
    return *debugger.view();
  }

  static ui::LaneTable& tableOf(WindowDriver& driver) {
    viewOf(driver);
    return driver.named<ui::LaneTable>("Variables in all lanes");
  }

  /// In the chosen lane.
  static QString valueOf(WindowDriver& driver, const QString& expression) {
    const ui::LaneTable::Contents& shown = tableOf(driver).contents();
    for (const ShownValue& value : shown.values)
      if (value.expression == expression)
        return phrases::value(value.states.value(shown.lane), value.texts.value(shown.lane));
    return "not listed";
  }

  static int lineOf(const WindowDriver& driver, const QString& text) {
    return static_cast<int>(driver.document().text().section(text, 0, 0).count('\n')) + 1;
  }

  static QPoint pointOn(WindowDriver& driver, const QString& text) {
    ui::CodeEditor& editor = driver.editor();
    const long byte = editor.utf8().indexOf(text.toUtf8());
    return QPoint(static_cast<int>(
                      editor.SendScintilla(QsciScintilla::SCI_POINTXFROMPOSITION, 0, byte)),
                  static_cast<int>(
                      editor.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0, byte))) +
           QPoint(3, 5);
  }

  static void debug(WindowDriver& driver) {
    driver.window.resize(1366, 768);
    driver.choose("Device", "Simulator");
    driver.choose("Layout", "Debug");
    driver.editor().setFocus();
  }

 private slots:
  void stopsAtAConditionAndLooksAround() {
    WindowDriver driver({folder_.put("a.cu", kFlawedProduct)});
    debug(driver);
    const int line = lineOf(driver, "sum += left");
    driver.document().moveCaretTo({line});
    driver.press(Qt::Key_F9, Qt::ControlModifier | Qt::ShiftModifier);
    driver.type("row = 11\r");
    QCOMPARE(driver.label("Mistake in the condition"),
             "To compare two values, write == and not =.");
    driver.press(Qt::Key_A, Qt::ControlModifier);
    driver.type("row == 11 && col == 9 && k == 2\r");
    // With no run yet, this makes one.
    driver.press(Qt::Key_F4);
    QCOMPARE(valueOf(driver, "count") + valueOf(driver, "t") + valueOf(driver, "spare"),
             "70not set");
    VERIFY_CONTAINS(driver.label("Remark of the debugger"),
                    "holds for thread (1, 3) of block (1, 1).");
    QCOMPARE(driver.editor().stepLine(), line);
    QCOMPARE(driver.named<ui::ValueGrid>("Elements of the variable").contents().extents,
             (QList<qint64>{8, 8}));
    driver.takePicture("debug-breakpoint");

    const QPoint point = pointOn(driver, "top[k]");
    QHelpEvent hover(QEvent::ToolTip, point, driver.editor().viewport()->mapToGlobal(point));
    QApplication::sendEvent(driver.editor().viewport(), &hover);
    QVERIFY(WindowDriver::waitFor([] { return QToolTip::text().contains("top[k][x] (float)"); }));
    QToolTip::hideText();

    tableOf(driver).choose("count");
    QCOMPARE(driver.label("Chosen value"),
             "count is 7 in lane 25 (thread (1, 3)). Its type is int.");
    driver.command("whereSet").trigger();
    QCOMPARE(viewOf(driver).step.line, lineOf(driver, "int count"));
    driver.press(Qt::Key_F9);
    driver.press(Qt::Key_F12);
    QCOMPARE(viewOf(driver).frames.size(), 2);
    QCOMPARE(valueOf(driver, "row") + valueOf(driver, "col"), "11not listed");
    driver.choose("Call stack", QString("product, line %1").arg(lineOf(driver, "int count")));
    QCOMPARE(valueOf(driver, "col"), "9");
    QCOMPARE(driver.editor().stepLine(), lineOf(driver, "int count"));
    driver.press(Qt::Key_F4);
    driver.press(Qt::Key_F4);
    QCOMPARE(valueOf(driver, "t"), "8");
    driver.press(Qt::Key_F4, Qt::ShiftModifier);
    QCOMPARE(valueOf(driver, "t"), "0");
    driver.named<QLineEdit>("Expression to watch").setFocus();
    driver.type("row * 16 + col\r");
    QCOMPARE(valueOf(driver, "row * 16 + col"), "185");
    tableOf(driver).choose("sum");
    driver.press(Qt::Key_F10);
    viewOf(driver);
    driver.takePicture("debug-lanes");
  }

  void keepsABreakpointWithItsLine() {
    WindowDriver driver({folder_.put("b.cu", kFlawedProduct)});
    debug(driver);
    QVERIFY(driver.runAndWait());
    viewOf(driver);
    QTest::mouseClick(driver.editor().viewport(), Qt::LeftButton, {},
                      {4, pointOn(driver, "float sum = 0, spare").y()});
    driver.select("int x = threadIdx.x");
    driver.type("int added = 4;\rint x = threadIdx.x");
    QTRY_COMPARE(driver.editor().breakpoints().keys(),
                 QList{lineOf(driver, "float sum = 0, spare")});
    QCOMPARE(driver.editor().stepLine(), 0);
    driver.press(Qt::Key_F4);
    QCOMPARE(valueOf(driver, "added"), "4");
    QCOMPARE(driver.editor().stepLine(), lineOf(driver, "float sum = 0, spare"));
  }

  void leadsFromAWrongElementToItsThread() {
    WindowDriver driver({folder_.put("c.cu", kFlawedProduct)});
    driver.window.resize(1366, 768);
    driver.choose("Device", "Simulator");
    QVERIFY(driver.runAndWait());
    ui::Table& wrong = driver.table("First wrong elements");
    QTest::mouseClick(wrong.viewport(), Qt::LeftButton, {},
                      wrong.visualRect(wrong.model()->index(2, 0)).center());
    QCOMPARE(valueOf(driver, "row") + ' ' + valueOf(driver, "col"), "11 2");
    QCOMPARE(driver.label("Remark of the debugger"),
             QString("c[11][2] was last written by thread (2, 3) of block (0, 1), on line %1.")
                 .arg(lineOf(driver, "c[row")));
    driver.takePicture("debug-writer");
    driver.document().moveCaretTo({lineOf(driver, "c[row"), 24});
    driver.press(Qt::Key_J, Qt::ControlModifier);
    QCOMPARE(valueOf(driver, "k"), "6");
  }

  void showsBothThreadsOfARace() {
    WindowDriver driver({folder_.put(
        "d.cu", QByteArray(kFlawedProduct).replace("__syncthreads();  // second", ""))});
    debug(driver);
    QVERIFY(driver.runAndWait());
    QCOMPARE(viewOf(driver).race.size(), 2);
    const QString message = driver.document().result()->variants.first().faults.first().message;
    QCOMPARE(driver.label("Remark of the debugger"), message);
    const DebugView later = viewOf(driver);
    QTRY_VERIFY(driver.named<ui::ValueGrid>("Elements of the variable").showsAnOutline());
    VERIFY_CONTAINS(driver.named<QComboBox>("Access of the line").currentText(),
                    "Stores to shared left");
    driver.takePicture("debug-race");
    driver.named<QToolButton>("Earlier access of the race").click();
    QVERIFY(viewOf(driver).place.lane != later.place.lane &&
            viewOf(driver).step.line != later.step.line);
    QCOMPARE(driver.label("Remark of the debugger"), message);
    QCOMPARE(driver.editor().stepLine(), later.race[0].line);
    driver.command("otherThread").trigger();
    QCOMPARE(viewOf(driver).place, later.place);
  }

  void opensAProgramAtItsFault() {
    if (QStandardPaths::findExecutable("nvcc").isEmpty()) QSKIP("nvcc is not installed.");
    const QString path = folder_.put("program/e.cu", R"(__global__ void fill(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) data[i] = i;
}
int main() {
  int* data;
  cudaMalloc(&data, 50 * sizeof(int));
  for (int n : {10, 50}) fill<<<2, 32>>>(data, n);
  return cudaDeviceSynchronize() != cudaSuccess;
})");
    WindowDriver driver({path});
    ui::TrustedFolders::instance().trustFolderOf(path);
    const auto distrust = qScopeGuard(
        [&] { ui::TrustedFolders::instance().withdraw(ui::TrustedFolders::folderOf(path)); });
    driver.choose("Device", "Simulator");
    driver.command("runProgram").trigger();
    const auto& program = driver.state<ui::CurrentProgram>();
    QVERIFY(WindowDriver::waitFor([&] { return program.record() != nullptr && !program.busy(); }));
    debug(driver);
    // Host code never runs just because a pane is in sight.
    QVERIFY(!driver.state<ui::Debugger>().target().exists());
    VERIFY_CONTAINS(driver.visibleText(), "built and run once more");
    driver.command("debugProgram").trigger();
    QCOMPARE(valueOf(driver, "i") + ' ' + valueOf(driver, "n"), "50 50");
    QVERIFY(viewOf(driver).isFault && viewOf(driver).place.launch == 1 &&
            driver.editor().stepLine() == 3);
    driver.takePicture("debug-program");
  }
};

KERNELPAD_SUITE(DebuggingTest)

}  // namespace kernelpad::test

#include "debugging_test.moc"
