#include <algorithm>

#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/code/fragment.h"

namespace kernelpad::sim {
namespace {

/// Each warp works out 16 of the 64 rows, from 32 bytes of each row of A and each column of B.
std::shared_ptr<MatrixProduct> takeWarpgroupShape(Opcode& opcode) {
  using enum Fragment::Role;
  if (opcode.take("sp")) throw Unsupported{"sparse matrix products"};
  if (opcode.take("b1")) throw Unsupported{"matrix products of single bits"};
  const Type sums = opcode.takeType();
  const Type a = opcode.takeType();
  const Type b = opcode.takeType();
  require(a.bits == b.bits && a.bits >= 8 && a.bits <= 32 && (sums.bits == 16 || sums.bits == 32));
  require(sums.isFloat() == a.isFloat() && a.count == 1 && b.count == 1 && sums.count == 1);
  const int k = 256 / a.bits;
  for (int n = 8; n <= 256; n += 8) {
    if (!opcode.take("m64n" + std::to_string(n) + 'k' + std::to_string(k))) continue;
    const Fragment d{Accumulator, sums, 16, n};
    return std::make_shared<MatrixProduct>(
        MatrixProduct{{A, a, 16, k}, {B, b, k, n}, d, d, opcode.take("satfinite")});
  }
  throw Unsupported{"this shape of matrix product"};
}

Instruction warpgroupProduct(Opcode& opcode, Builder& builder) {
  const std::shared_ptr<MatrixProduct> product = takeWarpgroupShape(opcode);
  const bool inRegisters = builder.term(1).kind == ptx::Term::Kind::Vector;
  Instruction step = asyncStep(AsyncOperation::Multiply, std::vector<Operand>(FirstSum));
  step.product = product;
  step.results = builder.results(0);
  require(std::ssize(step.results) == product->d.registers());
  if (!inRegisters) step.sources[DescriptorOfA] = builder.source(1, kU64);
  step.sources[DescriptorOfB] = builder.source(2, kU64);
  step.sources[KeepsSums] = builder.source(3, kPredicate);
  size_t next = 4;
  for (const ProductSource option : {SignOfA, SignOfB, TransposesA, TransposesB}) {
    if (next < builder.termCount() && (option != TransposesA || !inRegisters))
      step.sources[option] = builder.source(next++, kS32);
  }
  step.sources.insert(step.sources.end(), step.results.begin(), step.results.end());
  if (!inRegisters) return step;
  const std::vector<Operand> a = builder.sources(1, kU32);
  require(std::ssize(a) == product->a.registers());
  step.sources.insert(step.sources.end(), a.begin(), a.end());
  return step;
}

bool isWarpgroupProduct(const Instruction& instruction) {
  return instruction.action == Action::AsyncMeeting &&
         asyncOperationOf(instruction) == AsyncOperation::Multiply;
}

/// The compiler copies, splits and joins the sums between one wgmma and the next, and may keep them
/// on the stack. None of that is a read of the kernel's.
bool onlyMovesSums(const Instruction& instruction, bool inKernel) {
  const Space space = instruction.access.space;
  if (instruction.action == Action::Store)
    return space == Space::Local || space == Space::Parameter ||
           (space == Space::Generic && !inKernel);
  return instruction.action == Action::Compute && instruction.arithmetic.spread >= Spread::Bitwise;
}

/// By register.
std::vector<bool> holdersOfSums(const Function& function) {
  std::vector<bool> holds(function.registers);
  const auto isHolder = [&](Operand operand) {
    return operand.isRegister() && holds[operand.index];
  };
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Instruction& instruction : function.code) {
      if (!isWarpgroupProduct(instruction) &&
          !(onlyMovesSums(instruction, true) && std::ranges::any_of(instruction.sources, isHolder)))
        continue;
      for (const Operand result : instruction.results) {
        grew = grew || !holds[result.index];
        holds[result.index] = true;
      }
    }
  }
  return holds;
}

}  // namespace

void decodeWarpgroupProduct(Opcode& opcode, Builder& builder) {
  require(opcode.take("sync"));
  opcode.take("aligned");
  builder.function().asynchronous = true;
  if (opcode.take("fence")) {
    builder.append(asyncStep(AsyncOperation::FenceProducts));
  } else if (opcode.take("commit_group")) {
    builder.append(asyncStep(AsyncOperation::CommitProducts));
  } else if (opcode.take("wait_group")) {
    builder.append(asyncStep(AsyncOperation::AwaitProducts, {builder.source(0, kU32)}));
  } else {
    require(opcode.take("mma_async"));
    builder.append(warpgroupProduct(opcode, builder));
  }
}

void addChecksOfSums(Function& function, bool isKernel) {
  const std::vector<bool> holds = holdersOfSums(function);
  std::vector<Instruction> code;
  std::vector<u32> starts;
  for (Instruction& instruction : function.code) {
    starts.push_back(static_cast<u32>(code.size()));
    Instruction check = asyncStep(AsyncOperation::CheckSums);
    if (!isWarpgroupProduct(instruction) && !onlyMovesSums(instruction, isKernel))
      std::ranges::copy_if(
          instruction.sources, std::back_inserter(check.sources),
          [&](Operand source) { return source.isRegister() && holds[source.index]; });
    check.site = instruction.site;
    check.guard = instruction.guard;
    check.guardNegated = instruction.guardNegated;
    if (!check.sources.empty()) code.push_back(std::move(check));
    code.push_back(std::move(instruction));
  }
  for (Instruction& instruction : code)
    for (Edge& edge : instruction.edges) edge.target = starts[edge.target];
  function.code = std::move(code);
}

}  // namespace kernelpad::sim
