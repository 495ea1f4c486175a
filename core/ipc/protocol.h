#pragma once

#include <QCborValue>

#include <optional>

#include "core/base/problem.h"
#include "core/hardware/ceilings.h"
#include "core/hardware/occupancy.h"
#include "core/model/buffer_query.h"
#include "core/model/request.h"
#include "core/model/warp_trace.h"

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
  /// Requests. Each is answered by any number of updates and then one reply, under its number.
  Survey,
  Compile,
  Open,
  Run,
  Occupancy,
  Measure,
  Sample,
  /// Questions about a buffer. They differ only in which earlier one each replaces.
  View,
  Probe,
  Save,
  Trace,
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

struct MeasureRequest {
  QString deviceId;
  QString deviceName;
  /// Of resources/device/ceilings.cu.
  QByteArray image;

  KERNELPAD_FIELDS(deviceId, deviceName, image)
};

/// About a buffer or a warp of a run.
struct Inquiry {
  /// A worker that no longer holds it runs it again.
  RunRequest run;
  std::optional<BufferQuery> buffer;
  std::optional<TraceQuery> trace;

  KERNELPAD_FIELDS(run, buffer, trace)
};

/// A device worker's reply to all but Survey.
struct DeviceReply {
  std::optional<Problem> problem;
  /// False if a fault has cost this process the GPU.
  bool usable = true;

  std::optional<DriverOccupancy> occupancy;
  std::optional<Ceilings> ceilings;
  std::optional<BufferAnswer> buffer;
  std::optional<WarpTrace> trace;

  KERNELPAD_FIELDS(problem, usable, occupancy, ceilings, buffer, trace)
};

}  // namespace kernelpad::protocol
