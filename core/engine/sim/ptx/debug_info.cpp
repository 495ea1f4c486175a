#include "core/engine/sim/ptx/debug_info.h"

#include <algorithm>

#include "core/engine/sim/ptx/lexer.h"

namespace kernelpad::sim::ptx {
namespace dwarf {
namespace {

// The numbers are those of the DWARF standard.
enum Tag : u8 {
  ArrayType = 0x01,
  ClassType = 0x02,
  EnumerationType = 0x04,
  FormalParameter = 0x05,
  MemberTag = 0x0d,
  PointerType = 0x0f,
  ReferenceType = 0x10,
  StructureType = 0x13,
  UnionType = 0x17,
  Inheritance = 0x1c,
  SubrangeType = 0x21,
  BaseType = 0x24,
  Subprogram = 0x2e,
  LocalVariable = 0x34,
  RvalueReferenceType = 0x42,
};

enum Attribute : u8 {
  Place = 0x02,
  Name = 0x03,
  ByteSize = 0x0b,
  BitSize = 0x0d,
  LowAddress = 0x11,
  UpperBound = 0x2f,
  AbstractOrigin = 0x31,
  Count = 0x37,
  MemberPlace = 0x38,
  DeclarationLine = 0x3b,
  Encoding = 0x3e,
  TypeOf = 0x49,
};

enum Operation : u8 { Address = 0x03, PlusConstant = 0x23, Register = 0x90 };

/// Types refer to each other, and damaged ones might do so in a circle.
constexpr int kDeepestType = 64;
constexpr int kMostTypeParts = 8192;
constexpr u64 kLargestType = u64{1} << 31;

[[noreturn]] void failToRead() { throw SyntaxError("its debug information is damaged"); }

/// Reads a part of a section from its start on.
struct Cursor {
  const Section* section = nullptr;
  u64 position = 0;
  u64 end = 0;

  bool atEnd() const { return position >= end; }

  Cursor part(u64 bytes) {
    if (position > end || bytes > end - position) failToRead();
    position += bytes;
    return {section, position - bytes, position};
  }

  u64 number(u64 bytes) {
    u64 value = 0;
    for (Cursor digits = part(bytes); !digits.atEnd();)
      value = (value << 8) | section->bytes[--digits.end];
    return value;
  }

  /// LEB128.
  u64 varying() {
    u64 value = 0;
    for (u64 shift = 0;; shift += 7) {
      const u64 byte = number(1);
      if (shift < 64) value |= (byte & 0x7fU) << shift;
      if (byte < 0x80) return value;
    }
  }

  std::string text() {
    std::string read;
    while (const u64 byte = number(1)) read += static_cast<char>(byte);
    return read;
  }

  /// The label or the variable that an address is, or nothing.
  std::string address() {
    const auto symbol = section->symbols.find(part(8).position);
    return symbol != section->symbols.end() ? symbol->second : std::string();
  }
};

/// One of these is set, as the attribute's form has it.
struct Value {
  u64 number = 0;
  std::string text;
  std::optional<Cursor> block;
};

struct Entry {
  u64 tag = 0;
  /// The position of the entry that it is a child of, or 0.
  u64 parent = 0;
  std::map<u64, Value> values;
  /// Of an array: the product of its extents.
  u64 elements = 1;
  /// Their positions.
  std::vector<u64> children;

