#pragma once

#include "core/engine/execute/buffer.h"
#include "core/model/request.h"

/// What a device worker does for a reference in Python: it gives the client the buffers, and
/// takes the result.
namespace kernelpad {

class Workspace;

using PieceListener = std::function<void(const InputPiece&)>;

/// Answers a requests::ReadInputs. Of a buffer that only takes a result, the digest and the file
/// have just the header.
Attempt<QList<InputDigest>> readPythonInputs(Device& device, const RunRequest& request,
                                             bool withContents, const PieceListener& tell);

/// Fills the buffer's `want` from the file that the client named. It fails unless the workspace's
/// buffers are the very ones that the function was given.
Attempt<void> takePythonResult(Workspace& workspace, Buffer& buffer, QStringList& notes);

}  // namespace kernelpad
