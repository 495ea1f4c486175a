// What an exported experiment's `call` lines need.

namespace __kp {

/// Waits for the whole device, since the function may use any stream.
inline void finishCall(const char* function, CallStatus status) {
  if (status.failureText != nullptr)
    stop(std::string("The call of ") + function + ' ' + status.failureText + '.');
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
}

}  // namespace __kp
