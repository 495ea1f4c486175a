#include "core/engine/gpu/gpu_device.h"

#include <QRegularExpression>
#include <QSet>

#include "core/engine/gpu/called_library.h"
#include "core/engine/gpu/ceiling_meter.h"
#include "core/engine/gpu/gpu_counter_reader.h"
#include "core/engine/gpu/gpu_module.h"
#include "core/engine/gpu/gpu_sampler.h"
#include "core/engine/gpu/stream_capture.h"
#include "resources/device/layout.h"

namespace kernelpad {
namespace {

constexpr qint64 kCapturedBytes = qint64{2} << 20;

/// The driver writes a line for each thread: the first in the launch's order is the one to show.
void explainAssert(Fault& fault, const QByteArray& errors, const QString& sourceName) {
  static const QRegularExpression pattern(
      R"(^(.*?):(\d+): .* block: \[(\d+),(\d+),(\d+)\], thread: \[(\d+),(\d+),(\d+)\] Assertion `(.*)` failed)",
      QRegularExpression::MultilineOption);
  const auto order = [](const QRegularExpressionMatch& match) {
    std::array<qint64, 6> key{};
    std::ranges::transform(std::array{5, 4, 3, 8, 7, 6}, key.begin(),
                           [&](int group) { return match.captured(group).toLongLong(); });
    return key;
  };
  std::optional<QRegularExpressionMatch> first;
  for (const QRegularExpressionMatch& match : pattern.globalMatch(QString::fromUtf8(errors))) {
    if (!first || order(match) < order(*first)) first = match;
  }
  if (!first) return;
  const QStringList part = first->capturedTexts();
  if (part[1] == sourceName) {
    fault.line = part[2].toInt();
  } else {
    fault.inHeader = {part[1], part[2].toInt()};
  }
  fault.message = QString("assert(%1) failed in block (%2), thread (%3).")
                      .arg(part[9], part.mid(3, 3).join(", "), part.mid(6, 3).join(", "));
}

/// The output still has its marks.
bool mayHaveLostOutput(const QList<Launch>& launches, const Observation& observation) {
  qsizetype watched = 0;
  double mostThreads = 0;
  for (const Launch& launch : launches) {
    if (launch.outputWatch == nullptr) continue;
    ++watched;
    double threads = 1;
    for (const Extent& extent : {launch.grid, launch.block})
      threads *= static_cast<double>(extent.x * extent.y * extent.z);
    mostThreads = std::max(mostThreads, threads);
  }
  if (observation.faults.isEmpty() && observation.output.count(KERNELPAD_OUTPUT_MARK) < 2 * watched)
    return true;
  // The driver may empty the buffer between a mark and the kernel, and an overflow may then leave
  // any number of lines. So whole marks prove nothing if there is a byte for each call that fits,
  // or a thread for each and more than a little output.
  constexpr qsizetype kLittleBytes = 4096;
  return observation.output.size() >=
         (mostThreads >= kMostPrintfCalls ? kLittleBytes : kMostPrintfCalls);
}

class GpuDevice final : public Gpu {
 public:
  GpuDevice(GpuContext context, DeviceInfo info)
      : context_(std::move(context)), info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }
  Sampler* sampler() override { return &sampler_; }
  CounterReader* counters() override { return &counters_; }
  bool usable() const override { return context_.usable(); }
  bool worn() const override { return context_.worn(); }

  std::unique_ptr<CalledModule> takeCalls(const CallSetting& setting) override {
    return std::make_unique<CalledLibrary>(context_, setting);
  }

  Attempt<std::unique_ptr<Module>> load(const QByteArray& image,
                                        const QString& sourceName) override {
    sourceName_ = sourceName;
    // The stacks of an earlier run may hold much of the GPU's memory.
    KERNELPAD_TRY(context_.keepStackLimit(0));
    return GpuModule::load(context_, image);
  }

  Attempt<std::unique_ptr<Allocation>> allocate(const AllocationRequest& request) override {
    return memory_.allocate(request);
  }

  Attempt<void> upload(DeviceAddress to, const QByteArray& bytes) override {
    return finish(
        context_.api().memcpyHtoD(to, bytes.constData(), static_cast<size_t>(bytes.size())));
  }

  Attempt<QByteArray> download(DeviceSpan from) override {
    QByteArray bytes(from.bytes, Qt::Uninitialized);
    KERNELPAD_TRY(context_.check(
        context_.api().memcpyDtoH(bytes.data(), from.address, static_cast<size_t>(from.bytes))));
    return bytes;
  }

  Attempt<void> copy(DeviceAddress to, DeviceSpan from) override {
    return finish(
        context_.api().memcpyDtoDAsync(to, from.address, static_cast<size_t>(from.bytes), nullptr));
  }

  Attempt<void> poison(DeviceSpan span, quint16 pattern) override {
    const auto bytes = static_cast<size_t>(span.bytes);
    if (bytes % 2 == 1) {
      KERNELPAD_TRY(
          context_.check(context_.api().memsetD8(span.address + bytes - 1, pattern & 0xFF, 1)));
    }
    return finish(context_.api().memsetD16(span.address, pattern, bytes / 2));
  }

  Attempt<std::unique_ptr<View>> makeView(const ViewRequest& request) override {
    return views_.make(request);
  }

  Attempt<void> execute(const Launch& launch, const Pacing& /*pacing*/) override {
    // The user's expressions run in these kernels, and may print or assert.
    const StreamCapture droppedOutput(stdout);
    KERNELPAD_TRY(enqueue(Schedule::of({launch}).loads));
    StreamCapture errors(stderr);
    return run(launch, errors);
  }

