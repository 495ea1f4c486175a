// Stands before the user's text in the host code of `call` lines. For a GPU that is a shared
// library, which the device worker loads. For the simulator it is a program, which takes its calls
// from a socket. It must stay valid C++14.

#include <float.h>
#include <stdint.h>

#include <exception>

#include "kernelpad/call_status.cuh"

namespace __kp {

template <class A, class B>
__host__ __device__ constexpr auto ceil_div(A a, B b) {
  return a / b + (a % b != 0 && (a > 0) == (b > 0) ? 1 : 0);
}

/// What size(NAME, K) becomes.
template <size_t rank>
constexpr long long extentAt(const long long (&sizes)[rank], long long at) {
  return at >= 0 && at < static_cast<long long>(rank) ? sizes[at] : 1;
}

template <class T>
T takenValue(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Copies between this code's variables and those of the same names in the kernels' module.
struct Sharing {
  void* const* addresses;
  bool inward;
  cudaError_t error;

  template <class Variable>
  void shareNext(Variable& symbol) {
    void* const other = *addresses++;
    if (other == nullptr || error != cudaSuccess) return;
    error = inward
                ? cudaMemcpyToSymbol(symbol, other, sizeof symbol, 0, cudaMemcpyDeviceToDevice)
                : cudaMemcpyFromSymbol(other, symbol, sizeof symbol, 0, cudaMemcpyDeviceToDevice);
  }
};

// These two follow the user's text.
const char* makeCall(int number, const void* const* values);
void shareVariables(Sharing& sharing);

struct ResetOfDevice {};

}  // namespace __kp

// Each of these gives null, or the rest of a sentence about the function.

extern "C" const char* kernelpad_call(int number, const void* const* values) try {
  const char* failure = __kp::makeCall(number, values);
  const cudaError_t left = cudaGetLastError();
  if (failure != nullptr || left == cudaSuccess) return failure;
  return __kp::failureOfCall("left a CUDA error behind: ", left);
} catch (const __kp::ResetOfDevice&) {
  return "called cudaDeviceReset, which would free the buffers";
} catch (const std::exception& thrown) {
  cudaGetLastError();
  return __kp::failureOfCall("threw an exception: ", thrown.what());
} catch (...) {
  cudaGetLastError();
  return "threw an exception that is no std::exception";
}

extern "C" const char* kernelpad_share(void* const* addresses, int inward) {
  __kp::Sharing sharing{addresses, inward != 0, cudaSuccess};
  __kp::shareVariables(sharing);
  if (sharing.error == cudaSuccess) return nullptr;
  return __kp::failureOfCall("could not share its variables with the kernels: ", sharing.error);
}

#ifdef KERNELPAD_CALL_SOCKET

/// An answer is a letter, a text and a zero byte. core/engine/runtime/called_program.cpp reads it.
static void kernelpad_answer(char kind, const char* text) {
  std::fflush(nullptr);
  dprintf(KERNELPAD_CALL_SOCKET, "%c%s%c", kind, text, 0);
}

/// Stands for each function of a library that the simulator cannot run.
extern "C" void kernelpad_needs_gpu(const char* what) {
  kernelpad_answer('g', what);
  _Exit(1);
}

/// A request is its size, the call's number, how many values it has, and where each starts. The
/// first value is the addresses of the variables.
int main() {
  FILE* const requests = fdopen(KERNELPAD_CALL_SOCKET, "r");
  for (size_t bytes = 0; std::fread(&bytes, sizeof bytes, 1, requests) == 1;) {
    auto* const words = new size_t[bytes / sizeof bytes];
    if (std::fread(words, bytes, 1, requests) != 1) break;
    auto* const values = new void*[words[1]];
    for (size_t at = 0; at < words[1]; ++at) values[at] = words + words[2 + at];
    const auto variables = static_cast<void* const*>(values[0]);
    const char* failure = kernelpad_share(variables, 1);
    if (failure == nullptr) cudaDeviceSynchronize();
    if (failure == nullptr) failure = kernelpad_call(static_cast<int>(words[0]), values + 1);
    const cudaError_t waited = cudaDeviceSynchronize();
    if (failure == nullptr && waited != cudaSuccess)
      failure = __kp::failureOfCall("left a CUDA error behind: ", waited);
    if (failure == nullptr) failure = kernelpad_share(variables, 0);
    if (failure == nullptr) cudaDeviceSynchronize();
    kernelpad_answer(failure == nullptr ? 'k' : 'f', failure == nullptr ? "" : failure);
    delete[] values;
    delete[] words;
  }
  _Exit(0);
}

#endif

inline cudaError_t kernelpad_refuse_reset() { throw __kp::ResetOfDevice(); }
#define cudaDeviceReset kernelpad_refuse_reset
#define main kernelpad_own_main
