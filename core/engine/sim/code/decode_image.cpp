#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/code/image_access.h"

namespace kernelpad::sim {
namespace {

void takeGeometry(Opcode& opcode, ImageAccess& access) {
  if (opcode.takeOne({"acube", "2dms", "a2dms"}))
    throw Unsupported{"layered cube maps and multisample images"};
  const auto geometry = opcode.takeOne({"1d", "2d", "3d", "a1d", "a2d", "cube"});
  require(geometry.has_value());
  access.rank = static_cast<u8>(*geometry % 3 + 1);
  if (*geometry >= 3)
    access.form = access.rank == 3 ? ImageAccess::Form::Cube : ImageAccess::Form::Layered;
}

/// The term at `index` is `[object, {x, y, z}]`.
Instruction imageStep(Builder& builder, size_t index, ImageAccess access, Type type, Type from) {
  Instruction step{.action = Action::Image,
                   .mode = {.type = type, .from = from, .variant = access.packed()},
                   .sources = {builder.address(index).base},
                   .access = {.space = Space::Global, .inImage = true}};
  const std::vector<ptx::Term>& coordinates = builder.term(index).items;
  const size_t first = access.form == ImageAccess::Form::Layered ? 1 : 0;
  require(coordinates.size() >= first + access.rank);
  for (size_t axis = 0; axis < access.rank; ++axis)
    step.sources.push_back(builder.source(coordinates[first + axis], from));
  step.sources.resize(4);
  if (first == 1) step.sources[3] = builder.source(coordinates[0], kU32);
  return step;
}

void emitFetch(Opcode& opcode, Builder& builder, ImageAccess access, size_t terms) {
  takeGeometry(opcode, access);
  const Type type = opcode.takeType();
  const Type from = opcode.takeType();
  require(opcode.take("v4") && type.bits == 32 && (from == kF32 || from == kS32) &&
          builder.termCount() == terms);
  Instruction fetch = imageStep(builder, 1, access, type, from);
  fetch.results = builder.results(0);
  require(fetch.results.size() == 4);
  builder.append(std::move(fetch));
}

void decodeTextureFetch(Opcode& opcode, Builder& builder) {
  // A texture has one level, so neither a level nor a gradient makes a difference.
  const int more = opcode.takeOne({"base", "level", "grad"}).value_or(0);
  emitFetch(opcode, builder, {}, 2 + more);
}

void decodeTextureGather(Opcode& opcode, Builder& builder) {
  const auto component = opcode.takeOne({"r", "g", "b", "a"});
  require(component.has_value());
  emitFetch(opcode, builder,
            {.kind = ImageAccess::Kind::Gather, .detail = static_cast<u8>(*component)}, 2);
}

void decodeImageQuery(Opcode& opcode, Builder& builder) {
  const auto axis = opcode.takeOne({"width", "height", "depth"});
  require(axis && opcode.take("b32"));
  const ImageAccess access{ImageAccess::Kind::Query, opcode.name() == "suq", 0,
                           static_cast<u8>(*axis)};
  Instruction query = imageStep(builder, 1, access, kU32, kS32);
  query.results = {builder.result(0)};
  builder.append(std::move(query));
}

/// Emits the step that finds an address in the surface, and then the plain `access` to it.
void emitSurfaceAccess(Opcode& opcode, Builder& builder, size_t index, Instruction access) {
  const auto outside = opcode.takeOne({"trap", "clamp", "zero"});
  require(outside && opcode.take("b") && builder.termCount() == 2 && access.access.bytes <= 16);
  access.access.space = Space::Global;
  access.access.inImage = true;
  ImageAccess how{ImageAccess::Kind::Locate, true, 0, static_cast<u8>(*outside)};
  takeGeometry(opcode, how);
  Instruction locating = imageStep(builder, index, how, access.mode.type, kS32);
  locating.access.bytes = access.access.bytes;
  access.sources[0] = builder.temporary();
  const Operand inside = builder.temporary(1);
  locating.results = {access.sources[0], inside};
  std::vector<Instruction>& code = builder.function().code;
  const auto guardLastBy = [&](std::optional<Operand> guard) {
    code.back().guard = guard;
    code.back().guardNegated = false;
  };
  const bool skips = *outside == ImageAccess::Zero;
  if (skips && builder.guard()) {
    builder.move(inside, builder.constant(0));
    guardLastBy(std::nullopt);
  }
  builder.append(std::move(locating));
  if (skips)
    for (const Operand& result : access.results) builder.move(result, builder.constant(0));
  builder.append(std::move(access));
  if (skips) guardLastBy(inside);
}

Instruction surfaceTransfer(Opcode& opcode, Action action) {
  opcode.takeOne({"ca", "cg", "cs", "cv", "wb", "wt"});
  const Type type = opcode.takeType();
  const auto vector = opcode.takeOne({"v2", "v4"});
  require(type.bits >= 8);
  return {.action = action,
          .mode = {type},
          .sources = {Operand{}},
          .access = {.bytes = static_cast<u32>(type.bytes() * (vector ? 2 << *vector : 1))}};
}

void decodeSurfaceLoad(Opcode& opcode, Builder& builder) {
  Instruction load = surfaceTransfer(opcode, Action::Load);
  load.results = builder.results(0);
  require(load.results.size() * load.mode.type.bytes() == load.access.bytes);
  emitSurfaceAccess(opcode, builder, 1, std::move(load));
}

void decodeSurfaceStore(Opcode& opcode, Builder& builder) {
  Instruction store = surfaceTransfer(opcode, Action::Store);
  const std::vector<Operand> values = builder.sources(1, store.mode.type);
  require(values.size() * store.mode.type.bytes() == store.access.bytes);
  store.sources.insert(store.sources.end(), values.begin(), values.end());
  emitSurfaceAccess(opcode, builder, 0, std::move(store));
}

void decodeSurfaceUpdate(Opcode& opcode, Builder& builder) {
  const auto choice = opcode.takeOne({"add", "min", "max", "and", "or"});
  Instruction atomic = surfaceTransfer(opcode, Action::Atomic);
  require(choice && atomic.access.bytes * 8 == atomic.mode.type.bits);
  atomic.update =
      atomicUpdate(std::array{"add", "min", "max", "and", "or"}[*choice], atomic.mode.type);
  require(atomic.update != nullptr);
  atomic.sources = {Operand{}, builder.sources(1, atomic.mode.type).front(), Operand{}};
  atomic.access.strength = Strength::Atomic;
  emitSurfaceAccess(opcode, builder, 0, std::move(atomic));
}

}  // namespace

bool decodeImage(Opcode& opcode, Builder& builder) {
  return decodeByName({{"tex", decodeTextureFetch},
                       {"tld4", decodeTextureGather},
                       {"txq", decodeImageQuery},
                       {"suq", decodeImageQuery},
                       {"suld", decodeSurfaceLoad},
                       {"sust", decodeSurfaceStore},
                       {"sured", decodeSurfaceUpdate}},
                      opcode, builder);
}

}  // namespace kernelpad::sim
