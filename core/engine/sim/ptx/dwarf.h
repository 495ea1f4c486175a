#pragma once

#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/ptx/syntax.h"

/// The tree of entries in the DWARF that -G puts into PTX. Whatever is damaged throws SyntaxError.
namespace kernelpad::sim::ptx::dwarf {

// The numbers are those of the DWARF standard.
enum Tag : u8 {
  ArrayType = 0x01,
  ClassType = 0x02,
  EnumerationType = 0x04,
  FormalParameter = 0x05,
  LexicalBlock = 0x0b,
  MemberTag = 0x0d,
  PointerType = 0x0f,
  ReferenceType = 0x10,
  StructureType = 0x13,
  UnionType = 0x17,
  Inheritance = 0x1c,
  SubrangeType = 0x21,
  BaseType = 0x24,
  Enumerator = 0x28,
  Subprogram = 0x2e,
  LocalVariable = 0x34,
  RvalueReferenceType = 0x42,
};

enum Attribute : u8 {
  Place = 0x02,
  Name = 0x03,
  ByteSize = 0x0b,
  BitOffset = 0x0c,
  BitSize = 0x0d,
  LowAddress = 0x11,
  HighAddress = 0x12,
  ConstantValue = 0x1c,
  UpperBound = 0x2f,
  AbstractOrigin = 0x31,
  Count = 0x37,
  MemberPlace = 0x38,
  DeclarationFile = 0x3a,
  DeclarationLine = 0x3b,
  Encoding = 0x3e,
  Specification = 0x47,
  TypeOf = 0x49,
  DataBitOffset = 0x6b,
};

enum Operation : u8 { Address = 0x03, PlusConstant = 0x23, Register = 0x90 };

/// Types refer to each other, and damaged ones might do so in a circle.
constexpr int kDeepestType = 64;
constexpr int kMostTypeParts = 8192;
constexpr u64 kLargestType = u64{1} << 31;

[[noreturn]] inline void failToRead() { throw SyntaxError("its debug information is damaged"); }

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
  u64 varying(bool isSigned = false) {
    u64 value = 0;
    for (u64 shift = 0;; shift += 7) {
      const u64 byte = number(1);
      if (shift < 64) value |= (byte & 0x7fU) << shift;
      if (byte >= 0x80) continue;
      return isSigned && byte >= 0x40 ? value | ~lowBits(shift + 7) : value;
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

/// A size that no stack could hold counts as unknown, so that no product overflows.
inline u64 bounded(u64 size) { return size <= kLargestType ? size : 0; }
u64 extentOf(const Entry& subrange);

/// The module must outlive it.
class Entries {
 public:
  explicit Entries(const Module& module);

  /// By their positions in .debug_info.
  const std::map<u64, Entry>& entries() const { return entries_; }
  /// Both are null if there is none.
  const Entry* at(u64 position) const;
  const Entry* follow(const Entry& entry, Attribute reference) const;
  /// The index in the module of the function that has a subprogram's code.
  std::optional<u32> functionOf(const Entry& subprogram) const;
  Cursor whole(const char* section) const;

 private:
  const Module* module_;
  /// By the labels at their starts.
  std::map<std::string, u32> functions_;
  std::map<u64, Entry> entries_;
};

}  // namespace kernelpad::sim::ptx::dwarf
