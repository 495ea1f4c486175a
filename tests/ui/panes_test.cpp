#include <QComboBox>
#include <QLineEdit>
#include <QTest>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/assembly/listing_view.h"

namespace kernelpad::test {

class PanesTest : public QObject {
  Q_OBJECT

  static constexpr const char* kProgram = R"(#include <stdio.h>
__global__ void first(int* x) {
  x[threadIdx.x] = 7;
}
__global__ void second(float* y) {
  y[0] += 2;
}
int main() { first<<<1, 8>>>(0); }
)";

  Folder folder_;

 private slots:
  void dimsHostCodeAndRunsProposedLines() {
    WindowDriver driver({folder_.put("a.cu", kProgram)});
    QVERIFY2(!driver.editor().isDimmed({8, 5}), "Run would run main()");
    driver.press(Qt::Key_L, Qt::ControlModifier);
    driver.document().moveCaretTo({6});
    driver.type(" ");
    QVERIFY(driver.waitUntilIdle() && !driver.document().text().contains("//>"));
    driver.command("runKernel").trigger();
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(driver.label("Verdict"), "Unchecked");
    QVERIFY(driver.editor().isDimmed({driver.editor().lines() - 1, 5}) &&
            !driver.editor().isDimmed({3, 3}));
    VERIFY_CONTAINS(driver.rows("Problems").join(' '), "host code is set aside");
    VERIFY_CONTAINS(driver.document().text(), ">>>(y)\n\n__global__ void second");
    driver.press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(!driver.document().text().contains("//>") && driver.document().isModified());
  }

  void foldsDetailsUnderTheirProblem() {
    WindowDriver driver({folder_.put(
        "b.cu",
        "template <class T> __device__ void f(T t) { t.x; }\n__global__ void k() { f(1); }")});
    QVERIFY(!driver.rows("Problems").first().contains("instantiation"));
    driver.press(Qt::Key_F8);
    VERIFY_CONTAINS(driver.rows("Problems").first(), "instantiation");
  }

  void editsTheTextFromTheLaunchForm() {
    WindowDriver driver({folder_.put("c.cu",
                                     "//> let n = 4 // é\n//> tune B = 32, 64\n//> launch k<<<n, "
                                     "B>>>()\n__global__ void k() {}")});
    driver.showPane("Launch");
    auto& value = driver.named<QLineEdit>("let n value");
    value.setFocus();
    value.selectAll();
    driver.type("(16");
    driver.press(Qt::Key_Return);
    VERIFY_CONTAINS(driver.label("Refused value"), "never closed");
    driver.type(")");
    driver.press(Qt::Key_Return);
    emit driver.named<QComboBox>("tune B value").textActivated("64");
    QCOMPARE(driver.editor().text(0) + driver.editor().text(1),
             "//> let n = (16) // é\n//> tune B = 64, 32\n");
    driver.editor().undo();
    driver.editor().undo();
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(value.text(), "4");
    value.selectAll();
    driver.type("5");
    driver.press(Qt::Key_S, Qt::ControlModifier);
    VERIFY_CONTAINS(folder_.get("c.cu"), "let n = 5");
  }

  void showsNoWarnedRunAsPlainlyCorrect() {
    WindowDriver driver({folder_.put("warned.cu", R"(//> buffer float x[256] = uniform(1, 2)
//> buffer float y[256]
//> buffer int calls[1] = 0
//> variant exact
//> launch scale<<<1, 256>>>(x, y, calls, 0.5f)
//> variant sloppy
//> launch scale<<<1, 256>>>(x, y, calls, 0.498f)
//> expect y = x[i] / 2 rtol 1e-2
__global__ void scale(const float* x, float* y, int* calls, float by) {
  y[threadIdx.x] = by * x[threadIdx.x];
  __syncthreads();
  atomicAdd(calls, 1);
}
)")});
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Correct this time");
    for (const char* words :
         {"lean one way", "The largest error is", "Changed but unchecked: calls."})
      VERIFY_CONTAINS(driver.visibleText(), words);
    driver.showPane("History");
    QVERIFY(driver.waitFor([&] { return driver.rows("Runs").join(' ').contains("sloppy"); }));
    if (driver.document().result()->device.simulated) {
      driver.showPane("Counts");
      QVERIFY(driver.rows("Variants").last().endsWith("|256"));
      VERIFY_CONTAINS(driver.rows("Counts by line").join('\n'), "|256|0");
    }
    driver.takePicture("warned");

    driver.showPane("Launch");
    driver.named<QLineEdit>("expect y atol").setFocus();
    driver.type("1e-3");
    driver.press(Qt::Key_Return);
    VERIFY_CONTAINS(driver.document().text(), "x[i] / 2 rtol 1e-2 atol 1e-3\n");
  }

  void linksAssemblyWithSource() {
    WindowDriver driver({folder_.put("d.cu", kProgram)});
    driver.document().moveCaretTo({6});
    driver.press(Qt::Key_B, Qt::ControlModifier);
    auto& view = driver.named<ui::ListingView>("Assembly");
    QVERIFY(driver.waitFor([&] { return !view.markedRows().isEmpty(); }));
    QCOMPARE(driver.named<QComboBox>("Function").currentText(), "second");
    VERIFY_CONTAINS(view.helpFor(view.markedRows().last()),
                    "st.global.f32 (Global memory)\nStores");
    VERIFY_CONTAINS(driver.label("Instruction mix"), "FP32\u00A01");
    view.setFocus();
    view.setCursorPosition(view.lines() - 2, 0);
    QTRY_COMPARE(driver.document().caret().line, 7);

    driver.choose("Assembly language", "SASS");
    driver.choose("Compare with", "vs. previous");
    QVERIFY(driver.waitFor([&] { return view.text().contains("FADD"); }));
    driver.editor().setFocus();
    driver.select("+= 2");
    driver.type("*= 3");
    QVERIFY(driver.waitFor([&] { return view.text().contains("FMUL"); }));
    VERIFY_CONTAINS(driver.label("Instruction mix"),
                    "1 line added and 1 removed against the previous compile");
    driver.choose("Compare with", "vs. sm_75");
    QVERIFY(
        driver.waitFor([&] { return driver.label("Instruction mix").contains("against sm_75"); }));
  }
};

KERNELPAD_SUITE(PanesTest)

}  // namespace kernelpad::test

#include "panes_test.moc"