  Observation observe(const Workload& workload, const Pacing& /*pacing*/) override {
    const QList<Launch> launches = workload.launches();
    Observation observation;
    StreamCapture output(stdout);
    StreamCapture errors(stderr);
    // Set each time, because the driver raises the limit for a large frame and leaves it there.
    const Schedule schedule = Schedule::of(launches);
    const Attempt<void> ran =
        context_.limitStack(workload.stackBytes())
            .and_then([&] { return memory_.armGuards(); })
            .and_then([&] { return enqueue(schedule.loads); })
            .and_then([&] { return runWatched(schedule.commands, errors, observation); });
    if (!ran) observation.faults.append(ran.error());
    if (usable() && !schedule.stores.empty()) {
      const Attempt<void> stored =
          enqueue(schedule.stores).and_then([&] { return context_.synchronise(); });
      if (!stored) observation.faults.append(stored.error());
    }
    observation.output = output.text(kCapturedBytes);
    observation.outputLost = mayHaveLostOutput(launches, observation);
    observation.output.replace(KERNELPAD_OUTPUT_MARK, "");
    if (workload.hasCalls()) observation.output += errors.text(kCapturedBytes);
    return observation;
  }

  Attempt<DriverOccupancy> occupancy(const OccupancyQuestion& question) override {
    return GpuModule::load(context_, question.image)
        .and_then([&](const std::unique_ptr<Module>& module) {
          return static_cast<GpuModule&>(*module).occupancy(
              question.symbol, question.dynamicSharedBytes, info_.limits);
        });
  }

  Attempt<Ceilings> ceilings(const QByteArray& image,
                             const std::function<void(const Ceilings&)>& progress) override {
    KERNELPAD_TRY(context_.keepStackLimit(0));
    return measureCeilings(context_, memory_, info_, image, progress);
  }

 private:
  Attempt<void> finish(int code) {
    KERNELPAD_TRY(context_.check(code));
    return context_.synchronise();
  }

  /// A launch empties the printf buffer of what earlier kernels have written. The gate keeps the
  /// first mark in there, to be overwritten if the kernel writes too much.
  Attempt<void> enqueueBetweenMarks(const Launch& launch) {
    const Launch mark{launch.outputWatch, "kernelpad_mark_output"};
    KERNELPAD_TRY(mark.module->kernel(mark.symbol));
    return gate_.holdFor(*mark.module, [&]() -> Attempt<void> {
      for (const Launch* each : {&mark, &launch, &mark}) KERNELPAD_TRY(GpuModule::enqueue(*each));
      return {};
    });
  }

  /// Stops at the first fault, and names its launch. Stray writes go into the observation.
  Attempt<void> runWatched(const std::vector<GpuCommand>& commands, StreamCapture& errors,
                           Observation& observation) {
    // Reading the guard bands takes longer than a small kernel. So in a long loop they are read
    // after a line's first turns, and then only now and then.
    constexpr qsizetype kAlwaysWatched = 16;
    constexpr qsizetype kMostUnwatched = 256;
    QHash<const ProgramLaunch*, qsizetype> turns;
    QSet<const ProgramLaunch*> suspects;
    qsizetype unwatched = 0;
    for (const GpuCommand& command : commands) {
      const auto* launch = std::get_if<Launch>(&command);
      if (launch == nullptr) {
        KERNELPAD_TRY(enqueue({&command, 1}));
        continue;
      }
      observation.failedLaunch = launch->declared;
      KERNELPAD_TRY(run(*launch, errors));
      suspects.insert(launch->declared);
      if (++turns[launch->declared] > kAlwaysWatched && ++unwatched < kMostUnwatched &&
          &command != &commands.back())
        continue;
      const Attempt<QList<Fault>> strays = memory_.strayWrites();
      KERNELPAD_TRY(strays);
      observation.faults = *strays;
      if (!strays->isEmpty() && suspects.size() == 1) return {};
      if (!strays->isEmpty()) break;
      suspects.clear();
      unwatched = 0;
    }
    observation.failedLaunch = nullptr;
    for (Fault& stray : observation.faults)
      stray.message.prepend("A launch of the loop went astray. ");
    return {};
  }

  Attempt<void> run(const Launch& launch, StreamCapture& errors) {
    Attempt<void> ran;
    if (launch.isCall()) {
      ran = CalledLibrary::of(launch).run(launch);
    } else {
      ran =
          launch.outputWatch != nullptr ? enqueueBetweenMarks(launch) : GpuModule::enqueue(launch);
    }
    if (ran) ran = context_.synchronise();
    if (!ran && ran.error().kind == Fault::Kind::Assert) {
      explainAssert(ran.error(), errors.text(kCapturedBytes), sourceName_);
    }
    return ran;
  }

  GpuContext context_;
  DeviceInfo info_;
  GpuMemory memory_{context_};
  GpuViewMaker views_{context_};
  Gate gate_{context_};
  GpuSampler sampler_{context_, memory_, gate_, info_};
  GpuCounterReader counters_{context_, sampler_, info_};
  /// Of the module loaded last.
  QString sourceName_;
};

}  // namespace

Result<std::unique_ptr<Gpu>> openGpu(const StartedDriver& driver, const QString& id) {
  if (driver.survey.problem) return tl::unexpected(*driver.survey.problem);
  const auto info = std::ranges::find(driver.survey.gpus, id, &DeviceInfo::id);
  if (info == driver.survey.gpus.end())
    return machineProblem(QString("GPU %1 is no longer there.").arg(id));
  const Result<GpuContext> context = GpuContext::open(*driver.api, *info);
  KERNELPAD_TRY(context);
  return std::make_unique<GpuDevice>(*context, *info);
}

}  // namespace kernelpad
