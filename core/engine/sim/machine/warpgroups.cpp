#include "core/base/units.h"
#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/machine/asynchronous.h"
#include "core/engine/sim/machine/cluster_traffic.h"
#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/tensor_sums.h"
#include "core/engine/sim/memory/tensor_map.h"

namespace kernelpad::sim {
namespace {

/// A warp that commits more without a wait gets a later past than is due.
constexpr size_t kMostKeptGroups = 32;
/// A register has 32 spare bits, which copies of it keep. Those of a sum hold this plus the number
/// of its group, to tell whether it has been waited for.
constexpr u32 kFirstGroupTag = 0xa5c30000;

/// A matrix's elements, row after row, and why some of them are undefined.
struct Elements {
  std::vector<u32> bits;
  /// Empty if all are defined.
  std::vector<std::optional<Origin>> undefined;
  /// The offsets of the pieces of shared memory that they come from.
  std::vector<u32> pieces;

  void spoil(size_t index, const Origin& origin) {
    undefined.resize(bits.size());
    undefined[index] = origin;
  }
};

/// Where a matrix descriptor says that a tile's elements lie.
class TileLayout {
 public:
  TileLayout(u64 descriptor, bool transposed)
      : start_(field(descriptor, 0)),
        leading_(field(descriptor, 16)),
        stride_(field(descriptor, 32)),
        firstLine_((descriptor >> 49) & 7U),
        swizzle_(descriptor >> 62 == 0 ? 0 : 256U >> (descriptor >> 62)),
        transposed_(transposed) {}

  /// Of the 16 bytes that start at this row of A or column of B, and at this k. They run along k,
  /// or along the rows if it is transposed, which only elements of 2 bytes can be.
  u32 pieceAt(u32 row, u32 k, u32 unit) const {
    u32 offset = 0;
    if (!transposed_ && swizzle_ == 0) {
      offset = row / 8 * stride_ + row % 8 * 16 + k * unit / 16 * leading_;
    } else if (!transposed_) {
      offset = row / 8 * stride_ + row % 8 * swizzle_ + k * unit;
    } else if (swizzle_ == 0) {
      offset = row / 8 * stride_ + k % 8 * 16 + k / 8 * leading_;
    } else {
      offset =
          row * 2 / swizzle_ * leading_ + row * 2 % swizzle_ + k % 8 * swizzle_ + k / 8 * stride_;
    }
    return swizzled(start_ + offset, swizzle_, firstLine_);
  }

  bool transposed() const { return transposed_; }

 private:
  static u32 field(u64 descriptor, int shift) { return ((descriptor >> shift) & 0x3fffU) * 16; }

