#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/decoders.h"

namespace kernelpad::sim {
namespace {

/// Hints change no result and no count. Returns how many operands they add.
size_t takeCacheHints(Opcode& opcode) {
  const bool policy = opcode.take("L2::cache_hint");
  while (opcode.takeOne({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc"}) ||
         opcode.takeStartingWith("L1::") || opcode.takeStartingWith("L2::")) {
  }
  return policy ? 1 : 0;
}

Access takeOrdering(Opcode& opcode) {
  Access access{.space = opcode.takeSpace().value_or(Space::Generic)};
  require(access.space != Space::Register);
  opcode.take("weak");
  access.blockScope = opcode.takeOne({"cta", "cluster", "gpu", "sys"}) == 0;
  if (const auto stated = opcode.takeOne({"relaxed", "acquire", "release", "acq_rel"})) {
    access.semantics = static_cast<Semantics>(*stated + 1);
    access.strength = Strength::Atomic;
  }
  access.releases = access.semantics >= Semantics::Release;
  if (opcode.take("volatile")) access.strength = Strength::Volatile;
  return access;
}

/// What loads, stores and atomics have in common. The address is the term at `index`.
Instruction accessAt(size_t index, Action action, Opcode& opcode, Builder& builder) {
  Instruction instruction{
      .action = action, .mode = {opcode.takeType()}, .access = takeOrdering(opcode)};
  require(instruction.mode.type.bits >= 8);
  const auto vector = action == Action::Atomic ? std::nullopt : opcode.takeOne({"v2", "v4"});
  instruction.access.bytes = instruction.mode.type.bytes() * (vector ? 2 << *vector : 1);
  require(instruction.access.bytes <= 16 || instruction.access.space == Space::Parameter);
  const auto [base, offset] = builder.address(index);
  instruction.sources = {base};
  instruction.access.offset = offset;
  return instruction;
}

void decodeLoad(Opcode& opcode, Builder& builder) {
  require(builder.termCount() == 2 + takeCacheHints(opcode));
  Instruction load = accessAt(1, Action::Load, opcode, builder);
  load.results = builder.results(0);
  require(load.results.size() * load.mode.type.bytes() == load.access.bytes);
  builder.append(std::move(load));
}

void decodeStore(Opcode& opcode, Builder& builder) {
  require(builder.termCount() == 2 + takeCacheHints(opcode));
  Instruction store = accessAt(0, Action::Store, opcode, builder);
  const std::vector<Operand> values = builder.sources(1, store.mode.type);
  require(values.size() * store.mode.type.bytes() == store.access.bytes);
  store.sources.insert(store.sources.end(), values.begin(), values.end());
  builder.append(std::move(store));
}

/// It is atomic only for each component.
void emitVectorAtomic(Builder& builder, Instruction atomic, size_t addressTerm) {
  std::vector<Operand> values = builder.sources(addressTerm + 1, atomic.mode.type);
  const std::vector<Operand> results =
      addressTerm == 1 ? builder.results(0) : std::vector<Operand>();
  require(results.empty() || results.size() == values.size());
  require(values.size() * atomic.access.bytes <= 16);
  atomic.sources.resize(3);
  atomic.access.alignment = static_cast<u8>(values.size() * atomic.access.bytes);
  // A result may be a later component's source.
  for (Operand& value : values) value = builder.computed("mov", {}, {value});
  for (size_t index = 0; index < values.size(); ++index) {
    atomic.sources[1] = values[index];
    if (!results.empty()) atomic.results = {results[index]};
    builder.append(atomic);
    atomic.access.offset += atomic.access.bytes;
    atomic.access.alignment = 0;
  }
}

void decodeAtomic(Opcode& opcode, Builder& builder) {
  const size_t address = opcode.name() == "atom" ? 1 : 0;
  const size_t hints = takeCacheHints(opcode);
  const bool vector = opcode.takeOne({"v2", "v4", "v8"}).has_value();
  Instruction atomic = accessAt(address, Action::Atomic, opcode, builder);
  opcode.take("noftz");
  const std::string whole = opcode.takeRest();
  const std::string name = whole.substr(whole.find('.') + 1);
  atomic.update = atomicUpdate(name, atomic.mode.type);
  const size_t values = name == "cas" ? 2 : 1;
  require(atomic.update != nullptr && builder.termCount() == address + 1 + values + hints);
  atomic.access.strength = name == "cas" ? Strength::CompareAndSwap : Strength::Atomic;
  // Locks are made of these two, and are commonly written without a fence.
  atomic.access.releases = atomic.access.releases || name == "exch" || name == "cas";
  atomic.mode.variant = name == "exch" ? 1 : 0;
  if (vector) {
    emitVectorAtomic(builder, std::move(atomic), address);
    return;
  }
  for (size_t index = 1; index <= values; ++index)
    atomic.sources.push_back(builder.source(address + index, atomic.mode.type));
  atomic.sources.resize(3);
  if (address == 1) atomic.results = {builder.result(0)};
  builder.append(std::move(atomic));
}

void decodeAsyncCopy(Opcode& opcode, Builder& builder) {
  require(opcode.take("async"));
  if (const auto step = opcode.takeOne({"commit_group", "wait_group", "wait_all"})) {
    if (step != 1) builder.append({.action = Action::AsyncCommit});
    if (step != 0)
      builder.append({.action = Action::AsyncWait,
                      .sources = {step == 1 ? builder.source(0, kU32) : Operand{}}});
    return;
  }
  const size_t terms = builder.termCount() - takeCacheHints(opcode);
  require(opcode.takeSpace() == Space::Shared && opcode.takeSpace() == Space::Global);
  const u64 bytes = builder.term(2).value;
  require((terms == 3 || terms == 4) && (bytes == 4 || bytes == 8 || bytes == 16));
  Operand wanted = builder.source(terms - 1, kU32);
  // A predicate in this place says to read nothing.
  if (wanted.bits == 1)
    wanted = builder.computed("selp", {}, {builder.constant(0), builder.constant(bytes), wanted});
  const auto whole = [&](size_t index) {
    const auto [base, offset] = builder.address(index);
    return builder.computed("add", {}, {base, builder.constant(offset)});
  };
  builder.append({.action = Action::AsyncCopy,
                  .sources = {whole(0), whole(1), wanted},
                  .access = {.bytes = static_cast<u32>(bytes)}});
}

void decodeFence(Opcode& opcode, Builder& builder) {
  opcode.takeOne({"sc", "acq_rel", "acquire", "release"});
  // These restrict what it orders, but here it orders everything.
  opcode.take("mbarrier_init");
  opcode.takeStartingWith("sync_restrict");
  const auto scope = opcode.takeOne({"cta", "cluster", "gl", "gpu", "sys"});
  require(scope.has_value());
  builder.append({.action = Action::Fence, .access = {.blockScope = scope == 0}});
}

/// An instruction that only advises the caches or the scheduler.
void decodeAdvice(Opcode& opcode, Builder& builder) {
  opcode.takeRest();
  if (opcode.name() == "createpolicy")
    builder.move(builder.result(0), builder.constant(0));
  else
    builder.append({});
}

}  // namespace

bool decodeMemory(Opcode& opcode, Builder& builder) {
  return decodeByName({{"ld", decodeLoad},
                       {"ldu", decodeLoad},
                       {"st", decodeStore},
                       {"atom", decodeAtomic},
                       {"red", decodeAtomic},
                       {"cp", decodeAsyncCopy},
                       {"membar", decodeFence},
                       {"fence", decodeFence},
                       {"prefetch", decodeAdvice},
                       {"prefetchu", decodeAdvice},
                       {"applypriority", decodeAdvice},
                       {"createpolicy", decodeAdvice},
                       {"nanosleep", decodeAdvice}},
                      opcode, builder);
}

}  // namespace kernelpad::sim
