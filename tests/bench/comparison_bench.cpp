// comparison_bench [TRIALS] compares three kinds of kernel with a baseline on the first GPU: each
// unchanged, and with 3 % more or less time. It prints how often each verdict was given.

#include <QCoreApplication>
#include <QElapsedTimer>

#include <cstdio>

#include "core/model/statistics.h"
#include "tests/support/lab.h"

namespace kernelpad::test {
namespace {

/// In each, %1 is the time in hundredths of the baseline's. The short kernel's rounds allow for the
/// part of its time that is the launch.
constexpr std::pair<const char*, const char*> kCompared[] = {
    {"Memory", R"(//> let most = 103 << 17
//> buffer float x[most] = 1
//> buffer float y[most] = 0
//> launch k<<<%1 << 9, 256>>>(x, y)
__global__ void k(const float* x, float* y) { int i = blockIdx.x * 256 + threadIdx.x; y[i] = 2 * x[i]; })"},
    {"Arithmetic", R"(//> buffer float x[1 << 20] = 1
//> launch k<<<4096, 256>>>(x, %1 * 160)
__global__ void k(float* x, int rounds) {
  float v = x[blockIdx.x * 256 + threadIdx.x];
  for (int r = 0; r < rounds; ++r) v = v * 0.999f + 0.001f;
  x[blockIdx.x * 256 + threadIdx.x] = v;
})"},
    {"Short", R"(//> buffer float x[256] = 1
//> launch k<<<1, 256>>>(x, %1 * 80 - 1600)
__global__ void k(float* x, int rounds) {
  float v = x[threadIdx.x];
  for (int r = 0; r < rounds; ++r) v = v * 0.999f + 0.001f;
  x[threadIdx.x] = v;
})"}};

void countVerdicts(Lab& lab, const char* name, const QString& text, int trials) {
  const Baseline baseline{*lab.compile(text.arg(100)).program, {"default"}};
  for (const int work : {100, 103, 97}) {
    const RunRequest request{.program = *lab.compile(text.arg(work)).program, .baseline = baseline};
    std::array<int, 3> verdicts{};
    QList<double> ratios;
    QList<double> times;
    QElapsedTimer timer;
    timer.start();
    for (int trial = 0; trial < trials; ++trial) {
      const Comparison found =
          awaitRun(lab.devices, lab.device, request).variants.first().comparison.value();
      if (!found.failure.isEmpty()) qFatal("%s", qPrintable(found.failure));
      ++verdicts.at(static_cast<size_t>(found.change));
      ratios.append(found.ratio);
      times.append(found.baselineMicroseconds);
    }
    std::printf(
        "%-10s %7.1f us, time %3d %%: unclear %3d, faster %3d, slower %3d; median ratio %.4f; %lld "
        "ms a run\n",
        name, distributionOf(times).median, work, verdicts[0], verdicts[1], verdicts[2],
        distributionOf(ratios).median, timer.elapsed() / trials);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  kernelpad::test::Lab lab("0");
  if (!lab.available()) qFatal("This machine has no GPU.");
  for (const auto& [name, text] : kernelpad::test::kCompared)
    kernelpad::test::countVerdicts(lab, name, text,
                                   QCoreApplication::arguments().value(1, "100").toInt());
  return 0;
}
