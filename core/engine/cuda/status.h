#pragma once

#include <QString>

namespace kernelpad::cuda {

/// A status code with the library it came from: the same number means different things in each.
struct Status {
  QString library;
  int code = 0;
  /// Empty where neither the library nor Kernelpad knows the code.
  QString name;
  QString meaning;

  /// "an illegal memory access was encountered (CUDA driver: CUDA_ERROR_ILLEGAL_ADDRESS, 700)"
  QString text() const;
};

/// Each takes what the library itself said of the code, which may be null.
Status driverStatus(int code, const char* name, const char* meaning);
Status nvrtcStatus(int code, const char* name);
Status cuptiStatus(int code, const char* name);
Status nvmlStatus(int code, const char* meaning);

/// Whether the process has lost the GPU for good after this driver code.
bool endsTheContext(int code);

}  // namespace kernelpad::cuda
