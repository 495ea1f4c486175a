#pragma once

#include "core/assembly/listing.h"

namespace kernelpad {

struct OpcodeFacts {
  /// Such as "FP32" or "Shared memory". It is "Other" for an opcode that is not known.
  QString group;
  /// A sentence, or empty.
  QString meaning;

  /// Spills, and arrays that could not stay in registers.
  bool isLocalMemory() const { return group == "Local memory"; }
};

/// `opcode` has its modifiers.
OpcodeFacts factsOf(const QString& opcode, AssemblyLanguage language);

struct GroupCount {
  QString group;
  int instructions = 0;
};

/// How many instructions of each group are written, not how many run. The commonest is first.
QList<GroupCount> mixOf(const Listing& listing, AssemblyLanguage language);

}  // namespace kernelpad
