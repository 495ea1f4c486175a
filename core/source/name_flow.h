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
  /// The largest comes first, and last come the names that are read from arguments or input.
  QList<SizeConstant> constantsIn(const std::vector<Tokens>& expressions) const;
  /// Absent unless it is a whole number, and each name in it is given only one value.
  std::optional<qint64> valueOf(Tokens expression, int depth = 0) const;
  /// Likewise, but a lone name may have several values, and may grow.
  std::optional<qint64> leastValueOf(Tokens expression, int depth = 0) const;
  /// Whether it is declared as one of Thrust's vectors on the device. Its value is its length.
  bool isDeviceVector(std::string_view name) const { return deviceVectors_.contains(name); }

 private:
  using Origin = SizeConstant::Origin;

  enum class Role {
    /// It is written beside the name, and is all that the name then holds.
    Defines,
    /// An argument of a call, or a vector's length.
    Passed,
    /// The name grows by it, or up to it.
    Raises,
    Bounds,
    Changes
  };

  struct Value {
    Tokens tokens;
    const Source* source = nullptr;
    Role role = Role::Changes;
    /// Set where a function stores through the name's address.
    Origin origin = Origin::Source;
  };

  void addAssignment(const Source& source, size_t at);
  void addList(const Source& source, std::string_view name, Tokens value);
  void addVectors(const Source& source, size_t at);
  void addLoop(const Source& source, Tokens header);
  void addSideEffect(const Source& source, size_t at);
  void addArguments(const std::vector<const Source*>& sources);
  NameSet namesIn(const std::vector<Tokens>& expressions) const;
  NameSet exponentsAmong(const NameSet& names, std::vector<Tokens> expressions) const;
  static QList<SizeConstant> constantsOf(std::string_view name, const Value& value, bool exponent);

  std::unordered_map<std::string_view, std::vector<Value>> values_;
  NameSet deviceVectors_;
};

}  // namespace kernelpad
