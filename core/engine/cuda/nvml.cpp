#include "core/engine/cuda/nvml.h"

#include <QFileInfo>

#include "core/engine/cuda/search_paths.h"

namespace kernelpad::cuda {
namespace {

tl::unexpected<Problem> startFailure(const Status& status) {
  switch (status.code) {
    case NVML_ERROR_DRIVER_NOT_LOADED:
      return machineProblem("NVIDIA's driver is installed but not loaded: " + status.text() + '.',
                            "Restart the machine. With Secure Boot, the driver must be signed.");
    case NVML_ERROR_LIB_RM_VERSION_MISMATCH:
      return machineProblem("NVIDIA's driver is half updated: " + status.text() + '.',
                            "Restart the machine to finish the update.");
    case NVML_ERROR_NO_PERMISSION:
    case NVML_ERROR_OPERATING_SYSTEM:
      return machineProblem("This user may not read the GPUs: " + status.text() + '.',
                            "Ask for access to /dev/nvidia*, which the group video often has.");
    default:
      return machineProblem("NVML did not start: " + status.text() + '.',
                            "Check that nvidia-smi works.");
  }
}

}  // namespace

Result<std::unique_ptr<Nvml>> Nvml::start() {
  tl::unexpected<Problem> failure =
      machineProblem("NVML (libnvidia-ml.so.1), which comes with NVIDIA's driver, was not found.",
                     "To monitor a GPU, install its driver. A container needs --gpus all.");
  for (const QString& name : driverCandidates("libnvidia-ml.so.1")) {
    const auto library = SharedLibrary::open(name);
    if (!library) continue;
    // The stub answers as a real library does when the driver is not loaded.
    if (QFileInfo(library->path()).canonicalPath().endsWith("/stubs")) {
      failure =
          machineProblem("Only the toolkit's stub of NVML was found, at " + library->path() + '.',
                         "Install NVIDIA's driver, and take that folder out of LD_LIBRARY_PATH.");
      continue;
    }
    std::unique_ptr<Nvml> nvml(new Nvml(*library));
    const int code = nvml->call("nvmlInit_v2");
    nvml->started_ = code == NVML_SUCCESS;
    if (nvml->started_) return nvml;
    failure = startFailure(nvml->status(code));
  }
  return failure;
}

Nvml::~Nvml() {
  if (started_) call("nvmlShutdown");
}

void* Nvml::find(const char* name) {
  const auto [entry, isNew] = functions_.try_emplace(name);
  if (isNew) entry->second = library_.optional(name).address;
  return entry->second;
}

Status Nvml::status(int code) {
  const auto describe = reinterpret_cast<const char* (*)(int)>(find("nvmlErrorString"));
  return nvmlStatus(code, describe != nullptr ? describe(code) : nullptr);
}

tl::expected<QString, int> Nvml::printable(const char* bytes) {
  QString text = QString::fromUtf8(bytes).trimmed();
  const auto sound = [](QChar c) { return c.isPrint() && c != QChar::ReplacementCharacter; };
  if (text.isEmpty() || !std::ranges::all_of(text, sound))
    return tl::unexpected<int>(NVML_ERROR_UNKNOWN);
  return text;
}

}  // namespace kernelpad::cuda
