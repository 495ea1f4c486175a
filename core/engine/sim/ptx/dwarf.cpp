#include "core/engine/sim/ptx/dwarf.h"

namespace kernelpad::sim::ptx::dwarf {
namespace {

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
      return {cursor.varying(form == 0x0d)};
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

void readUnit(Cursor cursor, u64 start, const std::map<u64, Abbreviation>& abbreviations,
              std::map<u64, Entry>& entries) {
  cursor.part(7);  // the version, the abbreviations' offset and an address's size
  for (u64 parent = 0; !cursor.atEnd();) {
    const u64 position = cursor.position;
    const u64 code = cursor.varying();
    if (code == 0) {
      if (parent != 0) parent = entries[parent].parent;
      continue;
    }
    const auto abbreviation = abbreviations.find(code);
    if (abbreviation == abbreviations.end()) failToRead();
    Entry& entry = entries[position] = {abbreviation->second.tag, parent};
    for (const auto& [attribute, form] : abbreviation->second.fields)
      entry.values[attribute] = readValue(cursor, form, start);
    if (entry.tag == SubrangeType && parent != 0) {
      u64& elements = entries[parent].elements;
      elements = bounded(elements * bounded(extentOf(entry)));
    }
    if (parent != 0) entries[parent].children.push_back(position);
    if (abbreviation->second.hasChildren) parent = position;
  }
}

}  // namespace

u64 extentOf(const Entry& subrange) {
  if (const Value* count = subrange.find(Count)) return count->number;
  const Value* bound = subrange.find(UpperBound);
  return bound != nullptr ? bound->number + 1 : 0;
}

Entries::Entries(const Module& module) : module_(&module) {
  for (u32 index = 0; index < module.functions.size(); ++index)
    for (const Scope& scope : module.functions[index].scopes)
      for (const auto& [label, statement] : scope.labels)
        if (statement == 0) functions_[label] = index;
  const std::map<u64, Abbreviation> abbreviations = readAbbreviations(whole(".debug_abbrev"));
  for (Cursor units = whole(".debug_info"); !units.atEnd();) {
    const u64 start = units.position;
    readUnit(units.part(units.number(4)), start, abbreviations, entries_);
  }
}

const Entry* Entries::at(u64 position) const {
  const auto found = entries_.find(position);
  return found != entries_.end() ? &found->second : nullptr;
}

const Entry* Entries::follow(const Entry& entry, Attribute reference) const {
  const Value* value = entry.find(reference);
  return value != nullptr ? at(value->number) : nullptr;
}

std::optional<u32> Entries::functionOf(const Entry& subprogram) const {
  const auto found = functions_.find(subprogram.text(LowAddress));
  return found != functions_.end() ? std::optional(found->second) : std::nullopt;
}

Cursor Entries::whole(const char* section) const {
  const auto found = module_->sections.find(section);
  if (found == module_->sections.end()) return {};
  return {&found->second, 0, found->second.bytes.size()};
}

}  // namespace kernelpad::sim::ptx::dwarf