  u32 start_;
  u32 leading_;
  u32 stride_;
  u32 firstLine_;
  u32 swizzle_;
  bool transposed_;
};

/// The generic address of a piece that a descriptor leads to, which must lie in a shared array.
u64 describedAddress(const Step& step, u32 offset, const char* matrix) {
  const Plan& plan = step.plan();
  const auto& [variable, start] = plan.sharedAt(offset);
  const bool dynamic = variable->kind == SharedVariable::Kind::Dynamic;
  const u64 bytes = dynamic ? plan.dynamicSharedBytes : variable->bytes;
  if (offset < start || offset + 16 > start + bytes)
    step.fail(
        Fault::Kind::OutOfBounds, 0,
        QString("runs a wgmma whose descriptor of %1 leads to byte %2 of shared memory, which is "
                "outside the block's arrays. Check its address, its two offsets and its swizzle.")
            .arg(matrix, units::count(offset)));
  return layout::kSharedWindow + variable->address + offset - start;
}

/// Reads this warp's rows of A, or all of B.
Elements readTile(const Step& step, const Fragment& fragment, const TileLayout& layout) {
  const bool isA = fragment.role == Fragment::Role::A;
  const auto unit = static_cast<u32>(fragment.type.bytes());
  const auto rows = static_cast<u32>(isA ? fragment.rows : fragment.columns);
  const u32 depth = 32 / unit;
  const u32 perPiece = 16 / unit;
  const u32 firstRow = isA ? step.warp.index % kWarpsInGroup * rows : 0;
  const u32 rowStep = isA ? depth : 1;
  const u32 kStep = isA ? 1 : rows;
  if (step.plan().kernel->shared.empty())
    step.fail(Fault::Kind::OutOfBounds, 0, "runs a wgmma, but the kernel has no shared memory.");
  Elements elements{std::vector<u32>(size_t{rows} * depth)};
  for (u32 piece = 0; piece < rows * 2; ++piece) {
    const u32 row = layout.transposed() ? piece / depth * perPiece : piece / 2;
    const u32 k = layout.transposed() ? piece % depth : piece % 2 * perPiece;
    const u32 offset = layout.pieceAt(firstRow + row, k, unit);
    const u64 address = describedAddress(step, offset, isA ? "A" : "B");
    elements.pieces.push_back(offset);
    const ByteView bytes = step.block.shared.from(offset);
    const bool defined =
        readBytes(bytes.states, 8) == kAllWritten && readBytes(bytes.states + 8, 8) == kAllWritten;
    size_t index = row * rowStep + k * kStep;
    for (u32 byte = 0; byte < 16; byte += unit, index += layout.transposed() ? rowStep : kStep) {
      elements.bits[index] = static_cast<u32>(readBytes(bytes.data + byte, unit));
      if (defined) continue;
      const Taint taint = loadedTaint(step, 0, address + byte, bytes.states + byte, unit);
      if (taint.bits != 0) elements.spoil(index, taint.origin);
    }
  }
  return elements;
}

/// Visits each element that a fragment's registers hold: the register, the lane, the shift, and the
/// element's index in the matrix.
template <class Visit>
void forEachHeld(const Fragment& fragment, Visit visit) {
  const int perRegister = fragment.perRegister();
  const int run = fragment.cell(1, 0).column;
  for (int element = 0; element < fragment.perLane(); ++element) {
    const auto [row, column] = fragment.cell(0, element);
    const int held = element / perRegister;
    const int shift = element % perRegister * fragment.type.bits;
    for (int lane = 0; lane < kLanes; ++lane)
      visit(held, lane, shift, (row + lane / 4) * fragment.columns + column + lane % 4 * run);
  }
}

Elements readRegisters(const Step& step, const Fragment& fragment, size_t firstSource) {
  Elements elements{std::vector<u32>(static_cast<size_t>(fragment.rows) * fragment.columns)};
  const u64 mask = fragment.type.mask();
  forEachHeld(fragment, [&](int held, int lane, int shift, int index) {
    elements.bits[index] =
        static_cast<u32>((step.source(firstSource + held)[lane] >> shift) & mask);
  });
  if (!step.frame.taints.any()) return elements;
  forEachHeld(fragment, [&](int held, int lane, int shift, int index) {
    const Taint taint = step.frame.taints.of(step.instruction.sources[firstSource + held], lane);
    if (((taint.bits >> shift) & mask) != 0) elements.spoil(index, taint.origin);
  });
  return elements;
}

/// An undefined element spoils the sums of its row of A, or of its column of B.
void spoilSums(const MatrixProduct& product, const Elements& a, const Elements& b, Elements& sums) {
  const auto columns = static_cast<size_t>(product.d.columns);
  std::map<size_t, Origin> badRows;
  std::map<size_t, Origin> badColumns;
  for (size_t at = 0; at < a.undefined.size(); ++at)
    if (const auto& origin = a.undefined[at]) badRows.emplace(at / product.a.columns, *origin);
  for (size_t at = 0; at < b.undefined.size(); ++at)
    if (const auto& origin = b.undefined[at]) badColumns.emplace(at % columns, *origin);
  for (const auto& [row, origin] : badRows)
    for (size_t column = 0; column < columns; ++column) sums.spoil(row * columns + column, origin);
  for (const auto& [column, origin] : badColumns)
    for (size_t at = column; at < sums.bits.size(); at += columns) sums.spoil(at, origin);
}

void writeSums(const Step& step, const Elements& sums) {
  const Fragment& d = step.instruction.product->d;
  const std::vector<Operand>& results = step.instruction.results;
  const Row tags = broadcast(u64{kFirstGroupTag + asyncWarpOf(step).committed} << 32);
  for (const Operand result : results) step.write(result, tags);
  forEachHeld(d, [&](int held, int lane, int shift, int index) {
    step.frame.registers[results[held].index][lane] |= u64{sums.bits[index]} << shift;
  });
  if (sums.undefined.empty()) return;
  forEachHeld(d, [&](int held, int lane, int shift, int index) {
    const std::optional<Origin>& origin = sums.undefined[index];
    if (!origin) return;
    Taint taint{step.frame.taints.of(results[held], lane).bits | (d.type.mask() << shift), *origin};
    taint.origin.computed = true;
    step.frame.taints.set(results[held], lane, taint);
  });
}

/// Or the oldest that is kept. The warp must have committed it.
const ProductGroup& groupOf(const AsyncWarp& warp, u32 number) {
  const size_t later = warp.committed - number;
  return warp.groups[warp.groups.size() - std::min(later, warp.groups.size())];
}

int productOption(const Step& step, ProductSource index) {
  return static_cast<int>(step.source(index)[0]);
}

TileLayout tileLayoutOf(const Step& step, ProductSource descriptor, ProductSource transposes) {
  return {step.source(descriptor)[0],
          productOption(step, transposes) != 0 && step.instruction.product->a.type.bits == 16};
}

/// A or B, as one warp has it.
struct Factor {
  Elements elements;
  Terms terms;

