#include "core/engine/sim/code/fusion.h"

#include <algorithm>

#include "core/engine/sim/arithmetic/catalogue.h"

namespace kernelpad::sim {
namespace {

class Fusion {
 public:
  explicit Fusion(Builder& builder)
      : builder_(&builder),
        code_(&builder.function().code),
        reads_(builder.function().registers),
        writes_(builder.function().registers) {
    size_t basicBlock = 0;
    for (size_t index = 0; index < code_->size(); ++index) {
      const Instruction& instruction = at(index);
      for (size_t slot = 0; slot < instruction.sources.size(); ++slot)
        if (instruction.sources[slot].isRegister())
          reads_[instruction.sources[slot].index].push_back({index, slot});
      for (const Operand& result : instruction.results) writes_[result.index].push_back(index);
      basicBlocks_.push_back(basicBlock);
      if (instruction.endsBasicBlock()) ++basicBlock;
    }
  }

  void run() {
    std::vector<Product> products;
    for (const auto& [index, part] : builder_->fusible()) {
      Product product{index};
      if (part == Fusible::Product && followUses(index, false, product) && !product.sums.empty())
        products.push_back(std::move(product));
    }
    for (Product& product : products) std::ranges::sort(product.sums);
    std::ranges::sort(products, {}, [](const Product& product) {
      return std::pair(product.sums.size() > 1, product.sums.front());
    });
    std::set<size_t> taken;
    for (const Product& product : products) {
      if (std::ranges::any_of(product.sums,
                              [&](const Use& use) { return taken.contains(use.index); }))
        continue;
      for (const Use& use : product.sums) taken.insert(use.index);
      fuse(product);
    }
    insertSteps();
  }

 private:
  static constexpr size_t kMostCopies = 64;

  struct Use {
    size_t index = 0;
    size_t slot = 0;
    bool negated = false;

    auto operator<=>(const Use&) const = default;
  };

  struct Product {
    size_t index = 0;
    std::vector<Use> sums;
    /// The copies and negations on the way to them.
    std::vector<size_t> copies;
  };

  Instruction& at(size_t index) const { return (*code_)[index]; }

  /// What reads an instruction's result. Absent if that may be read in another basic block.
  std::optional<std::span<const Use>> usesOf(size_t index) const {
    const u32 result = at(index).results[0].index;
    const std::span<const Use> reads = reads_[result];
    const std::vector<size_t>& writes = writes_[result];
    const auto follows = [&](size_t later) {
      return later > index && basicBlocks_[later] == basicBlocks_[index];
    };
    if (at(index).guard) return std::nullopt;
    if (writes.size() == 1)
      return std::ranges::all_of(reads, follows, &Use::index) ? std::optional(reads) : std::nullopt;
    const auto next = std::ranges::upper_bound(writes, index);
    if (next == writes.end() || !follows(*next) || at(*next).guard) return std::nullopt;
    return std::span(std::ranges::upper_bound(reads, index, {}, &Use::index),
                     std::ranges::upper_bound(reads, *next, {}, &Use::index));
  }

  /// False if the value has a use that the product cannot be fused into.
  bool followUses(size_t index, bool negated, Product& product) const {
    const auto uses = usesOf(index);
    if (!uses || product.copies.size() > kMostCopies) return false;
    const Mode mode = at(product.index).mode;
    return std::ranges::all_of(*uses, [&](const Use& use) {
      const auto found = builder_->fusible().find(use.index);
      if (found == builder_->fusible().end() || found->second == Fusible::Product) return false;
      const Fusible part = found->second;
      const Mode other = at(use.index).mode;
      if (part != Fusible::Copy &&
          (other.type != mode.type || other.flushSubnormals != mode.flushSubnormals))
        return false;
      if (part == Fusible::Copy || part == Fusible::Negation) {
        product.copies.push_back(use.index);
        return followUses(use.index, negated != (part == Fusible::Negation), product);
      }
      if (std::ranges::find(product.sums, use.index, &Use::index) != product.sums.end())
        return false;
      product.sums.push_back({use.index, use.slot, negated});
      return true;
    });
  }

  /// A new register, which a step before the instruction at `index` fills with the bits flipped.
  Operand flipped(Operand value, u64 bits, size_t index) {
    const Operand result = builder_->temporary(value.bits);
    inserted_[index].push_back({.action = Action::Compute,
                                .site = at(index).site,
                                .arithmetic = bitArithmetic("xor"),
                                .sources = {value, builder_->constant(bits), {}, {}},
                                .results = {result}});
    return result;
  }

  /// The factor as it is at the product, also if its register is written before the last sum.
  Operand factorOf(const Product& product, size_t slot) {
    const Operand factor = at(product.index).sources[slot];
    if (!factor.isRegister()) return factor;
    const std::vector<size_t>& writes = writes_[factor.index];
    const auto next = std::ranges::lower_bound(writes, product.index);
    return next != writes.end() && *next < product.sums.back().index
               ? flipped(factor, 0, product.index)
               : factor;
  }

  void fuse(const Product& product) {
    const Operand a = factorOf(product, 0);
    const Operand b = factorOf(product, 1);
    const Type type = at(product.index).mode.type;
    const u64 signs = type.topBit() | (type.count == 2 ? type.topBit() << type.bits : 0);
    for (const Use& use : product.sums) {
      Instruction& sum = at(use.index);
      const bool subtracts = builder_->fusible().at(use.index) == Fusible::Difference;
      const auto withSign = [&](Operand value, bool negative) {
        return negative ? flipped(value, signs, use.index) : value;
      };
      sum.sources = {withSign(a, use.negated != (subtracts && use.slot == 1)), b,
                     withSign(sum.sources[1 - use.slot], subtracts && use.slot == 0), Operand{}};
      sum.arithmetic = type.bits == 16 ? floatArithmetic("fma") : hostArithmetic("fma", sum.mode);
    }
    const auto drop = [this](size_t index) {
      at(index) = {.counted = at(index).counted, .site = at(index).site};
    };
    drop(product.index);
    std::ranges::for_each(product.copies, drop);
  }

  void insertSteps() {
    if (inserted_.empty()) return;
    std::vector<Instruction> code;
    std::vector<u32> starts;
    for (size_t index = 0; index < code_->size(); ++index) {
      starts.push_back(static_cast<u32>(code.size()));
      if (const auto steps = inserted_.find(index); steps != inserted_.end())
        code.insert(code.end(), steps->second.begin(), steps->second.end());
      code.push_back(std::move(at(index)));
    }
    for (Instruction& instruction : code)
      for (Edge& edge : instruction.edges) edge.target = starts[edge.target];
    *code_ = std::move(code);
  }

  Builder* builder_;
  std::vector<Instruction>* code_;
  /// By register, in the code's order.
  std::vector<std::vector<Use>> reads_;
  std::vector<std::vector<size_t>> writes_;
  /// By instruction.
  std::vector<size_t> basicBlocks_;
  /// The steps to put before an instruction.
  std::map<size_t, std::vector<Instruction>> inserted_;
};

}  // namespace

void fuseProducts(Builder& builder) {
  if (std::ranges::any_of(builder.fusible(),
                          [](const auto& entry) { return entry.second == Fusible::Product; }))
    Fusion(builder).run();
}

}  // namespace kernelpad::sim
