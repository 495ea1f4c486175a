#include "core/worker/buffer_saving.h"

#include <QSaveFile>

namespace kernelpad {
namespace {

struct BufferSaving : std::enable_shared_from_this<BufferSaving> {
  DeviceClient* client = nullptr;
  RunResult run;
  BufferQuery query;
  QSaveFile file;
  std::function<void(const Result<double>&)> listener;

  void fail() const {
    listener(
        usageProblem(QString("Cannot write %1: %2.").arg(file.fileName(), file.errorString())));
  }

  void askForPiece() {
    client->examine(
        protocol::Kind::Save, run, query,
        [self = shared_from_this()](const Result<BufferAnswer>& piece) { self->take(piece); });
  }

  void take(const Result<BufferAnswer>& piece) {
    if (!piece) {
      listener(tl::unexpected(piece.error()));
    } else if (file.write(piece->bytes) != piece->bytes.size() ||
               (!piece->next && !file.commit())) {
      fail();
    } else if (piece->next) {
      query.region.first = *piece->next;
      askForPiece();
      const qint64 elements =
          std::ranges::find(std::as_const(run.buffers), query.buffer, &BufferInfo::name)
              ->elements();
      listener(static_cast<double>(*piece->next) / static_cast<double>(elements));
    } else {
      listener(1);
    }
  }
};

}  // namespace

void saveBuffer(DeviceClient& client, const RunResult& run, const BufferQuery& query,
                const QString& path, const std::function<void(const Result<double>&)>& listener) {
  const auto saving = std::make_shared<BufferSaving>();
  saving->client = &client;
  saving->run = run;
  saving->query = query;
  saving->listener = listener;
  saving->file.setFileName(path);
  saving->file.open(QIODevice::WriteOnly) ? saving->askForPiece() : saving->fail();
}

}  // namespace kernelpad
