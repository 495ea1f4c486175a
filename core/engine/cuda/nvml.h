#pragma once

#include <nvml.h>

#include <array>
#include <map>
#include <memory>

#include "core/engine/cuda/shared_library.h"
#include "core/engine/cuda/status.h"
#include "core/model/survey.h"

namespace kernelpad::cuda {

/// NVIDIA's management library. Kernelpad calls only functions that read.
///
/// Each is optional, and is called by its exact name: one that the driver lacks answers
/// NVML_ERROR_FUNCTION_NOT_FOUND, so that absence and failure take the same fallback.
class Nvml {
 public:
  /// Loads and starts the first library that is not a stub. Each failure has its own remedy.
  static Result<std::unique_ptr<Nvml>> start();
  /// Lets go of the driver. Every handle is then void.
  ~Nvml();
  Q_DISABLE_COPY_MOVE(Nvml)

  /// The arguments must have the very types of the function's parameters. `name` is a literal.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(find(name));
    return function != nullptr ? function(arguments...) : NVML_ERROR_FUNCTION_NOT_FOUND;
  }

  /// For the functions that fill one value, after `arguments`. The error is NVML's code.
  template <class Value, class... Arguments>
  tl::expected<Value, int> get(const char* name, Arguments... arguments) {
    Value value{};
    if (const int code = call(name, arguments..., &value); code != NVML_SUCCESS)
      return tl::unexpected(code);
    return value;
  }

  /// Likewise for those that fill a buffer with text. What is not printable UTF-8 is an error.
  template <class... Arguments>
  tl::expected<QString, int> text(const char* name, Arguments... arguments) {
    std::array<char, 256> buffer{};
    const int code =
        call(name, arguments..., buffer.data(), static_cast<unsigned>(buffer.size() - 1));
    return code == NVML_SUCCESS ? printable(buffer.data()) : tl::unexpected(code);
  }

  Status status(int code);
  const QString& path() const { return library_.path(); }

 private:
  explicit Nvml(SharedLibrary library) : library_(std::move(library)) {}
  void* find(const char* name);
  static tl::expected<QString, int> printable(const char* bytes);

  SharedLibrary library_;
  bool started_ = false;
  /// By the literal's address.
  std::map<const char*, void*> functions_;
};

}  // namespace kernelpad::cuda
