#include "core/jobs/ceilings_client.h"

#include "core/base/files.h"
#include "core/storage/ceilings_store.h"

namespace kernelpad {

void CeilingsClient::measure(const DeviceInfo& gpu, const Listener& listener) {
  busy_ = true;
  const auto tell = [this, gpu, listener](Result<Ceilings> figures) {
    if (!figures || !figures->measuredAt.isEmpty()) stop();
    if (figures && !busy_) {
      if (const Result<void> kept = rememberCeilings(gpu, *figures); !kept)
        figures = tl::unexpected(kept.error());
    }
    listener(figures);
  };
  devices_.open(gpu);
  compiler_.compile(
      {.name = "ceilings.cu", .text = resource("device/ceilings.cu"), .device = gpu},
      [this, gpu, tell](const Compilation& compilation) {
        if (compilation.loadable) {
          devices_.measure(gpu, compilation.image(), tell);
        } else {
          tell(tl::unexpected(compilation.problem.value_or(
              Problem{Problem::Cause::Machine, "The measuring kernels did not compile: " +
                                                   compilation.diagnostics.value(0).message})));
        }
      });
}

void CeilingsClient::stop() {
  busy_ = false;
  compiler_.stop();
  devices_.stop();
}

}  // namespace kernelpad
