#pragma once

#include "core/model/executable.h"
#include "core/source/source_set.h"

namespace kernelpad {

/// Absent unless the tokens are a whole number, or arithmetic on such, on one line.
std::optional<SizeConstant> plainConstant(const QString& name, Tokens value,
                                          const SourceFile& file);

/// Which values may flow into each name of a program's host code. It goes by names alone, with no
/// regard for scopes or order, so it finds too much rather than too little. It views the sources.
class NameFlow {
 public:
  explicit NameFlow(const std::vector<const Source*>& sources);

  /// The expression, and all that may flow into it.
  std::vector<Tokens> inputsOf(Tokens expression) const;
  /// The plain numbers that names are given, or multiplied by, and that may flow into any of these.
  /// The largest comes first.
  QList<SizeConstant> constantsIn(const std::vector<Tokens>& expressions) const;
  /// Absent unless it is a whole number, and each name in it is given only one value.
  std::optional<qint64> valueOf(Tokens expression, int depth = 0) const;

 private:
  struct Value {
    Tokens tokens;
    const Source* source = nullptr;
    /// It is written beside the name, and is all that the name then holds.
    bool defines = false;
  };

  void addAssignments(const Source& source);
  void addArguments(const std::vector<const Source*>& sources);
  NameSet namesIn(const std::vector<Tokens>& expressions) const;

  std::unordered_map<std::string_view, std::vector<Value>> values_;
};

}  // namespace kernelpad
