#pragma once

#include "core/source/source_set.h"

namespace kernelpad {

/// A <<<...>>> in host code. It views the set that it was found in.
struct LaunchSite {
  const Source* source = nullptr;
  /// The kernel's name, without namespaces.
  const Token* name = nullptr;
  std::vector<Tokens> templateArguments;
  /// The grid, the block, and perhaps shared bytes and a stream.
  std::vector<Tokens> configuration;
  std::vector<Tokens> arguments;
};

std::vector<LaunchSite> findLaunchSites(const SourceSet& set);

/// Reads the host code before a launch, to say its values without the host's variables. It follows
/// no branch or loop, so what it gives is a guess.
class HostValues {
 public:
  /// The host's names in `renamed` are not followed, but replaced.
  HostValues(const SourceSet& set, const LaunchSite& site,
             QHash<QByteArray, QByteArray> renamed = {});

  /// Absent if it depends on something that only a run of the host code would show.
  std::optional<QByteArray> valueOf(Tokens expression);
  /// For a variable that is declared as "float* x" or as "float x", it is "float".
  std::optional<QByteArray> typeOf(Tokens variable);
  /// What cudaMalloc or one of its kin was asked for.
  std::optional<QByteArray> bytesOf(Tokens pointer);

 private:
  struct Place {
    const Source* source;
    const Token* token;
  };

  static Tokens codeBefore(Place place);
  std::optional<QByteArray> evaluate(Tokens expression, Place place);
  std::optional<QByteArray> lookUp(const Token& name, Place place);
  std::optional<QByteArray> fromCaller(const Token& name, const Declaration& function);
  std::optional<QByteArray> fromFile(const Token& name);

  const SourceSet& set_;
  Place site_;
  QHash<QByteArray, QByteArray> renamed_;
  /// Names that may still be followed, which ends a cycle.
  int steps_ = 0;
};

/// The kernel's template arguments at a site, written or deduced. One that is unknown is empty.
QByteArrayList templateArgumentsAt(const SourceSet& set, const LaunchSite& site,
                                   const ScannedKernel& kernel);

/// "ns::kernel<A, B>" for each template kernel, as the first few sites that show all of its
/// arguments launch it.
QByteArrayList instancesLaunched(const SourceSet& set);

}  // namespace kernelpad
