#pragma once

#include <vector>

#include "core/base/problem.h"

namespace kernelpad {

/// What the debugger evaluates: a C expression that changes nothing.
struct WatchExpression {
  enum class Kind {
    Integer,
    Real,
    Name,
    /// Of its operand, by `.` or by `->`.
    Member,
    Index,
    Unary,
    Binary,
    /// `a ? b : c`.
    Choice,
    Call,
    Cast
  };

  Kind kind = Kind::Integer;
  /// The name, the operator, or the type of a number or a cast: "int", "unsigned long", "float".
  std::string text;
  /// Of a name that is written `i@12`: the line that declares it. Else 0.
  quint64 integer = 0;
  double real = 0;
  std::vector<WatchExpression> operands;

  bool operator==(const WatchExpression&) const = default;
};

/// In characters.
constexpr qsizetype kLongestWatchExpression = 400;

/// A problem's message is a sentence that says what is wrong.
Result<WatchExpression> parseWatchExpression(const QString& text);

/// What a pointer on the character at `column`, from 0, asks about: a name with all that leads to
/// it and the subscripts after it, such as `p.tile[y][x]`. Empty if there is none.
QString watchExpressionAt(const QString& line, qsizetype column);

}  // namespace kernelpad
