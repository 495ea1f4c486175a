#include "core/ipc/link.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// What the //> lines mean, which is the same on every device.
class RunChecks : public QObject {
  Q_OBJECT

 public:
  explicit RunChecks(const QString& deviceId, const QString& machine = {})
      : lab_(deviceId, machine) {}

 private:
  /// Has one thread evaluate `got` for each element of `type` c[n], which should hold `wanted`.
  VariantResult compare(const QString& type, const QString& got, const QString& wanted, int n = 4) {
    return lab_.runOne(
        QString("%4//> buffer %1 c[%5]\n//> launch k<<<1, 1>>>(c)\n//> expect c = %3\n"
                "__global__ void k(%1* c) { for (int i = 0; i < %5; ++i) c[i] = %2; }")
            .arg(type, got, wanted, type == "half" ? "#include <cuda_fp16.h>\n" : "",
                 QString::number(n)));
  }

  test::Lab lab_;

 private slots:
  void initTestCase() {
    if (!lab_.available()) QSKIP("This machine has no GPU.");
  }

  void namesTheFirstWrongElements() {
    const VariantResult result =
        compare("int", "i == 3 || i == 700 || i > 990 ? -i : i", "i", 1000);
    VERIFY_VERDICT(result, Verdict::Wrong);
    const BufferCheck& check = result.checks.first();
    QCOMPARE(check.wrongCount, 11);
    QCOMPARE(check.firstWrong.size(), 8);
    QCOMPARE(check.firstWrong[1].fields(), std::tuple(700, "-700", "700", QStringList()));
    QCOMPARE(check.firstWrong[7].index, 996);
  }

  void appliesTheTolerance_data() {
    QTest::addColumn<QStringList>("typeGotWanted");
    QTest::addColumn<bool>("passes");
    const auto row = [](const char* type, const char* got, const char* wanted, bool passes) {
      QTest::addRow("%s: %s for %s", type, got, wanted) << QStringList{type, got, wanted} << passes;
    };
    row("float", "1.000019f", "1", true);
    row("float", "1.000021f", "1", false);
    row("float", "1.1f", "1 within 0.06", true);
    row("float", "i == 0 ? 4e-6f : 1", "i == 0 ? 0 : 1", true);
    row("double", "1 + 3e-12", "1", false);
    row("double", "2e200", "1e200", false);
    row("double", "i == 0 ? 1e-213 : 1e-200", "i == 0 ? 0 : 1e-200", true);
    row("half", "1.015f", "1", true);
    row("long long", "(1LL << 60) + 1", "1LL << 60 within 1", false);
    row("float", "NAN", "1", false);
    row("float", "i ? NAN : INFINITY", "i ? NAN : INFINITY", true);
    row("float", "i ? 5 : INFINITY", "i ? 1 : INFINITY", false);
    row("float3", "make_float3(1, 2, i)", "{1, 2, 0}", false);
    row("unsigned char", "i / 2", "i / 2", true);
  }

  void appliesTheTolerance() {
    QFETCH(QStringList, typeGotWanted);
    QFETCH(bool, passes);
    const VariantResult result = compare(typeGotWanted[0], typeGotWanted[1], typeGotWanted[2],
                                         typeGotWanted[0] == "unsigned char" ? 511 : 4);
    VERIFY_VERDICT(result, passes ? Verdict::Correct : Verdict::Wrong);
  }

  void tellsUnwrittenElementsFromAnyWrittenValue() {
    const VariantResult result = lab_.runOne(R"(
      //> buffer unsigned char c[2][300]
      //> launch k<<<3, 200>>>(c)
      //> expect c = i / 2
      __global__ void k(unsigned char* c) { int i = blockIdx.x * 200 + threadIdx.x; if (i != 7 && i != 599) c[i] = i / 2; printf(i ? "" : "once"); })");
    VERIFY_VERDICT(result, Verdict::Wrong);
    QCOMPARE(result.checks.first().firstUnwritten, QList<qint64>({7, 599}));
    QCOMPARE(result.checks.first().wrongCount, 0);
    QCOMPARE(result.output, "once");
  }

