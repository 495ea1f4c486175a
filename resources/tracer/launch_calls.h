#pragma once

#include <optional>
#include <vector>

#include "resources/tracer/call_report.h"

namespace kernelpad_tracer {

/// One call of cuLaunchKernel, cuLaunchKernelEx or cuLaunchCooperativeKernel.
class LaunchCall {
 public:
  /// `function` is its name, with no suffix.
  LaunchCall(std::string_view function, const CUpti_CallbackData& call);

  /// Absent if the driver is too old to say. They last as long as the call.
  std::optional<std::vector<std::string_view>> arguments() const;
  /// Once it has returned. `noticed` are the frames at its <<<...>>>, if it has them.
  void report(int error, std::uint32_t correlation,
              const std::optional<wire::Frames>& noticed) const;

  /// Its kernel is the number of the symbol.
  wire::Launch launch{};
  CUfunction handle = nullptr;
  CUstream stream = nullptr;

 private:
  template <class Shape>
  void setShape(const Shape& shape);

  void** parameters_ = nullptr;
  void** extra_ = nullptr;
};

/// After memory has been allocated or freed.
void forgetTargets();

}  // namespace kernelpad_tracer
