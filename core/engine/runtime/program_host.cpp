#include "core/engine/runtime/program_host.h"

#include <poll.h>
#include <unistd.h>

#include <QDir>
#include <QTemporaryDir>

#include <csignal>

#include "core/base/units.h"
#include "core/engine/runtime/host_crash.h"
#include "core/engine/runtime/program_process.h"
#include "core/engine/runtime/stand_in.h"
#include "core/hardware/sim_info.h"

namespace kernelpad::runtime {
namespace {

constexpr int kMillisecondsBetweenUpdates = 30;
constexpr qsizetype kPipeBytes = 64 << 10;

class ProgramHost {
 public:
  ProgramHost(const ProgramRun& run, const ProgramClient& client)
      : run_(run), client_(client), log_(run.executable) {}

  Result<void> run() {
    if (run_.deviceId == simulatorInfo().id) {
      KERNELPAD_TRY(link_.open());
      standIn_.emplace(run_, link_, log_, deadline_, [this] { passOutputOn(); });
    }
    KERNELPAD_TRY(start());
    try {
      // Meanwhile the program starts up. Its first call waits.
      if (const Attempt<void> loaded = standIn_ ? standIn_->load() : Attempt<void>(); !loaded) {
        log_.add({loaded.error().tooLarge ? Mistake::TooLarge : Mistake::Unsupported,
                  Severity::Error, loaded.error().message});
        throw EndOfProgram{};
      }
      while (!step()) {
      }
      reportEnding(process_.takeEnding());
    } catch (const EndOfProgram&) {
      process_.sendSignal(SIGKILL);
      const ProgramProcess::Ending ending = process_.takeEnding();
      // Unless it was ended for a reason that is told, it went in the middle of a call.
      if (!log_.hasErrors() && !log_.update.captured) reportEnding(ending);
    }
    while (readOutput()) tell();
    tell();
    return {};
  }

