#include "core/engine/gpu/ceiling_meter.h"

#include <QDateTime>
#include <QElapsedTimer>
#include <QScopeGuard>

#include "core/engine/device/own_launch.h"
#include "core/engine/gpu/gpu_module.h"
#include "core/hardware/arithmetic_units.h"
#include "core/model/statistics.h"

namespace kernelpad {
namespace {

constexpr qint64 kThreads = 256;
/// What a block of `copy` or `read` takes at a time.
constexpr qint64 kTileBytes = kThreads * 4 * 16;
constexpr qint64 kHostBytes = qint64{64} << 20;

using Work = std::function<Attempt<void>()>;

/// How a figure is sampled.
struct MeterEffort {
  double sampleSeconds;
  int samples;
};
/// The wait for a sample's first launch is a thousandth of it.
constexpr MeterEffort kThorough{0.02, 9};
/// For work that stays within the SMs, whose time hardly varies.
constexpr MeterEffort kBrief{0.003, 3};

class CeilingMeter {
 public:
  CeilingMeter(GpuContext& context, const DeviceInfo& gpu, Module& kernels, DeviceSpan scratch)
      : context_(context), gpu_(gpu), kernels_(kernels), scratch_(scratch) {}

  Ceilings found;

  Attempt<void> arithmetic() {
    KERNELPAD_TRY(multiplyAdds("fp32", found.fp32));
    // The last launch was of the same length as the timed ones.
    qint64 clocks[2] = {};
    KERNELPAD_TRY(
        context_.check(context_.api().memcpyDtoH(clocks, scratch_.address, sizeof clocks)));
    if (clocks[1] > 0)
      found.clockHertz = 1e9 * static_cast<double>(clocks[0]) / static_cast<double>(clocks[1]);
    return multiplyAdds("fp64", found.fp64);
  }

  Attempt<void> otherUnits() {
    KERNELPAD_TRY(reportingKernel("shared_loads", &Ceilings::shared));
    KERNELPAD_TRY(reportingKernel("int32", &Ceilings::int32));
    return reportingKernel("fp16", &Ceilings::fp16);
  }

  Attempt<void> tensorCores() {
    using C = Ceilings;
    const QByteArray family = gpu_.capability == kHopper ? "hopper_" : "tensor_";
    // A card may drop its clock for some tens of milliseconds when this load sets in. So each kind
    // has several turns, and keeps its best.
    constexpr int kTurns = 3;
    for (int turn = 0; turn < kTurns; ++turn) {
      for (const auto& [type, figure] : {std::pair{"tf32", &C::tensorTf32},
                                         {"fp16", &C::tensorFp16},
                                         {"bf16", &C::tensorBf16},
                                         {"fp8", &C::tensorFp8},
                                         {"int8", &C::tensorInt8},
                                         {"fp64", &C::tensorFp64}}) {
        KERNELPAD_TRY(reportingKernel(family + type, figure));
      }
    }
    return {};
  }

  Attempt<void> deviceMemory() {
    const qint64 half = scratch_.bytes / 2;
    const DeviceAddress low = scratch_.address;
    const DeviceAddress high = low + half;
    const qint64 tiles = scratch_.bytes / kTileBytes;
    KERNELPAD_TRY(launch("scramble", residentBlocks(), low, scratch_.bytes / 16)());
    KERNELPAD_TRY(
        keepBest(found.dram, scratch_.bytes, launch("read", tiles, low, unsigned(tiles), 1U)));
    KERNELPAD_TRY(keepBest(found.dram, scratch_.bytes, launch("copy", tiles / 2, low, high)));
    return keepBest(found.deviceCopy, scratch_.bytes, [&] {
      return context_.check(context_.api().memcpyDtoDAsync(high, low, half, nullptr));
    });
  }

  Attempt<void> cache() {
    if (!gpu_.l2Bytes) return {};
    // Large GPUs keep a line in both halves of L2, and need room beside it.
    const auto tiles = static_cast<unsigned>(
        std::max<qint64>(1, std::min(*gpu_.l2Bytes / 4, scratch_.bytes) / kTileBytes));
    constexpr unsigned kRounds = 256;
    return keepBest(found.l2, residentBlocks() * kRounds * kTileBytes,
                    launch("read", residentBlocks(), scratch_.address, tiles, kRounds));
  }

  Attempt<void> hostCopies() {
    const cuda::Driver& api = context_.api();
    const qint64 bytes = std::min(kHostBytes, scratch_.bytes);
    void* host = nullptr;
    KERNELPAD_TRY(context_.check(api.memHostAlloc(&host, bytes, 0)));
    const auto release = qScopeGuard([&] { api.memFreeHost(host); });
    KERNELPAD_TRY(keepBest(found.deviceToHost, bytes, [&] {
      return context_.check(api.memcpyDtoH(host, scratch_.address, bytes));
    }));
    return keepBest(found.hostToDevice, bytes,
                    [&] { return context_.check(api.memcpyHtoD(scratch_.address, host, bytes)); });
  }

  Attempt<void> latency() {
    const Launch empty{&kernels_, "empty"};
    return medianSeconds([&] { return GpuModule::enqueue(empty); }, 1, 501)
        .map([&](double seconds) { found.launchMicroseconds = seconds * 1e6; });
  }

