#include "core/engine/runtime/program_link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

namespace kernelpad::runtime {

using Chore = wire::Answer::Kind;

ProgramLink::~ProgramLink() {
  if (arena_ != nullptr) munmap(arena_, wire::kArenaBytes);
}

Result<void> ProgramLink::open() {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
  socket_ = Descriptor(ends[0]);
  programsEnd_ = Descriptor(ends[1]);
  arenaFile_ = Descriptor(memfd_create("kernelpad-arena", MFD_CLOEXEC));
  void* mapped = MAP_FAILED;
  if (socket_.isOpen() && ftruncate(arenaFile_.number(), wire::kArenaBytes) == 0)
    mapped = mmap(nullptr, wire::kArenaBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                  arenaFile_.number(), 0);
  if (mapped == MAP_FAILED)
    return machineProblem(
        "The simulator cannot share memory with the program: " + qt_error_string(errno) + '.',
        "It needs 16 GiB of addresses. Lift any limit of ulimit -v or ulimit -f.");
  arena_ = static_cast<quint8*>(mapped);
  return {};
}

QList<std::pair<int, int>> ProgramLink::programsDescriptors() const {
  return {{programsEnd_.number(), wire::kSocketDescriptor},
          {arenaFile_.number(), wire::kArenaDescriptor}};
}

std::optional<wire::Request> ProgramLink::receive() const {
  wire::Request request{};
  if (TEMP_FAILURE_RETRY(recv(socket_.number(), &request, sizeof request, 0)) != sizeof request)
    return std::nullopt;
  request.function.back() = '\0';
  return request;
}

QByteArray ProgramLink::staged(const wire::Request& request) const {
  return {reinterpret_cast<const char*>(arena_),
          static_cast<qsizetype>(std::min(request.stagedBytes, wire::kStagingBytes))};
}

void ProgramLink::answer(wire::Answer answer, const QByteArray& staged) const {
  if (answer.kind == Chore::Done) answer.bytes = staged.size();
  std::copy_n(staged.constData(), staged.size(), arena_);
  send(socket_.number(), &answer, sizeof answer, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void ProgramLink::have(const wire::Answer& chore) const {
  // A chore takes microseconds, unless the program has been stopped or is in a bad way.
  constexpr int kPatienceMilliseconds = 10'000;
  answer(chore);
  pollfd watched{socket_.number(), POLLIN, 0};
  const bool answered = TEMP_FAILURE_RETRY(poll(&watched, 1, kPatienceMilliseconds)) > 0;
  const std::optional<wire::Request> request = answered ? receive() : std::nullopt;
  if (!request) throw EndOfProgram{};
  if (request->call == wire::Call::Crash) throw CrashInCall{*request};
}

/// Calls `move` with the first row, the first byte, the rows and the bytes of each piece that fits
/// the staging bytes.
template <class Move>
void ProgramLink::inPieces(wire::Size width, wire::Size rows, const Move& move) {
  if (width == 0) return;
  const wire::Size rowsAtOnce = std::max<wire::Size>(wire::kStagingBytes / width, 1);
  for (wire::Size row = 0; row < rows; row += rowsAtOnce)
    for (wire::Size byte = 0; byte < width; byte += wire::kStagingBytes)
      move(row, byte, std::min(rowsAtOnce, rows - row),
           std::min(wire::kStagingBytes, width - byte));
}

void ProgramLink::read(wire::Address from, wire::Size pitch, quint8* to, wire::Size ownPitch,
                       wire::Size width, wire::Size rows) const {
  inPieces(width, rows, [&](wire::Size row, wire::Size byte, wire::Size count, wire::Size bytes) {
    have({.kind = Chore::Read,
          .address = from + row * pitch + byte,
          .bytes = bytes,
          .rows = count,
          .pitch = pitch});
    for (wire::Size at = 0; at < count; ++at)
      std::memcpy(to + (row + at) * ownPitch + byte, arena_ + at * bytes, bytes);
  });
}

void ProgramLink::write(wire::Address to, wire::Size pitch, const quint8* from, wire::Size ownPitch,
                        wire::Size width, wire::Size rows) const {
  inPieces(width, rows, [&](wire::Size row, wire::Size byte, wire::Size count, wire::Size bytes) {
    for (wire::Size at = 0; at < count; ++at)
      std::memcpy(arena_ + at * bytes, from + (row + at) * ownPitch + byte, bytes);
    have({.kind = Chore::Write,
          .address = to + row * pitch + byte,
          .bytes = bytes,
          .rows = count,
          .pitch = pitch});
  });
}

void ProgramLink::print(const QByteArray& text) const {
  inPieces(text.size(), 1,
           [&](wire::Size /*row*/, wire::Size byte, wire::Size /*count*/, wire::Size bytes) {
             std::memcpy(arena_, text.constData() + byte, bytes);
             have({.kind = Chore::Print, .bytes = bytes});
           });
}

void ProgramLink::allow(wire::Span span, bool allowed) const {
  const wire::Size into = span.address % pageBytes();
  have({.kind = allowed ? Chore::Open : Chore::Close,
        .address = span.address - into,
        .bytes = span.bytes + into});
}

bool ProgramLink::hasMemoryAt(wire::Address address) const {
  have({.kind = Chore::Probe, .address = address});
  return *arena_ != 0;
}

void ProgramLink::discard(wire::Span pages) const {
  fallocate(arenaFile_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(pages.address - wire::kArenaBase), static_cast<off_t>(pages.bytes));
}

wire::Size ProgramLink::pageBytes() { return sysconf(_SC_PAGESIZE); }

}  // namespace kernelpad::runtime
