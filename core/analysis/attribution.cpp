#include "core/analysis/attribution.h"

#include <QHash>

#include <map>
#include <numeric>

namespace kernelpad {
namespace {

/// The compiler's own subroutines, such as for a division, have no line. Their caller's serves.
void placeSubroutines(QList<MeasuredInstruction>& code) {
  std::optional<int> caller;
  for (MeasuredInstruction& each : code) {
    if (!each.code.offset && !each.code.text.startsWith('.')) {
      const QString label = each.code.text.chopped(1);
      double most = 0;
      caller.reset();
      for (const MeasuredInstruction& call : std::as_const(code)) {
        if (!call.is({"CALL"}) || !call.code.text.endsWith(label) ||
            call[Counter::Instructions] <= most)
          continue;
        most = call[Counter::Instructions];
        caller = call.code.sourceLine;
      }
    }
    if (!each.code.sourceLine) each.code.sourceLine = caller;
  }
}

void fillGaps(Counts& counts, const Counts& others) {
  for (const CounterInfo& info : kCounters) {
    if (!counts[info.id]) counts[info.id] = others[info.id];
  }
}

/// The GPU counts loads and stores together, and the opcode tells them apart.
void splitByDirection(MeasuredInstruction& each) {
  using enum Counter;
  if (!each.counts[GlobalSectors]) return;
  const bool loads = each.is({"LD", "LDG", "LDS", "LDSM"});
  const bool stores = each.is({"ST", "STG", "STS", "STSM"});
  const bool copies = each.is({"LDGSTS"});
  each.counts[GlobalLoadSectors] = loads || copies ? each[GlobalSectors] : 0;
  each.counts[GlobalStoreSectors] = stores ? each[GlobalSectors] : 0;
  each.counts[SharedLoadWavefronts] = loads ? each[SharedWavefronts] : 0;
  each.counts[SharedStoreWavefronts] = stores || copies ? each[SharedWavefronts] : 0;
}

}  // namespace

bool MeasuredInstruction::is(std::initializer_list<const char*> opcodes) const {
  const QStringView stem = QStringView(code.opcode).left(code.opcode.indexOf('.'));
  return std::ranges::any_of(opcodes,
                             [stem](const char* each) { return stem == QLatin1String(each); });
}

QList<MeasuredInstruction> measuredCode(const VariantReadings& readings, const Listing& kernel) {
  QList<InstructionReadings> columns = readings.instructions;
  columns.removeIf([&](const InstructionReadings& each) { return each.function != kernel.symbol; });
  if (columns.isEmpty()) return {};
  QList<MeasuredInstruction> code;
  QHash<qint64, qsizetype> places;
  for (const AssemblyLine& line : kernel.lines) {
    if (line.offset) places.insert(*line.offset, code.size());
    code.append({line});
  }
  for (const InstructionReadings& column : std::as_const(columns)) {
    const std::optional<Counter> id = counterWithKey(column.counter);
    if (!id) continue;
    const bool sampled = QByteArray(infoOf(*id).unit) == infoOf(Counter::Samples).unit;
    for (const qsizetype place : std::as_const(places)) code[place].counts[*id] = 0;
    for (qsizetype at = 0; at < column.offsets.size(); ++at) {
      const qint64 offset = column.offsets[at];
      qsizetype place = places.value(offset, -1);
      if (place < 0 && id == Counter::Instructions) return {};
      const qsizetype before = places.value(offset - kSassInstructionBytes, -1);
      if (before >= 0 && code[before].is({"EXIT"}) &&
          (place < 0 || code[place].counts[Counter::Instructions] == 0) && sampled)
        place = before;
      if (place >= 0) code[place].counts[*id] = code[place][*id] + column.values[at];
    }
  }
  std::ranges::for_each(code, splitByDirection);
  placeSubroutines(code);
  return code;
}

Profile profileOf(const VariantReadings& readings, const QList<Listing>& listings) {
  Counts sums;
  for (const InstructionReadings& column : readings.instructions) {
    if (const std::optional<Counter> id = counterWithKey(column.counter))
      sums[*id] =
          std::accumulate(column.values.begin(), column.values.end(), sums[*id].value_or(0));
  }
  Profile profile{.total = readings.total(), .simulated = false};
  fillGaps(profile.total, sums);
  std::map<int, LineCounts> lines;
  for (const Listing& kernel : listings) {
    for (const MeasuredInstruction& each : measuredCode(readings, kernel)) {
      if (!each.code.offset || each[Counter::Instructions] + each[Counter::Samples] == 0) continue;
      LineCounts& line = lines[each.line()];
      line.line = each.line();
      line.counts.add(each.counts);
      line.instructions.append({kernel.symbol, *each.code.offset, each.counts, each.code.opcode});
    }
  }
  Counts ofLines;
  for (const auto& [number, line] : lines) {
    profile.lines.append(line);
    ofLines.add(line.counts);
  }
  // These are whole only if every kernel's readings found their lines.
  if (ofLines[Counter::Instructions] == sums[Counter::Instructions])
    fillGaps(profile.total, ofLines);
  return profile;
}

}  // namespace kernelpad
