#include "core/report/heat.h"

#include <QHash>

#include <algorithm>
#include <ranges>

#include "core/base/units.h"
#include "core/report/counter_text.h"

namespace kernelpad {
namespace {

/// Rarer stalls are left out of the details.
constexpr double kLeastStallShare = 0.02;

double samplesOf(const Profile& profile) {
  double samples = 0;
  for (const LineCounts& line : profile.lines) samples += line.counts[Counter::Samples].value_or(0);
  return samples;
}

QStringList countsInWords(const Counts& counts) {
  using enum Counter;
  QStringList lines;
  for (const Counter id :
       {GlobalSectors, ExcessSectors, LocalSectors, SharedWavefronts, BankConflicts}) {
    if (counts[id] > 0)
      lines << QString("%1: %2").arg(infoOf(id).name, units::count(counts.count(id)));
  }
  if (const double instructions = counts[Instructions].value_or(0); instructions > 0) {
    lines << "Instructions: " + units::count(counts.count(Instructions));
    if (const std::optional<double> lanes = counts[ActiveLanes])
      lines.last() += ", with " + units::significant(*lanes / instructions) + " lanes active";
  }
  return lines;
}

Heat heatOf(const Counts& counts, double allSamples) {
  Heat heat;
  QStringList lines;
  if (counts[Counter::Samples] && allSamples > 0) {
    const double samples = counts[Counter::Samples].value_or(0);
    heat.share = samples / allSamples;
    lines << "Warps spend " + units::percent(samples / allSamples) + " of their time here.";
    QList<Counter> stalls(std::begin(kStallCounters), std::end(kStallCounters));
    stalls.removeIf([&](Counter id) { return !(counts[id] > kLeastStallShare * samples); });
    std::ranges::stable_sort(stalls, std::greater(), [&](Counter id) { return counts[id]; });
    for (const Counter id : std::as_const(stalls))
      lines << QString("    %1: %2")
                   .arg(infoOf(id).name, units::percent(counts[id].value_or(0) / samples));
    if (!stalls.isEmpty()) heat.mainStall = infoOf(stalls.first()).name;
  }
  heat.details = (lines + countsInWords(counts)).join('\n');
  return heat;
}

/// It goes before what the details had.
void blame(Heat& heat, const Cause& cause) {
  heat.guilty = true;
  heat.details = QString("%1. %2 %3\n\n%4")
                     .arg(phrases::causeName(cause.kind), cause.message, cause.advice, heat.details)
                     .trimmed();
}

/// Whether the instruction's own counts show what the cause says of its line.
bool showsCause(const Counts& counts, const Cause& cause) {
  if (cause.kind == cause_kind::kUncoalesced) return counts[Counter::ExcessSectors] > 0;
  if (cause.kind == cause_kind::kBankConflicts) return counts[Counter::BankConflicts] > 0;
  return cause.kind == cause_kind::kLocalMemory && counts[Counter::LocalSectors] > 0;
}

/// Where none shows the cause, the line's first stands for it.
QList<qint64> guiltyOffsets(const QList<InstructionCounts>& ofLine, const Cause& cause) {
  QList<qint64> offsets;
  for (const InstructionCounts& instruction : ofLine) {
    if (showsCause(instruction.counts, cause)) offsets.append(instruction.offset);
  }
  if (offsets.isEmpty() && !ofLine.isEmpty())
    offsets.append(std::ranges::min(ofLine, {}, &InstructionCounts::offset).offset);
  return offsets;
}

}  // namespace

QMap<int, Heat> heatOfLines(const Diagnosis& diagnosis) {
  QMap<int, Heat> heat;
  const double samples = samplesOf(diagnosis.metrics);
  for (const LineCounts& line : diagnosis.metrics.lines) {
    if (line.line > 0 && !diagnosis.metrics.simulated)
      heat[line.line] = heatOf(line.counts, samples);
  }
  for (const Cause& cause : diagnosis.causes | std::views::reverse) {
    if (cause.line) blame(heat[*cause.line], cause);
  }
  return heat;
}

QMap<qint64, Heat> heatOfInstructions(const Diagnosis& diagnosis, const Listing& listing) {
  QHash<qint64, QString> opcodes;
  for (const AssemblyLine& line : listing.lines) {
    if (line.offset) opcodes.insert(*line.offset, line.opcode);
  }
  const QString symbol = QString::fromUtf8(listing.symbol);
  const double samples = samplesOf(diagnosis.metrics);
  QMap<qint64, Heat> heat;
  for (const LineCounts& line : diagnosis.metrics.lines) {
    QList<InstructionCounts> own = line.instructions;
    own.removeIf([&](const InstructionCounts& each) {
      return each.function != symbol || !opcodes.contains(each.offset);
    });
    for (const InstructionCounts& instruction : std::as_const(own)) {
      if (!instruction.opcode.isEmpty() && instruction.opcode != opcodes[instruction.offset])
        return {};
      heat[instruction.offset] = heatOf(instruction.counts, samples);
    }
    for (const Cause& cause : diagnosis.causes) {
      if (cause.line != line.line) continue;
      for (const qint64 offset : guiltyOffsets(own, cause)) blame(heat[offset], cause);
    }
  }
  return heat;
}

}  // namespace kernelpad
