#pragma once

#include <tl/expected.hpp>

#include <QCborValue>

#include <optional>

#include "core/base/fields.h"

/// What `kpad worker` speaks on its standard input and output. The worker first writes its greeting
/// line. After that each message is a 4-byte big-endian length, that many bytes of CBOR, and a
/// newline, without which srun would hold it back.
namespace kernelpad::protocol {

/// Both ends must be of one release, since the values that they exchange are.
QByteArray greeting();
/// How every release's greeting starts. Its version and a newline follow.
constexpr const char* kGreetingStart = "kernelpad worker ";

constexpr qint64 kMaxMessageBytes = qint64{256} << 20;

enum class Kind {
  /// One of requests.h. It is answered by any number of updates and one reply, under its number.
  Request,
  /// A newer request waits, so the running one may end early. It gets no answer.
  Yield,
  /// Between a client and a `machine` worker, which runs other workers for it. The number is that
  /// of one of those. Start has a WorkerLaunch and is answered with the process's id, Bytes go both
  /// ways, and Ended has a WorkerEnding.
  Start,
  Bytes,
  EndInput,
  Kill,
  Ended,
  /// A FilePiece.
  File,
  /// A sign of life. One with a number is sent back, after all that came before it.
  Pulse,
  /// Answers.
  Update,
  Reply
};

struct Message {
  qint64 number = 0;
  Kind kind = Kind::Reply;
  QCborValue body;
};

QByteArray frame(const Message& message);

/// Cuts a stream of bytes into messages.
class Reader {
 public:
  void append(const QByteArray& bytes) { pending_ += bytes; }
  bool isEmpty() const { return pending_.isEmpty(); }
  /// Absent until one is whole. After an error the stream is of no more use.
  tl::expected<std::optional<Message>, QString> next();

 private:
  QByteArray pending_;
};

/// Of a file that a `load` line names, for a machine that does not have it.
struct FilePiece {
  /// As sharedName() gives it.
  QString name;
  /// The first piece replaces the file.
  bool first = true;
  /// Absent if there is no such file.
  std::optional<QByteArray> bytes;

  KERNELPAD_FIELDS(name, first, bytes)
};

/// The relative path at which a remote worker finds its copy of a local file.
QString sharedName(const QString& path);

}  // namespace kernelpad::protocol