  void passesArgumentsAsCppWould() {
    const VariantResult result = lab_.runOne(R"(
      //> let n = min(6, twice(2))
      //> let width = 3
      //> buffer double out[5] = 0
      //> launch ns::k<width><<<{1, 1}, 1, 0, 0>>>(out + 1, n, {'a', 2.5}, Mode::Fast)
      //> launch out<<<1.0, dim3(1)>>>(out)
      //> expect out = i == 0 ? 9 : i == 1 ? 4 : i == 2 ? 99.5 : i == 3 ? 3 : 8
      struct Pair { char c; double d; };
      enum class Mode : char { Slow, Fast };
      __device__ int twice(int x) { return 2 * x; }
      namespace ns {
      template <int W, class T> __global__ void k(T* out, size_t n, Pair p, Mode m, float extra = 7) {
        out[0] = n; out[1] = p.c + p.d; out[2] = W; out[3] = int(m) + extra;
      } }
      namespace { __global__ void out(double* x) { x[0] = x[4] + 1; } })");
    VERIFY_VERDICT(result, Verdict::Correct);
  }

  void givesExpressionsTheirIndicesAndEarlierBuffers() {
    const VariantResult result = lab_.runOne(R"(
      //> buffer int a[2][3][4] = 100 * i + 10 * row + col
      //> buffer int b[24] = a[23 - i]
      //> fill table = b[i] + row
      //> launch k<<<1, 24>>>(b)
      //> expect b = b[i] + 100 * (23 - i) + 10 * ((23 - i) / 4 % 3) + (23 - i) % 4 + i / 12
      __constant__ int table[2][12];
      __global__ void k(int* b) { b[threadIdx.x] += table[threadIdx.x / 12][threadIdx.x % 12]; })");
    VERIFY_VERDICT(result, Verdict::Correct);
  }

