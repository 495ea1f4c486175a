#include <QTest>

#include "core/base/files.h"
#include "core/data/npy.h"
#include "core/engine/execute/cases.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// Loops, swaps, graphs, clusters, views and cases, in the simulator and on a GPU alike.
class FormsTest : public QObject {
  Q_OBJECT

  test::Lab simulator_{"sim"};
  test::Lab gpu_{"0"};

  static constexpr const char* kKernels = R"(
    __global__ void add(int* x, int n) { if (threadIdx.x < n) x[threadIdx.x] += 1; }
    __global__ void whole(int* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    __global__ void copy(const int* from, int* to) { to[threadIdx.x] = from[threadIdx.x]; }
    
    __global__ void none() {})";

  test::Lab& lab() {
    QFETCH_GLOBAL(bool, onGpu);
    return onGpu ? gpu_ : simulator_;
  }

  bool canRun(const QString& text) {
    return lab().device.simulated || lab().device.capability == 90 || !text.contains("-arch=sm_90");
  }

 private slots:
  void initTestCase_data() {
    QTest::addColumn<bool>("onGpu");
    QTest::newRow("simulator") << false;
    QTest::newRow("GPU") << true;
  }

  void init() {
    if (!lab().available()) QSKIP("This machine has no GPU.");
  }

  void giveWhatTheirFilesExpect_data() {
    QTest::addColumn<QString>("text");
    for (const QString& name : QDir(":/forms").entryList())
      QTest::newRow(qPrintable(name)) << QString(resource("forms/" + name));
  }

  void giveWhatTheirFilesExpect() {
    QFETCH(QString, text);
    if (!canRun(text)) QSKIP("This needs compute capability 9.0.");
    const RunResult run = lab().run(text);
    QVERIFY2(!run.variants.isEmpty(), qPrintable(run.problem.value_or(Problem()).message));
    for (const VariantResult& variant : run.variants) {
      VERIFY_VERDICT(variant, Verdict::Correct);
      QVERIFY2(!variant.hasWarnings(), qPrintable(test::describe(variant)));
      QCOMPARE(variant.timing.has_value(), !lab().device.simulated);
    }
  }

  void refuseWhatCannotRun_data() {
    QTest::addColumn<QString>("lines");
    QTest::addColumn<QString>("words");
    QTest::addColumn<int>("line");
    const auto row = [](const char* lines, const char* words, int line) {
      QTest::newRow(words) << "//> " + QString(lines).replace("; ", "\n//> ") << words << line;
    };
    row("repeat -1; launch none<<<1, 1>>>(); end", "count is -1", 1);
    row("repeat 0; launch none<<<1, 1>>>(); end", "nothing is launched", 1);
    row("repeat 1LL << 40; launch none<<<1, 1>>>(); end", "100,000 launches at most", 1);
    row("repeat 3 with at; launch none<<<2 - at, 1>>>(); end", "grid", 2);
    row("buffer int a[4]; buffer int b[5]; swap a, b; launch none<<<1, 1>>>()", "cannot be swapped",
        2);
    row("buffer int a[2][8]; buffer int b[8][2]; surface s = a; swap a, b; launch none<<<1, 1>>>()",
        "another shape", 3);
    row("launch none<<<1 << 20, 1024>>>() cooperative", "cooperative", 1);
    row("options -arch=sm_90; launch none<<<3, 1>>>() cluster(2)", "multiple", 2);
    row("options -arch=sm_90; launch none<<<32, 1>>>() cluster(32)", "16", 2);
    row("buffer double a[4] = 0; texture t = a; launch none<<<1, 1>>>()", "1, 2 or 4 components",
        2);
    row("buffer int a[4] = 0; texture t = a, linear; launch none<<<1, 1>>>()", "cannot be filtered",
        2);
    row("buffer float3 a[4]; surface s = a; launch none<<<1, 1>>>()", "have 12 bytes", 2);
    row("buffer int a[4][6]; tensormap m = a, box(4, 4); launch none<<<1, 1>>>()", "has 24 bytes",
        2);
    row("buffer int a[4][64]; tensormap m = a, box(4, 64), swizzle(128); launch none<<<1, 1>>>()",
        "more than the swizzle", 2);
  }

