// Measures the simulator with every check and count on, and prints one JSON object.
// `simulator_bench THREADS` limits it to that many; it uses all cores otherwise.

#include <QCoreApplication>
#include <QJsonDocument>
#include <QJsonObject>

#include <cstdio>

#include "core/engine/compile/compiler.h"
#include "core/engine/device/own_launch.h"
#include "core/engine/sim/sim_device.h"
#include "core/model/statistics.h"
#include "tests/bench/stopwatch.h"

namespace kernelpad::test {
namespace {

constexpr int kSide = 256;
constexpr int kTile = 16;
constexpr int kLength = 1 << 22;

constexpr const char* kKernels = R"(
extern "C" __global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
extern "C" __global__ void naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
extern "C" __global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float as[16][16], bs[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    as[ty][tx] = a[row * n + start + tx];
    bs[ty][tx] = b[(start + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
})";

double medianMilliseconds(const std::function<void()>& work) {
  QList<double> times;
  for (int repeat = 0; repeat < 9; ++repeat) {
    const Stopwatch clock;
    work();
    times.append(clock.milliseconds());
  }
  return distributionOf(times).median;
}

[[gnu::noinline]] void multiply(const float* a, const float* b, float* c, qsizetype n) {
  for (qsizetype row = 0; row < n; ++row) {
    for (qsizetype column = 0; column < n; ++column) {
      float sum = 0;
      for (qsizetype k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
  }
}

QJsonObject measure(int threads) {
  std::vector<float> values(kLength);
  for (size_t at = 0; at < values.size(); ++at) values[at] = static_cast<float>(at % 7);
  const QByteArray bytes(reinterpret_cast<const char*>(values.data()), qsizetype{4} * kLength);

  const std::unique_ptr<Device> device = makeSimulator(threads);
  const auto module =
      device
          ->load(Compiler().compile({.name = "a.cu", .text = kKernels, .target = "compute_80"}).ptx,
                 "a.cu")
          .value();
  std::vector<std::unique_ptr<Allocation>> buffers;
  QList<Argument> addresses;
  for (const char* name : {"a", "b", "c"}) {
    const DeviceAddress address =
        buffers.emplace_back(device->allocate({bytes.size(), name, 4}).value())->span().address;
    if (!device->upload(address, bytes)) qFatal("The upload failed.");
    addresses.append(Argument::of(address));
  }
  const auto simulate = [&](const char* symbol, Extent grid, Extent block, int n) {
    return medianMilliseconds([&] {
      const Launch launch{module.get(), symbol, grid, block, 0, addresses + argumentsOf(n)};
      const Observation seen = device->observe({{launch}}, {});
      if (!seen.faults.isEmpty() || !seen.profile) qFatal("%s failed", symbol);
    });
  };
  const double add = simulate("add", {kLength / 256}, {256}, kLength);
  const double naive = simulate("naive", {kSide / kTile, kSide / kTile}, {kTile, kTile}, kSide);
  const double tiled = simulate("tiled", {kSide / kTile, kSide / kTile}, {kTile, kTile}, kSide);

  std::vector<float> product(size_t{kSide} * kSide);
  const double scalar = medianMilliseconds(
      [&] { multiply(values.data(), values.data(), product.data(), qsizetype{kSide}); });
  const QByteArray simulated = device->download(buffers.back()->span()).value();
  if (!std::equal(product.begin(), product.end(),
                  reinterpret_cast<const float*>(simulated.constData())))
    qFatal("The products differ.");
  return {{"vector_add_threads_per_second", kLength / add * 1000},
          {"naive_product_ms", naive},
          {"tiled_product_ms", tiled},
          {"scalar_product_ms", scalar},
          {"tiled_over_scalar", tiled / scalar}};
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) try {
  const QCoreApplication application(argc, argv);
  const int threads = QCoreApplication::arguments().value(1).toInt();
  std::fputs(QJsonDocument(kernelpad::test::measure(threads)).toJson().constData(), stdout);
  return 0;
} catch (const std::exception& error) {
  qFatal("%s", error.what());
}
