#include "core/engine/sim/ptx/source_scopes.h"

#include <algorithm>
#include <ranges>

#include "core/engine/sim/ptx/dwarf.h"

namespace kernelpad::sim::ptx {
namespace dwarf {
namespace {

constexpr int kDeepestBlock = 256;

class ScopeReader : private Entries {
  using Kind = DebugType::Kind;

 public:
  explicit ScopeReader(const Module& module) : Entries(module), module_(&module) {}

  SourceScopes read() {
    for (const auto& [position, entry] : entries()) {
      if (entry.tag == Subprogram) readFunction(entry);
      if (entry.tag == EnumerationType) typeOf(&entry, 0);
      if (entry.tag != LocalVariable) continue;
      const std::string symbol = placeOf(entry).first;
      if (!symbol.empty() && !symbol.starts_with("__local_depot"))
        scopes_.globals.push_back(variableOf(entry, {}));
    }
    return std::move(scopes_);
  }

 private:
  /// The entry that has the name and the type of this one.
  const Entry& declarationOf(const Entry& entry) const {
    const Entry* other =
        follow(entry, entry.find(AbstractOrigin) != nullptr ? AbstractOrigin : Specification);
    return *(other != nullptr ? other : &entry);
  }

  void readFunction(const Entry& entry) {
    const std::optional<u32> index = functionOf(entry);
    if (!index) return;
    const Function& syntax = module_->functions[*index];
    labels_.clear();
    for (const Scope& scope : syntax.scopes)
      labels_.insert(scope.labels.begin(), scope.labels.end());
    FunctionScopes& function = scopes_.functions[*index] = {declarationOf(entry).text(Name)};
    readBlock(entry, {0, syntax.statements.size()}, 0, function.variables);
  }

  void readBlock(const Entry& block, StatementRange scope, int depth,
                 std::vector<ScopedVariable>& variables) {
    const size_t first = variables.size();
    for (const u64 position : block.children) {
      const Entry& child = *at(position);
      if (child.tag != LocalVariable && child.tag != FormalParameter) continue;
      if (!declarationOf(child).text(Name).empty()) variables.push_back(variableOf(child, scope));
    }
    std::ranges::stable_sort(variables | std::views::drop(first), {}, &ScopedVariable::line);
    for (const u64 position : block.children) {
      const Entry& child = *at(position);
      if (child.tag != LexicalBlock || depth >= kDeepestBlock) continue;
      const auto low = labels_.find(child.text(LowAddress));
      const auto high = labels_.find(child.text(HighAddress));
      const bool known = low != labels_.end() && high != labels_.end();
      readBlock(child, known ? StatementRange{low->second, high->second} : StatementRange(),
                depth + 1, variables);
    }
  }

  /// A register may be out of date or hold another variable, so only places in memory count.
  static std::pair<std::string, u64> placeOf(const Entry& variable) {
    const Value* place = variable.find(Place);
    if (place == nullptr || !place->block) return {};
    Cursor expression = *place->block;
    if (expression.atEnd() || expression.number(1) != Address) return {};
    std::string symbol = expression.address();
    if (expression.atEnd()) return {symbol, 0};
    if (expression.number(1) != PlusConstant) return {};
    const u64 offset = expression.varying();
    if (!expression.atEnd() || offset > kLargestType) return {};
    return {symbol, offset};
  }

  ScopedVariable variableOf(const Entry& entry, StatementRange scope) {
    const Entry& declared = declarationOf(entry);
    auto [symbol, offset] = placeOf(entry);
    return {declared.text(Name),
            declared.number(DeclarationFile),
            declared.number(DeclarationLine),
            typeOf(follow(declared, TypeOf), 0),
            entry.tag == FormalParameter,
            std::move(symbol),
            offset,
            scope};
  }

  DebugType* keep(DebugType type) { return &scopes_.types.emplace_back(std::move(type)); }

  const DebugType* typeOf(const Entry* entry, int depth) {
    if (entry == nullptr || depth > kDeepestType) return void_;
    if (const auto known = types_.find(entry); known != types_.end()) return known->second;
    if (entry->tag == StructureType || entry->tag == ClassType || entry->tag == UnionType)
      return readRecord(*entry, depth);
    const DebugType* type = readOtherType(*entry, depth);
    return types_[entry] = type;
  }

