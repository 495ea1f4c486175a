#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/decoders.h"

namespace kernelpad::sim {
namespace {

void decodeBranch(Opcode& opcode, Builder& builder) {
  opcode.take("uni");
  if (opcode.name() == "bra") {
    builder.append({.action = Action::Branch, .edges = {builder.edges(builder.term(0)).front()}});
    return;
  }
  require(opcode.take("idx"));
  builder.append({.action = Action::Branch,
                  .sources = {builder.source(0, kU32)},
                  .edges = builder.edges(builder.term(1))});
}

template <Action action>
void decodeBare(Opcode& opcode, Builder& builder) {
  opcode.take("uni");
  builder.append({.action = action});
}

/// The action for a function that the module only declares.
Action builtIn(const std::string& name, const CallSite& call) {
  if (name == "vprintf" && call.arguments.size() == 2) return Action::Print;
  if (name == "__assertfail" && call.arguments.size() == 5) return Action::FailAssertion;
  if (name == "malloc" && call.arguments.size() == 1) return Action::Allocate;
  if (name == "free" && call.arguments.size() == 1) return Action::Free;
  if (name.starts_with("cuda") || name.starts_with("__cuda"))
    throw Unsupported{"device-side launches and runtime calls (" + name + ")"};
  throw Unsupported{"calls to functions that are not defined (" + name + ")"};
}

void decodeCall(Opcode& opcode, Builder& builder) {
  opcode.take("uni");
  size_t next = 0;
  const auto takeSlots = [&] {
    std::vector<Slot> all;
    if (next == builder.termCount() || builder.term(next).kind != ptx::Term::Kind::Arguments)
      return all;
    for (const ptx::Term& item : builder.term(next++).items) all.push_back(builder.slot(item));
    return all;
  };
  auto call = std::make_shared<CallSite>();
  call->results = takeSlots();
  const ptx::Term& target = builder.term(next++);
  call->arguments = takeSlots();
  call->callee = builder.symbols().function(target.name);
  Instruction instruction{.action = Action::Call, .call = call};
  if (!call->callee) {
    instruction.sources = {builder.source(target, kU64)};
    builder.function().callsIndirectly = true;
  } else if (builder.symbols().isDefined(*call->callee)) {
    builder.function().callees.push_back({*call->callee, builder.site()});
  } else {
    instruction.action = builtIn(target.name, *call);
  }
  builder.append(std::move(instruction));
}

/// The member mask is the last term, the results are the first, and the others are values.
void emitCollective(Builder& builder, Collective kind, Type type, size_t values,
                    Scalar update = nullptr) {
  const size_t terms = kind == Collective::Sync ? 1 : values + 2;
  require(builder.termCount() == terms);
  Instruction instruction{
      .action = Action::Collective, .collective = kind, .mode = {type}, .update = update};
  instruction.sources = {builder.source(terms - 1, kU32)};
  for (size_t index = 1; index <= values; ++index)
    instruction.sources.push_back(builder.source(index, type));
  instruction.sources.resize(4);
  if (kind != Collective::Sync) instruction.results = builder.results(0);
  require(instruction.results.size() <= 2);
  builder.append(std::move(instruction));
}

/// The choices are consecutive values of Collective, from `first` on.
Collective takeCollective(Opcode& opcode, Collective first,
                          std::initializer_list<std::string_view> choices) {
  const auto choice = opcode.takeOne(choices);
  require(choice.has_value() && opcode.take("sync"));
  return static_cast<Collective>(static_cast<int>(first) + *choice);
}

void decodeShuffle(Opcode& opcode, Builder& builder) {
  const Collective kind =
      takeCollective(opcode, Collective::ShuffleUp, {"up", "down", "bfly", "idx"});
  emitCollective(builder, kind, opcode.takeType(), 3);
}

void decodeVote(Opcode& opcode, Builder& builder) {
  const Collective kind = takeCollective(opcode, Collective::All, {"all", "any", "uni", "ballot"});
  opcode.takeType();
  emitCollective(builder, kind, kPredicate, 1);
}

void decodeMatch(Opcode& opcode, Builder& builder) {
  const Collective kind = takeCollective(opcode, Collective::MatchAny, {"any", "all"});
  emitCollective(builder, kind, opcode.takeType(), 1);
}

void decodeReduction(Opcode& opcode, Builder& builder) {
  const Type type = opcode.takeType();
  const auto choice = opcode.takeOne({"add", "min", "max", "and", "or", "xor"});
  require(choice && opcode.take("sync") && !type.isFloat());
  const Scalar update =
      atomicUpdate(std::array{"add", "min", "max", "and", "or", "xor"}[*choice], type);
  emitCollective(builder, Collective::Reduce, type, 1, update);
}

void decodeActiveMask(Opcode& opcode, Builder& builder) {
  opcode.takeType();
  builder.append({.action = Action::ActiveMask, .results = {builder.result(0)}});
}

void decodeBarrier(Opcode& opcode, Builder& builder) {
  if (opcode.take("warp")) {
    require(opcode.take("sync"));
    emitCollective(builder, Collective::Sync, kU32, 0);
    return;
  }
  opcode.take("cta");
  Instruction barrier{.action = Action::Barrier,
                      .aligned = opcode.take("aligned") || opcode.name() == "bar"};
  size_t first = 0;
  size_t end = builder.termCount();
  Operand predicate;
  if (opcode.take("red")) {
    const auto choice = opcode.takeOne({"popc", "and", "or"});
    require(choice.has_value());
    opcode.takeType();
    barrier.collective = std::array{Collective::Count, Collective::All, Collective::Any}[*choice];
    barrier.results = {builder.result(first++)};
    predicate = builder.source(--end, kPredicate);
  } else if (opcode.take("arrive")) {
    barrier.collective = Collective::Arrive;
  } else {
    require(opcode.take("sync"));
  }
  require(end == first + 1 || end == first + 2);
  barrier.sources = {builder.source(first, kU32),
                     end == first + 2 ? builder.source(first + 1, kU32) : Operand{}, predicate};
  builder.append(std::move(barrier));
}

}  // namespace

bool decodeControl(Opcode& opcode, Builder& builder) {
  return decodeByName({{"bra", decodeBranch},
                       {"brx", decodeBranch},
                       {"call", decodeCall},
                       {"ret", decodeBare<Action::Return>},
                       {"exit", decodeBare<Action::Exit>},
                       {"trap", decodeBare<Action::Trap>},
                       {"brkpt", decodeBare<Action::Trap>},
                       {"bar", decodeBarrier},
                       {"barrier", decodeBarrier},
                       {"shfl", decodeShuffle},
                       {"vote", decodeVote},
                       {"match", decodeMatch},
                       {"redux", decodeReduction},
                       {"activemask", decodeActiveMask}},
                      opcode, builder);
}

}  // namespace kernelpad::sim
