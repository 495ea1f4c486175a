#pragma once

#include "core/jobs/device_client.h"
#include "ui/panes/buffers/cell_colours.h"

namespace kernelpad::ui {

/// Writes the whole of a subject as a PNG without marks: a pixel for each point, up to 8,192 a
/// side.
void savePicture(DeviceClient& client, const RunResult& run, const BufferSubject& subject,
                 const CellColours& colours, const QString& path,
                 const std::function<void(const Result<double>&)>& listener);

}  // namespace kernelpad::ui
