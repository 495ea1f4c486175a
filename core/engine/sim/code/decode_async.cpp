#include <cstddef>

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/memory/layout.h"
#include "core/engine/sim/memory/tensor_map.h"

namespace kernelpad::sim {
namespace {

using Op = AsyncOperation;

void appendAsync(Builder& builder, Instruction instruction) {
  builder.function().asynchronous = true;
  builder.append(std::move(instruction));
}

/// Every such operation is taken to release or acquire for the whole cluster, whatever it states.
void takeAnyOrdering(Opcode& opcode) {
  while (
      opcode.takeOne({"weak", "relaxed", "acquire", "release", "cta", "cluster", "gpu", "sys"})) {
  }
}

Operand wholeAddress(Builder& builder, size_t index) {
  const auto [base, offset] = builder.address(index);
  return offset == 0 ? base : builder.computed("add", {}, {base, builder.constant(offset)});
}

/// An operation on the mbarrier that the term at `index` points to.
Instruction onBarrier(Op what, Opcode& opcode, Builder& builder, size_t index) {
  Instruction instruction = asyncStep(what, {wholeAddress(builder, index), {}, {}});
  const bool anyBlock = opcode.take("shared::cluster");
  instruction.access.space = anyBlock ? Space::Shared : opcode.takeSpace().value_or(Space::Generic);
  instruction.access.blockScope = what == Op::AwaitPhase || what == Op::InitBarrier ||
                                  (!anyBlock && instruction.access.space == Space::Shared);
  takeAnyOrdering(opcode);
  opcode.take("b64");
  return instruction;
}

void decodeBarrierArrival(Opcode& opcode, Builder& builder, Op what) {
  opcode.take("noComplete");
  Instruction arrival = onBarrier(what, opcode, builder, 1);
  arrival.sources[1] = builder.constant(1);
  if (builder.termCount() == 3)
    arrival.sources[opcode.take("expect_tx") ? 2 : 1] = builder.source(2, kU32);
  arrival.results = {builder.result(0)};
  appendAsync(builder, std::move(arrival));
}

void decodeMemoryBarrier(Opcode& opcode, Builder& builder) {
  if (const auto arrival = opcode.takeOne({"arrive", "arrive_drop"})) {
    decodeBarrierArrival(opcode, builder, arrival == 0 ? Op::Arrive : Op::ArriveAndDrop);
  } else if (opcode.takeOne({"test_wait", "try_wait"})) {
    opcode.take("parity");
    Instruction wait = onBarrier(Op::AwaitPhase, opcode, builder, 1);
    wait.sources[1] = builder.source(2, kU64);
    wait.results = {builder.result(0)};
    appendAsync(builder, std::move(wait));
  } else if (opcode.take("pending_count")) {
    opcode.take("b64");
    builder.compute(builder.result(0), bitArithmetic("shr"), {kU64},
                    {builder.source(1, kU64), builder.constant(1)});
  } else {
    const auto choice = opcode.takeOne({"init", "inval", "expect_tx", "complete_tx"});
    if (!choice) throw Unsupported{};
    const Op what = std::array{Op::InitBarrier, Op::InvalidateBarrier, Op::ExpectBytes,
                               Op::CompleteBytes}[*choice];
    Instruction instruction = onBarrier(what, opcode, builder, 0);
    if (what != Op::InvalidateBarrier)
      instruction.sources[what == Op::InitBarrier ? 1 : 2] = builder.source(1, kU32);
    appendAsync(builder, std::move(instruction));
  }
}

void decodeCopyArrival(Opcode& opcode, Builder& builder) {
  require(opcode.take("async") && opcode.take("arrive"));
  Instruction arrival = onBarrier(Op::ArriveAfterCopies, opcode, builder, 0);
  // Otherwise it adds the arrival that it then makes.
  if (opcode.take("noinc")) arrival.sources[1] = builder.constant(1);
  appendAsync(builder, std::move(arrival));
}

u64 takeReduction(Opcode& opcode) {
  opcode.take("noftz");
  return opcode.takeOne({"", "add", "min", "max", "inc", "dec", "and", "or", "xor"}).value_or(0);
}

Op takeBulkDirection(Opcode& opcode, bool tensor) {
  const auto to = opcode.takeSpace();
  const auto from = opcode.takeSpace();
  if (to == Space::Global) {
    require(from == Space::Shared && opcode.take("bulk_group"));
    return tensor ? Op::TensorStore : Op::BulkStore;
  }
  require(to == Space::Shared && opcode.take("mbarrier::complete_tx::bytes"));
  if (from == Space::Global) return tensor ? Op::TensorLoad : Op::BulkLoad;
  require(!tensor);
  return Op::BulkBetweenBlocks;
}

void decodeBulkCopy(Opcode& opcode, Builder& builder) {
  const bool tensor = opcode.take("tensor");
  const Op what = takeBulkDirection(opcode, tensor);
  const bool stores = what == Op::BulkStore || what == Op::TensorStore;
  Instruction copy = asyncStep(what, {{}, wholeAddress(builder, 0), wholeAddress(builder, 1), {}});
  copy.access = {.space = Space::Shared, .lanes = 0, .offset = takeReduction(opcode)};
  require(opcode.take("reduce") == (copy.access.offset != 0));
  size_t next = 2;
  if (tensor) {
    opcode.take("tile");
    const std::vector<ptx::Term>& coordinates = builder.term(stores ? 0 : 1).items;
    require(opcode.takeOne({"", "1d", "2d", "3d", "4d", "5d"}) == std::ssize(coordinates));
    for (const ptx::Term& term : coordinates) copy.sources.push_back(builder.source(term, kS32));
  } else {
    copy.sources.push_back(builder.source(next++, kU32));
    if (copy.access.offset != 0) copy.mode.type = opcode.takeType();
  }
  if (!stores) copy.sources[CopyBarrier] = wholeAddress(builder, next++);
  if (opcode.take("multicast::cluster")) {
    copy.sources[CopyMulticast] = builder.source(next++, kU32);
    copy.access.lanes = kAllLanes;
  }
  require(builder.termCount() == next + (opcode.take("L2::cache_hint") ? 1 : 0));
  appendAsync(builder, std::move(copy));
}

void decodeBulk(Opcode& opcode, Builder& builder) {
  require(opcode.take("async"));
  if (opcode.take("prefetch")) {
    opcode.takeRest();
    builder.append({});
  } else if (opcode.take("commit_group")) {
    appendAsync(builder, asyncStep(Op::CommitBulk));
  } else if (opcode.take("wait_group")) {
    opcode.take("read");
    appendAsync(builder, asyncStep(Op::AwaitBulk, {builder.source(0, kU32)}));
  } else {
    decodeBulkCopy(opcode, builder);
  }
}

void decodeStoreToBlock(Opcode& opcode, Builder& builder) {
  require(opcode.take("mbarrier::complete_tx::bytes"));
  Instruction store =
      asyncStep(Op::StoreToBlock, {wholeAddress(builder, 2), wholeAddress(builder, 0)});
  takeAnyOrdering(opcode);
  opcode.takeOne({"v2", "v4"});
  store.mode.type = opcode.takeType();
  for (const Operand value : builder.sources(1, store.mode.type)) store.sources.push_back(value);
  store.access = {.space = opcode.takeSpace().value_or(Space::Generic),
                  .bytes = static_cast<u32>(store.sources.size() - 2) * store.mode.type.bytes(),
                  .offset = takeReduction(opcode)};
  require(std::has_single_bit(store.access.bytes) && store.access.bytes <= 16);
  appendAsync(builder, std::move(store));
}

void decodeClusterBarrier(Opcode& opcode, Builder& builder) {
  takeAnyOrdering(opcode);
  opcode.take("aligned");
  const auto half = opcode.takeOne({"arrive", "wait"});
  require(half.has_value());
  appendAsync(builder, asyncStep(half == 0 ? Op::ArriveAtCluster : Op::AwaitCluster));
}

/// The operands are the address, the rank that is wanted, and the thread's own.
u64 addressInBlock(Operands x, Mode /*m*/) {
  const auto rank = static_cast<u32>(x.b);
  return rank == static_cast<u32>(x.c) ? layout::inOwnBlock(x.a) : layout::inBlock(x.a, rank);
}

u64 rankOfAddress(Operands x, Mode /*m*/) { return layout::rankIn(x.a).value_or(x.c); }

void decodeBlockAddress(Opcode& opcode, Builder& builder) {
  opcode.takeSpace();
  const Type type = opcode.takeType();
  const bool maps = opcode.name() == "mapa";
  builder.function().asynchronous = true;
  builder.compute(builder.result(0),
                  {maps ? activeLanes<addressInBlock> : activeLanes<rankOfAddress>}, {},
                  {builder.source(1, type), maps ? builder.source(2, kU32) : Operand{},
                   builder.special("%cluster_ctarank")});
}

u64 lowestLane(Operands x, Mode /*m*/) { return firstLane(static_cast<Mask>(x.a)); }
u64 isLowestLane(Operands x, Mode m) { return lowestLane(x, m) == x.b ? 1 : 0; }

void decodeElection(Opcode& opcode, Builder& builder) {
  const std::vector<Operand> results = builder.results(0);
  require(opcode.take("sync") && results.size() == 2);
  const Operand present = builder.temporary(32);
  builder.append({.action = Action::Collective,
                  .collective = Collective::Ballot,
                  .mode = {kPredicate},
                  .sources = {builder.source(1, kU32), builder.constant(1), {}, {}},
                  .results = {present}});
  builder.compute(results[0], {activeLanes<lowestLane>}, {}, {present});
  builder.compute(results[1], {activeLanes<isLowestLane>}, {},
                  {present, builder.special("%laneid")});
}

/// Each lane copies one word of the map.
void decodeMapCopy(Opcode& opcode, Builder& builder) {
  opcode.takeRest();
  const Operand offset =
      builder.computed("shl", {kU64}, {builder.special("%laneid"), builder.constant(2)});
  const auto wordOf = [&](size_t index) {
    return builder.computed("add", {}, {wholeAddress(builder, index), offset});
  };
  const Operand word = builder.temporary(32);
  builder.append(asyncStep(Op::FenceProducts));
  builder.append({.action = Action::Load,
                  .mode = {kU32},
                  .sources = {wordOf(1)},
                  .results = {word},
                  .access = {.space = Space::Shared, .bytes = 4}});
  builder.append({.action = Action::Store,
                  .mode = {kU32},
                  .sources = {wordOf(0), word},
                  .access = {.space = Space::Global, .bytes = 4}});
  appendAsync(builder, asyncStep(Op::FenceProducts));
}

void decodeMapChange(Opcode& opcode, Builder& builder) {
  if (opcode.take("cp_fenceproxy")) {
    decodeMapCopy(opcode, builder);
    return;
  }
  static constexpr size_t kOffsets[] = {
      offsetof(TensorMap, address),     offsetof(TensorMap, lastDimension),
      offsetof(TensorMap, elementType), offsetof(TensorMap, swizzle),
      offsetof(TensorMap, sizes),       offsetof(TensorMap, box),
      offsetof(TensorMap, strides)};
  const auto field = opcode.takeOne({"global_address", "rank", "elemtype", "swizzle_mode",
                                     "global_dim", "box_dim", "global_stride"});
  if (!field) throw Unsupported{"this field of a tensor map"};
  require(opcode.take("replace") && opcode.take("tile") && opcode.take("b1024"));
  const Type type = opcode.takeType();
  const auto bytes = static_cast<u32>(type.bytes());
  const u64 dimension = builder.termCount() == 3 ? builder.term(1).value : 0;
  const auto [base, offset] = builder.address(0);
  require(dimension < TensorMap::kMostDimensions && bytes <= 8);
  builder.append({.action = Action::Store,
                  .mode = {type},
                  .sources = {base, builder.source(builder.termCount() - 1, type)},
                  .access = {.space = opcode.takeSpace().value_or(Space::Generic),
                             .bytes = bytes,
                             .offset = offset + kOffsets[*field] + dimension * bytes}});
}

void decodeProxyFence(Opcode& opcode, Builder& builder) {
  const bool async = opcode.takeStartingWith("async").has_value();
  opcode.takeRest();
  builder.append(async ? asyncStep(Op::ProxyFence) : Instruction{});
}

/// Launches do not overlap here, and registers are not scarce.
void decodeScheduling(Opcode& opcode, Builder& builder) {
  opcode.takeRest();
  builder.append({});
}

}  // namespace

bool decodeAsync(Opcode& opcode, Builder& builder) {
  // These share their names with older instructions.
  static constexpr std::pair<std::string_view, NamedDecoder> kByModifier[] = {
      {"bulk", {"cp", decodeBulk}},
      {"mbarrier", {"cp", decodeCopyArrival}},
      {"async", {"st", decodeStoreToBlock}},
      {"async", {"red", decodeStoreToBlock}},
      {"cluster", {"barrier", decodeClusterBarrier}},
      {"proxy", {"fence", decodeProxyFence}},
      {"proxy", {"membar", decodeProxyFence}}};
  for (const auto& [modifier, decoder] : kByModifier) {
    if (decoder.first != opcode.name() || !opcode.take(modifier)) continue;
    decoder.second(opcode, builder);
    return true;
  }
  return decodeByName({{"mbarrier", decodeMemoryBarrier},
                       {"mapa", decodeBlockAddress},
                       {"getctarank", decodeBlockAddress},
                       {"elect", decodeElection},
                       {"tensormap", decodeMapChange},
                       {"wgmma", decodeWarpgroupProduct},
                       {"setmaxnreg", decodeScheduling},
                       {"griddepcontrol", decodeScheduling}},
                      opcode, builder);
}

}  // namespace kernelpad::sim
