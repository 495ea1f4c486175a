// What a `call` line makes of the value that its function returns.

#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <type_traits>

namespace __kp {

/// `(f(), CallStatus())` takes a value of any type, or none.
struct CallStatus {
  /// The rest of a sentence about the function, or null. It lasts until the next call.
  const char* failureText = nullptr;
};

inline const char* failureOfCall(const char* lead, const char* detail) {
  static char text[2048];
  std::snprintf(text, sizeof text, "%s%s", lead, detail);
  return text;
}

inline const char* failureOfCall(const char* lead, cudaError_t error) {
  char detail[256];
  std::snprintf(detail, sizeof detail, "%s (%s)", cudaGetErrorName(error),
                cudaGetErrorString(error));
  return failureOfCall(lead, detail);
}

/// The name of the type if it is one of NVIDIA's codes, whose 0 means success.
template <class T>
const char* nameOfStatusType() {
  for (const char* name : {"cublasStatus_t", "cusparseStatus_t", "cusolverStatus_t",
                           "cudnnStatus_t", "curandStatus", "cufftResult", "cudaError_enum"}) {
    if (std::strstr(__PRETTY_FUNCTION__, name) != nullptr) return name;
  }
  return nullptr;
}

inline CallStatus operator,(cudaError_t error, CallStatus) {
  return {error == cudaSuccess ? nullptr : failureOfCall("returned the error ", error)};
}

template <class T, class = typename std::enable_if<std::is_enum<T>::value>::type>
CallStatus operator,(T status, CallStatus) {
  if (status == T() || nameOfStatusType<T>() == nullptr) return {};
  char detail[64];
  std::snprintf(detail, sizeof detail, "%d, as a %s", static_cast<int>(status),
                nameOfStatusType<T>());
  return {failureOfCall("returned the error ", detail)};
}

}  // namespace __kp
