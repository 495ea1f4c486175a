#pragma once

#include <cuda_runtime_api.h>

#include <cstring>
#include <mutex>
#include <string>

#include "basics.h"

/// The program's end of wire.h.
namespace kernelpad_runtime {

/// Guards all of the runtime's tables. It is never held while a host function of the program runs.
using Lock = std::unique_lock<std::recursive_mutex>;
inline Lock lockTables() { return Lock(lasting<std::recursive_mutex>()); }

wire::Frames callers();

struct Message {
  wire::Request request{};
  std::string staged;
};

template <class Body>
Message messageOf(const char* function, const Body& body, const wire::Frames& frames = callers()) {
  static_assert(sizeof(Body) <= sizeof(wire::Body));
  Message message;
  message.request.call = Body::kCall;
  std::strncpy(message.request.function.data(), function, message.request.function.size() - 1);
  std::memcpy(message.request.body.data(), &body, sizeof body);
  message.request.frames = frames;
  return message;
}

/// Waits for the answer, whose bytes then take the place of the staged ones.
cudaError_t send(Message& message, wire::Body* result = nullptr);
/// For a signal handler: the thread is within send(), and must not call it again.
bool isSending();
/// Does not wait, and may be called at any time.
void sendLast(const wire::Request& request);

/// Keeps an error for cudaGetLastError, and returns it.
cudaError_t noted(cudaError_t error);
cudaError_t lastError(bool clears);
void markLaunchFailed();
void clearErrors();

/// `result` is set only if the call succeeds. Any error is noted.
template <class Body>
cudaError_t ask(const char* function, const Body& body, typename Body::Result* result = nullptr,
                Size stream = 0) {
  Message message = messageOf(function, body);
  message.request.stream = stream;
  wire::Body bytes{};
  const cudaError_t error = send(message, &bytes);
  if (result != nullptr && error == cudaSuccess) std::memcpy(result, bytes.data(), sizeof *result);
  return noted(error);
}

/// Tells the user why the call fails, and notes the error.
cudaError_t failed(const char* function, cudaError_t error, const std::string& why,
                   wire::Complain::Kind kind = wire::Complain::Kind::Failure);
/// Ends the program, which has asked for `what` and cannot have it in the simulator.
cudaError_t unsupported(const char* function, const std::string& what);

/// For a call that only gives a value.
template <class T, class Value>
cudaError_t give(T* to, const Value& value) {
  if (to == nullptr) return noted(cudaErrorInvalidValue);
  *to = static_cast<T>(value);
  return cudaSuccess;
}

}  // namespace kernelpad_runtime
