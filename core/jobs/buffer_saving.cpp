#include "core/jobs/buffer_saving.h"

#include "core/base/output_file.h"

namespace kernelpad {
namespace {

struct BufferSaving {
  RunResult run;
  BufferQuery query;
  std::optional<OutputFile> file;
  std::function<void(const Result<double>&)> listener;
};

Result<void> writePiece(OutputFile& file, const Result<BufferAnswer>& piece) {
  KERNELPAD_TRY(piece);
  KERNELPAD_TRY(file.write(piece->bytes));
  return piece->next ? Result<void>() : file.commit();
}

void saveRest(DeviceClient& client, const std::shared_ptr<BufferSaving>& saving) {
  const auto take = [&client, saving](const Result<BufferAnswer>& piece) {
    const Result<void> written = writePiece(*saving->file, piece);
    if (!written || !piece->next) {
      // A pipe's reader waits for it to be closed.
      saving->file.reset();
      saving->listener(written.map([] { return 1.0; }));
      return;
    }
    saving->query.region.first = *piece->next;
    saveRest(client, saving);
    const auto buffer = std::ranges::find(std::as_const(saving->run.buffers), saving->query.buffer,
                                          &BufferInfo::name);
    saving->listener(static_cast<double>(*piece->next) / static_cast<double>(buffer->elements()));
  };
  client.examine(BufferPurpose::Save, saving->run, saving->query, take);
}

}  // namespace

void saveBuffer(DeviceClient& client, const RunResult& run, const BufferQuery& query,
                const QString& path, Blocking blocking,
                const std::function<void(const Result<double>&)>& listener) {
  Result<OutputFile> file = OutputFile::create(path, blocking);
  if (!file) {
    listener(tl::unexpected(file.error()));
    return;
  }
  saveRest(client,
           std::make_shared<BufferSaving>(BufferSaving{run, query, std::move(*file), listener}));
}

}  // namespace kernelpad