  void drawsTheSameRandomNumbersEverywhere() {
    const QString text = R"(
      //> buffer float u[4096] = uniform(-1, 1)
      //> buffer int r[4096] = randint(-2, 3)
      //> buffer float g[4096] = normal(5, 2)
      //> launch k<<<1, 1>>>(u, r, g)
      //> expect u = uniform(-1, 1) within 0
      __global__ void k(float* u, int* r, float* g) {
        int low = 9, high = -9; float mean = 0, square = 0;
        for (int i = 0; i < 4096; ++i) { low = min(low, r[i]); high = max(high, r[i]); mean += g[i] / 4096; square += g[i] * g[i] / 4096; }
        printf("%d %d %.0f %.0f|%.7f %.7f %d%d%d", low, high, mean, sqrtf(square - mean * mean), u[0], u[4095], r[0], r[1], r[2]);
      })";
    const VariantResult result = lab_.runOne(text);
    VERIFY_VERDICT(result, Verdict::Correct);
    // The draws are from an implementation of the generator in Python.
    QCOMPARE(result.output, "-2 2 5 2|0.2708936 0.5145406 -20-1");
    const QString reseeded = lab_.runOne(text, {.seed = 1}).output;
    QVERIFY(reseeded.startsWith("-2 2 5 2|") && reseeded != result.output);
  }

  void startsEachVariantAfreshAndComparesWithTheFirst() {
    const QString text = R"(
      //> buffer int x[8] = i
      //> buffer int scratch[8]
      //> variant first
      //> launch k<<<1, 8>>>(x, 1)
      //> variant same
      //> launch viaScratch<<<1, 8>>>(x, scratch)
      //> variant different
      //> launch k<<<1, 8>>>(x, 2)
      __device__ int calls = 5;
      __global__ void k(int* x, int by) { x[threadIdx.x] += by + calls; __syncthreads(); if (threadIdx.x == 0) ++calls; }
      __global__ void viaScratch(int* x, int* s) { s[threadIdx.x] = 1 + calls; x[threadIdx.x] += s[threadIdx.x]; })";
    const RunResult all = lab_.run(text);
    QCOMPARE(all.variants.size(), 3);
    VERIFY_VERDICT(all.variants[0], Verdict::Unchecked);
    VERIFY_VERDICT(all.variants[1], Verdict::Correct);
    VERIFY_VERDICT(all.variants[2], Verdict::Wrong);
    QCOMPARE(all.variants[2].checks.first().firstWrong.first().fields(),
             std::tuple(0, "7", "6", QStringList()));

    const RunResult one = lab_.run(text, {}, {"different"});
    QCOMPARE(one.variants.size(), 1);
    VERIFY_VERDICT(one.variants[0], Verdict::Wrong);
  }

  void callsNothingCorrectThatWasNotCompared() {
    const RunResult result = lab_.run(R"(
      //> buffer float in[4] = 1
      //> buffer float a[4]
      //> buffer float b[4]
      //> launch k<<<1, 4>>>(in, a)
      //> variant elsewhere
      //> launch k<<<1, 4>>>(in, b)
      __global__ void k(float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; })");
    QCOMPARE(result.variants.size(), 2);
    VERIFY_VERDICT(result.variants[1], Verdict::Unchecked);
  }

  void holdsCountsToEachRelation() {
    const VariantResult result = lab_.runOne(R"(//> buffer int x[64]
      //> launch k<<<1, 64>>>(x)
      //> require global_store_requests >= 2
      //> require global_store_requests == 2
      //> require global_store_requests >= 2.5
      //> require global_store_requests == 1
      //> require global_store_requests <= 1
      __global__ void k(int* x) { x[threadIdx.x] = 1; })");
    QStringList unmet;
    for (const Fault& fault : result.unmet)
      unmet.append(fault.message.section("and ", 1).section(" It counts stores", 0, 0));
    const QStringList simulated{"must be 3 at least.", "must be 1.", "may be 1 at most."};
    QCOMPARE(unmet, lab_.device.simulated ? simulated : QStringList());
    VERIFY_VERDICT(result, lab_.device.simulated ? Verdict::Wrong : Verdict::Unchecked);
  }

  void optsInToLargeSharedMemory() {
    const VariantResult result = lab_.runOne(R"(
      //> buffer int x[1]
      //> launch k<<<1, 1, 60 * 1024>>>(x)
      //> expect x = 7
      __global__ void k(int* x) { extern __shared__ volatile int s[]; s[15359] = 7; *x = s[15359]; })");
    if (lab_.device.limits.sharedBytesPerBlock < qint64{60} * 1024)
      QSKIP("This GPU has no opt-in.");
    VERIFY_VERDICT(result, Verdict::Correct);
  }

  void namesTheLimitOfARefusedLaunch_data() {
    QTest::addColumn<QString>("lines");
    QTest::addColumn<QString>("words");
    const auto row = [](const char* lines, const char* words) {
      QTest::newRow(lines) << lines << words;
    };
    row("launch k<<<1, 2048>>>()", "block's x is 2,048; this device's limit is 1,024");
    row("launch k<<<1, dim3(64, 32)>>>()", "2,048 threads; this device's limit is 1,024");
    row("launch k<<<1, 256>>>()", "256 threads; this kernel's limit is 128");
    row("launch k<<<dim3(1, 70000), 1>>>()", "grid's y is 70,000; this device's limit is 65,535");
    row("launch k<<<(1LL << 32) + 1, 1>>>()", "grid's x is 4,294,967,297");
    row("launch k<<<3 / 4, 1>>>()", "grid's x is 0");
    row("launch k<<<1, 1, 1 << 20>>>()", "1,048,576 bytes of dynamic shared memory");
    row("stack 1 << 20\n//> launch k<<<1, 1>>>()", "1048576 bytes; it must be from 1 to 524,288");
    row("buffer int a[2 - 5]\n//> launch k<<<1, 1>>>()", "Buffer a: A size is -3");
  }

  void namesTheLimitOfARefusedLaunch() {
    QFETCH(QString, lines);
    QFETCH(QString, words);
    const VariantResult result =
        lab_.runOne("\n//> " + lines + "\n__global__ void __launch_bounds__(128) k() {}");
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message, words);
    QCOMPARE(result.faults.first().kind, Fault::Kind::Launch);
    QCOMPARE(result.faults.first().line, 2);
  }

  void survivesEachFault_data() {
    QTest::addColumn<QString>("statement");
    QTest::addColumn<Fault::Kind>("kind");
    QTest::addColumn<QString>("words");
    QTest::newRow("illegal address") << "x[1LL << 40] = 1" << Fault::Kind::OutOfBounds << "";
    QTest::newRow("one past the end") << "x[5] = 1" << Fault::Kind::OutOfBounds << "x[5]";
    QTest::newRow("before the start") << "x[-2] = 1" << Fault::Kind::OutOfBounds << "x[-2]";
    QTest::newRow("misaligned") << "*(volatile int*)((char*)x + x[1] + 1) = 1"
                                << Fault::Kind::Misaligned << "";
    QTest::newRow("assert") << "assert(x[0] == 99)" << Fault::Kind::Assert << "x[0] == 99";
  }

  void survivesEachFault() {
    QFETCH(QString, statement);
    QFETCH(QString, words);
    const RunResult result = lab_.run(QString(R"(__global__ void bad(int* x) { %1; }
      __global__ void good(int* x) { x[threadIdx.x] = 3 * threadIdx.x + 1; }
      //> buffer int x[5] = 0
      //> variant bad
      //> launch bad<<<1, 1>>>(x)
      //> variant good
      //> launch good<<<1, 5>>>(x)
      //> expect x = 3 * i + 1)")
                                          .arg(statement));
    QCOMPARE(result.variants.size(), 2);
    VERIFY_VERDICT(result.variants[0], Verdict::Fault);
    const Fault& fault = result.variants[0].faults.first();
    QTEST(fault.kind, "kind");
    VERIFY_CONTAINS(fault.message, words);
    QCOMPARE(fault.line, lab_.device.simulated || fault.kind == Fault::Kind::Assert ? 1 : 5);
    QVERIFY(!result.variants[0].timing);
    VERIFY_VERDICT(result.variants[1], Verdict::Correct);
  }

  void survivesRunningOutOfMemory() {
    const VariantResult result = lab_.runOne(
        "//> buffer float huge[1LL << 42]\n//> launch k<<<1, 1>>>()\n__global__ void k() {}");
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message, "Buffer huge");
    VERIFY_CONTAINS(result.faults.first().message, "16.0 TiB");
    const VariantResult next = compare("int", "i", "i");
    VERIFY_VERDICT(next, Verdict::Correct);
  }

  void survivesAFaultInAnExpression() {
    const VariantResult result = compare("int", "i", "c[(1LL << 40) + i]");
    VERIFY_VERDICT(result, Verdict::Fault);
    QCOMPARE(result.faults.first().line, 3);
  }

  void endsAnEndlessKernelAtTheLimit() {
    const RunResult result = lab_.run(test::kEndlessThenGood, {.timeLimitSeconds = 0.3});
    QCOMPARE(result.variants.size(), 2);
    VERIFY_VERDICT(result.variants[0], Verdict::Timeout);
    VERIFY_VERDICT(result.variants[1], Verdict::Correct);
  }

  void endsAnEndlessKernelOnStopOrWhenItsWorkerIsKilled() {
    const Program program = *lab_.compile(test::kEndlessThenGood).program;
    const auto interrupt = [&](const std::function<void()>& how) {
      return awaitRun(lab_.devices, lab_.device, {program}, [&](const RunResult& result) {
        if (result.stage == RunStage::Running && result.currentVariant == "endless") how();
      });
    };
    const RunResult stopped = interrupt([&] { lab_.devices.stop(); });
    QCOMPARE(stopped.stage, RunStage::Stopped);
    QVERIFY(!stopped.ok() && stopped.variants.isEmpty());

    const RunResult killed = interrupt([&] { test::killProcess(lab_.devices.processId()); });
    VERIFY_VERDICT(killed.variants[0], Verdict::Fault);
    VERIFY_CONTAINS(killed.variants[0].faults.first().message, "crashed or was killed");
    VERIFY_VERDICT(killed.variants[1], Verdict::Correct);
  }

  void runsEveryExample_data() {
    QTest::addColumn<QString>("name");
    for (const QString& name : test::exampleNames()) QTest::newRow(qPrintable(name)) << name;
  }

  void runsEveryExample() {
    QFETCH(QString, name);
    const RunResult result = lab_.run(test::exampleText(name));
    QVERIFY2(!result.variants.isEmpty(), qPrintable(result.problem.value_or(Problem()).message));
    for (const VariantResult& variant : result.variants) {
      QVERIFY2(!variant.failed() && variant.faults.isEmpty(), qPrintable(test::describe(variant)));
      QCOMPARE(variant.timing.has_value(), !lab_.device.simulated);
      QCOMPARE(variant.profile.has_value(), lab_.device.simulated);
    }
    if (name != "hello.cu") VERIFY_VERDICT(result.variants.last(), Verdict::Correct);
  }
};

class SimulatedRunTest : public RunChecks {
  Q_OBJECT

 public:
  SimulatedRunTest() : RunChecks("sim") {}
};

class GpuRunTest : public RunChecks {
  Q_OBJECT

 public:
  GpuRunTest() : RunChecks("0") {}
};

struct LinkToSelf {
  Link link{{"elsewhere", "env"}};
};

/// On a GPU if there is one.
class RemoteRunTest : private LinkToSelf, public RunChecks {
 public:
  RemoteRunTest() : RunChecks({}, "elsewhere") {}
};

KERNELPAD_SUITE(SimulatedRunTest)
KERNELPAD_SUITE(RemoteRunTest)
KERNELPAD_SUITE(GpuRunTest)

}  // namespace kernelpad

#include "run_test.moc"
