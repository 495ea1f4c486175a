#include "core/engine/debugger/debug_subject.h"

#include "core/engine/debugger/debug_session.h"
#include "core/engine/execute/runner.h"
#include "core/engine/sim/plan/image.h"
#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/sim_device.h"
#include "core/engine/sim/sim_module.h"

namespace kernelpad {
namespace {

/// Of a run's time limit, since unoptimised code is several times slower.
constexpr double kDebugTimeFactor = 3;

bool usesHeap(const sim::Kernel& kernel) {
  const auto uses = [](const sim::Function* function) {
    return function != nullptr &&
           std::ranges::any_of(function->code, [](const sim::Instruction& instruction) {
             return instruction.action == sim::Action::Allocate ||
                    instruction.action == sim::Action::Free;
           });
  };
  return uses(kernel.entry) || std::ranges::any_of(kernel.functions, uses);
}

}  // namespace

/// One build of a kernel file, in a simulator of its own.
class ReplayedBuild {
 public:
  ReplayedBuild(const DebuggedRun& subject, const QByteArray& kernels)
      : runner_(
            *device_, requestFor(subject.run, kernels), [](const RunUpdate&) {},
            [] { return false; }) {
    Attempt<QList<Launch>> all = runner_.rewind(subject.variant);
    if (!all) throw sim::Unanswered{{Problem::Cause::UserCode, all.error().message}};
    if (all->isEmpty())
      throw sim::Unanswered{{Problem::Cause::UserCode, "This variant launches no kernel."}};
    if (subject.lastLaunch)
      all->resize(std::clamp<qint64>(*subject.lastLaunch + 1, 1, all->size()));
    const auto& module = static_cast<const sim::SimModule&>(*all->first().module);
    map_.emplace(module.program(), subject.name);
    std::vector<sim::ReplayedLaunch> launches;
    for (const Launch& launch : std::as_const(*all))
      launches.push_back({launch, launch.declared->kernel, &*map_});
    launches.front().before = std::make_shared<sim::MemoryImage>(module.memory(), nullptr);
    replay_.emplace(module.memory(), std::move(launches),
                    kDebugTimeFactor * subject.run.settings.timeLimitSeconds);
  }

  sim::Replay& replay() { return *replay_; }

  sim::DebugSession::Element elementOf(const QString& name, qint64 index) {
    for (const Buffer& buffer : runner_.buffers()) {
      if (buffer.declared.name != name || index < 0 || index >= buffer.count) continue;
      const qint64 bytes = buffer.shape.element.bytes;
      return {BufferCheck{name, buffer.info().dimensions}.elementName(index),
              {buffer.live->span().address + index * bytes, bytes}};
    }
    return {name};
  }

 private:
  static RunRequest requestFor(RunRequest request, const QByteArray& kernels) {
    request.program.kernels = kernels;
    request.depth = RunDepth::Launched;
    return request;
  }

  std::unique_ptr<Device> device_ = makeSimulator();
  Runner runner_;
  std::optional<sim::SourceMap> map_;
  std::optional<sim::Replay> replay_;
};

class DebugSubject::Experiment {
 public:
  explicit Experiment(const DebuggedRun& subject)
      : run_(subject.run.id),
        variant_(subject.variant),
        kernels_(subject.kernels),
        optimised_(subject, subject.run.program.kernels),
        debug_(kernels_.isEmpty() ? nullptr : std::make_unique<ReplayedBuild>(subject, kernels_)),
        session_(followed().replay(), &optimised_.replay()) {}

  bool isOf(const DebuggedRun& subject) const {
    return run_ == subject.run.id && variant_ == subject.variant && kernels_ == subject.kernels;
  }

  Result<DebugView> answer(const DebugQuery& query) {
    return session_.answer(query, followed().elementOf(query.move.buffer, query.move.element));
  }

 private:
  ReplayedBuild& followed() { return debug_ ? *debug_ : optimised_; }

