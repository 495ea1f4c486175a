#pragma once

#include "core/source/source_set.h"

namespace kernelpad {

struct ProposalSubject {
  KernelDefinition definition;
  /// With its namespaces, and its template arguments if it is instantiated.
  QByteArray name;
  bool instantiated = true;
  /// The compiler's types if it is instantiated, and else as they are written.
  QList<ScannedParameter> parameters;
  std::optional<qint64> mostThreads;
};

/// The //> lines that would launch the kernel: as its host code does where that can be read, and by
/// its signature and its habits elsewhere.
QStringList proposeLines(const SourceSet& set, const ProposalSubject& subject);

}  // namespace kernelpad
