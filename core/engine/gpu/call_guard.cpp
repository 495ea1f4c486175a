#include "core/engine/gpu/call_guard.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace kernelpad {
namespace {

std::atomic<const CallGuard*> activeGuard{nullptr};

/// The end of what a StreamCapture has taken from this stream.
QByteArray capturedTail(FILE* stream) {
  constexpr off_t kTailBytes = 1024;
  std::fflush(stream);
  const off_t size = std::max<off_t>(lseek(fileno(stream), 0, SEEK_CUR), 0);
  QByteArray tail(std::min(size, kTailBytes), Qt::Uninitialized);
  tail.truncate(
      pread(fileno(stream), tail.data(), static_cast<size_t>(tail.size()), size - tail.size()));
  return tail;
}

void catchCrashes(void (*handler)(int)) {
  // An overflowed stack has no room for a handler.
  static std::array<char, size_t{512} << 10> spare;
  const stack_t stack{spare.data(), 0, spare.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    sigaction(number, &action, nullptr);
}

}  // namespace

CallGuard::CallGuard(const ProgramLaunch& line, const CallSetting& setting)
    : line_(line), setting_(setting) {
  static bool catches = false;
  if (!std::exchange(catches, true)) catchCrashes(onSignal);
  activeGuard = this;
}

CallGuard::~CallGuard() { activeGuard = nullptr; }

void CallGuard::watchExitFirst() { on_exit(onExit, nullptr); }

void CallGuard::end(const QString& predicate) const {
  if (setting_.lastWords)
    setting_.lastWords(faultInCall(
        line_, predicate + lastOutputInWords(capturedTail(stderr), capturedTail(stdout))));
  std::_Exit(EXIT_FAILURE);
}

void CallGuard::onSignal(int number) {
  if (const CallGuard* guard = activeGuard.exchange(nullptr)) {
    // What follows takes locks that the crashed code may hold. The alarm then ends the process, and
    // the client blames the call all the same.
    alarm(2);
    guard->end(crashInWords(number));
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void CallGuard::onExit(int code, void* /*unused*/) {
  if (const CallGuard* guard = activeGuard.exchange(nullptr)) guard->end(exitInWords(code));
}

}  // namespace kernelpad