  quint64 run_;
  QString variant_;
  QByteArray kernels_;
  ReplayedBuild optimised_;
  std::unique_ptr<ReplayedBuild> debug_;
  sim::DebugSession session_;
};

/// Each launch has all of memory as it found it, so the program itself is not needed again.
class DebugSubject::Recording {
 public:
  explicit Recording(const ProgramRun& run)
      : modules_(run.executable.modules), limitSeconds_(run.settings.timeLimitSeconds) {}

  bool add(const Launch& launch, const QString& name, const QString& file) try {
    constexpr quint64 kMostRecordedBytes = quint64{1} << 30;
    const auto& own = static_cast<const sim::SimModule&>(*launch.module);
    Code& code = codeOf(own, file);
    sim::ReplayedLaunch replayed{
        launch, name, &*code.map,
        std::make_shared<sim::MemoryImage>(
            own.memory(), launches_.empty() ? nullptr : launches_.back().before.get())};
    replayed.launch.module = &code.module;
    for (const View*& view : replayed.launch.views)
      view = &images_.emplace_back(static_cast<const sim::Image&>(*view));
    if (usesHeap(**code.module.find(launch.symbol)))
      replayed.refusal = "The debugger cannot follow a program whose kernels call malloc or new.";
    bytes_ += replayed.before->ownBytes();
    launches_.push_back(std::move(replayed));
    return bytes_ < kMostRecordedBytes && std::ssize(launches_) < Execution::kMostEvents;
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const sim::ptx::SyntaxError&) {
    return false;
  }

  Result<DebugView> answer(const DebugQuery& query) {
    if (!session_)
      session_.emplace(replay_.emplace(memory_, std::move(launches_), limitSeconds_), nullptr);
    return session_->answer(query);
  }

 private:
  struct Code {
    Code(sim::GlobalMemory& memory, const DeviceModule& source)
        : module(memory, std::string_view(source.ptx.constData(), source.ptx.size()), source.file) {
    }

    sim::SimModule module;
    std::optional<sim::SourceMap> map;
  };

  Code& codeOf(const sim::SimModule& own, const QString& file) {
    const auto [entry, added] =
        code_.try_emplace(file, memory_, *std::ranges::find(modules_, file, &DeviceModule::file));
    Code& code = entry->second;
    if (added) code.module.shareVariablesOf(own);
    if (!code.map) code.map.emplace(code.module.program(), file);
    return code;
  }

  QList<DeviceModule> modules_;
  double limitSeconds_;
  sim::GlobalMemory memory_{~quint64{0}};
  std::map<QString, Code> code_;
  std::deque<sim::Image> images_;
  std::vector<sim::ReplayedLaunch> launches_;
  quint64 bytes_ = 0;
  std::optional<sim::Replay> replay_;
  std::optional<sim::DebugSession> session_;
};

DebugSubject::DebugSubject() = default;
DebugSubject::~DebugSubject() = default;

DebugSubject::Recorder DebugSubject::record(const ProgramRun& run) {
  experiment_.reset();
  recording_ = std::make_unique<Recording>(run);
  return std::bind_front(&Recording::add, recording_.get());
}

Result<DebugView> DebugSubject::answer(const std::optional<DebuggedRun>& run,
                                       const DebugQuery& query) try {
  if (!run) {
    if (!recording_)
      return machineProblem(
          "The program's launches were lost with the debugger's process. Start the debugger "
          "again.");
    return recording_->answer(query);
  }
  recording_.reset();
  if (!experiment_ || !experiment_->isOf(*run)) {
    experiment_.reset();
    experiment_ = std::make_unique<Experiment>(*run);
  }
  return experiment_->answer(query);
} catch (const sim::Unanswered& unanswered) {
  return tl::unexpected(unanswered.problem);
} catch (const sim::ptx::SyntaxError& error) {
  return codeProblem(QString("The debugger cannot read the code: %1.").arg(error.what()));
} catch (const std::bad_alloc&) {
  return machineProblem("This machine has too little free memory for the debugger.");
}

}  // namespace kernelpad