  Factor(Elements read, Type type, int sign)
      : elements(std::move(read)), terms(elements.bits, type, sign < 0 ? -1 : 1) {}
};

Factor factorA(const Step& step) {
  const Fragment& a = step.instruction.product->a;
  const size_t first = FirstSum + step.instruction.results.size();
  return {step.instruction.sources.size() > first
              ? readRegisters(step, a, first)
              : readTile(step, a, tileLayoutOf(step, DescriptorOfA, TransposesA)),
          a.type, productOption(step, SignOfA)};
}

Factor factorB(const Step& step) {
  const Fragment& b = step.instruction.product->b;
  return {readTile(step, b, tileLayoutOf(step, DescriptorOfB, TransposesB)), b.type,
          productOption(step, SignOfB)};
}

/// `joint` is the past of all four warps.
void checkFactors(const Step& step, const Factor& a, const Factor& b, const VectorClock& joint) {
  const SharedStamp stamp =
      agentStamp(step, SharedStamp::By::Product,
                 agents::ofProducts(step.block.rank, step.warp.index / kWarpsInGroup),
                 asyncWarpOf(step).committed);
  const auto accessFrom = [&](const VectorClock& others) {
    AgentAccess access(step, step.block, stamp, false, step.instruction.product->a.type.bytes(),
                       others);
    for (const Factor* factor : {&a, &b})
      for (const u32 offset : factor->elements.pieces) access.add(offset, 16);
    return access;
  };
  const AgentAccess alone = accessFrom({});
  if (!alone.races()) {
    alone.report();
  } else if (const AgentAccess together = accessFrom(joint); together.races()) {
    together.report();
  } else {
    alone.reportAsLockstep();
  }
}

void multiplyRows(const Step& step, const Factor& a, const Factor& b) {
  const MatrixProduct& product = *step.instruction.product;
  Elements sums{std::vector<u32>(static_cast<size_t>(product.d.rows) * product.d.columns)};
  if ((productOption(step, KeepsSums) & 1) != 0) sums = readRegisters(step, product.c, FirstSum);
  sums.bits = tensorSums(product, a.terms, b.terms, {sums.bits, product.c.type});
  spoilSums(product, a.elements, b.elements, sums);
  writeSums(step, sums);
}

void reportUnfenced(const Step& step) {
  step.block.effects->findings.add({Findings::Check::UnfencedSums}, step.block.moment(), [&] {
    return step.faultOf(Fault::Kind::Race, 0,
                        "runs its first wgmma with no wgmma.fence before it, so the wgmma may find "
                        "old values in its registers. Put wgmma.fence after setting them.");
  });
}

/// Those of the four warps, or none until all have come. A warp that has come has a single path.
std::vector<Step> warpgroupSteps(const Step& step) {
  const auto first = static_cast<size_t>(step.warp.index / kWarpsInGroup) * kWarpsInGroup;
  if (first + kWarpsInGroup > step.block.warps.size())
    step.fail(Fault::Kind::Barrier, 0,
              "runs a wgmma without a whole warpgroup. All 128 threads must run it, from one whose "
              "index is a multiple of 128.");
  std::vector<Step> steps;
  for (Warp& warp : std::span(step.block.warps).subspan(first, kWarpsInGroup)) {
    if (warp.paths.empty() || !awaits(warp.paths.front(), AsyncOperation::Multiply)) return {};
    steps.push_back(stepAt(step.block, warp, warp.paths.front()));
  }
  return steps;
}

}  // namespace

void multiplyInWarpgroup(const Step& step) {
  for (const size_t index : {DescriptorOfA, DescriptorOfB, KeepsSums})
    requireDefined(step, step.instruction.sources[index], "in a wgmma");
  if (!asyncWarpOf(step).fenced) reportUnfenced(step);
  const std::vector<Step> steps = warpgroupSteps(step);
  if (steps.empty()) return;
  VectorClock joint;
  for (const Step& each : steps)
    joint.join(step.block.ordering.causality().release(each.warp.index));
  const Factor common = factorB(steps.front());
  for (const Step& each : steps) {
    std::optional<Factor> own;
    if (&each.instruction != &steps.front().instruction ||
        each.source(DescriptorOfB)[0] != steps.front().source(DescriptorOfB)[0])
      own = factorB(each);
    const Factor a = factorA(each);
    checkFactors(each, a, own ? *own : common, joint);
    multiplyRows(each, a, own ? *own : common);
    asyncWarpOf(each).open = {joint, each.site};
    each.warp.paths.front() = each.warp.paths.front().onwards(kAllLanes);
  }
  step.block.progressed = step.block.cluster->stirred = true;
}

void commitProducts(const Step& step) {
  AsyncWarp& warp = asyncWarpOf(step);
  const u32 agent = agents::ofProducts(step.block.rank, step.warp.index / kWarpsInGroup);
  warp.groups.push_back(warp.open);
  warp.groups.back().past.join({agentKey(step.block.cluster->index, agent), ++warp.committed});
  if (warp.groups.size() > kMostKeptGroups) warp.groups.pop_front();
}

void awaitProducts(const Step& step) {
  AsyncWarp& warp = asyncWarpOf(step);
  const u32 done = warp.committed - std::min(warp.committed, static_cast<u32>(step.source(0)[0]));
  if (done <= warp.awaited) return;
  // Kernels count on one warp's wait standing for all four, when one thread releases their tile.
  step.block.ordering.causality().acquire(step.warp.index, groupOf(warp, done - 1).past);
  warp.awaited = done;
}

void checkSums(const Step& step) {
  const AsyncWarp& warp = asyncWarpOf(step);
  const int lane = firstLane(step.lanes);
  for (const Operand source : step.instruction.sources) {
    const u32 group = static_cast<u32>(step.read(source)[lane] >> 32) - kFirstGroupTag;
    if (group < warp.awaited || group > warp.committed) continue;
    const bool committed = group < warp.committed;
    const u32 site = committed ? groupOf(warp, group).site : warp.open.site;
    const Plan& plan = step.plan();
    step.block.effects->findings.add({Findings::Check::EarlySums, site}, step.block.moment(), [&] {
      return plan.faultAt(
          Fault::Kind::Race,
          QString("%1 reads an accumulator%2 before waiting for the wgmma that writes it%3. %4")
              .arg(step.who(lane), plan.onLine(step.site), plan.onLine(site),
                   committed ? "Put wgmma.wait_group first, with a count low enough to cover it."
                             : "Put wgmma.commit_group and wgmma.wait_group first."),
          step.site, site);
    });
  }
}

}  // namespace kernelpad::sim
