#pragma once

#include <QByteArrayList>

#include <optional>

#include "core/base/bytes.h"
#include "core/base/descriptor.h"
#include "resources/tracer/records.h"

/// The worker's half of watching a program on a GPU. resources/tracer is the other.
namespace kernelpad::tracing {

namespace records = kernelpad_records;
namespace wire = kernelpad_wire;

/// It may be nonsense, since a program can overwrite its tracer.
struct TracerRecord {
  records::Kind kind;
  /// They last until more is read from the stream.
  QByteArrayView bytes;

  template <class Record>
  Record as() const {
    return fromBytes<Record>(bytes);
  }
  /// What goes with it.
  template <class Record>
  QByteArrayView after() const {
    return bytes.sliced(std::min<qsizetype>(sizeof(Record), bytes.size()));
  }
};

/// The socket of one of the program's processes.
class RecordStream {
 public:
  explicit RecordStream(Descriptor socket) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.number(); }
  /// Takes what has come, without waiting.
  void read();
  /// The process has gone, or has sent something that is no record.
  bool hasEnded() const { return ended_; }
  /// The next that has been read whole. Symbols are kept, and not given.
  std::optional<TracerRecord> next();
  /// Absent if the process goes, or the deadline passes.
  std::optional<TracerRecord> awaitNext(const QDeadlineTimer& deadline);
  void send(const records::Order& order, const QByteArray& name = {}) const;

  QByteArray symbol(wire::Size number) const {
    return symbols_.value(static_cast<qsizetype>(number));
  }

 private:
  Descriptor socket_;
  QByteArray unread_;
  qsizetype taken_ = 0;
  QByteArrayList symbols_;
  bool ended_ = false;
};

}  // namespace kernelpad::tracing
