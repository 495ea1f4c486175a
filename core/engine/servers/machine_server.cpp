#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <QSocketNotifier>
#include <QTimer>

#include <csignal>
#include <map>

#include "core/base/cbor.h"
#include "core/engine/servers/servers.h"
#include "core/ipc/local_stream.h"
#include "core/ipc/protocol.h"
#include "core/ipc/standard_streams.h"

namespace kernelpad {
namespace {

/// A client that has vanished, as a laptop does when its lid closes, must not keep the GPU.
constexpr int kMostSilentSeconds = 120;
/// A scheduler that ends a job signals all its processes, in no order. That is no kernel's fault.
constexpr std::chrono::milliseconds kWaitForOwnSignal{100};

volatile std::sig_atomic_t askedToEnd = 0;

class MachineServer : public QObject {
 public:
  MachineServer() {
    for (const int number : {SIGTERM, SIGHUP})
      std::signal(number, [](int /*signal*/) { askedToEnd = 1; });
    connect(&input_, &QSocketNotifier::activated, this, &MachineServer::read);
    heart_.callOnTimeout(this, [this] {
      if (++silentSeconds_ > kMostSilentSeconds) {
        leave();
      } else {
        send({0, protocol::Kind::Pulse});
      }
    });
    heart_.start(1000);
  }

 private:
  void leave() {
    input_.setEnabled(false);
    QCoreApplication::quit();
  }

  void send(const protocol::Message& message) {
    if (askedToEnd != 0 || !streams_.write(protocol::frame(message))) leave();
  }

  void read() {
    const QByteArray bytes = streams_.read();
    silentSeconds_ = 0;
    reader_.append(bytes);
    auto next = reader_.next();
    for (; next && *next; next = reader_.next()) handle(**next);
    if (!next || bytes.isEmpty()) leave();
  }

  void handle(const protocol::Message& message) {
    using enum protocol::Kind;
    if (message.kind == Pulse && message.number != 0) send(message);
    if (message.kind == File) store(cbor::read<protocol::FilePiece>(message.body));
    const auto worker = workers_.find(message.number);
    if (worker == workers_.end()) {
      if (message.kind == Start) start(message.number, cbor::read<WorkerLaunch>(message.body));
    } else if (message.kind == Bytes) {
      worker->second->write(message.body.toByteArray());
    } else if (message.kind == EndInput) {
      worker->second->endInput();
    } else if (message.kind == Kill) {
      workers_.extract(worker).mapped()->discard();
    }
  }

  void start(qint64 number, const WorkerLaunch& launch) {
    auto* worker = workers_[number] = new LocalStream(launch, this, files_.path());
    send({number, protocol::Kind::Start, worker->processId()});
    connect(worker, &WorkerStream::received, this, [this, number](const QByteArray& bytes) {
      send({number, protocol::Kind::Bytes, bytes});
    });
    connect(worker, &WorkerStream::ended, this, [this, number](const WorkerEnding& ending) {
      QTimer::singleShot(kWaitForOwnSignal, this, [this, number, ending] {
        send({number, protocol::Kind::Ended, cbor::write(ending)});
      });
    });
  }

  void store(const protocol::FilePiece& piece) {
    static const QRegularExpression shared(R"(\A[0-9a-f]{40}/[^/]+\z)");
    if (!shared.match(piece.name).hasMatch()) return;
    if (!files_.isValid()) {
      send({0, protocol::Kind::File, files_.errorString()});
      return;
    }
    QFile file(files_.filePath(piece.name));
    if (piece.first) file.remove();
    if (!piece.bytes) return;
    QDir().mkpath(QFileInfo(file).path());
    if (!file.open(QIODevice::Append) || file.write(*piece.bytes) != piece.bytes->size() ||
        !file.flush())
      send({0, protocol::Kind::File, file.errorString()});
  }

  StandardStreams streams_;
  QSocketNotifier input_{streams_.inputDescriptor(), QSocketNotifier::Read};
  protocol::Reader reader_;
  /// The client's data files. The workers run in it.
  QTemporaryDir files_;
  /// Children of this object, until the client has them killed.
  std::map<qint64, WorkerStream*> workers_;
  QTimer heart_;
  int silentSeconds_ = 0;
};

}  // namespace

void serveMachine() {
  MachineServer server;
  QCoreApplication::exec();
}

}  // namespace kernelpad
