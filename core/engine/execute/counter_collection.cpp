#include "core/engine/execute/counter_collection.h"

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
    readings.launches = *launches;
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
  if (fitsBudget(3 * microseconds, "Stalls", readings)) add(reader.stalls(load, microseconds));
  tell(readings);
}

}  // namespace kernelpad