  void refuseWhatCannotRun() {
    QFETCH(QString, lines);
    QFETCH(QString, words);
    QFETCH(int, line);
    if (!canRun(lines)) QSKIP("This needs compute capability 9.0.");
    const VariantResult result = lab().runOne(lines + "\n__global__ void none() {}");
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message, words);
    QCOMPARE(result.faults.first().line, line);
  }

  void findWhatIsWrong() {
    const RunResult run = lab().run(QString(R"(
      //> let n = 32
      //> buffer int a[n] = i
      //> buffer int b[n]
      //> variant good
      //> launch copy<<<1, n>>>(a, b)
      //> swap a, b
      //> repeat 2
      //> launch add<<<1, 64>>>(a, n)
      //> end
      //> variant one turn too many
      //> repeat 3
      //> launch add<<<1, 64>>>(a, n)
      //> end
      //> variant swapped with what nothing wrote
      //> launch add<<<1, 64>>>(a, n)
      //> launch add<<<1, 64>>>(a, n)
      //> swap a, b
      //> variant whole blocks only
      //> repeat 2
      //> launch whole<<<n / 16, 16>>>(a)
      //> end
      //> scratch b
      //> expect a = a[i] + 2
      //> cases n = 16, 40, 64)") + kKernels);
    QCOMPARE(run.variants.size(), 4);
    VERIFY_VERDICT(run.variants[0], Verdict::Correct);
    QVERIFY(run.variants[0].notes.contains("It passed with n = 16, n = 40, n = 64."));
    VERIFY_VERDICT(run.variants[1], Verdict::Wrong);
    QCOMPARE(run.variants[1].failedCase, QString());
    VERIFY_VERDICT(run.variants[2], Verdict::Wrong);
    VERIFY_VERDICT(run.variants[3], Verdict::Wrong);
    QCOMPARE(run.variants[3].failedCase, "n = 40");
    QCOMPARE(run.variants[3].checks.first().dimensions, QList<qint64>{40});
  }

  void neverPassAGridBarrierWithoutCooperativeInSilence() {
    const RunResult run = lab().run(R"(#include <cooperative_groups.h>
      //> buffer int a[1]
      //> variant cooperative
      //> launch meet<<<2, 1>>>(a, true) cooperative
      //> variant reaches it
      //> launch meet<<<2, 1>>>(a, true)
      //> variant passes it by
      //> launch meet<<<2, 1>>>(a, false)
      //> variant has no barrier
      //> launch plain<<<1, 1>>>(a)
      //> expect a = 1
      __global__ void plain(int* x) { *x = 1; }
      __global__ void meet(int* x, bool waits) {
        if (waits) cooperative_groups::this_grid().sync();
        if (blockIdx.x == 0) *x = 1;
      })");
    QCOMPARE(run.variants.size(), 4);
    for (const VariantResult& variant : {run.variants[0], run.variants[3]}) {
      VERIFY_VERDICT(variant, Verdict::Correct);
      QVERIFY(variant.faults.isEmpty());
    }
    for (const VariantResult& variant : run.variants.mid(1, 2))
      VERIFY_CONTAINS(variant.faults.value(0).message, "cooperative");
  }

  void compareVariantsAcrossSwaps() {
    const RunResult run = lab().run(QString(R"(
      //> buffer int a[8] = 0
      //> buffer int b[8] = 0
      //> buffer int part[8]
      //> buffer int spare[8]
      //> scratch b, spare
      //> variant first
      //> launch copy<<<1, 4>>>(a, part)
      //> launch add<<<1, 8>>>(a, 8)
      //> variant leaves the same half unwritten
      //> launch copy<<<1, 4>>>(a, spare)
      //> swap part, spare
      //> launch add<<<1, 8>>>(a, 8)
      //> variant swaps its result away
      //> launch copy<<<1, 4>>>(a, part)
      //> launch add<<<1, 8>>>(a, 8)
      //> swap a, b)") + kKernels);
    QCOMPARE(run.variants.size(), 3);
    VERIFY_VERDICT(run.variants[1], Verdict::Correct);
    VERIFY_VERDICT(run.variants[2], Verdict::Wrong);
  }

  void warnOfACaseThatHasNoReference() {
    const RunResult run = lab().run(QString(R"(
      //> let n = 8
      //> buffer int a[n] = 0
      //> variant first
      //> launch add<<<n / 8, 8>>>(a, n)
      //> variant second
      //> launch add<<<1, 8>>>(a, n)
      //> cases n = 5)") + kKernels);
    VERIFY_VERDICT(run.variants.value(0), Verdict::Fault);
    VERIFY_CONTAINS(run.variants.value(1).faults.value(0).message, "unchecked with n = 5");
  }

  void tellEachWarningOfTheCasesOnce() {
    const auto warning = [](const char* words) {
      return Fault{.message = words, .line = 3, .warning = true};
    };
    VariantResult result{.faults = {warning("1,024 elements of a1 are 0.")}};
    CaseTally tally(result);
    tally.add("n = 5",
              {.faults = {warning("5 elements of a1 are 0."), warning("5 elements of a2 are 0.")}});
    tally.add("n = 6", {.faults = {warning("6 elements of a2 are 0."), warning("It is slow.")}});
    QCOMPARE(result.faults.size(), 3);
    QCOMPARE(result.faults[1].message, "With n = 5: 5 elements of a2 are 0.");
    QCOMPARE(result.faults[2].message, "With n = 6: It is slow.");
  }

  void refuseTwoWaysOfWritingOneBuffer() {
    const VariantResult result = lab().runOne(R"(
      //> buffer int a[2]
      //> surface s = a
      //> launch both<<<1, 1>>>(s, a)
      __global__ void both(cudaSurfaceObject_t s, int* a) { surf1Dwrite(1, s, 0); a[1] = 1; })");
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message, "two copies");
  }

  void sayWhichTurnOfALoopFaults() {
    if (!lab().device.simulated) QSKIP("Only the simulator knows.");
    const VariantResult result = lab().runOne(QString(R"(
      //> buffer int a[4] = 0
      //> repeat 9 with turn
      //> launch whole<<<1, turn + 1>>>(a)
      //> end)") + kKernels);
    VERIFY_CONTAINS(result.faults.value(0).message, "This is launch 5 of 9.");
  }

  void aCaseMayLaunchAnotherInstance() {
    const VariantResult result = lab().runOne(R"(
      //> let n = 4
      //> buffer int x[1]
      //> launch half<n><<<1, 1>>>(x)
      //> expect x = n
      //> cases n = 2, 3
      template <int N> __global__ void half(int* x) { *x = N / 2 * 2; })");
    VERIFY_VERDICT(result, Verdict::Wrong);
    QCOMPARE(result.failedCase, "n = 3");
  }

  void aBufferTakesItsSizesFromItsFile() {
    const test::Folder folder;
    const auto sizesAs = [&](const QString& type, const layout::Extents& extents) {
      const QString path =
          folder.put("x.npy", npy::headerFor({{layout::Scalar::Float, 8, 1, 8}, extents}) +
                                  QByteArray(productOf(sizesOf(extents)) * 8, '\0'));
      const VariantResult result = lab().runOne(
          QString(
              "//> buffer %1 x[] = load(\"%2\")\n//> launch k<<<1, 1>>>()\n//> expect x = x[i]\n"
              "__global__ void k() {}")
              .arg(type, path));
      return result.checks.value(0).dimensions;
    };
    QCOMPARE(sizesAs("float", {4, {2, 3, 5, 4}}), (QList<qint64>{2, 3, 5, 4}));
    QCOMPARE(sizesAs("float4", {3, {2, 3, 4}}), (QList<qint64>{2, 3}));
  }
};

KERNELPAD_SUITE(FormsTest)

}  // namespace kernelpad

#include "forms_test.moc"
