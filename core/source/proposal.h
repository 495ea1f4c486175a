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

/// The //> lines that would run a kernel: as its host code does where that can be read, and by its
/// signature and its habits elsewhere. They have the program's other launches too, of any of
/// `kernels`. With none of those, they have only one.
QStringList proposeLines(const SourceSet& set, const ProposalSubject& subject,
                         const QList<ProposalSubject>& kernels = {});

}  // namespace kernelpad
