#include "core/jobs/buffer_saving.h"

#include "core/base/output_file.h"

namespace kernelpad {
namespace {

struct BufferSaving : std::enable_shared_from_this<BufferSaving> {
  DeviceClient* client = nullptr;
  RunResult run;
  BufferQuery query;
  std::optional<OutputFile> file;
  std::function<void(const Result<double>&)> listener;

  void askForPiece() {
    client->examine(
        BufferPurpose::Save, run, query,
        [self = shared_from_this()](const Result<BufferAnswer>& piece) { self->take(piece); });
  }

  void take(const Result<BufferAnswer>& piece) {
    const Result<void> written = piece.and_then([this](const BufferAnswer& answer) {
      return file->write(answer.bytes).and_then([&] {
        return answer.next ? Result<void>() : file->commit();
      });
    });
    // A pipe's reader waits for it to be closed.
    if (!written || !piece->next) file.reset();
    if (!written) {
      listener(tl::unexpected(written.error()));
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
                const QString& path, Blocking blocking,
                const std::function<void(const Result<double>&)>& listener) {
  Result<OutputFile> file = OutputFile::create(path, blocking);
  if (!file) {
    listener(tl::unexpected(file.error()));
    return;
  }
  const auto saving = std::make_shared<BufferSaving>();
  saving->client = &client;
  saving->run = run;
  saving->query = query;
  saving->listener = listener;
  saving->file.emplace(std::move(*file));
  saving->askForPiece();
}

}  // namespace kernelpad
