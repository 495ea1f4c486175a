#include <QTest>

#include "core/jobs/await.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Work that is too large for the simulator, or that tries to get out of it.
class LimitsTest : public QObject {
  Q_OBJECT

  /// Days of work, so that no host is fast enough to put it near a limit.
  static constexpr const char* kHuge = R"(
//> let side = 1LL << 19
//> let n = side * side
//> buffer float x[256] = 1
//> launch k<<<n / 256, 256>>>(x)
__global__ void k(float* x) {
  float sum = 0;
  for (int k = 0; k < 256; ++k) sum += x[k];
  assert(sum == 256);
})";

  Lab lab_{"sim"};

 private slots:
  void namesTheLetToReduceLongBeforeTheLimit() {
    const VariantResult result = lab_.runOne(kHuge, {.timeLimitSeconds = 500});
    VERIFY_VERDICT(result, Verdict::Timeout);
    VERIFY_CONTAINS(result.faults.first().message, "too large for the simulator");
    VERIFY_CONTAINS(result.faults.first().message, "Reduce \"let side\"");
    QVERIFY(!result.profile);
  }

  void namesTheLetBehindABufferThatIsTooLarge() {
    const VariantResult result = lab_.runOne(
        "//> let n = 1 << 30\n//> buffer float x[n]\n//> launch k<<<n / 256, 256>>>()\n__global__ "
        "void k() {}");
    VERIFY_CONTAINS(describe(result), "no room for 4.00 GiB");
    VERIFY_CONTAINS(describe(result), "Reduce \"let n\"");
  }

  void givesNoSuchAdviceForAnEndlessLoop() {
    const VariantResult result = lab_.runOne(
        "//> let n = 1\n//> buffer int x[1] = 0\n//> launch k<<<n, 1>>>(x)\n"
        "__global__ void k(volatile int* x) { while (*x == 0) {} }");
    VERIFY_VERDICT(result, Verdict::Timeout);
    QVERIFY(!describe(result).contains("Reduce"));
  }

  void reportsProgressAndStops() {
    const RunResult result =
        awaitRun(lab_.devices, lab_.device,
                 {.program = *lab_.compile(kHuge).program, .settings = {.timeLimitSeconds = 86400}},
                 [&](const RunResult& step) {
                   if (step.stage == RunStage::Running && step.progress > 0) lab_.devices.stop();
                 });
    QCOMPARE(result.stage, RunStage::Stopped);
  }

  void containsAWildKernel_data() {
    QTest::addColumn<QString>("statement");
    for (const char* statement :
         {"*(int*)wild = 1", "x[0] = *(int*)wild", "x[wild] = 1", "atomicAdd(x + wild, 1)",
          "s[wild] = 1", "local[wild] = 1", "((int*)table)[wild % 2] = 1", "x[0] = table[wild]",
          "((void (*)())wild)()", "printf((char*)wild)", "printf(\"%s\", wild)",
          "x[0] = down(wild)", "memset(x, 0, wild)"})
      QTest::newRow(statement) << statement;
  }
  void containsAWildKernel() {
    QFETCH(QString, statement);
    const Compilation compilation = lab_.compile(R"(
//> buffer int x[4] = 0
//> buffer long long addresses[1] = randint(1LL << 20, 1LL << 47) * 4
//> launch k<<<1, 1>>>(x, addresses)
__constant__ int table[2];
__device__ __noinline__ int down(long long n) { return n == 0 ? 0 : down(n - 1) * down(n - 2) + 1; }
__global__ void k(int* x, long long* addresses) {
  __shared__ volatile int s[4];
  volatile int local[4];
  long long wild = *addresses;
)" + statement + ";\n}");
    QVERIFY(compilation.program);
    lab_.devices.open(lab_.device);
    for (quint64 seed = 0; seed < 8; ++seed) {
      const VariantResult result =
          awaitRun(lab_.devices, lab_.device,
                   {.program = *compilation.program, .settings = {.seed = seed}})
              .variants.first();
      VERIFY_VERDICT(result, Verdict::Fault);
      VERIFY_CONTAINS(result.faults.first().message, "Thread 0 of block 0");
    }
  }
};

KERNELPAD_SUITE(LimitsTest)

}  // namespace kernelpad::test

#include "limits_test.moc"
