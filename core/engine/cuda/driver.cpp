#include "core/engine/cuda/driver.h"

#include "core/engine/cuda/search_paths.h"

namespace kernelpad::cuda {

std::optional<Driver> Driver::find(QList<SkippedLibrary>& skipped) {
  // A launch that waits for its kernel would sit out the gate kernel, and be timed with the host's
  // delays. Faults are traced to their launch without it.
  qunsetenv("CUDA_LAUNCH_BLOCKING");
  const auto skip = [&](const QString& path, const QString& reason) {
    const bool told = std::ranges::find(skipped, path, &SkippedLibrary::path) != skipped.end();
    if (path.contains('/') && !told) skipped.append({path, reason});
  };
  for (const QString& name : driverCandidates("libcuda.so.1")) {
    auto library = SharedLibrary::open(name);
    if (!library) {
      skip(name, library.error());
      continue;
    }
    Driver driver{*library};
    if (const auto complete = driver.file.checkRequired(); !complete) {
      skip(library->path(), complete.error());
    } else if (const int code = driver.driverGetVersion(&driver.library.version); code != 0) {
      skip(library->path(), driver.status(code).text());
    } else {
      return driver;
    }
  }
  return std::nullopt;
}

Status Driver::status(int code) const {
  const auto ask = [code](int (*function)(int, const char**)) {
    const char* text = nullptr;
    return function != nullptr && function(code, &text) == CUDA_SUCCESS ? text : nullptr;
  };
  return driverStatus(code, ask(getErrorName), ask(getErrorString));
}

}  // namespace kernelpad::cuda
