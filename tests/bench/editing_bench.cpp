// Measures editing with heavy headers and in a long file, and prints one JSON object of
// milliseconds. It needs no GPU.

#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include "core/engine/cuda/nvrtc.h"
#include "core/model/statistics.h"
#include "tests/bench/stopwatch.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/assistant.h"
#include "ui/editor/language_service.h"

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

QJsonObject measureTyping(const QByteArray& text, ui::TextPosition place, bool withClangd) {
  const ScopedVariable clangd("KERNELPAD_CLANGD", withClangd ? "" : "none");
  const Folder folder;
  WindowDriver driver({folder.put("typed.cu", text)});
  driver.document().moveCaretTo(place);
  driver.type(" ");
  QTest::qWait(6000);
  if (withClangd && driver.state<ui::LanguageService>().client().processId() == 0)
    qFatal("clangd is not running.");
  StallMeter stalls;
  QList<double> keys;
  for (const QChar key : QString("x[threadIdx.x] = fmaxf(x[1], 1.0f); ").repeated(3)) {
    const Stopwatch clock;
    driver.type(key);
    driver.editor().viewport()->repaint();
    keys.append(clock.milliseconds());
    QTest::qWait(80);
  }
  driver.waitUntilIdle();
  if (!driver.document().compilation()->ok()) qFatal("The typed file did not compile.");
  return {{"key_to_paint", distributionOf(keys).median},
          {"key_to_paint_worst", std::ranges::max(keys)},
          {"longest_ui_stall", stalls.longestMilliseconds()},
          {"compile", driver.document().compilation()->milliseconds}};
}

/// From the key "." to the list, with a compile under way as it is while typing.
QJsonObject measureCompletion() {
  const ScopedVariable clangd("KERNELPAD_CLANGD", "");
  const Folder folder;
  WindowDriver driver({folder.put("groups.cu", QString(kGroups).arg(0).toUtf8())});
  driver.document().moveCaretTo({6, 3});
  QList<double> times;
  for (int turn = 0; turn < 21; ++turn) {
    for (const QChar key : QString("warp")) {
      driver.type(key);
      QTest::qWait(80);
    }
    const Stopwatch clock;
    driver.type(".");
    // Only clangd knows this member.
    if (!WindowDriver::waitFor(
            [&] { return driver.editor().assistant().completions().contains("match_any"); }) ||
        !driver.editor().isListActive())
      qFatal("clangd did not complete.");
    times.append(clock.milliseconds());
    driver.type("sync(); ");
    QTest::qWait(300);
  }
  const double first = times.takeFirst();
  return {{"first", first},
          {"median", distributionOf(times).median},
          {"worst", std::ranges::max(times)}};
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  using namespace kernelpad::test;
  const TestApplication application(argc, argv);
  const QByteArray groups = QString(kGroups).arg(0).toUtf8();
  const QJsonObject figures{{"cooperative_groups", measureHeaders(kGroups)},
                            {"cub", measureHeaders(kCub)},
                            {"tile_members", measureCompletion()},
                            {"20000_lines", measureTyping(longFile(), {10'002}, false)},
                            {"20000_lines_with_clangd", measureTyping(longFile(), {10'002}, true)},
                            {"groups", measureTyping(groups, {6, 3}, false)},
                            {"groups_with_clangd", measureTyping(groups, {6, 3}, true)}};
  std::fputs(QJsonDocument(figures).toJson().constData(), stdout);
  return 0;
}
