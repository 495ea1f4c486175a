#pragma once

#include "core/ipc/protocol.h"
#include "core/model/data_path.h"
#include "core/model/device_info.h"
#include "core/model/request.h"

namespace kernelpad {

/// For a remote device, points the request's `load` lines at that machine's copies of their files,
/// and returns the paths of the originals. A local device reads those itself.
inline QStringList shareFiles(RunRequest& request, const DeviceInfo& device) {
  QStringList paths;
  if (device.machine.isEmpty()) return paths;
  const auto redirect = [&](Program& program) {
    for (ProgramStorage& storage : program.storage) {
      for (QString* path : {&storage.initialFile, &storage.wantedFile}) {
        if (path->isEmpty()) continue;
        const DataPath data(*path);
        if (!paths.contains(data.file)) paths.append(data.file);
        *path = data.movedTo(protocol::sharedName(data.file));
      }
    }
  };
  redirect(request.program);
  std::ranges::for_each(request.program.cases, redirect);
  if (request.baseline) redirect(request.baseline->program);
  return paths;
}

}  // namespace kernelpad
