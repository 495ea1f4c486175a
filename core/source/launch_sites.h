#pragma once

#include "core/source/host_values.h"

namespace kernelpad {

/// A <<<...>>> in host code, or a call of cudaLaunchKernel or its kin. It views the set that it was
/// found in.
struct LaunchSite {
  /// Where it starts.
  HostPlace place;
  /// The kernel's name, without namespaces.
  const Token* name = nullptr;
  std::vector<Tokens> templateArguments;
  /// The grid, the block, and perhaps shared bytes and a stream. One that was not found is empty.
  std::vector<Tokens> configuration;
  /// None if they were not found.
  std::vector<Tokens> arguments;
  bool cooperative = false;
  /// Set if an attribute gives a cluster's size: a dim3, or a size for each axis.
  std::optional<std::vector<Tokens>> cluster;

  /// Whether it could launch this definition.
  bool fits(const ScannedKernel& kernel) const;
};

std::vector<LaunchSite> findLaunchSites(const SourceSet& set);

/// The kernel's template arguments at a site, written or deduced. One that is unknown is empty.
QByteArrayList templateArgumentsAt(const SourceSet& set, const LaunchSite& site,
                                   const ScannedKernel& kernel);

/// "ns::kernel<A, B>" for each template kernel, as the first few sites that show all of its
/// arguments launch it.
QByteArrayList instancesLaunched(const SourceSet& set);

}  // namespace kernelpad
