#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/code/fragment.h"
#include "core/engine/sim/code/inspection.h"

namespace kernelpad::sim {
namespace {

using Role = Fragment::Role;

struct Shape {
  int m = 0;
  int n = 0;
  int k = 0;

  Fragment fragment(Role role, Type type) const {
    const Fragment made{role, type, role == Role::B ? k : m, role == Role::A ? k : n};
    require(type.count == 1 && type.bits >= 4 && (role != Role::Accumulator || type.bits >= 16));
    if (role != Role::Accumulator && k % (4 * made.perRegister()) != 0)
      throw Unsupported{"this shape of matrix product"};
    return made;
  }
};

Shape takeShape(Opcode& opcode) {
  static constexpr Shape kShapes[] = {{8, 8, 4},   {8, 8, 16},   {8, 8, 32},  {16, 8, 4},
                                      {16, 8, 8},  {16, 8, 16},  {16, 8, 32}, {16, 8, 64},
                                      {16, 16, 8}, {16, 16, 16}, {32, 8, 16}, {8, 32, 16}};
  require(opcode.take("sync"));
  opcode.take("aligned");
  for (const Shape& shape : kShapes)
    if (opcode.take('m' + std::to_string(shape.m) + 'n' + std::to_string(shape.n) + 'k' +
                    std::to_string(shape.k)))
      return shape;
  throw Unsupported{"this shape of matrix product"};
}

void decodeProduct(Opcode& opcode, Builder& builder) {
  const Shape shape = takeShape(opcode);
  const auto layoutA = opcode.takeOne({"row", "col"});
  const auto layoutB = opcode.takeOne({"row", "col"});
  // A wmma fragment was put in order when it was loaded.
  require(opcode.name() == "wmma" || (layoutA == 0 && layoutB == 1));
  auto product = std::make_shared<MatrixProduct>();
  product->saturate = opcode.take("satfinite");
  opcode.take("rn");
  product->d = shape.fragment(Role::Accumulator, opcode.takeType());
  require(!product->saturate || !product->d.type.isFloat());
  const Type second = opcode.takeType();
  // With halves for A and B, wmma names only the types of D and C.
  const bool halves = opcode.exhausted();
  product->a = shape.fragment(Role::A, halves ? kF16 : second);
  product->b = shape.fragment(Role::B, halves ? kF16 : opcode.takeType());
  product->c = shape.fragment(Role::Accumulator, halves ? second : opcode.takeType());

  Instruction instruction{
      .action = Action::MultiplyMatrices, .results = builder.results(0), .product = product};
  require(std::ssize(instruction.results) == product->d.registers());
  size_t term = 1;
  for (const Fragment& fragment : {product->a, product->b, product->c}) {
    const std::vector<Operand> registers = builder.sources(term++, fragment.type);
    require(std::ssize(registers) >= fragment.registers());
    instruction.sources.insert(instruction.sources.end(), registers.begin(),
                               registers.begin() + fragment.registers());
  }
  builder.append(std::move(instruction));
}

/// Turns wmma.load and wmma.store into plain accesses, each of as much as lies side by side.
class FragmentTransfer {
 public:
  FragmentTransfer(Opcode& opcode, Builder& builder, Role role, size_t addressTerm)
      : builder_(&builder),
        fragment_(takeShape(opcode).fragment(role, opcode.takeType())),
        rowMajor_(opcode.takeOne({"row", "col"}) == 0),
        space_(opcode.takeSpace().value_or(Space::Generic)),
        address_(builder.address(addressTerm)),
        stride_(builder.termCount() == 3
                    ? builder.source(2, kU32)
                    : builder.constant(rowMajor_ ? fragment_.columns : fragment_.rows)) {
    const bool contiguous = rowMajor_ == (role != Role::B);
    run_ = contiguous ? fragment_.perRegister() : 1;
    require(run_ * fragment_.type.bits >= 8);
    // Without optimisation arrays lie elsewhere, so only the first pass can judge this.
    if (builder.symbols().secondPass()) return;
    Instruction check = inspection(Inspection::FragmentRows, fragment_.type);
    check.sources = {address_.base, stride_};
    check.access = {.space = space_, .bytes = rowAlignment(contiguous), .offset = address_.offset};
    builder.append(std::move(check));
  }

  void load() {
    const std::vector<Operand> results = builder_->results(0);
    require(std::ssize(results) >= fragment_.registers());
    std::vector<Operand> loaded;
    for (int element = 0; element < fragment_.perLane();) {
      std::vector<Operand> parts;
      for (int done = 0; done < fragment_.perRegister(); done += run_, element += run_) {
        parts.push_back(builder_->temporary(bits()));
        Instruction load = access(Action::Load, element);
        load.results = {parts.back()};
        builder_->append(std::move(load));
      }
      loaded.push_back(builder_->packed(parts, bits()));
    }
    // A fragment of halves always has eight registers, and repeats itself to fill them.
    for (size_t index = 0; index < results.size(); ++index)
      builder_->move(results[index], loaded[index % loaded.size()]);
  }

  void store() {
    const std::vector<Operand> values = builder_->sources(1, fragment_.type);
    require(std::ssize(values) == fragment_.registers());
    for (int element = 0; element < fragment_.perLane(); element += run_) {
      const u64 shift = static_cast<u64>(element % fragment_.perRegister()) * fragment_.type.bits;
      const Operand value = builder_->computed(
          "shr", {kU64}, {values[element / fragment_.perRegister()], builder_->constant(shift)});
      Instruction store = access(Action::Store, element);
      store.sources.push_back(value);
      builder_->append(std::move(store));
    }
  }