 private:
  qint64 residentBlocks() const {
    return gpu_.multiprocessors.value_or(1) *
           gpu_.positive(Attribute::ThreadsPerSm).value_or(1024) / kThreads;
  }

  template <class... Arguments>
  Work launch(const QByteArray& symbol, qint64 blocks, const Arguments&... arguments) {
    return
        [launch = Launch{&kernels_, symbol, {blocks}, {kThreads}, 0, argumentsOf(arguments...)}] {
          return GpuModule::enqueue(launch);
        };
  }

  /// For one piece of work, by the host's clock around `repeats` of them.
  Attempt<double> medianSeconds(const Work& work, int repeats, int samples) {
    QList<double> seconds;
    while (seconds.size() < samples) {
      QElapsedTimer timer;
      timer.start();
      for (int repeat = 0; repeat < repeats; ++repeat) KERNELPAD_TRY(work());
      KERNELPAD_TRY(context_.synchronise());
      seconds.append(static_cast<double>(timer.nsecsElapsed()) / 1e9 / repeats);
    }
    return distributionOf(seconds).median;
  }

  Attempt<void> keepBest(Ceilings::Figure& figure, qint64 amount, const Work& work,
                         MeterEffort effort = kThorough) {
    const Attempt<double> once = medianSeconds(work, 1, 3);
    KERNELPAD_TRY(once);
    const auto repeats = static_cast<int>(std::clamp(effort.sampleSeconds / *once, 1.0, 1000.0));
    return medianSeconds(work, repeats, effort.samples).map([&](double seconds) {
      figure = std::max(figure.value_or(0), static_cast<double>(amount) / seconds);
    });
  }

  /// As many as make a launch last about one sample on any card. That is long enough for the clock
  /// to be counted, and far short of a display's watchdog.
  Attempt<unsigned> roundsFor(const std::function<Work(unsigned)>& withRounds, MeterEffort effort) {
    constexpr unsigned kTrialRounds = 16;
    return medianSeconds(withRounds(kTrialRounds), 1, 5).map([&](double seconds) {
      return static_cast<unsigned>(
          std::clamp(kTrialRounds * effort.sampleSeconds / seconds, 1.0, 1e5));
    });
  }

  Attempt<void> multiplyAdds(const char* symbol, Ceilings::Figure& figure) {
    const auto withRounds = [&](unsigned rounds) {
      return launch(symbol, residentBlocks(), scratch_.address, 0.999F, rounds);
    };
    const Attempt<unsigned> rounds = roundsFor(withRounds, kThorough);
    KERNELPAD_TRY(rounds);
    return keepBest(figure, residentBlocks() * kThreads * *rounds * 1024, withRounds(*rounds));
  }

  /// For a kernel that says how much it does. The figure stays absent if the compiler left it out.
  Attempt<void> reportingKernel(const QByteArray& symbol, Ceilings::Figure Ceilings::* figure) {
    if (!isMeasurable(figure, gpu_.capability) || !kernels_.kernel(symbol)) return {};
    // Its launch bounds let two blocks share an SM.
    const qint64 blocks = 2 * gpu_.multiprocessors.value_or(1);
    const auto withRounds = [&](unsigned rounds) {
      return launch(symbol, blocks, scratch_.address, 0U, rounds);
    };
    const Attempt<unsigned> rounds = roundsFor(withRounds, kBrief);
    KERNELPAD_TRY(rounds);
    qint64 eachRound = 0;
    KERNELPAD_TRY(
        context_.check(context_.api().memcpyDtoH(&eachRound, scratch_.address, sizeof eachRound)));
    return keepBest(found.*figure, blocks * kThreads * *rounds * eachRound, withRounds(*rounds),
                    kBrief);
  }

  GpuContext& context_;
  const DeviceInfo& gpu_;
  Module& kernels_;
  DeviceSpan scratch_;
};

}  // namespace

Attempt<Ceilings> measureCeilings(GpuContext& context, GpuMemory& memory, const DeviceInfo& gpu,
                                  const QByteArray& image,
                                  const std::function<void(const Ceilings&)>& progress) {
  const auto kernels = GpuModule::load(context, image);
  KERNELPAD_TRY(kernels);
  // With less than 16 times L2, the cache would flatter DRAM.
  const qint64 wanted = std::max(16 * gpu.l2Bytes.value_or(0),
                                 std::min(qint64{2} << 30, gpu.memoryBytes.value_or(0) / 8));
  const auto scratch = memory.allocate({(wanted / (2 * kTileBytes) + 1) * 2 * kTileBytes});
  KERNELPAD_TRY(scratch);

  using M = CeilingMeter;
  CeilingMeter meter(context, gpu, **kernels, (*scratch)->span());
  // A slow launch gives away another process's work, so that is looked for around every step.
  KERNELPAD_TRY(meter.latency());
  progress(meter.found);
  for (const auto step : {&M::deviceMemory, &M::cache, &M::hostCopies, &M::arithmetic,
                          &M::otherUnits, &M::tensorCores}) {
    KERNELPAD_TRY((meter.*step)());
    KERNELPAD_TRY(meter.latency());
    progress(meter.found);
  }
  meter.found.measuredAt = QDateTime::currentDateTimeUtc().toString(Qt::ISODate);
  return meter.found;
}

}  // namespace kernelpad
