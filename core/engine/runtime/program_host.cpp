#include "core/engine/runtime/program_host.h"

#include <poll.h>
#include <unistd.h>

#include <QDir>
#include <QElapsedTimer>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <csignal>

#include "core/engine/runtime/host_crash.h"

namespace kernelpad::runtime {
namespace {

constexpr int kMillisecondsBetweenUpdates = 30;
constexpr qsizetype kPipeBytes = 64 << 10;

class ProgramHost {
 public:
  ProgramHost(const ProgramRun& run, const ProgramClient& client, const DeviceMaker& makeDevice)
      : run_(run),
        client_(client),
        log_(run.executable),
        device_(makeDevice({run, log_, deadline_, [this] { passOutputOn(); }})) {}

  Result<void> run() {
    KERNELPAD_TRY(start());
    try {
      device_->started();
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
    device_->completeUpdate(true);
    tell();
    return {};
  }

 private:
  Result<void> start() {
    const ProgramSettings& settings = run_.settings;
    const bool built = !run_.executable.path.isEmpty();
    const QFileInfo file(run_.executable.path);
    // Beside the program, where it is cleared away in time even if this process is killed.
    if (settings.folder.isEmpty() && built) folder_.emplace(file.absolutePath() + "/work-XXXXXX");
    ProcessOrder order{{},
                       settings.arguments,
                       folder_ ? folder_->path() : settings.folder,
                       QProcessEnvironment::systemEnvironment()};
    if (order.folder.isEmpty() && !built) order.folder = QDir::homePath();
    if (!QFileInfo(order.folder).isDir())
      return usageProblem(QString("The working folder %1 does not exist.").arg(order.folder));
    if (built) {
      QFile::setPermissions(file.filePath(),
                            QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
      order.path = file.absoluteFilePath();
      order.arguments.prepend("./" + file.completeBaseName());
    } else {
      const QString command = settings.arguments.value(0);
      order.path = QStandardPaths::findExecutable(
          command.contains('/') ? QDir(order.folder).absoluteFilePath(command) : command);
      if (order.path.isEmpty())
        return usageProblem(QString("There is no command %1 that can be run.").arg(command));
    }
    order.environment.insert("PWD", QDir(order.folder).absolutePath());
    KERNELPAD_TRY(device_->prepare(order));
    running_.start();
    KERNELPAD_TRY(process_.start(order));
    restartClock();
    return {};
  }

  void restartClock() {
    deadline_.setRemainingTime(static_cast<qint64>(run_.settings.timeLimitSeconds * 1000));
  }

  /// Waits for something to happen, and deals with it. Returns whether the program has ended.
  bool step() {
    enum : size_t { Calls, Ending, Output, ErrorOutput, Input, Client };
    std::array<pollfd, 6> watched{{{device_->descriptor(), POLLIN},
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
      device_->serve();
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
    } else if (device_->blameLaunches()) {
      throw EndOfProgram{};
    } else {
      // A program that was built here has a handler, which says where it is.
      process_.sendSignal(SIGXCPU);
    }
    deadline_.setRemainingTime(kMillisecondsToReport);
  }

  void reportEnding(const ProgramProcess::Ending& ending) {
    if (device_->explainedEnding()) return;
    if (timedOut_) {
      log_.add({Mistake::Timeout, Severity::Error, timeLimitText(run_.settings.timeLimitSeconds)});
    } else if (ending.signal != 0) {
      log_.add(faultOfSignal(ending.signal));
    } else {
      log_.update.exitCode = ending.exitCode;
      log_.update.seconds = static_cast<double>(running_.nsecsElapsed()) / 1e9;
      device_->reportAtExit(ending.exitCode);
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
    device_->completeUpdate(false);
    const ProgramUpdate& update = log_.update;
    if (!update.output.isEmpty() || !update.errorOutput.isEmpty() || !update.events.isEmpty() ||
        update.eventsLeftOut > 0 || update.timed || update.faults || update.tookInput ||
        update.captured || update.exitCode)
      client_.tell(std::exchange(log_.update, {}));
  }

  const ProgramRun& run_;
  const ProgramClient& client_;
  ProgramLog log_;

  QDeadlineTimer deadline_;
  QElapsedTimer running_;
  std::unique_ptr<ProgramDevice> device_;
  /// Before the process, so that it is removed only once that has gone.
  std::optional<QTemporaryDir> folder_;
  ProgramProcess process_;

  bool timedOut_ = false;
  QDeadlineTimer nextUpdate_{0};
  /// What the program has not been given yet.
  QByteArray input_;
  bool inputEnds_ = false;
  bool lookedForInput_ = false;
};

}  // namespace

Result<void> runProgram(const ProgramRun& run, const ProgramClient& client,
                        const DeviceMaker& makeDevice) {
  return ProgramHost(run, client, makeDevice).run();
}

}  // namespace kernelpad::runtime
