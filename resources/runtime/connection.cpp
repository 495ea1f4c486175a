#include "connection.h"

#include <execinfo.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "signals.h"

namespace kernelpad_runtime {
namespace {

thread_local bool sending = false;
thread_local cudaError_t threadsError = cudaSuccess;
thread_local bool threadsLaunchFailed = false;

char* staging() { return static_cast<char*>(pointerTo(wire::kArenaBase)); }

struct Connection {
  Connection() {
    void* arena = mmap(staging(), wire::kArenaBytes, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_NORESERVE | MAP_FIXED_NOREPLACE, wire::kArenaDescriptor, 0);
    if (arena != staging()) {
      std::perror("This program cannot reach Kernelpad's simulator");
      _exit(EXIT_FAILURE);
    }
    close(wire::kArenaDescriptor);
    fcntl(wire::kSocketDescriptor, F_SETFD, FD_CLOEXEC);
    // The first one loads a library, which a signal handler must not.
    callers();
    catchSignals();
  }

  /// As with CUDA itself, a forked child cannot use its parent's device.
  pid_t process = getpid();
  std::mutex turn;
};

[[gnu::constructor(102)]] void connectEarly() { lasting<Connection>(); }

bool roundTrip(const wire::Request& request, wire::Answer& answer) {
  return TEMP_FAILURE_RETRY(
             ::send(wire::kSocketDescriptor, &request, sizeof request, MSG_NOSIGNAL)) > 0 &&
         TEMP_FAILURE_RETRY(recv(wire::kSocketDescriptor, &answer, sizeof answer, 0)) ==
             sizeof answer;
}

void doChore(const wire::Answer& chore, std::string& printed) {
  using Kind = wire::Answer::Kind;
  if (chore.kind == Kind::Print) printed.append(staging(), chore.bytes);
  if (chore.kind == Kind::Open || chore.kind == Kind::Close)
    mprotect(pointerTo(chore.address), chore.bytes,
             chore.kind == Kind::Open ? PROT_READ | PROT_WRITE : PROT_NONE);
  if (chore.kind == Kind::Probe)
    *staging() =
        msync(pointerTo(chore.address / getpagesize() * getpagesize()), 1, MS_ASYNC) == 0 ? 1 : 0;
  for (Size row = 0; row < chore.rows; ++row) {
    void* own = pointerTo(chore.address + row * chore.pitch);
    char* staged = staging() + row * chore.bytes;
    std::memcpy(chore.kind == Kind::Read ? staged : own, chore.kind == Kind::Read ? own : staged,
                chore.bytes);
  }
}

cudaError_t complain(const char* function, wire::Complain::Kind kind, const std::string& text) {
  Message message = messageOf(function, wire::Complain{kind});
  message.staged = text;
  return send(message);
}

}  // namespace

wire::Frames callers() {
  std::array<void*, std::tuple_size<wire::Frames>::value> found{};
  backtrace(found.data(), static_cast<int>(found.size()));
  wire::Frames frames{};
  std::memcpy(frames.data(), static_cast<const void*>(found.data()), sizeof frames);
  return frames;
}

cudaError_t send(Message& message, wire::Body* result) {
  auto& connection = lasting<Connection>();
  if (connection.process != getpid()) return cudaErrorInitializationError;
  if (message.staged.size() > wire::kStagingBytes) return cudaErrorInvalidValue;
  const int savedNumber = errno;
  wire::Answer answer{};
  std::string printed;
  {
    const std::lock_guard<std::mutex> turn(connection.turn);
    sending = true;
    message.request.stagedBytes = message.staged.copy(staging(), message.staged.size());
    do {
      // The worker has gone, or the program has closed the socket.
      if (!roundTrip(message.request, answer)) _exit(EXIT_FAILURE);
      doChore(answer, printed);
    } while (answer.kind != wire::Answer::Kind::Done);
    message.staged.assign(staging(), answer.bytes);
    sending = false;
  }
  // Not before the turn is over, since a thread that holds stdout's lock may be waiting for it.
  if (!printed.empty()) std::fwrite(printed.data(), 1, printed.size(), stdout);
  if (result != nullptr) *result = answer.result;
  auto error = static_cast<cudaError_t>(answer.error);
  if (CUDART_VERSION >= 13000 && error == cudaErrorInvalidConfiguration)
    error = cudaErrorInvalidValue;
  errno = savedNumber;
  return error;
}

bool isSending() { return sending; }

void sendLast(const wire::Request& request) {
  if (lasting<Connection>().process == getpid())
    ::send(wire::kSocketDescriptor, &request, sizeof request, MSG_NOSIGNAL);
}

cudaError_t noted(cudaError_t error) {
  if (error != cudaSuccess) threadsError = error;
  return error;
}

cudaError_t lastError(bool clears) {
  if (threadsLaunchFailed) {
    Message message = messageOf("cudaGetLastError", wire::CheckedLaunch{});
    send(message);
  }
  threadsLaunchFailed = false;
  // Even a kernel's fault is cleared, until the next call fails with it.
  const cudaError_t error = threadsError;
  if (clears) threadsError = cudaSuccess;
  return error;
}

void markLaunchFailed() { threadsLaunchFailed = true; }

void clearErrors() { threadsError = cudaSuccess; }

cudaError_t failed(const char* function, cudaError_t error, const std::string& why,
                   wire::Complain::Kind kind) {
  complain(function, kind, why);
  return noted(error);
}

cudaError_t unsupported(const char* function, const std::string& what) {
  complain(function, wire::Complain::Kind::Unsupported, what);
  return noted(cudaErrorNotSupported);
}

}  // namespace kernelpad_runtime
