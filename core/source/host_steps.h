#pragma once

#include "core/source/launch_sites.h"

namespace kernelpad {

/// Something that the host code does, and that a //> line can do too.
struct HostStep {
  enum class Kind { Launch, Swap, Loop };

  Kind kind = Kind::Launch;
  /// Of a swap or a loop, only the place is set.
  LaunchSite site;
  /// A swap's two variables, or a loop's condition and the code that follows that.
  Tokens first;
  Tokens second;
  std::vector<HostStep> body;
  /// What the host code does otherwise, for the user; or empty.
  QString remark;
};

/// One way through the host code, into the functions that it calls.
struct HostSteps {
  std::vector<HostStep> steps;
  /// The calls on that way that make or copy memory, textures, surfaces and tensor maps.
  std::vector<HostCall> calls;
};

/// The way that passes `wanted`, which is one of `sites`. With `alone`, it has no other launch.
HostSteps followHostCode(const SourceSet& set, const std::vector<LaunchSite>& sites,
                         const LaunchSite& wanted, bool alone);

/// Whether it is cuTensorMapEncodeTiled, which is often called through a pointer of another name.
bool encodesTensorMap(const HostCall& call);

}  // namespace kernelpad
