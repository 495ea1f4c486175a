#include "core/engine/runtime/called_program.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <QDir>
#include <QRegularExpression>

#include <csignal>

#include "core/base/cbor.h"
#include "core/base/compiled_name.h"
#include "core/engine/runtime/program_process.h"
#include "core/engine/runtime/stand_in.h"

namespace kernelpad::runtime {
namespace {

/// As main() in resources/device/calls.cuh reads it.
QByteArray requestOfCall(const Launch& call, const QList<DeviceAddress>& variables) {
  constexpr qsizetype kWord = sizeof(quint64);
  QByteArrayList values{
      QByteArray(reinterpret_cast<const char*>(variables.constData()), variables.size() * kWord)};
  for (const Argument& argument : call.arguments) values << argument.bytes;
  QByteArray head =
      bytesOf(qint64{call.declared->call.value_or(0)}) + bytesOf(qint64{values.size()});
  QByteArray body;
  for (const QByteArray& value : std::as_const(values)) {
    head += bytesOf(qint64{2 + values.size() + body.size() / kWord});
    body += value.leftJustified((value.size() + kWord - 1) / kWord * kWord, '\0');
  }
  return bytesOf(qint64{head.size() + body.size()}) + head + body;
}

Fault timeoutInCall(const ProgramLaunch& line, bool tooLarge) {
  Fault late = faultInCall(line, tooLarge ? "is too large for the simulator"
                                          : "was still running at the time limit, and was stopped");
  late.timeout = true;
  late.tooLarge = tooLarge;
  return late;
}

/// A kernel's fault stays on its own line, and a mistake of the host's goes on the call's.
Fault faultOfExperiment(const ProgramFault& found, const ProgramLaunch& line,
                        const QString& source) {
  if (found.kind == Mistake::TooLarge || found.kind == Mistake::Timeout)
    return timeoutInCall(line, found.kind == Mistake::TooLarge);
  const CodePlace place = found.place.value_or(CodePlace{source, line.line});
  const bool inFile = QFileInfo(compiledNameOf(place.file)).absoluteFilePath() ==
                      QFileInfo(source).absoluteFilePath();
  static const QRegularExpression program(R"(\b([Tt]he) program\b)");
  Fault fault{found.kind == Mistake::Unsupported ? Fault::Kind::Unsupported : found.inKernel,
              QString(found.message).replace(program, "\\1 call"), line.line};
  fault.warning = found.severity == Severity::Warning;
  if (found.kind == Mistake::Overrun) fault.kind = Fault::Kind::OutOfBounds;
  if (found.kind == Mistake::Kernel && inFile) {
    fault.line = place.line;
    return fault;
  }
  if (inFile && place.line != line.line) fault.otherLine = place.line;
  QString where = fault.otherLine || !inFile ? QString(", at line %1").arg(place.line) : QString();
  if (!inFile) where += " of " + QFileInfo(place.file).fileName();
  fault.message.prepend("Call of " + line.kernel + where + ": ");
  return fault;
}

/// The program's process, for one run of a workload.
class CallSession {
 public:
  CallSession(const ProgramRun& run, const CallSetting& setting, sim::GlobalMemory& memory)
      : run_(run), setting_(setting), memory_(memory), log_(run.executable) {}

  Observation call(const Launch& call, const Pacing& pacing, const Descriptor& image) {
    const ProgramLaunch& line = *call.declared;
    deadline_.setRemainingTime(static_cast<qint64>(pacing.limitSeconds * 1000));
    Observation observation;
    Attempt<void> outcome;
    try {
      if (!standIn_) outcome = start(image, line);
      if (outcome) outcome = await(call);
    } catch (const EndOfProgram&) {
      process_.sendSignal(SIGKILL);
      outcome = tl::unexpected(ending(line));
    }
    while (readOutput()) {
    }
    observation.output = std::exchange(output_, {}) + std::exchange(errors_, {});
    // The log has all faults so far, and those of earlier calls were only warnings.
    for (const ProgramFault& found :
         std::exchange(log_.update, {}).faults.value_or(QList<ProgramFault>())) {
      // Advice on a slow program is for one with a main().
      if (found.severity != Severity::Note && found.kind != Mistake::Slow)
        observation.faults << faultOfExperiment(found, line, setting_.program->sourceName);
    }
    if (!outcome && !log_.hasErrors()) observation.faults << outcome.error();
    return observation;
  }

 private:
  Attempt<void> start(const Descriptor& image, const ProgramLaunch& line) {
    const auto asFault = [&](const Problem& problem) {
      return Fault{.message = (problem.message + ' ' + problem.remedy).trimmed(),
                   .line = line.line,
                   .machine = true};
    };

    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    // Above the numbers that the program is handed.
    const Descriptor file(fcntl(image.number(), F_DUPFD_CLOEXEC, CallGlue::kSocket + 1));
    ProcessOrder order{QString("/proc/self/fd/%1").arg(file.number()),
                       {"call"},
                       QDir::currentPath(),
                       QProcessEnvironment::systemEnvironment()};
    standIn_.emplace(ProgramSurroundings{run_, log_, deadline_, [] {}}, &memory_);
    KERNELPAD_TRY(standIn_->prepare(order).map_error(asFault));
    order.descriptors << std::pair(theirs.number(), CallGlue::kSocket);
    KERNELPAD_TRY(process_.start(order).map_error(asFault));
    process_.input = Descriptor();
    for (const DeviceAddress address : setting_.variables) {
      if (address != 0) standIn_->lendVariable(*memory_.near(address));
    }
    standIn_->started();
    return {};
  }

