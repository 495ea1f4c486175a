#pragma once

#include <QByteArray>

#include "core/base/descriptor.h"
#include "core/base/problem.h"
#include "resources/runtime/wire.h"

/// The worker's half of the stand-in for the CUDA runtime, and the process of a whole program.
namespace kernelpad::runtime {

namespace wire = kernelpad_wire;

/// Thrown when the program has gone, or is to be ended.
struct EndOfProgram {};

/// Thrown when it has crashed within a call, as on copying from a pointer that is no good.
struct CrashInCall {
  wire::Request report;
};

/// The worker's end of the socket, and the arena. Whatever comes from there may be nonsense, since
/// a program can overwrite its own runtime.
class ProgramLink {
 public:
  ProgramLink() = default;
  Q_DISABLE_COPY_MOVE(ProgramLink)
  ~ProgramLink();

  Result<void> open();
  /// For the program's process. Call closeProgramsEnd() once it has started.
  QList<std::pair<int, int>> programsDescriptors() const;
  void closeProgramsEnd() { programsEnd_ = Descriptor(); }
  int descriptor() const { return socket_.number(); }

  /// Once the descriptor is readable. Absent if no more will come.
  std::optional<wire::Request> receive() const;
  QByteArray staged(const wire::Request& request) const;
  void answer(wire::Answer answer, const QByteArray& staged = {}) const;

  /// These are only for while a request waits for its answer. The program's rows are `pitch` apart,
  /// and ours `ownPitch`.
  void read(wire::Address from, wire::Size pitch, quint8* to, wire::Size ownPitch, wire::Size width,
            wire::Size rows) const;
  void write(wire::Address to, wire::Size pitch, const quint8* from, wire::Size ownPitch,
             wire::Size width, wire::Size rows) const;
  void print(const QByteArray& text) const;
  /// The pages of the arena that the span touches.
  void allow(wire::Span span, bool allowed) const;
  bool hasMemoryAt(wire::Address address) const;

  quint8* arenaAt(wire::Address address) const { return arena_ + (address - wire::kArenaBase); }
  /// They read as zeros again, and cost nothing.
  void discard(wire::Span pages) const;

  static wire::Size pageBytes();

 private:
  void have(const wire::Answer& chore) const;
  template <class Move>
  static void inPieces(wire::Size width, wire::Size rows, const Move& move);

  Descriptor socket_;
  Descriptor programsEnd_;
  Descriptor arenaFile_;
  quint8* arena_ = nullptr;
};

}  // namespace kernelpad::runtime
