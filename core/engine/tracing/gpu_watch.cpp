#include "core/engine/tracing/gpu_watch.h"

#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/units.h"
#include "core/engine/cuda/cupti.h"

namespace kernelpad::tracing {
namespace {

constexpr int kMillisecondsBetweenTimelines = 1000;

tl::unexpected<Problem> cannotWatch(int error) {
  return machineProblem(
      "The program's use of the GPU cannot be watched: " + qt_error_string(error) + '.');
}

void watchForInput(const Descriptor& epoll, int descriptor) {
  epoll_event event{.events = EPOLLIN};
  epoll_ctl(epoll.number(), EPOLL_CTL_ADD, descriptor, &event);
}

}  // namespace

Result<QString> GpuWatch::listen() {
  listener_ = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  ready_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  // With no name given, Linux chooses an abstract one.
  sockaddr_un address{AF_UNIX};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  if (!ready_.isOpen() || bind(listener_.number(), generic, sizeof address.sun_family) != 0 ||
      ::listen(listener_.number(), SOMAXCONN) != 0 ||
      getsockname(listener_.number(), generic, &length) != 0)
    return cannotWatch(errno);
  watchForInput(ready_, listener_.number());
  return QString::fromLatin1(address.sun_path + 1);
}

Result<QString> GpuWatch::offerLibrary() {
  // In memory, so that it goes with this process, and needs no folder that allows programs.
  library_ = Descriptor(memfd_create("kernelpad-tracer", MFD_CLOEXEC));
  if (const int error = writeAll(library_.number(), resource("tracer.so")))
    return cannotWatch(error);
  return QString("/proc/%1/fd/%2").arg(getpid()).arg(library_.number());
}

Result<void> GpuWatch::prepare(runtime::ProcessOrder& order) {
  const ProgramRun& run = around_.run;
  const Result<QString> socketName = listen();
  KERNELPAD_TRY(socketName);
  const Result<QString> library = offerLibrary();
  KERNELPAD_TRY(library);
  QProcessEnvironment& environment = order.environment;
  environment.insert(records::kSocketVariable, *socketName);
  if (!run.seesAllGpus) environment.insert("CUDA_VISIBLE_DEVICES", run.device.uuid);
  if (isBuilt()) {
    const QString others = environment.value("LD_PRELOAD");
    environment.insert("LD_PRELOAD", others.isEmpty() ? *library : *library + ':' + others);
    environment.insert(records::kHostVariable, QString::number(Execution::kMostEvents));
  } else {
    // Its output is a pipe, in which Python would hold it back.
    environment.insert("PYTHONUNBUFFERED", "1");
  }
  if (run.settings.capture) {
    environment.insert(records::kCaptureVariable, "1");
    // Each tensor then has an allocation to itself, which shows where it ends.
    constexpr const char* kNoCaching = "PYTORCH_NO_CUDA_MEMORY_CACHING";
    if (!environment.contains(kNoCaching)) environment.insert(kNoCaching, "1");
    // Older versions take any value for a yes.
    if (environment.value(kNoCaching) == "0") environment.remove(kNoCaching);
  }
  QList<SkippedLibrary> skipped;
  if (const auto cupti = cuda::Cupti::find(run.device.driverVersion.value_or(0), skipped)) {
    environment.insert(records::kCuptiVariable, cupti->library().path);
    environment.insert("CUDA_INJECTION64_PATH", *library);
  } else if (isBuilt() && !run.settings.capture) {
    noteTrouble("CUPTI was not found. kpad doctor says how to get it");
  } else {
    return machineProblem("Watching a program's launches needs CUPTI, which was not found.",
                          "kpad doctor says how to get it.");
  }
  nextTimeline_.setRemainingTime(kMillisecondsBetweenTimelines);
  return {};
}

void GpuWatch::noteTrouble(const QString& clause) {
  // A built program is worth running even so.
  const bool stillOfUse = isBuilt() && !around_.run.settings.capture;
  around_.log.add({runtime::Mistake::Unwatched,
                   stillOfUse ? runtime::Severity::Note : runtime::Severity::Error,
                   "The program's use of the GPU is not watched, because " + clause + '.'});
}

void GpuWatch::noteGap(const QString& sentence) {
  hasGap_ = true;
  around_.log.add({runtime::Mistake::Unwatched,
                   isBuilt() ? runtime::Severity::Note : runtime::Severity::Warning, sentence});
}

void GpuWatch::noteEnd(const records::Ended& end) {
  if (end.robbed != 0) {
    noteGap(
        "The program uses CUPTI itself, as a profiler does. What the GPU did from then on is "
        "missing.");
  } else if (end.unfinished > 0 && !isBuilt()) {
    noteGap(units::counted(end.unfinished, "kernel") +
            " had not finished when the command ended, so the ranking is incomplete.");
  }
}

void GpuWatch::reportAtExit(int exitCode) {
  if (!hasGap_) checks_.reportAtExit(exitCode);
}

void GpuWatch::admit() {
  for (;;) {
    Descriptor connection(accept4(listener_.number(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!connection.isOpen()) return;
    // Anybody on this machine can reach an abstract socket.
    ucred peer{};
    socklen_t length = sizeof peer;
    if (getsockopt(connection.number(), SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 ||
        peer.uid != geteuid())
      continue;
    watchForInput(ready_, connection.number());
    processes_.push_back({RecordStream(std::move(connection)), admitted_++});
  }
}

void GpuWatch::serve() {
  admit();
  for (Process& process : processes_) drain(process);
  processes_.remove_if([this](const Process& process) {
    if (!process.stream.hasEnded()) return false;
    if (process.owesRecords && !(isBuilt() && around_.log.hasErrors()))
      noteGap(
          "A process ended abruptly, as by a crash or _exit. What it did in about its last tenth "
          "of a second is missing.");
    return true;
  });
}

void GpuWatch::drain(Process& process) {
  // The socket is kept empty while its records are dealt with, so that the program need not wait.
  constexpr int kRecordsBetweenReads = 64;
  const QDeadlineTimer reading(100);
  process.stream.read();
  for (int count = 1; const std::optional<TracerRecord> record = process.stream.next(); ++count) {
    take(*record, process);
    if (count % kRecordsBetweenReads == 0 && !reading.hasExpired()) process.stream.read();
  }
}

void GpuWatch::take(const TracerRecord& record, Process& process) {
  switch (record.kind) {
    case records::Kind::Worked: {
      const auto work = record.as<records::Worked>();
      timeline_.addWork(process.number, work, process.stream.symbol(work.symbol));
      break;
    }
    case records::Kind::StreamMade:
      timeline_.addStream(process.number, record.as<records::StreamMade>());
      break;
    case records::Kind::Called:
      checks_.take(record, process.stream);
      break;
    case records::Kind::LeftAlone:
      around_.log.add({runtime::Mistake::Unwatched, runtime::Severity::Note,
                       "The program's later launches were neither timed nor checked, since that "
                       "would have slowed it."});
      timeline_.stopWatching();
      checks_.stopWatching();
      break;
    case records::Kind::Began:
      process.owesRecords = true;
      break;
    case records::Kind::Ended:
      process.owesRecords = false;
      noteEnd(record.as<records::Ended>());
      break;
    case records::Kind::Troubled:
      noteTrouble(QString::fromUtf8(record.after<records::Troubled>()).left(200));
      break;
    case records::Kind::Offered:
      capture_.take(record, process.stream);
      break;
    default:
      break;
  }
}

void GpuWatch::completeUpdate(bool last) {
  if (!last && !(timeline_.hasChanged() && nextTimeline_.hasExpired())) return;
  around_.log.update.timed = timeline_.take(last);
  nextTimeline_.setRemainingTime(kMillisecondsBetweenTimelines);
}

}  // namespace kernelpad::tracing
