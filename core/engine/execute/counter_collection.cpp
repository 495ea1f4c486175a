#include "core/engine/execute/counter_collection.h"

#include <QHash>
#include <QSet>

#include "core/base/units.h"

namespace kernelpad {
namespace {

/// The most by which counting at each instruction was seen to slow a kernel.
constexpr double kPatchedSlowdown = 200;
/// What the range profiler adds to each launch in each pass.
constexpr double kProfiledLaunchMicroseconds = 300;

/// Notes what is left out if it does not.
bool fitsBudget(double microseconds, const QString& what, VariantReadings& readings) {
  if (microseconds <= CounterCollection::kBudgetSeconds * 1e6) return true;
  readings.notes.append(QString("%1 were left out, since they could take %2. Try a smaller size.")
                            .arg(what, units::duration(microseconds)));
  return false;
}

/// Adds up what the turns of a loop counted.
QList<Counts> byLine(const QList<Counts>& counted, const Trial& trial) {
  if (counted.size() != trial.workload.kernelCount() || trial.lines.empty()) return counted;
  QList<Counts> lines(std::ssize(trial.lines));
  qsizetype next = 0;
  for (const Launch& launch : trial.workload.launches())
    lines[launch.declared - trial.lines.data()].add(counted[next++]);
  return lines;
}

/// Why the samples cannot be trusted to show where warps wait; else empty.
QString doubtOnSamples(const QList<InstructionReadings>& stalls, const Trial& trial,
                       const VariantReadings& readings) {
  constexpr double kMostStrays = 0.05;
  const QList<Launch> launches = trial.workload.launches();
  QHash<QByteArray, QSet<qint64>> executed;
  for (const InstructionReadings& column : readings.instructions) {
    if (column.counter == infoOf(Counter::Instructions).key)
      executed[column.function] = {column.offsets.begin(), column.offsets.end()};
  }
  double all = 0;
  double strays = 0;
  for (const InstructionReadings& column : stalls) {
    if (column.counter != infoOf(Counter::Samples).key) continue;
    const bool launched =
        std::ranges::find(launches, column.function, &Launch::symbol) != launches.end();
    const QSet<qint64> ran = executed.value(column.function);
    for (qsizetype at = 0; at < column.offsets.size(); ++at) {
      const qint64 offset = column.offsets[at];
      const bool fits = executed.isEmpty()
                            ? launched
                            : ran.contains(offset) || ran.contains(offset - kSassInstructionBytes);
      all += column.values[at];
      strays += fits ? 0 : column.values[at];
    }
  }
  if (all == 0)
    return "No warp was sampled, so there are no stalls. A very short kernel can end too soon.";
  return strays > kMostStrays * all
             ? "Stalls were left out, since CUPTI placed them in code that did not run."
             : "";
}

}  // namespace

VariantReadings CounterCollection::readTotals(const Trial& trial) const {
  VariantReadings readings;
  const auto launches = reader.open().and_then([&](qint64 passes) -> Result<QList<Counts>> {
    const double pass = microseconds + kProfiledLaunchMicroseconds *
                                           static_cast<double>(trial.workload.kernelCount());
    if (!fitsBudget(static_cast<double>(passes + 1) * pass, "Throughputs and hit rates", readings))
      return {};
    return reader.totals(trial, [this] { return !superseded(); });
  });
  if (launches) {
    readings.launches = byLine(*launches, trial);
  } else {
    readings.refusal = launches.error();
  }
  return readings;
}

void CounterCollection::readAll(const Trial& trial, const std::function<Attempt<Trial>()>& load,
                                const std::function<void(const VariantReadings&)>& tell) const {
  VariantReadings readings = readTotals(trial);
  if (superseded()) return;
  tell(readings);
  // What keeps the totals from being read does so for the rest.
  if (readings.refusal || superseded()) return;
  const auto add = [&](const Result<QList<InstructionReadings>>& read) {
    if (read) readings.instructions += *read;
    if (!read && !readings.refusal) readings.refusal = read.error();
  };
  if (fitsBudget(kPatchedSlowdown * microseconds, "Counts for each instruction", readings))
    add(reader.instructions(trial));
  if (superseded()) return;
  tell(readings);
  // It runs three times: as it is loaded, to warm up, and to be sampled.
  if (fitsBudget(3 * microseconds, "Stalls", readings)) {
    const Result<QList<InstructionReadings>> stalls = reader.stalls(load, microseconds);
    const QString doubt = stalls ? doubtOnSamples(*stalls, trial, readings) : QString();
    if (doubt.isEmpty()) add(stalls);
    if (!doubt.isEmpty()) readings.notes << doubt;
  }
  tell(readings);
}

}  // namespace kernelpad
