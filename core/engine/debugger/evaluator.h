#pragma once

#include "core/engine/debugger/frame_view.h"
#include "core/source/watch_expression.h"

namespace kernelpad::sim {

/// What an expression gives in one lane. Its type is the same in all, whatever its state.
struct Datum {
  const ptx::DebugType* type = nullptr;
  ValueState state = ValueState::Known;
  /// Where it lies. Until it is read, its state says only whether that place is known.
  std::optional<u64> address;
  /// Of one that has no address: its bits, which for a signed integer are widened.
  u64 bits = 0;
  /// As in a DebugType::Member.
  u8 fieldBits = 0;
  u8 fieldShift = 0;
};

/// Thrown for an expression that means nothing here, in any lane.
struct Meaningless {
  QString sentence;
};

/// A record's members, with those of its bases and nameless unions in their places.
std::vector<ptx::DebugType::Member> membersOf(const ptx::DebugType& record);
bool isScalar(const ptx::DebugType& type);
/// As it would be declared: "float[16][16]".
QString typeName(const ptx::DebugType& type);

/// Evaluates expressions for one lane by C's rules. It changes nothing, and no fault can come of
/// it.
class Evaluator {
 public:
  /// It keeps the reference.
  Evaluator(const FrameView& view, int lane) : view_(view), lane_(lane) {}

  /// A reference gives what it refers to. Throws Meaningless.
  Datum evaluate(const WatchExpression& expression) const;
  /// False also where the value is not known. Throws Meaningless.
  bool holds(const WatchExpression& condition) const;
  /// Takes a scalar out of memory. For anything else it only finds the state, which is Known if any
  /// of it is.
  Datum read(Datum datum) const;
  Datum member(const Datum& record, const ptx::DebugType::Member& member) const;
  static Datum element(const Datum& array, u64 index);

 private:
  Datum named(const WatchExpression& name) const;
  std::optional<Datum> global(const WatchExpression& name) const;
  std::optional<Datum> macro(const WatchExpression& name) const;
  Datum variable(const FrameView::Variable& variable) const;
  std::optional<Datum> builtIn(const WatchExpression& member) const;
  std::optional<Datum> memberNamed(Datum whole, const std::string& name) const;
  Datum pointee(const Datum& pointer) const;
  /// A number or a pointer, which an array becomes.
  Datum operand(const WatchExpression& expression) const;
  Datum subscript(const WatchExpression& expression) const;
  Datum unary(const WatchExpression& expression) const;

  const FrameView& view_;
  int lane_;
  /// What a macro stands for is expanded already, and may still have the macro's own name in it.
  bool inMacro_ = false;
};

}  // namespace kernelpad::sim
