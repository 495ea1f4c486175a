// Measures editing with heavy headers and in a long file, and prints one JSON object of
// milliseconds. It needs no GPU.

#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include "core/engine/cuda/nvrtc.h"
#include "core/model/statistics.h"
#include "tests/bench/stopwatch.h"
#include "tests/ui/window_driver.h"

namespace kernelpad::test {
namespace {

constexpr const char* kGroups = R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(float* x) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  x[threadIdx.x] = cg::reduce(warp, x[threadIdx.x] + %1, cg::plus<float>());
})";

constexpr const char* kCub = R"(#include <cub/block/block_reduce.cuh>
__global__ void k(float* x) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  x[threadIdx.x] = Reduce(storage).Sum(x[threadIdx.x] + %1);
})";

QJsonObject measureHeaders(const QString& source) {
  constexpr int kWarmUp = 2;
  QList<SkippedLibrary> skipped;
  const cuda::Nvrtc nvrtc = cuda::Nvrtc::findAll(skipped).first();
  QStringList options{"--gpu-architecture=sm_90"};
  for (const QString& folder : nvrtc.info().includeFolders)
    options.append("--include-path=" + folder);
  CompileClient compiler;
  QList<double> plain;
  QList<double> ours;
  for (int edit = 0; edit < kWarmUp + 9; ++edit) {
    const QString text = source.arg(edit);
    Stopwatch clock;
    if (nvrtc.compile({text.toUtf8(), "a.cu", options}).failure)
      qFatal("NVRTC refused the kernel.");
    plain.append(clock.milliseconds());
    clock = {};
    const QString lines = "\n//> buffer float x[256] = 1\n//> launch k<<<1, 256>>>(x)";
    if (!awaitCompile(compiler, {.name = "a.cu",
                                 .text = text + lines,
                                 .target = "sm_90",
                                 .goal = CompileGoal::Diagnostics})
             .ok())
      qFatal("The kernel did not compile.");
    ours.append(clock.milliseconds());
  }
  const double before = distributionOf(plain.mid(kWarmUp)).median;
  const double after = distributionOf(ours.mid(kWarmUp)).median;
  return {{"plain_nvrtc", before}, {"kernelpad", after}, {"times_faster", before / after}};
}

/// Of 20,000 lines: 100 kernels, and host functions between them.
QByteArray longFile() {
  QByteArray text;
  for (int part = 0; part < 1000; ++part) {
    text += (part % 10 == 0 ? "__global__ void k" : "void h") + QByteArray::number(part) +
            "(float* x, int n) {\n";
    text += QByteArray("  x[n] = x[n + 1] * 0.5f + n;  // the next value, halved\n").repeated(17) +
            "}\n\n";
  }
  return text;
}

QJsonObject measureLongFile() {
  const Folder folder;
  WindowDriver driver({folder.put("long.cu", longFile())});
  driver.document().moveCaretTo({10'002});
  QTest::qWait(500);
  StallMeter stalls;
  QList<double> keys;
  for (const QChar key : QString("x[threadIdx.x] = fmaxf(x[n], 1.0f); ").repeated(3)) {
    const Stopwatch clock;
    driver.type(key);
    driver.editor().viewport()->repaint();
    keys.append(clock.milliseconds());
    QTest::qWait(80);
  }
  driver.waitUntilIdle();
  if (!driver.document().compilation()->ok()) qFatal("The long file did not compile.");
  return {{"key_to_paint", distributionOf(keys).median},
          {"key_to_paint_worst", std::ranges::max(keys)},
          {"longest_ui_stall", stalls.longestMilliseconds()},
          {"compile", driver.document().compilation()->milliseconds}};
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  using namespace kernelpad::test;
  const TestApplication application(argc, argv);
  const QJsonObject figures{{"cooperative_groups", measureHeaders(kGroups)},
                            {"cub", measureHeaders(kCub)},
                            {"20000_lines", measureLongFile()}};
  std::fputs(QJsonDocument(figures).toJson().constData(), stdout);
  return 0;
}
