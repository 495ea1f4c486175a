#include "core/engine/runtime/program_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QFile>

#include <csignal>

namespace kernelpad::runtime {
namespace {

/// Above every number that a program is handed.
constexpr int kSpareDescriptors = 200;

/// A list of C strings, made before the fork, since nothing may allocate after it.
class ArgumentList {
 public:
  explicit ArgumentList(const QStringList& texts) {
    for (const QString& text : texts) bytes_.append(QFile::encodeName(text));
    for (QByteArray& each : bytes_) pointers_.push_back(each.data());
    pointers_.push_back(nullptr);
  }

  char* const* data() const { return pointers_.data(); }

 private:
  QByteArrayList bytes_;
  std::vector<char*> pointers_;
};

struct Start {
  /// The path and the folder.
  ArgumentList places;
  ArgumentList arguments;
  ArgumentList environment;
  std::vector<std::pair<int, int>> descriptors;
  /// Takes the system's error number if the program cannot be started.
  int failures;
};

[[noreturn]] void becomeProgram(Start& start) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // In two steps, since one may have the number that another is to get.
  start.failures = fcntl(start.failures, F_DUPFD_CLOEXEC, kSpareDescriptors);
  for (auto& [own, given] : start.descriptors) own = fcntl(own, F_DUPFD_CLOEXEC, kSpareDescriptors);
  for (const auto& [own, given] : start.descriptors) dup2(own, given);
  if (chdir(start.places.data()[1]) == 0)
    execve(start.places.data()[0], start.arguments.data(), start.environment.data());
  const int error = errno;
  std::ignore = write(start.failures, &error, sizeof error);
  _exit(EXIT_FAILURE);
}

/// As a subreaper, the keeper inherits every descendant whose parent goes.
void endDescendants() {
  for (bool found = true; found;) {
    char list[4096];
    const int file = open("/proc/thread-self/children", O_RDONLY);
    const ssize_t count = read(file, list, sizeof list);
    close(file);
    found = false;
    pid_t child = 0;
    for (ssize_t at = 0; at < count; ++at) {
      if (list[at] != ' ') {
        child = 10 * child + (list[at] - '0');
      } else if (child > 0) {
        kill(child, SIGKILL);
        found = waitpid(std::exchange(child, 0), nullptr, 0) > 0 || found;
      }
    }
  }
}

/// Each byte that comes on the socket is a signal for the program, and the socket's end is its end.
[[noreturn]] void keep(Start& start, int socket) {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t signalSet;
  sigfillset(&signalSet);
  sigprocmask(SIG_SETMASK, &signalSet, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t program = fork();
  if (program == 0) becomeProgram(start);
  if (program < 0) {
    std::ignore = write(start.failures, &errno, sizeof errno);
    _exit(EXIT_FAILURE);
  }
  // Whatever else it held would keep the worker's pipes, and the program's, from closing.
  dup2(socket, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);
  sigemptyset(&signalSet);
  sigaddset(&signalSet, SIGCHLD);
  pollfd watched[] = {{STDIN_FILENO, POLLIN, 0}, {signalfd(-1, &signalSet, 0), POLLIN, 0}};
  for (;;) {
    // It is not reaped yet, so that its number cannot go to another process before the kill below.
    siginfo_t ended{};
    waitid(P_PID, program, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid != 0) break;
    poll(watched, 2, -1);
    signalfd_siginfo ignored;
    if (watched[1].revents != 0) std::ignore = read(watched[1].fd, &ignored, sizeof ignored);
    unsigned char number = 0;
    if (watched[0].revents == 0) continue;
    if (read(STDIN_FILENO, &number, 1) != 1) break;
    kill(program, number);
  }
  kill(program, SIGKILL);
  kill(-program, SIGKILL);
  int status = 0;
  waitpid(program, &status, 0);
  endDescendants();
  send(STDIN_FILENO, &status, sizeof status, MSG_NOSIGNAL);
  _exit(EXIT_SUCCESS);
}

/// The end for reading, and that for writing.
std::pair<Descriptor, Descriptor> newPipe() {
  int ends[2] = {-1, -1};
  std::ignore = pipe2(ends, O_CLOEXEC);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

ProgramProcess::~ProgramProcess() {
  keeperSocket_ = Descriptor();
  if (keeper_ > 0) TEMP_FAILURE_RETRY(waitpid(keeper_, nullptr, 0));
}

Result<void> ProgramProcess::start(const ProcessOrder& order) {
  const auto refuse = [](int error) {
    return machineProblem("The program could not be started: " + qt_error_string(error) + '.');
  };
  Descriptor failures;
  {
    std::array<Descriptor, 4> theirs;
    std::tie(theirs[0], input) = newPipe();
    std::tie(output, theirs[1]) = newPipe();
    std::tie(errorOutput, theirs[2]) = newPipe();
    std::tie(failures, theirs[3]) = newPipe();
    int sockets[2];
    if (!failures.isOpen() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
      return refuse(errno);
    keeperSocket_ = Descriptor(sockets[0]);
    const Descriptor keepersEnd(sockets[1]);
    Start start{ArgumentList({order.path, order.folder}),
                ArgumentList(order.arguments),
                ArgumentList(order.environment.toStringList()),
                {order.descriptors.begin(), order.descriptors.end()},
                theirs[3].number()};
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      start.descriptors.emplace_back(theirs[stream].number(), stream);
    keeper_ = fork();
    if (keeper_ == 0) keep(start, keepersEnd.number());
    if (keeper_ < 0) return refuse(errno);
  }
  for (const Descriptor* own : {&input, &output, &errorOutput})
    fcntl(own->number(), F_SETFL, O_NONBLOCK);
  int error = 0;
  if (TEMP_FAILURE_RETRY(read(failures.number(), &error, sizeof error)) > 0) return refuse(error);
  return {};
}

void ProgramProcess::sendSignal(int number) const {
  const auto byte = static_cast<unsigned char>(number);
  send(keeperSocket_.number(), &byte, 1, MSG_NOSIGNAL);
}

ProgramProcess::Ending ProgramProcess::takeEnding() const {
  int status = 0;
  // The program dies with its keeper.
  if (TEMP_FAILURE_RETRY(read(keeperSocket_.number(), &status, sizeof status)) != sizeof status)
    return {0, SIGKILL};
  return WIFSIGNALED(status) ? Ending{0, WTERMSIG(status)} : Ending{WEXITSTATUS(status)};
}

}  // namespace kernelpad::runtime
