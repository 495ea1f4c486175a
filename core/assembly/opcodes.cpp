#include "core/assembly/opcodes.h"

#include <QHash>
#include <QMap>

#include "core/base/csv.h"

namespace kernelpad {
namespace {

using OpcodeTable = QHash<QString, OpcodeFacts>;

OpcodeTable tableIn(const QString& path) {
  OpcodeTable table;
  for (const auto& row : csv::resourceTable(path)) {
    for (const QString& opcode : row["opcodes"].split(' '))
      table.insert(opcode, {row["group"], row["meaning"]});
  }
  return table;
}

/// The group of a PTX instruction follows from its type, or from the memory that it names.
QString ptxGroup(const QString& group, const QStringList& parts) {
  const auto has = [&](const char* start) {
    return std::ranges::any_of(parts.mid(1),
                               [&](const QString& part) { return part.startsWith(start); });
  };
  if (group == "by type") {
    if (has("f16") || has("bf16")) return "FP16";
    if (has("f64")) return "FP64";
    return has("f32") ? "FP32" : "Integer";
  }
  if (group != "by space") return group;
  if (has("global")) return "Global memory";
  if (has("shared")) return "Shared memory";
  if (has("local")) return "Local memory";
  return has("const") || has("param") ? "Constant" : "Generic memory";
}

}  // namespace

OpcodeFacts factsOf(const QString& opcode, AssemblyLanguage language) {
  static const OpcodeTable ptx = tableIn("assembly/ptx.csv");
  static const OpcodeTable sass = tableIn("assembly/sass.csv");
  const OpcodeTable& table = language == AssemblyLanguage::Ptx ? ptx : sass;
  const QStringList parts = opcode.split('.');
  // A first modifier can make it another instruction, as in IMAD.MOV.
  OpcodeFacts facts = table.value(parts.mid(0, 2).join('.'), table.value(parts[0], {"Other"}));
  facts.group = ptxGroup(facts.group, parts);
  return facts;
}

QList<GroupCount> mixOf(const Listing& listing, AssemblyLanguage language) {
  QHash<QString, int> byOpcode;
  for (const AssemblyLine& line : listing.lines) {
    if (!line.opcode.isEmpty()) ++byOpcode[line.opcode];
  }
  QMap<QString, int> byGroup;
  for (const auto [opcode, count] : byOpcode.asKeyValueRange())
    byGroup[factsOf(opcode, language).group] += count;
  QList<GroupCount> mix;
  for (const auto [group, count] : byGroup.asKeyValueRange()) mix.append({group, count});
  std::ranges::stable_sort(mix, std::greater(), &GroupCount::instructions);
  return mix;
}

}  // namespace kernelpad