 private:
  int bits() const { return run_ * fragment_.type.bits; }

  /// The size of the accesses that ptxas makes of it, which each row's start must be aligned to.
  u32 rowAlignment(bool contiguous) const {
    const auto bytes = static_cast<u32>(fragment_.type.bytes());
    if (fragment_.role == Role::Accumulator) {
      // Tensor cores hold the accumulator of 8 by 32 transposed.
      const bool inPairs = bytes == 2 || rowMajor_ != (fragment_.columns == 32);
      return inPairs ? 2 * bytes : bytes;
    }
    if (bytes > 2 || (bytes == 1 && !contiguous)) return bytes;
    return space_ == Space::Shared ? 16 : 4;
  }

  Instruction access(Action action, int element) {
    Row major;
    Row minor;
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto [row, column] = fragment_.cell(lane, element);
      major[lane] = static_cast<u64>(rowMajor_ ? row : column) * fragment_.type.bits;
      minor[lane] = static_cast<u64>(rowMajor_ ? column : row) * fragment_.type.bits;
    }
    Builder& builder = *builder_;
    const Operand bit = builder.temporary();
    builder.compute(bit, integerArithmetic("mad.wide"), {kU32},
                    {builder.constant(major), stride_, builder.constant(minor)});
    const Operand byte = builder.computed("shr", {kU64}, {bit, builder.constant(3)});
    return {.action = action,
            .mode = {{Type::Kind::Bits, static_cast<u8>(bits())}},
            .sources = {builder.computed("add", {}, {address_.base, byte})},
            .access = {
                .space = space_, .bytes = static_cast<u32>(bits() / 8), .offset = address_.offset}};
  }

  Builder* builder_;
  Fragment fragment_;
  bool rowMajor_;
  Space space_;
  Builder::Address address_;
  Operand stride_;
  /// Elements to an access.
  int run_ = 1;
};

void decodeWarpMatrix(Opcode& opcode, Builder& builder) {
  if (opcode.take("mma")) {
    decodeProduct(opcode, builder);
  } else if (opcode.take("store")) {
    require(opcode.take("d"));
    FragmentTransfer(opcode, builder, Role::Accumulator, 0).store();
  } else {
    const auto role = opcode.takeOne({"a", "b", "c"});
    require(role && opcode.take("load"));
    FragmentTransfer(opcode, builder, static_cast<Role>(*role), 1).load();
  }
}

u32 takeDealing(Opcode& opcode, u32 direction) {
  require(opcode.take("sync") && opcode.take("aligned") && opcode.take("m8n8") &&
          opcode.take("b16"));
  return direction | (opcode.take("trans") ? Transposes : 0);
}

/// The access to the rows of so many matrices, whose addresses are the term at `index`.
Instruction rowAccess(Action action, Opcode& opcode, Builder& builder, size_t index, size_t count) {
  const auto stated = opcode.takeOne({"x1", "x2", "x4"});
  require(stated && count == 1U << *stated);
  const auto [base, offset] = builder.address(index);
  return {.action = action,
          .mode = {kU64},
          .sources = {base},
          .access = {.space = opcode.takeSpace().value_or(Space::Generic),
                     .matrixRows = true,
                     .bytes = 16,
                     .lanes = static_cast<Mask>(lowBits(8 * count)),
                     .offset = offset}};
}

void decodeLoadMatrix(Opcode& opcode, Builder& builder) {
  const std::vector<Operand> results = builder.results(0);
  const std::vector<Operand> row{builder.temporary(), builder.temporary()};
  Instruction load = rowAccess(Action::Load, opcode, builder, 1, results.size());
  load.results = row;
  builder.append(std::move(load));
  builder.append({.action = Action::DealMatrices,
                  .mode = {.variant = takeDealing(opcode, FromRows)},
                  .sources = row,
                  .results = results});
}

void decodeStoreMatrix(Opcode& opcode, Builder& builder) {
  const std::vector<Operand> values = builder.sources(1, kU32);
  const std::vector<Operand> row{builder.temporary(), builder.temporary()};
  builder.append({.action = Action::DealMatrices,
                  .mode = {.variant = takeDealing(opcode, ToRows)},
                  .sources = values,
                  .results = row});
  Instruction store = rowAccess(Action::Store, opcode, builder, 0, values.size());
  store.sources.insert(store.sources.end(), row.begin(), row.end());
  builder.append(std::move(store));
}

void decodeMoveMatrix(Opcode& opcode, Builder& builder) {
  builder.append({.action = Action::DealMatrices,
                  .mode = {.variant = takeDealing(opcode, 0)},
                  .sources = {builder.source(1, kU32)},
                  .results = {builder.result(0)}});
}

}  // namespace

bool decodeMatrix(Opcode& opcode, Builder& builder) {
  return decodeByName({{"wmma", decodeWarpMatrix},
                       {"mma", decodeProduct},
                       {"ldmatrix", decodeLoadMatrix},
                       {"stmatrix", decodeStoreMatrix},
                       {"movmatrix", decodeMoveMatrix}},
                      opcode, builder);
}

}  // namespace kernelpad::sim
