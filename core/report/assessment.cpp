#include "core/report/assessment.h"

#include "core/base/units.h"
#include "core/hardware/arithmetic_units.h"
#include "core/report/phrases.h"

namespace kernelpad {
namespace {

constexpr double kLowOccupancy = 0.5;

QString whyNoComputeRoof(Arithmetic arithmetic, const Ceilings& measured, int capability) {
  if (const CeilingFigure* figure = ceilingFigureOf(arithmetic)) {
    return QString("There is no ceiling for its %1 arithmetic. %2")
        .arg(figure->label, whyUnmeasured(*figure, measured, capability));
  }
  return isTensor(arithmetic)
             ? "No ceiling is measured for its tensor-core arithmetic."
             : "Its code does not show which precision does the work, so no ceiling applies to its "
               "arithmetic.";
}

QString whyOverRoof(bool memory, Arithmetic arithmetic) {
  if (memory) return "So a cache serves some of it, or the work line overstates it.";
  return arithmetic == Arithmetic::None
             ? "So it uses instructions that do more than a multiply-add, or the work line "
               "overstates it."
             : "So the work line overstates it.";
}

QString limitOf(const Placement& placement, Arithmetic arithmetic, const Ceilings& measured,
                int capability) {
  QString unmeasured = placement.flopsPerSecond > 0 && !placement.compute
                           ? whyNoComputeRoof(arithmetic, measured, capability)
                           : QString();
  if (!placement.memory && !placement.compute) return unmeasured;
  const bool memory = placement.isNearerMemoryRoof();
  const Roof& roof = placement.nearerRoof();
  QString text =
      QString("%1 of this card's measured %2 of %3.")
          .arg(units::percent(placement.share()), roof.name,
               units::rate(roof.perSecond, memory ? "B/s" : ceilingFigureOf(arithmetic)->unit));
  if (placement.isOverRoof()) {
    text += ' ' + whyOverRoof(memory, arithmetic);
  } else if (placement.memory && placement.compute) {
    const QString bound = memory ? "Bound by memory" : "Bound by arithmetic";
    text.prepend(QString("%1, at %2 FLOP a byte: ")
                     .arg(placement.isBound() ? bound : "Far from both ceilings",
                          units::significant(*placement.intensity())));
  }
  return (text + ' ' + unmeasured).trimmed();
}

/// `launches` are the variant's.
QStringList findingsOf(const RunResult& run, const VariantResult& variant,
                       const QList<LaunchOccupancy>& launches, const Placement& placement,
                       const Ceilings& measured) {
  QStringList findings;
  for (const LaunchOccupancy& each : launches) {
    const qint64 spilled = each.kernel.resources.value_or(KernelResources()).spillStoreBytes;
    if (spilled > 0) {
      findings << QString("The kernel %1 spills %2 a thread to local memory, beyond its %3.")
                      .arg(each.kernel.name, units::bytes(spilled),
                           units::counted(each.kernel.resources->registers, "register"));
    }
  }
  findings.removeDuplicates();
  if (launches.isEmpty() || placement.isNearRoof()) return findings;

  // The rest would hold for any kernel this short.
  const double microseconds = variant.timing->median();
  if (microseconds < measured.launchMicroseconds.value_or(0)) {
    return findings << QString(
                           "A program would spend more on launching this than on running it: a "
                           "launch and its wait take %1 on this card. Give it more work, or fuse "
                           "it with another kernel.")
                           .arg(units::duration(*measured.launchMicroseconds));
  }
  constexpr double kAnyLaunchMicroseconds = 10;
  if (!measured.launchMicroseconds && microseconds < kAnyLaunchMicroseconds) return findings;
  // A small last step, as of a reduction, says nothing of the whole.
  const LaunchOccupancy& largest = *std::ranges::max_element(
      launches, {}, [](const LaunchOccupancy& each) { return each.launch->blocks; });
  const qint64 blocks = largest.launch->blocks;
  if (blocks < run.device.multiprocessors.value_or(0)) {
    findings << QString("The kernel %1 has only %2, so %3 of this card's %4 SMs stay idle.")
                    .arg(largest.kernel.name, units::counted(blocks, "block"),
                         units::count(*run.device.multiprocessors - blocks),
                         units::count(*run.device.multiprocessors));
  } else if (largest.occupancy && largest.occupancy->share < kLowOccupancy &&
             !largest.occupancy->limitedBy.isEmpty()) {
    findings << QString("The kernel %1 has an occupancy of %2, limited by %3. It takes %4.")
                    .arg(largest.kernel.name, units::percent(largest.occupancy->share),
                         phrases::limits(*largest.occupancy), phrases::needs(largest.needs));
  }
  return findings;
}

}  // namespace

QList<Assessment> assess(const RunResult& run, const QList<LaunchOccupancy>& launches,
                         const std::optional<Ceilings>& measured) {
  QList<Assessment> assessments;
  for (const VariantResult& variant : run.variants) {
    if (variant.failed() || !variant.timing) continue;
    QList<LaunchOccupancy> own = launches;
    own.removeIf([&](const LaunchOccupancy& each) {
      return !each.launch || each.launch->variant != variant.name;
    });
    const Arithmetic arithmetic = arithmeticOf(run, variant, own);
    const Placement placement =
        placementOf(run, variant, arithmetic, measured.value_or(Ceilings()));
    Assessment& assessment = assessments.emplace_back(Assessment{variant.name});
    if (placement.share() > 0) assessment.placement = placement;
    if (measured)
      assessment.limit = limitOf(placement, arithmetic, *measured, run.device.capability);
    assessment.findings = findingsOf(run, variant, own, placement, measured.value_or(Ceilings()));
  }
  return assessments;
}

Roofline rooflineOf(const QList<Assessment>& assessments) {
  QList<std::pair<QString, Placement>> placements;
  for (const Assessment& each : assessments)
    placements.append({each.variant, each.placement.value_or(Placement())});
  return rooflineOf(placements);
}

}  // namespace kernelpad
