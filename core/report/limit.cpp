#include "core/report/limit.h"

#include "core/base/units.h"
#include "core/report/phrases.h"

namespace kernelpad {
namespace {

/// At this share of a ceiling, little is left for any finding to explain.
constexpr double kNearTheLimit = 0.75;
/// This share is enough to name a bound, if the share of the other ceiling is known to be less.
constexpr double kHalfTheLimit = 0.5;
/// Beyond what errors of measurement explain.
constexpr double kOverTheLimit = 1.05;
constexpr double kLowOccupancy = 0.5;

double shareOf(const std::optional<double>& reached, const std::optional<Roof>& roof) {
  return reached && roof ? *reached / roof->perSecond : 0;
}

/// What does the operations that the variant's work line states. `launches` are the variant's.
Arithmetic arithmeticOf(const RunResult& run, const VariantResult& variant,
                        const QList<LaunchOccupancy>& launches) {
  const QList<ProgramVariant>& variants = run.request.program.variants;
  const auto described = std::ranges::find(variants, variant.name, &ProgramVariant::name);
  if (described == variants.end()) return Arithmetic::Unclear;
  Arithmetic inLoops = Arithmetic::None;
  Arithmetic outside = Arithmetic::None;
  double mostFlopsOutside = 0;
  for (const ProgramLaunch& launch : described->launches) {
    inLoops = combined(inLoops, launch.traits.inLoops);
    outside = combined(outside, launch.traits.outsideLoops);
    mostFlopsOutside = std::max(mostFlopsOutside, launch.traits.flopsOutsideLoops);
  }
  double threads = 0;
  for (const LaunchOccupancy& each : launches)
    threads += static_cast<double>(each.launch->blocks) *
               static_cast<double>(each.launch->threadsPerBlock);
  // What runs once a thread is only set-up if it falls far short of the stated work.
  const bool setUp = inLoops != Arithmetic::None && threads > 0 &&
                     threads * mostFlopsOutside < variant.workFlops.value_or(0) / 4;
  return setUp ? inLoops : combined(inLoops, outside);
}

Placement placementOf(const RunResult& run, const VariantResult& variant, Arithmetic arithmetic,
                      const Ceilings& measured) {
  const auto roof = [](const char* name, const Ceilings::Figure& figure) {
    return figure ? std::optional(Roof{name, *figure}) : std::nullopt;
  };
  Placement placement{phrases::bytesPerSecond(variant), phrases::flopsPerSecond(variant)};
  if (variant.workBytes > 0) {
    const bool cached = variant.timing->cache == CacheState::Warm &&
                        *variant.workBytes <= static_cast<double>(run.device.l2Bytes.value_or(0));
    placement.memory =
        cached ? roof("L2 bandwidth", measured.l2) : roof("DRAM bandwidth", measured.dram);
  }
  if (variant.workFlops.value_or(0) <= 0) return placement;
  if (arithmetic == Arithmetic::Single) placement.compute = roof("FP32 rate", measured.fp32);
  if (arithmetic == Arithmetic::Double) placement.compute = roof("FP64 rate", measured.fp64);
  return placement;
}

QString whyNoComputeRoof(Arithmetic arithmetic) {
  static const QStringList kinds = {"integer", "16-bit", "FP32", "FP64", "tensor-core"};
  return arithmetic == Arithmetic::Unclear
             ? "Its code does not show which precision does the work, so no ceiling applies to its "
               "arithmetic."
             : QString("No ceiling is measured for its %1 arithmetic.")
                   .arg(kinds[static_cast<int>(arithmetic)]);
}

QString limitOf(const Placement& placement, Arithmetic arithmetic) {
  QString unmeasured =
      placement.flopsPerSecond > 0 && !placement.compute ? whyNoComputeRoof(arithmetic) : QString();
  if (!placement.memory && !placement.compute) return unmeasured;
  const bool memory = placement.isNearerMemoryRoof();
  const Roof& roof = placement.nearerRoof();
  QString text = QString("%1 of this card's measured %2 of %3.")
                     .arg(units::percent(placement.share()), roof.name,
                          units::rate(roof.perSecond, memory ? "B/s" : "FLOP/s"));
  if (placement.share() > kOverTheLimit) {
    text += memory ? " So a cache serves some of it, or the work line overstates it."
                   : " So the work line overstates it.";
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
                       const QList<LaunchOccupancy>& launches, double share,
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
  if (launches.isEmpty() || share >= kNearTheLimit) return findings;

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

std::optional<double> Placement::intensity() const {
  return bytesPerSecond > 0 && flopsPerSecond > 0 ? std::optional(*flopsPerSecond / *bytesPerSecond)
                                                  : std::nullopt;
}

bool Placement::isNearerMemoryRoof() const {
  return shareOf(bytesPerSecond, memory) > shareOf(flopsPerSecond, compute);
}

double Placement::share() const {
  return std::max(shareOf(bytesPerSecond, memory), shareOf(flopsPerSecond, compute));
}

bool Placement::isBound() const {
  return share() >= (memory && compute ? kHalfTheLimit : kNearTheLimit) && share() <= kOverTheLimit;
}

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
    if (measured) assessment.limit = limitOf(placement, arithmetic);
    assessment.findings =
        findingsOf(run, variant, own, placement.share(), measured.value_or(Ceilings()));
  }
  return assessments;
}

Roofline rooflineOf(const QList<Assessment>& assessments) {
  Roofline roofline;
  QList<std::pair<Roof, Roof>> roofs;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const Assessment& assessment : assessments) {
    const Placement placement = assessment.placement.value_or(Placement());
    if (!placement.memory || !placement.compute) continue;
    roofline.points.append({assessment.variant, *placement.intensity(), *placement.flopsPerSecond});
    if (!roofs.contains({*placement.memory, *placement.compute}))
      roofs.append({*placement.memory, *placement.compute});
    const double ridge = placement.compute->perSecond / placement.memory->perSecond;
    least = std::min({least, *placement.intensity() / 3, ridge / 10});
    most = std::max({most, *placement.intensity() * 5, ridge * 10});
  }
  for (const auto& [memory, compute] : std::as_const(roofs)) {
    roofline.lines.append(
        {memory.name.section(' ', 0, 0) + " and " + compute.name.section(' ', 0, 0),
         {{{least, least * memory.perSecond},
           {compute.perSecond / memory.perSecond, compute.perSecond},
           {most, compute.perSecond}}}});
  }
  return roofline;
}

}  // namespace kernelpad
