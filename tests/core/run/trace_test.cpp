#include <QTest>

#include "core/jobs/simulated_rerun.h"
#include "core/report/warp_text.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

constexpr const char* kReversal = R"(//> buffer int x[2][48] = -i
//> buffer int y[2][48]
//> launch k<<<1, 48>>>(x, y)
//> launch k<<<2, 48>>>(x, y)
__global__ void k(const int* x, int* y) {
  __shared__ int s[48];
  int t = threadIdx.x, i = blockIdx.x * 48 + t;
  int value = x[i];
  s[t] = value;
  __syncthreads();
  int last = s[47];
  y[i] = last;
})";

constexpr const char* kLongLoop = R"(//> buffer int x[1] = 0
//> launch k<<<1, 1>>>(x, 30000)
__global__ void k(volatile int* x, int n) { for (int i = 0; i < n; ++i) *x = i; })";

constexpr const char* kFaultFrame = R"(//> buffer int y[128] = 0
//> launch k<<<2, 64>>>(y)
__global__ void k(int* y) {
  __shared__ int s[64];
  int i = blockIdx.x * 64 + threadIdx.x;
  s[threadIdx.x] = i;
  %1
})";

class TraceTest : public QObject {
  Q_OBJECT

  using Seek = TraceQuery::Seek;

  test::Lab lab_{"sim"};

  WarpTrace trace(const RunResult& run, TraceQuery query) {
    query.variant = "default";
    return await<Result<WarpTrace>>([&](const auto& done) { lab_.devices.trace(run, query, done); })
        .value();
  }

  static const WarpStep& soughtIn(const WarpTrace& trace) {
    return trace.steps.at(trace.sought - trace.first);
  }

 private slots:
  void runsAGpusFileAgainAtTheSimulatorsSize() {
    const auto rerun = [&](const QByteArray& kernel) {
      CompileRequest source{
          "a.cu", "//> buffer int y[simulated ? 4 : 64] = 0\n//> launch k<<<1, 1>>>(y)\n" + kernel};
      source.goal = CompileGoal::Program;
      return await<Result<RunResult>>([&](const auto& done) {
        rerunInSimulator(lab_.compiler, lab_.devices, source, {}, [] { return true; }, done);
      });
    };
    const RunResult run = rerun("__global__ void k(int* y) { *y = 1; }").value();
    QVERIFY(run.device.simulated && !run.request.secondPass);
    QCOMPARE(run.buffers.value(0).dimensions, QList<qint64>{4});
    const Result<RunResult> broken = rerun("nonsense");
    QVERIFY(!broken);
    VERIFY_CONTAINS(broken.error().message, "It does not compile for the simulator.");
  }

  void followsAWarpThroughSharedMemoryAndABarrier() {
    const RunResult run = lab_.run(kReversal);
    const ArrayTypes types(run.buffers, {"a.cu", kReversal});
    const WarpStep store =
        soughtIn(trace(run, {.place = {1, 1, 0, 1}, .seek = Seek::Line, .line = 9}));
    QCOMPARE(store.active, 0xFFFFU);
    QCOMPARE(types.nameOf(*store.access, store.access->lanes[2]) + '=' +
                 types.valueOf(*store.access, store.access->lanes[2]),
             "s[34]=-82");
    QCOMPARE(store.sharedWritten.count('\1'), 48 * 4);

    const WarpTrace barrier = trace(run, {.place = {1, 1, 0, 0}, .seek = Seek::Barrier});
    QCOMPARE(soughtIn(barrier).warps, (QList{WarpState::AtBarrier, WarpState::Running}));
    QCOMPARE(phrases::narration(soughtIn(barrier), nullptr),
             "It waits at the barrier for 1 more warp.");
    QVERIFY(
        !trace(run, {.place = barrier.place, .seek = Seek::Barrier, .step = barrier.sought}).found);
    const WarpStep broadcast =
        soughtIn(trace(run, {.place = barrier.place, .seek = Seek::Line, .line = 11}));
    QCOMPARE(
        phrases::cost(*broadcast.access),
        "Loads shared s: 1 wavefront, with no bank conflict. One word is broadcast to 32 lanes.");
  }

  void findsTheLastWriter() {
    const RunResult run = lab_.run(kReversal);
    const WarpTrace found = trace(run, {.seek = Seek::Writer, .buffer = "y", .element = 48 + 40});
    QVERIFY(found.place.launch == 1 && found.place.block == 1 && found.place.warp == 1 &&
            found.writer == 8);
    QCOMPARE(soughtIn(found).line, 12);
    QCOMPARE(trace(run, {.seek = Seek::Writer, .buffer = "y", .element = 3}).place.launch, 1);
    QVERIFY(!trace(run, {.seek = Seek::Writer, .buffer = "x"}).writer);
  }

  void keepsOnlyTheStepsAroundTheOneSought() {
    const RunResult run = lab_.run(kLongLoop);
    const WarpTrace far = trace(run, {.place = {0, 0, 0, 0}, .step = 15'000});
    QVERIFY(far.total > 20'000 && far.sought == 15'000 && far.steps.size() < 300);
    const WarpTrace near = trace(run, {.place = far.place, .step = 15'100});
    QCOMPARE(near.steps[15'000 - near.first].access->lanes[0].value,
             soughtIn(far).access->lanes[0].value);
  }

  void opensEachKindOfFaultAtItsStep_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<qint64>("warp");
    QTest::newRow("overrun") << "y[i + 30] = 1;" << qint64{1};
    QTest::newRow("race") << "if (i == 100) y[i] = s[0];" << qint64{1};
    QTest::newRow("deadlock") << "if (i == 70) __syncwarp(3 << 6); else __syncthreads();"
                              << qint64{0};
  }

  void opensEachKindOfFaultAtItsStep() {
    QFETCH(QString, body);
    QFETCH(qint64, warp);
    const RunResult run = lab_.run(QString(kFaultFrame).arg(body));
    const Fault fault = run.variants.first().faults.first();
    const WarpTrace found = trace(run, {.place = fault.instant.value(), .seek = Seek::Instant});
    QVERIFY(found.place.block == 1 && found.place.warp == warp);
    QCOMPARE(soughtIn(found).line, 7);
  }
};

KERNELPAD_SUITE(TraceTest)

}  // namespace kernelpad

#include "trace_test.moc"