  /// Serves the program until it has answered the call.
  Attempt<void> await(const Launch& call) {
    const ProgramLaunch& line = *call.declared;
    standIn_->lendViews(call.views);
    // If the program has gone, that shows below.
    writeAll(socket_.number(), requestOfCall(call, setting_.variables));
    QByteArray answer;
    while (!answer.endsWith('\0')) {
      enum : size_t { Calls, Answer, Ending, Output, Errors };
      std::array<pollfd, 5> watched{{{standIn_->descriptor(), POLLIN},
                                     {socket_.number(), POLLIN},
                                     {process_.endingDescriptor(), POLLIN},
                                     {process_.output.number(), POLLIN},
                                     {process_.errorOutput.number(), POLLIN}}};
      poll(watched.data(), watched.size(),
           static_cast<int>(std::min<qint64>(deadline_.remainingTime(), 1000)));
      readOutput();
      if (watched[Calls].revents != 0) {
        standIn_->serve();
      } else if (watched[Answer].revents != 0) {
        if (!readFrom(socket_, answer)) socket_ = Descriptor();
      } else if (watched[Ending].revents != 0) {
        return tl::unexpected(ending(line));
      }
      if (deadline_.hasExpired())
        return tl::unexpected(timeoutInCall(line, standIn_->blameLaunches()));
    }
    if (answer.startsWith('k')) return {};
    const bool needsGpu = answer.startsWith('g');
    Fault failure = faultInCall(
        line, (needsGpu ? "needs a GPU: it " : "") + QString::fromUtf8(answer.mid(1).chopped(1)));
    if (needsGpu) failure.kind = Fault::Kind::Unsupported;
    return tl::unexpected(failure);
  }

  Fault ending(const ProgramLaunch& line) {
    const ProgramProcess::Ending how = process_.takeEnding();
    while (readOutput()) {
    }
    return faultInCall(line,
                       (how.signal != 0 ? crashInWords(how.signal) : exitInWords(how.exitCode)) +
                           lastOutputInWords(errors_, output_));
  }

  /// Returns whether there was anything. What lies well beyond a result's room is dropped.
  static bool readFrom(Descriptor& pipe, QByteArray& kept) {
    char bytes[64 << 10];
    const ssize_t count = pipe.isOpen() ? read(pipe.number(), bytes, sizeof bytes) : -1;
    if (count == 0) pipe = Descriptor();
    if (count > 0 && kept.size() <= kMostOutputBytes) kept.append(bytes, count);
    return count > 0;
  }

  /// Returns whether there may be more that is worth keeping.
  bool readOutput() {
    const bool printed = readFrom(process_.output, output_) && output_.size() <= kMostOutputBytes;
    return (readFrom(process_.errorOutput, errors_) && errors_.size() <= kMostOutputBytes) ||
           printed;
  }

  const ProgramRun& run_;
  const CallSetting& setting_;
  sim::GlobalMemory& memory_;
  ProgramLog log_;

  QDeadlineTimer deadline_;
  std::optional<StandIn> standIn_;
  ProgramProcess process_;
  /// Takes the calls there, and brings their answers.
  Descriptor socket_;

  QByteArray output_;
  QByteArray errors_;
};

class CalledProgram final : public SimulatedCalls {
 public:
  CalledProgram(const CallSetting& setting, sim::GlobalMemory& memory)
      : SimulatedCalls(setting), memory_(memory) {}

  Observation call(const Launch& call, const Pacing& pacing) override {
    if (!session_) {
      run_.settings.timeLimitSeconds = pacing.limitSeconds;
      session_.emplace(run_, setting(), memory_);
    }
    return session_->call(call, pacing, image_);
  }

  void endRun() override { session_.reset(); }

 private:
  Attempt<void> load(const ProgramLaunch& /*line*/) override {
    if (image_.isOpen()) return {};
    run_.executable = cbor::read<Executable>(QCborValue::fromCbor(code().executable));
    return imageFile().map([this](Descriptor file) { image_ = std::move(file); });
  }

  sim::GlobalMemory& memory_;
  ProgramRun run_;
  Descriptor image_;
  std::optional<CallSession> session_;
};

}  // namespace

std::unique_ptr<SimulatedCalls> makeCalledProgram(const CallSetting& setting,
                                                  sim::GlobalMemory& memory) {
  return std::make_unique<CalledProgram>(setting, memory);
}

}  // namespace kernelpad::runtime
