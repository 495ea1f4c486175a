#pragma once

#include "core/source/host_code.h"

namespace kernelpad {

/// A variable of the host code, or a member or an element of one.
struct HostVariable {
  /// The same wherever the same variable is meant. Empty for an expression that is no variable.
  QByteArray key;
  QByteArray name;
  /// Of a pointer: the same for those among which the host code picks, by a subscript or by "?:".
  QByteArray group;
  /// Of a pointer: what is added to it, or no tokens.
  HostExpression offset;
};

/// Reads host code, to say its values without the host's variables. It follows no branch or loop,
/// so what it gives is a guess.
class HostValues {
 public:
  explicit HostValues(const SourceSet& set) : set_(set) {}

  /// Absent if it depends on something that only a run of the host code would show.
  std::optional<QByteArray> valueOf(const HostExpression& expression);
  /// For a variable that is declared as "float* x" or as "float x", it is "float".
  std::optional<QByteArray> typeOf(const HostExpression& variable);
  /// A parameter stands for the variable that was passed. Any "&" or "*" before it is dropped.
  HostVariable variableOf(const HostExpression& expression) const;
  /// The variable that first held what a pointer points to, or a handle stands for.
  HostVariable originOf(const HostExpression& pointer, int depth = 0) const;

  /// By their keys, the variables that are not followed, but replaced.
  QHash<QByteArray, QByteArray> renamed;
  /// The names of those that have been followed.
  NameSet followed;

 private:
  std::optional<QByteArray> evaluate(Tokens expression, const HostPlace& place);
  std::optional<QByteArray> evaluateName(Tokens rest, const HostPlace& place, size_t& length);
  std::optional<QByteArray> lookUp(const Token& name, const HostPlace& place);
  /// `known` is set if the mention at `place` gives the variable a value, readable or not.
  std::optional<QByteArray> valueSetAt(const HostPlace& place, bool& known);
  std::optional<QByteArray> fromPieces(const HostPlace& place);
  std::optional<QByteArray> fromCaller(const Token& name, const HostPlace& place);
  std::optional<QByteArray> deduce(const Token& name, const HostPlace& place);
  std::optional<QByteArray> fromFile(const Token& name);
  std::optional<HostExpression> aliasOf(Tokens path, const HostPlace& place) const;

  const SourceSet& set_;
  /// Names that may still be followed, which ends a cycle.
  int steps_ = 0;
};

/// The value of an expression of ints and of macros that stand for such; else absent.
std::optional<qint64> numberOf(const QString& expression, const MacroTable& macros);

/// In brackets, unless it is one operand as it stands.
QByteArray bracketed(const QByteArray& value);

}  // namespace kernelpad
