#pragma once

#include <functional>
#include <optional>

#include "core/source/lexer.h"

namespace kernelpad {

/// The least and the greatest value that an expression of type int or bool can have.
struct Bounds {
  qint64 low = 0;
  qint64 high = 0;

  bool isFalse() const { return low == 0 && high == 0; }
  bool isTrue() const { return low > 0 || high < 0; }
};

/// C++ expressions over ints, worked out without a compiler for whole ranges of their inputs. It
/// never guesses: what has another type, overflows or divides by zero is unknown, which is absent.
class BoundedExpressions {
 public:
  using Id = size_t;
  using Value = std::optional<Bounds>;
  /// Gives what a name stands for, if that is known.
  using Names = std::function<std::optional<Id>(const Token&)>;

  Id addInput(const Value& value = {});
  /// Absent if it has a name or a form that is not known.
  std::optional<Id> add(Tokens expression, const Names& names);

  /// Drops what was added since size() was this.
  void forgetFrom(qint64 size) { nodes_.resize(static_cast<size_t>(size)); }

  void setInput(Id input, const Value& value) { nodes_[input].value = value; }
  /// Brings every expression up to date with the inputs, in size() steps.
  void evaluate();
  const Value& valueOf(Id id) const { return nodes_[id].value; }
  qint64 size() const { return std::ssize(nodes_); }

 private:
  class Parser;
  enum class Operation;
  struct Node {
    Operation operation;
    std::array<Id, 3> operands{};
    Value value;
  };

  static Value apply(Operation operation, const Bounds& a, const Bounds& b);
  Value compute(const Node& node) const;

  /// Each comes after its operands.
  std::vector<Node> nodes_;
};

}  // namespace kernelpad
