#include "core/report/metric_rows.h"

#include <algorithm>
#include <cmath>

#include "core/base/units.h"
#include "core/report/counter_text.h"

namespace kernelpad {
namespace {

constexpr double kNotablePoints = 5;
constexpr double kNotableRatio = 1.1;

struct MetricGroup {
  QString title;
  QList<Counter> counters;
};

bool isStall(Counter id) { return std::ranges::count(kStallCounters, id) > 0; }

/// A counter that no group lists comes last.
QList<MetricGroup> metricGroups() {
  using enum Counter;
  QList<MetricGroup> groups{
      {"Against the peak",
       {DramThroughput, L2Throughput, AtomicThroughput, L1Throughput, SharedThroughput,
        SmThroughput, IssueThroughput, Fp32Throughput, IntegerThroughput, Fp64Throughput,
        SpecialThroughput, TensorThroughput, AchievedOccupancy}},
      {"Global and local memory",
       {GlobalSectors, GlobalLoadRequests, GlobalLoadSectors, GlobalStoreRequests,
        GlobalStoreSectors, ExcessSectors, GlobalLines, LocalSectors, L1Sectors, L1HitRate,
        L2ReadBytes, L2WriteBytes, L2Sectors, L2HitRate, DramReadBytes, DramWriteBytes}},
      {"Shared memory",
       {SharedWavefronts, SharedLoadRequests, SharedLoadWavefronts, SharedStoreRequests,
        SharedStoreWavefronts, BankConflicts}},
      {"What warps were doing", {std::begin(kStallCounters), std::end(kStallCounters)}}};
  MetricGroup rest{"Instructions and cycles"};
  for (const CounterInfo& info : kCounters) {
    const auto lists = [&](const MetricGroup& group) { return group.counters.contains(info.id); };
    if (std::ranges::none_of(groups, lists)) rest.counters.append(info.id);
  }
  return groups << rest;
}

/// Numbers of samples depend on how long the sampling went on, so stalls are given in per cent of
/// them. Lanes are given for an instruction.
std::optional<double> comparableValue(const Counts& counts, Counter id) {
  const std::optional<double> value = counts[id];
  if (!value || (!isStall(id) && id != Counter::ActiveLanes)) return value;
  const double whole = counts[isStall(id) ? Counter::Samples : Counter::Instructions].value_or(0);
  if (whole <= 0) return std::nullopt;
  return (isStall(id) ? 100 : 1) * *value / whole;
}

bool isInPerCent(Counter id) { return isStall(id) || infoOf(id).weight; }

QString comparableText(Counter id, double value) {
  if (isStall(id)) return units::percent(value / 100);
  if (id == Counter::ActiveLanes) return units::significant(value) + " of 32";
  // A count's name says what it is of.
  const bool bare = !infoOf(id).weight && QLatin1String(infoOf(id).unit) != QLatin1String("byte");
  return bare ? units::count(qRound64(value)) : phrases::counter(id, value);
}

void describeChange(MetricRow& row, Counter id, double now, double before) {
  const QString sign = now > before ? "+" : "−";
  if (isInPerCent(id)) {
    // It is the difference between the figures as they are shown.
    const auto shown = [](double value) {
      return units::percent(value / 100).chopped(2).toDouble();
    };
    const double points = std::abs(shown(now) - shown(before));
    const QString amount = points < 1 ? QString::number(points, 'f', 1) + " points"
                                      : units::counted(qRound64(points), "point");
    row.change = points == 0 ? "same" : sign + amount;
    row.notable = std::abs(now - before) >= kNotablePoints;
    return;
  }
  const auto [low, high] = std::minmax(now, before);
  row.notable = high > kNotableRatio * low;
  if (high - low <= 0.0005 * before) {
    row.change = "same";
  } else if (low <= 0) {
    row.change = now > before ? "up from 0" : "down to 0";
  } else if (high >= 2 * low) {
    row.change = units::significant(high / low) + (now > before ? "x more" : "x less");
  } else {
    row.change = sign + units::percent((high - low) / before);
  }
}

MetricRow metricRow(const QString& group, Counter id, const QList<Profile>& profiles) {
  MetricRow row{group, infoOf(id).name, infoOf(id).meaning};
  if (id == Counter::ActiveLanes) row.meaning = "The lanes that take part in the mean instruction.";
  if (isStall(id)) row.meaning += " This is its share of all samples.";
  QList<std::optional<double>> values;
  for (const Profile& profile : profiles) {
    const bool alike = profile.simulated == profiles.first().simulated;
    const std::optional<double> value = alike ? comparableValue(profile.total, id) : std::nullopt;
    values.append(value);
    row.values.append(value ? comparableText(id, *value) : QString());
  }
  const std::optional<double> now = values.value(0);
  const std::optional<double> before = values.value(1);
  if (now && before && id != Counter::Samples) describeChange(row, id, *now, *before);
  return row;
}

}  // namespace

QList<MetricRow> metricRows(const QList<Profile>& profiles) {
  QList<MetricRow> rows;
  for (const auto& [title, counters] : metricGroups()) {
    for (const Counter id : counters) {
      const MetricRow row = metricRow(title, id, profiles);
      if (!std::ranges::all_of(row.values, &QString::isEmpty)) rows.append(row);
    }
  }
  return rows;
}

}  // namespace kernelpad
