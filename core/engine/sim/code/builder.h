#pragma once

#include "core/engine/sim/code/function.h"
#include "core/engine/sim/code/opcode.h"
#include "core/engine/sim/code/symbols.h"

namespace kernelpad::sim {

/// The part that an instruction can take in a fused product and sum.
enum class Fusible : u8 { Product, Sum, Difference, Negation, Copy };

/// Gives the decoders the operands of the statement in hand, and gathers what they emit.
/// Whatever is malformed throws Unsupported.
class Builder {
 public:
  struct Address {
    Operand base;
    u64 offset = 0;
  };

  Builder(const ptx::Function& syntax, const Symbols& symbols, Function& function);

  void begin(const ptx::Statement& statement);
  const Symbols& symbols() const { return *symbols_; }
  Function& function() { return *function_; }
  u32 site() const { return site_; }
  const std::optional<Operand>& guard() const { return guard_; }
  /// Those that have been named, by their declarations and names.
  const auto& registers() const { return registers_; }
  /// Of a .local variable of the function's outermost scope.
  std::optional<Slot> localArray(std::string_view name) const;

  size_t termCount() const { return statement_->operands.size(); }
  const ptx::Term& term(size_t index) const;
  /// The items of a vector or a pair, or else the term itself.
  std::vector<ptx::Term> items(size_t index) const;

  Operand source(const ptx::Term& term, Type type);
  Operand source(size_t index, Type type) { return source(term(index), type); }
  std::vector<Operand> sources(size_t index, Type type);
  Operand result(const ptx::Term& term);
  Operand result(size_t index) { return result(term(index)); }
  std::vector<Operand> results(size_t index);
  Address address(size_t index);
  /// Of a .param variable that a call passes.
  Slot slot(const ptx::Term& term) const;
  /// Edges to a label, or to those of a jump table. Until the end, targets count statements.
  std::vector<Edge> edges(const ptx::Term& term) const;

  Operand constant(u64 value);
  Operand constant(const Row& row);
  Operand temporary(int bits = 64);
  Operand carryFlag();
  /// A register such as "%laneid".
  Operand special(std::string_view name);

  /// Adds the statement's guard and site.
  void append(Instruction instruction);
  void compute(Operand result, Arithmetic arithmetic, Mode mode, std::vector<Operand> sources);
  /// Emits the integer or bit operation of that name into a new temporary.
  Operand computed(std::string_view name, Mode mode, std::vector<Operand> sources);
  void move(Operand result, Operand source);
  /// Joins parts of `bits` each, the lowest first.
  Operand packed(const std::vector<Operand>& parts, int bits);

  /// Of the instruction that was added last.
  void markFusible(Fusible part) { fusible_[function_->code.size() - 1] = part; }
  /// By their indices in the code.
  const std::map<size_t, Fusible>& fusible() const { return fusible_; }

 private:
  void layOutStack();
  const ptx::Variable* declaration(std::string_view name) const;
  Operand registerFor(const ptx::Variable& variable, const std::string& name);
  Address named(const std::string& name);
  Operand sharedAddress(u32 index);
  std::optional<Operand> launchRegister(std::string_view name);

  const ptx::Function* syntax_;
  const Symbols* symbols_;
  Function* function_;
  const ptx::Statement* statement_ = nullptr;
  u32 site_ = 0;
  u32 siteInHeader_ = 0;
  std::optional<Operand> guard_;
  std::optional<Operand> carry_;
  std::map<std::pair<const ptx::Variable*, std::string>, Operand> registers_;
  std::map<const ptx::Variable*, Slot> slots_;
  std::map<u64, Operand> constants_;
  std::map<size_t, Fusible> fusible_;
};

}  // namespace kernelpad::sim
