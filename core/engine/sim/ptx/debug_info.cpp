#include "core/engine/sim/ptx/debug_info.h"

#include <algorithm>

#include "core/engine/sim/ptx/dwarf.h"

namespace kernelpad::sim::ptx {
namespace dwarf {
namespace {

class Reader : private Entries {
 public:
  using Entries::Entries;

  std::vector<SourceVariable> variables() const {
    std::vector<SourceVariable> all;
    for (const auto& [position, entry] : entries()) {
      if (entry.tag != LocalVariable && entry.tag != FormalParameter) continue;
      const Entry* origin = follow(entry, AbstractOrigin);
      const Entry& declared = origin != nullptr ? *origin : entry;
      const std::optional<u32> function = functionAround(entry);
      const Value* name = declared.find(Name);
      const Value* line = declared.find(DeclarationLine);
      if (!function || name == nullptr || name->text.empty()) continue;
      SourceVariable variable{name->text, line != nullptr ? line->number : 0, *function};
      if (const Value* place = entry.find(Place)) readPlaces(*place, variable);
      if (!variable.depot.empty())
        std::tie(variable.bytes, variable.elementBytes) = sizesOf(follow(declared, TypeOf), 0);
      if (variable.bytes == 0) variable.depot.clear();
      all.push_back(std::move(variable));
    }
    std::ranges::stable_partition(all, [](const auto& each) { return !each.depot.empty(); });
    return all;
  }

  std::map<std::string, SourceType> pointeeTypes(std::string_view prefix) const {
    std::map<std::string, SourceType> types;
    for (const auto& [position, entry] : entries()) {
      const Value* name = entry.find(Name);
      if (entry.tag != LocalVariable || name == nullptr || !name->text.starts_with(prefix))
        continue;
      int budget = kMostTypeParts;
      if (const Entry* pointer = follow(entry, TypeOf))
        types[name->text] = typeOf(follow(*pointer, TypeOf), 0, budget);
    }
    return types;
  }

 private:
  static SourceType::Kind kindOf(const Entry& type) {
    using enum SourceType::Kind;
    if (type.tag == ArrayType) return Array;
    if (type.tag == UnionType) return Union;
    if (type.tag == StructureType || type.tag == ClassType) return Struct;
    if (type.tag == PointerType || type.tag == ReferenceType) return Pointer;
    // The type behind an enumeration is not given.
    if (type.tag == EnumerationType) return type.number(ByteSize) < 4 ? Unsigned : Signed;
    if (type.tag != BaseType) return Unknown;
    const u64 encoding = type.number(Encoding);
    if (encoding == 4) return Float;
    return encoding == 5 || encoding == 6 ? Signed : Unsigned;
  }

  SourceType typeOf(const Entry* entry, int depth, int& budget) const {
    if (entry == nullptr || depth > kDeepestType || --budget < 0) return {};
    const Entry* inner = follow(*entry, TypeOf);
    SourceType type{kindOf(*entry), entry->text(Name), sizesOf(entry, 0).first};
    if (type.kind == SourceType::Kind::Unknown) return typeOf(inner, depth + 1, budget);
    if (type.kind == SourceType::Kind::Array) type.parts = {typeOf(inner, depth + 1, budget)};
    for (const u64 position : entry->children) {
      const Entry& child = *at(position);
      if (child.tag == SubrangeType) type.extents.push_back(bounded(extentOf(child)));
      // A static member has no place.
      const Value* place = child.find(MemberPlace);
      if ((child.tag != MemberTag && child.tag != Inheritance) || place == nullptr) continue;
      SourceType& part = type.parts.emplace_back(typeOf(follow(child, TypeOf), depth + 1, budget));
      if (child.find(BitSize) != nullptr) part.kind = SourceType::Kind::BitField;
      part.member = child.text(Name);
      part.offset = place->number;
      if (!place->block) continue;
      Cursor expression = *place->block;
      if (expression.number(1) != PlusConstant) part.kind = SourceType::Kind::Unknown;
      part.offset = expression.varying();
    }
    return type;
  }

  std::optional<u32> functionAround(const Entry& entry) const {
    const Entry* outer = at(entry.parent);
    while (outer != nullptr && outer->tag != Subprogram) outer = at(outer->parent);
    return outer != nullptr ? functionOf(*outer) : std::nullopt;
  }

  /// The bytes of the type and of its innermost elements, or 0 where they are unknown.
  std::pair<u64, u64> sizesOf(const Entry* type, int depth) const {
    if (type == nullptr || depth > kDeepestType) return {};
    if (type->tag == PointerType || type->tag == ReferenceType || type->tag == RvalueReferenceType)
      return {8, 0};
    const Value* size = type->find(ByteSize);
    if (size != nullptr && type->tag != ArrayType) return {bounded(size->number), 0};
    const auto [bytes, elementBytes] = sizesOf(follow(*type, TypeOf), depth + 1);
    if (type->tag != ArrayType) return {bytes, elementBytes};
    return {bounded(bytes * type->elements), elementBytes != 0 ? elementBytes : bytes};
  }

  /// One expression, or the offset of a list of them with the code that each holds for.
  void readPlaces(const Value& place, SourceVariable& variable) const {
    if (place.block) {
      readExpression(*place.block, variable);
      return;
    }
    Cursor list = whole(".debug_loc");
    for (list.position = place.number; !list.atEnd();) {
      const std::string from = list.address();
      if (list.address().empty() && from.empty()) return;
      readExpression(list.part(list.number(2)), variable);
    }
  }

  static void readExpression(Cursor expression, SourceVariable& variable) {
    const u64 operation = expression.atEnd() ? 0 : expression.number(1);
    if (operation == Register) {
      // The number spells the register's name.
      std::string& name = variable.registers.emplace_back();
      for (u64 letters = expression.varying(); letters != 0; letters >>= 8)
        name.insert(name.begin(), static_cast<char>(letters));
    } else if (operation == Address) {
      std::string depot = expression.address();
      if (!expression.atEnd() && expression.number(1) != PlusConstant) return;
      const u64 offset = expression.atEnd() ? 0 : expression.varying();
      if (!expression.atEnd() || !depot.starts_with("__local_depot")) return;
      variable.depot = std::move(depot);
      variable.offset = offset;
    }
  }
};

}  // namespace
}  // namespace dwarf

std::vector<SourceVariable> readSourceVariables(const Module& module) {
  return dwarf::Reader(module).variables();
}

std::map<std::string, SourceType> readPointeeTypes(const Module& module, std::string_view prefix) {
  return dwarf::Reader(module).pointeeTypes(prefix);
}

}  // namespace kernelpad::sim::ptx
