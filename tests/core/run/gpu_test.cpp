#include "core/base/files.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// What only a GPU does: timing, guard bands, and code for other targets.
class GpuTest : public QObject {
  Q_OBJECT

  test::Lab lab_{"0"};

 private slots:
  void initTestCase() {
    if (!lab_.available()) QSKIP("This machine has no GPU.");
  }

  void sustainsEveryVariantThatPassesDespiteAFaultAndAShortLimit() {
    const RunResult run = lab_.run(R"(//> buffer int x[1] = 5
      //> expect x = 6
      //> variant in_place
      //> launch step<<<1, 1>>>(x, 5)
      //> variant faults
      //> launch step<<<1, 1>>>(x, 0)
      //> variant prints
      //> launch set<<<1, 1>>>(x)
      __global__ void step(int* x, int start) { assert((*x)++ == start); }
      __global__ void set(int* x) { *x = 6; printf("once\n"); })",
                                   {.timeLimitSeconds = 1, .sustainedSeconds = 0.2});
    QCOMPARE(run.variants.size(), 3);
    VERIFY_CONTAINS(run.variants[0].sustained.value().notes.join(' '), "is restored");
    QVERIFY(run.variants[1].failed() && !run.variants[1].sustained);
    VERIFY_CONTAINS(run.variants[2].sustained.value().notes.join(' '), "printf");
    QCOMPARE(run.variants[2].output, "once\n");
  }

  void restoresWhatAKernelChangesBeforeEachSample_data() {
    QTest::addColumn<TimingMethod>("method");
    QTest::addColumn<CacheState>("cache");
    QTest::newRow("CUPTI, cold") << TimingMethod::Cupti << CacheState::Cold;
    QTest::newRow("CUPTI, warm") << TimingMethod::Cupti << CacheState::Warm;
    QTest::newRow("events, warm") << TimingMethod::Events << CacheState::Warm;
  }

  void restoresWhatAKernelChangesBeforeEachSample() {
    QFETCH(TimingMethod, method);
    QFETCH(CacheState, cache);
    const VariantResult result = lab_.runOne(R"(
      //> buffer int x[32] = 5
      //> launch k<<<1, 1>>>(x)
      __device__ int calls;
      __global__ void k(int* x) { assert(++x[3] == 6 && ++calls == 1); printf("once\n"); })",
                                             {.cache = cache, .method = method});
    VERIFY_VERDICT(result, Verdict::Unchecked);
    QCOMPARE(result.output, "once\n");
    QVERIFY(result.timing->finished && result.timing->microseconds.size() >= 3);
    QCOMPARE(result.timing->cache, cache);
    QCOMPARE(result.timing->method == method, result.timing->fallbackReason.isEmpty());
  }

  void timesEveryLaunchOfALongSequence() {
    // Each launch takes 20 µs by the GPU's own clock.
    constexpr int kLaunches = 300;
    const VariantResult result =
        lab_.runOne("//> buffer int x[1] = 0\n" +
                    QString("//> launch k<<<1, 1>>>(x)\n").repeated(kLaunches) + R"(
      __device__ long long now() { long long t; asm volatile("mov.u64 %0, %globaltimer;" : "=l"(t)); return t; }
      __global__ void k(int* x) { assert(++*x <= 300); for (auto t = now(); now() < t + 20000;) {} })");
    VERIFY_VERDICT(result, Verdict::Unchecked);
    QCOMPARE(result.timing->method, TimingMethod::Events);
    QVERIFY(result.timing->median() > 19 * kLaunches);
  }

  void aLargeOutputLeavesAWarmTimeAsItIs() {
    QString text = resource("data/timing/warm_with_large_output.cu");
    const auto median = [&] {
      return lab_.runOne(text, {.cache = CacheState::Warm}).timing.value().median();
    };
    const double large = median();
    text.replace("1 << 24", "256 * 256");
    QVERIFY(large < 1.15 * median());
  }

  void setsTheStackLimitAndPutsItBack() {
    const QString deep = R"(//> buffer int x[1]
      //> launch k<<<1, 1>>>(x, 400)
      //> expect x = 400
      __noinline__ __device__ int depth(int n) {
        volatile int frame[16];
        frame[n % 16] = 1;
        return n == 0 ? 0 : depth(n - 1) + frame[n % 16];
      }
      __global__ void k(int* x, int n) { *x = depth(n); })";
    const VariantResult roomy = lab_.runOne("//> stack 48 << 10\n" + deep);
    VERIFY_VERDICT(roomy, Verdict::Correct);
    QVERIFY(roomy.timing);
    const VariantResult usual = lab_.runOne(deep);
    VERIFY_VERDICT(usual, Verdict::Fault);
  }

  void timesWithEventsWhereCuptiIsMissing() {
    const Program program = *lab_.compile(test::exampleText("vector_add.cu")).program;
    const test::ScopedVariable nowhere("KERNELPAD_CUDA_PATH", "/no such folder");
    DeviceClient withoutCupti;
    const VariantResult result = awaitRun(withoutCupti, lab_.device, {program}).variants.first();
    VERIFY_VERDICT(result, Verdict::Correct);
    QCOMPARE(result.timing->method, TimingMethod::Events);
    QCOMPARE(result.timing->fallbackReason, "CUPTI was not found");
  }

  void guardBandsCatchACopyThatOverrunsBothBuffers() {
    const VariantResult result = lab_.runOne(R"(
      //> buffer char a[1001] = 1
      //> buffer char b[1001]
      //> launch k<<<1, 1024>>>(a, b)
      __global__ void k(char* a, char* b) { b[threadIdx.x] = a[threadIdx.x]; })");
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message,
                    "past the end of b, which has 1,001 elements: from b[1001] to");
  }

  void runsPtxForAnOlderTarget() {
    const Compilation compilation =
        lab_.compile("//> options -arch=compute_75\n" + test::exampleText("vector_add.cu"));
    if (!compilation.program) QSKIP("This driver cannot load this NVRTC's PTX for compute_75.");
    QVERIFY(compilation.program->kernels.contains(".target sm_75"));
    const VariantResult result =
        awaitRun(lab_.devices, lab_.device, {*compilation.program}).variants.first();
    VERIFY_VERDICT(result, Verdict::Correct);
  }

  void saysWhenOutputIsLost() {
    const VariantResult result = lab_.runOne(
        "//> launch k<<<768, 256>>>()\n__global__ void k() { printf(\"%d\\n\", threadIdx.x); }");
    const QString notes = result.notes.join(' ');
    QVERIFY2(notes.contains("output may be missing"),
             qPrintable(test::describe(result) + QString::number(result.output.count('\n'))));
    QVERIFY(!result.output.contains("kernelpad"));
    QVERIFY(!lab_.runOne(test::exampleText("hello.cu")).notes.join(' ').contains("missing"));
  }
};

KERNELPAD_SUITE(GpuTest)

}  // namespace kernelpad

#include "gpu_test.moc"
