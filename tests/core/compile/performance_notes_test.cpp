#include "core/engine/compile/performance_notes.h"

#include "core/base/files.h"
#include "core/engine/compile/compiler.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// What ptxas says of code that it had to slow down.
class PerformanceNotesTest : public QObject {
  Q_OBJECT

  const QStringList macros_{
      QString("PRODUCT=asm volatile(\"wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 "
              "{%0,%1,%2,%3},%4,%4,1,1,1,0,0;\" : \"+f\"(d[0]), \"+f\"(d[1]), \"+f\"(d[2]), "
              "\"+f\"(d[3]) : \"l\"(b));"),
      "FENCE=asm volatile(\"wgmma.fence.sync.aligned;\");",
      "COMMIT=asm volatile(\"wgmma.commit_group.sync.aligned;\");",
      "WAIT=asm volatile(\"wgmma.wait_group.sync.aligned 0;\");",
      "MORE=asm volatile(\"setmaxnreg.inc.sync.aligned.u32 232;\");"};

  /// Each warning as its line and its last word, such as "3 (C7510)".
  QString warningsOf(const QString& text) {
    const CompileRequest request{
        .name = "a.cu", .text = text, .target = "sm_90a", .definitions = macros_};
    QStringList found;
    for (const Diagnostic& each : compiler_.compile(request).diagnostics) {
      const bool helpful = each.severity == Diagnostic::Severity::Warning && !each.hint.isEmpty();
      found << QString("%1 %2")
                   .arg(each.line.value_or(0))
                   .arg(helpful ? each.message.section(' ', -1) : each.message);
    }
    return found.join(", ");
  }

  Compiler compiler_;

 private slots:
  void initTestCase() {
    if (!compiler_.compile({.name = "a.cu", .target = "sm_90a"}).ok())
      QSKIP("This NVRTC has no wgmma.");
  }

  void namesTheCallAndTheIgnoredInstruction() {
    const QString text = resource("data/timing/serialised_wgmma.cu");
    QCOMPARE(warningsOf(text), "5 (C7508), 10 (C7510)");
    QCOMPARE(warningsOf(text + "//> options -w"), "");
    // As the hints say.
    QCOMPARE(warningsOf(QString(text).replace("(128)", "(128, 1)").remove("printf(\"x\")")), "");
  }

  void placesEachNote_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<QString>("warnings");
    const auto row = [](const char* name, const char* body, const char* warnings) {
      QTest::newRow(name) << body << warnings;
    };
    row("sound", "FENCE PRODUCT COMMIT WAIT", "");
    row("no fence", "d[0] = *out;\nPRODUCT COMMIT WAIT", "3 (C7519)");
    row("no wait", "FENCE PRODUCT COMMIT\n", "3 (C7517)");
    row("an early read",
        "for (int j = 0; j < n; ++j) { FENCE\nPRODUCT\nout[j] = d[0]; PRODUCT COMMIT WAIT }",
        "3 (C7514)");
    row("divergence", "d[0] = *out; if (threadIdx.x < n) {\nPRODUCT COMMIT }\n", "3 (C7520)");
    row("a sparse product",
        "asm volatile(\"mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%0,%0,%0},"
        "{%1,%1},{%1,%1},{%0,%0,%0,%0},%1,0;\" : \"+f\"(d[0]) : \"r\"(n));",
        "2 GPUs");
  }

  void placesEachNote() {
    QFETCH(QString, body);
    QTEST(warningsOf("__global__ void k(float* out, size_t b, int n) { float d[4] = {};\n" + body +
                     " out[1] = d[0]; }"),
          "warnings");
  }

  void blamesOnlyTheKernelsThatLackBounds() {
    QCOMPARE(
        warningsOf("__global__ void __launch_bounds__(384, 1) a(int* x) { MORE *x = 1; }\n"
                   "template <int N> __global__ void b(int* x) { MORE *x = N; }\n"
                   "template __global__ void b<1>(int*); template __global__ void b<2>(int*);\n"
                   "__global__ void c(int* x) { MORE *x = 1; }"),
        "2 (C7508), 4 (C7508)");
  }

  void soundProductsInCodeForDebuggingGetNoNote() {
    QCOMPARE(warningsOf("//> options -G\n__global__ void k(float* d, size_t b) {\nMORE\n"
                        "FENCE PRODUCT COMMIT WAIT }"),
             "3 (C7505)");
  }

  void passesOnANoteThatItDoesNotKnow() {
    const QList<Diagnostic> warnings = performanceWarnings(
        {.log = "ptxas info    : 0 bytes gmem\n"
                "ptxas info    : (C7599) Potential Performance Loss: news of '_Z1kPf'\n"},
        PtxOutline({}, {}), SourceFile("a.cu", ""));
    QCOMPARE(warnings.size(), 1);
    QCOMPARE(warnings[0].message, "Potential Performance Loss: news of 'k' (C7599)");
  }
};

KERNELPAD_SUITE(PerformanceNotesTest)

}  // namespace kernelpad

#include "performance_notes_test.moc"