  const DebugType* readOtherType(const Entry& entry, int depth) {
    if (entry.tag == BaseType) return readNumber(entry);
    if (entry.tag == EnumerationType) return readEnumeration(entry);
    const DebugType* inner = typeOf(follow(entry, TypeOf), depth + 1);
    if (entry.tag == PointerType) return keep({Kind::Pointer, {}, 8, inner});
    if (entry.tag == ReferenceType || entry.tag == RvalueReferenceType)
      return keep({Kind::Reference, {}, 8, inner});
    if (entry.tag != ArrayType) return inner;
    for (const u64 position :
         entry.children | std::views::take(kDeepestType) | std::views::reverse) {
      if (at(position)->tag != SubrangeType) continue;
      const u64 count = bounded(extentOf(*at(position)));
      inner = keep({Kind::Array, {}, bounded(count * inner->bytes), inner, count});
    }
    return inner;
  }

  const DebugType* readNumber(const Entry& entry) {
    static const std::map<u64, Kind> kByEncoding = {
        {2, Kind::Bool},     {4, Kind::Float},    {5, Kind::Signed},   {6, Kind::Signed},
        {7, Kind::Unsigned}, {8, Kind::Unsigned}, {16, Kind::Unsigned}};
    const u64 bytes = bounded(entry.number(ByteSize));
    const auto found = kByEncoding.find(entry.number(Encoding));
    const bool fits = found != kByEncoding.end() && std::has_single_bit(bytes) && bytes <= 8 &&
                      (found->second != Kind::Float || bytes >= 2);
    return keep({fits ? found->second : Kind::Unknown, entry.text(Name), bytes});
  }

  const DebugType* readEnumeration(const Entry& entry) {
    DebugType type{Kind::Unknown, entry.text(Name), bounded(entry.number(ByteSize))};
    if (!std::has_single_bit(type.bytes) || type.bytes > 8) return keep(std::move(type));
    // The type behind it is not given, but only a signed one can have negative values.
    type.kind = Kind::Unsigned;
    for (const u64 position : entry.children) {
      const Entry& child = *at(position);
      if (child.tag != Enumerator) continue;
      const u64 value = child.number(ConstantValue);
      type.enumerators.emplace_back(child.text(Name), value & lowBits(8 * type.bytes));
      if (static_cast<i64>(value) < 0) type.kind = Kind::Signed;
    }
    return keep(std::move(type));
  }

  const DebugType* readRecord(const Entry& entry, int depth) {
    DebugType* type = keep({Kind::Record, entry.text(Name), bounded(entry.number(ByteSize))});
    // Before its members, which may point to it.
    types_[&entry] = type;
    if (type->bytes == 2 && (type->name == "__half" || type->name == "__nv_bfloat16")) {
      type->kind = type->name == "__half" ? Kind::Float : Kind::BrainFloat;
      return type;
    }
    for (const u64 position : entry.children) {
      const Entry& child = *at(position);
      if (child.tag != MemberTag && child.tag != Inheritance) continue;
      if (std::optional<DebugType::Member> member = readMember(child, depth))
        type->members.push_back(std::move(*member));
    }
    return type;
  }

  std::optional<DebugType::Member> readMember(const Entry& entry, int depth) {
    // A static member has no place.
    const Value* place = entry.find(MemberPlace);
    if (place == nullptr && entry.find(DataBitOffset) == nullptr) return std::nullopt;
    DebugType::Member member{entry.text(Name), typeOf(follow(entry, TypeOf), depth + 1),
                             entry.number(MemberPlace)};
    if (member.name.starts_with("__b_") || member.name.starts_with("__v_")) member.name.clear();
    if (place != nullptr && place->block) {
      Cursor expression = *place->block;
      if (expression.number(1) != PlusConstant) return std::nullopt;
      member.offset = expression.varying();
    }
    if (member.offset > kLargestType) return std::nullopt;
    const u64 bits = entry.number(BitSize);
    if (bits == 0) return member;
    // The older attribute counts from the top of the word that holds it.
    const u64 lowest = entry.find(DataBitOffset) != nullptr
                           ? entry.number(DataBitOffset)
                           : 8 * entry.number(ByteSize) - entry.number(BitOffset) - bits;
    if (lowest > kLargestType || bits > 64 - lowest % 8) return std::nullopt;
    member.offset += lowest / 8;
    member.bits = static_cast<u8>(bits);
    member.shift = static_cast<u8>(lowest % 8);
    return member;
  }

  const Module* module_;
  SourceScopes scopes_;
  const DebugType* void_ = keep({Kind::Unknown, "void"});
  std::map<const Entry*, const DebugType*> types_;
  /// Of the function being read.
  std::map<std::string, size_t> labels_;
};

}  // namespace
}  // namespace dwarf

SourceScopes readSourceScopes(const Module& module) { return dwarf::ScopeReader(module).read(); }

}  // namespace kernelpad::sim::ptx