  const Value* find(Attribute attribute) const {
    const auto found = values.find(attribute);
    return found != values.end() ? &found->second : nullptr;
  }
  u64 number(Attribute attribute) const {
    return find(attribute) != nullptr ? find(attribute)->number : 0;
  }
  std::string text(Attribute attribute) const {
    return find(attribute) != nullptr ? find(attribute)->text : std::string();
  }
};

struct Abbreviation {
  u64 tag = 0;
  bool hasChildren = false;
  /// Attributes, each with its form.
  std::vector<std::pair<u64, u64>> fields;
};

std::map<u64, Abbreviation> readAbbreviations(Cursor cursor) {
  std::map<u64, Abbreviation> all;
  while (const u64 code = cursor.atEnd() ? 0 : cursor.varying()) {
    Abbreviation& abbreviation = all[code] = {cursor.varying(), cursor.number(1) != 0};
    while (const u64 attribute = cursor.varying())
      abbreviation.fields.emplace_back(attribute, cursor.varying());
    cursor.varying();
  }
  return all;
}

/// References count from the start of their unit.
Value readValue(Cursor& cursor, u64 form, u64 unit) {
  switch (form) {
    case 0x01:
      return {.text = cursor.address()};
    case 0x03:
    case 0x04:
      return {.block = cursor.part(cursor.number(form == 0x03 ? 2 : 4))};
    case 0x05:
      return {cursor.number(2)};
    case 0x06:
    case 0x0e:
    case 0x17:
      return {cursor.number(4)};
    case 0x07:
    case 0x10:
      return {cursor.number(8)};
    case 0x08:
      return {.text = cursor.text()};
    case 0x09:
    case 0x18:
      return {.block = cursor.part(cursor.varying())};
    case 0x0a:
      return {.block = cursor.part(cursor.number(1))};
    case 0x0b:
    case 0x0c:
      return {cursor.number(1)};
    case 0x0d:
    case 0x0f:
      return {cursor.varying()};
    case 0x11:
    case 0x12:
    case 0x13:
    case 0x14:
      return {unit + cursor.number(u64{1} << (form - 0x11))};
    case 0x19:
      return {1};
    default:
      failToRead();
  }
}

class Reader {
 public:
  explicit Reader(const Module& module) : module_(&module) {
    for (u32 index = 0; index < module.functions.size(); ++index)
      for (const Scope& scope : module.functions[index].scopes)
        for (const auto& [label, statement] : scope.labels)
          if (statement == 0) functions_[label] = index;
    const std::map<u64, Abbreviation> abbreviations = readAbbreviations(whole(".debug_abbrev"));
    for (Cursor units = whole(".debug_info"); !units.atEnd();) {
      const u64 start = units.position;
      readUnit(units.part(units.number(4)), start, abbreviations);
    }
  }

  std::vector<SourceVariable> variables() const {
    std::vector<SourceVariable> all;
    for (const auto& [position, entry] : entries_) {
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
    for (const auto& [position, entry] : entries_) {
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
      const Entry& child = entries_.at(position);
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

  Cursor whole(const char* name) const {
    const auto found = module_->sections.find(name);
    if (found == module_->sections.end()) return {};
    return {&found->second, 0, found->second.bytes.size()};
  }

  void readUnit(Cursor cursor, u64 start, const std::map<u64, Abbreviation>& abbreviations) {
    cursor.part(7);  // the version, the abbreviations' offset and an address's size
    for (u64 parent = 0; !cursor.atEnd();) {
      const u64 position = cursor.position;
      const u64 code = cursor.varying();
      if (code == 0) {
        if (parent != 0) parent = entries_[parent].parent;
        continue;
      }
      const auto abbreviation = abbreviations.find(code);
      if (abbreviation == abbreviations.end()) failToRead();
      Entry& entry = entries_[position] = {abbreviation->second.tag, parent};
      for (const auto& [attribute, form] : abbreviation->second.fields)
        entry.values[attribute] = readValue(cursor, form, start);
      if (entry.tag == SubrangeType && parent != 0) {
        u64& elements = entries_[parent].elements;
        elements = bounded(elements * bounded(extentOf(entry)));
      }
      if (parent != 0) entries_[parent].children.push_back(position);
      if (abbreviation->second.hasChildren) parent = position;
    }
  }

  /// A size that no stack could hold counts as unknown, so that no product overflows.
  static u64 bounded(u64 size) { return size <= kLargestType ? size : 0; }

  static u64 extentOf(const Entry& subrange) {
    if (const Value* count = subrange.find(Count)) return count->number;
    const Value* bound = subrange.find(UpperBound);
    return bound != nullptr ? bound->number + 1 : 0;
  }

  const Entry* at(u64 position) const {
    const auto found = entries_.find(position);
    return found != entries_.end() ? &found->second : nullptr;
  }

  const Entry* follow(const Entry& entry, Attribute reference) const {
    const Value* value = entry.find(reference);
    return value != nullptr ? at(value->number) : nullptr;
  }

  std::optional<u32> functionAround(const Entry& entry) const {
    const Entry* outer = at(entry.parent);
    while (outer != nullptr && outer->tag != Subprogram) outer = at(outer->parent);
    const Value* label = outer != nullptr ? outer->find(LowAddress) : nullptr;
    const auto found = label != nullptr ? functions_.find(label->text) : functions_.end();
    return found != functions_.end() ? std::optional(found->second) : std::nullopt;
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

  const Module* module_;
  /// By the labels at their starts.
  std::map<std::string, u32> functions_;
  /// By their positions in .debug_info.
  std::map<u64, Entry> entries_;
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
