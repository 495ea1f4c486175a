#pragma once

#include "core/base/files.h"
#include "core/jobs/device_client.h"

namespace kernelpad {

/// Writes a buffer to a file piece by piece. The query's form is Npy or Csv. `listener` gets the
/// share that is written, which is 1 only at the end, or a problem. The old file stays until then.
void saveBuffer(DeviceClient& client, const RunResult& run, const BufferQuery& query,
                const QString& path, Blocking blocking,
                const std::function<void(const Result<double>&)>& listener);

}  // namespace kernelpad