 private:
  Result<void> start() {
    const ProgramSettings& settings = run_.settings;
    const QFileInfo file(run_.executable.path);
    // Beside the program, where it is cleared away in time even if this process is killed.
    if (settings.folder.isEmpty()) folder_.emplace(file.absolutePath() + "/work-XXXXXX");
    const QString folder = folder_ ? folder_->path() : settings.folder;
    if (!QFileInfo(folder).isDir())
      return usageProblem(QString("The working folder %1 does not exist.").arg(folder));
    QFile::setPermissions(file.filePath(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    ProcessOrder order{file.absoluteFilePath(),
                       QStringList{"./" + file.completeBaseName()} + settings.arguments, folder,
                       QProcessEnvironment::systemEnvironment()};
    order.environment.insert("PWD", QDir(folder).absolutePath());
    if (!run_.deviceUuid.isEmpty())
      order.environment.insert("CUDA_VISIBLE_DEVICES", run_.deviceUuid);
    if (standIn_) order.descriptors = link_.programsDescriptors();
    KERNELPAD_TRY(process_.start(order));
    link_.closeProgramsEnd();
    serving_ = standIn_.has_value();
    restartClock();
    return {};
  }

  void restartClock() {
    deadline_.setRemainingTime(static_cast<qint64>(run_.settings.timeLimitSeconds * 1000));
  }

  /// Waits for something to happen, and deals with it. Returns whether the program has ended.
  bool step() {
    enum : size_t { Calls, Ending, Output, ErrorOutput, Input, Client };
    std::array<pollfd, 6> watched{{{serving_ ? link_.descriptor() : -1, POLLIN},
                                   {process_.endingDescriptor(), POLLIN},
                                   {process_.output.number(), POLLIN},
                                   {process_.errorOutput.number(), POLLIN},
                                   {input_.isEmpty() ? -1 : process_.input.number(), POLLOUT},
                                   {client_.inputDescriptor, POLLIN}}};
    poll(watched.data(), watched.size(), kMillisecondsBetweenUpdates);
    if (watched[Output].revents != 0 || watched[ErrorOutput].revents != 0) readOutput();
    // The first input may have come in one piece with the request.
    if (watched[Client].revents != 0 || !std::exchange(lookedForInput_, true)) takeInput();
    if (watched[Input].revents != 0) giveInput();
    if (watched[Calls].revents != 0) {
      const std::optional<wire::Request> request = link_.receive();
      serving_ = request.has_value();
      if (request) standIn_->serve(*request);
    } else if (watched[Ending].revents != 0) {
      return true;
    }
    if (deadline_.hasExpired()) onTimeUp();
    if (nextUpdate_.hasExpired() || log_.update.tookInput ||
        log_.update.output.size() + log_.update.errorOutput.size() > 16 * kPipeBytes)
      tell();
    return false;
  }

  void onTimeUp() {
    constexpr int kMillisecondsToReport = 1000;
    if (std::exchange(timedOut_, true)) {
      process_.sendSignal(SIGKILL);
    } else if (standIn_ && standIn_->blameLaunches()) {
      throw EndOfProgram{};
    } else {
      // The stand-in's handler says where the program is.
      process_.sendSignal(standIn_ ? SIGXCPU : SIGKILL);
    }
    deadline_.setRemainingTime(kMillisecondsToReport);
  }

  void reportEnding(const ProgramProcess::Ending& ending) {
    if (standIn_ && standIn_->explainedEnding()) return;
    if (timedOut_) {
      log_.add({Mistake::Timeout, Severity::Error,
                "The program was ended at its time limit of " +
                    units::duration(run_.settings.timeLimitSeconds * 1e6) + '.'});
    } else if (ending.signal != 0) {
      log_.add(faultOfSignal(ending.signal));
    } else {
      log_.update.exitCode = ending.exitCode;
      if (standIn_) standIn_->reportAtExit(ending.exitCode);
    }
  }

  /// Returns whether there was any.
  bool readOutput() {
    bool any = false;
    for (const auto& [pipe, kept] : {std::pair(&process_.output, &log_.update.output),
                                     std::pair(&process_.errorOutput, &log_.update.errorOutput)}) {
      char bytes[kPipeBytes];
      const ssize_t count = pipe->isOpen() ? read(pipe->number(), bytes, sizeof bytes) : -1;
      if (count == 0) *pipe = Descriptor();
      if (count > 0) kept->append(bytes, count);
      any = any || count > 0;
    }
    return any;
  }

  void passOutputOn() {
    readOutput();
    tell();
  }

  void takeInput() {
    for (const QByteArray& piece : client_.takeInput()) {
      inputEnds_ = inputEnds_ || piece.isEmpty();
      if (process_.input.isOpen()) input_ += piece;
    }
    giveInput();
  }

  void giveInput() {
    const ssize_t count =
        input_.isEmpty() ? 0 : write(process_.input.number(), input_.constData(), input_.size());
    if (count < 0 && errno != EAGAIN) {
      // The program has closed it, so no more is asked for.
      process_.input = Descriptor();
      input_.clear();
    } else if (count > 0) {
      input_.remove(0, count);
      log_.update.tookInput = input_.isEmpty();
      if (run_.settings.typedInput && !timedOut_) restartClock();
    }
    if (inputEnds_ && input_.isEmpty()) process_.input = Descriptor();
  }

  void tell() {
    nextUpdate_.setRemainingTime(kMillisecondsBetweenUpdates);
    const ProgramUpdate& update = log_.update;
    if (!update.output.isEmpty() || !update.errorOutput.isEmpty() || !update.events.isEmpty() ||
        update.eventsLeftOut > 0 || update.faults || update.tookInput || update.captured ||
        update.exitCode)
      client_.tell(std::exchange(log_.update, {}));
  }

  const ProgramRun& run_;
  const ProgramClient& client_;
  ProgramLog log_;
  ProgramLink link_;
  QDeadlineTimer deadline_;
  std::optional<StandIn> standIn_;
  /// Before the process, so that it is removed only once that has gone.
  std::optional<QTemporaryDir> folder_;
  ProgramProcess process_;
  bool serving_ = false;
  bool timedOut_ = false;
  QDeadlineTimer nextUpdate_{0};
  /// What the program has not been given yet.
  QByteArray input_;
  bool inputEnds_ = false;
  bool lookedForInput_ = false;
};

}  // namespace

Result<void> runProgram(const ProgramRun& run, const ProgramClient& client) {
  return ProgramHost(run, client).run();
}

}  // namespace kernelpad::runtime
