#pragma once

#include "core/ipc/protocol.h"
#include "core/ipc/requests.h"

namespace kernelpad::protocol {

/// Whether an update or a reply has the form that its request calls for, and keeps the promises
/// that the rest of the program relies on. It may have come from anywhere.
bool isSoundAnswer(const requests::Any& request, const Message& answer);

/// Of a WorkerEnding.
bool isSoundEnding(const QCborValue& body);

}  // namespace kernelpad::protocol
