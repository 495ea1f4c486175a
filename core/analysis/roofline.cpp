#include "core/analysis/roofline.h"

#include "core/analysis/executed_arithmetic.h"
#include "core/hardware/arithmetic_units.h"

namespace kernelpad {
namespace {

std::optional<double> perSecond(const std::optional<double>& work,
                                const std::optional<Timing>& timing) {
  if (!work || !timing) return std::nullopt;
  const double microseconds = timing->median();
  return microseconds > 0 ? std::optional(*work / microseconds * 1e6) : std::nullopt;
}

double shareOf(const std::optional<double>& reached, const std::optional<Roof>& roof) {
  return reached && roof ? *reached / roof->perSecond : 0;
}

}  // namespace

std::optional<double> bytesPerSecond(const VariantResult& variant) {
  return perSecond(variant.workBytes, variant.timing);
}

std::optional<double> flopsPerSecond(const VariantResult& variant) {
  return perSecond(variant.workFlops, variant.timing);
}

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
  // Half is enough to name a bound, where the share of the other ceiling is known to be less.
  return (memory && compute ? share() >= 0.5 : isNearRoof()) && !isOverRoof();
}

Arithmetic arithmeticOf(const RunResult& run, const VariantResult& variant,
                        const QList<LaunchOccupancy>& launches) {
  const QList<ProgramVariant>& variants = run.request.program.variants;
  const auto described = std::ranges::find(variants, variant.name, &ProgramVariant::name);
  if (described == variants.end()) return Arithmetic::Unclear;
  Arithmetic inLoops = Arithmetic::None;
  Arithmetic outside = Arithmetic::None;
  Arithmetic withoutFlops = Arithmetic::None;
  double mostFlopsOutside = 0;
  for (const ProgramLaunch& launch : described->launches) {
    if (launch.traits.inLoops == Arithmetic::None && launch.traits.flopsOutsideLoops == 0) {
      withoutFlops = combined(withoutFlops, launch.traits.outsideLoops);
      continue;
    }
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
  const Arithmetic floats = setUp ? inLoops : combined(inLoops, outside);
  return executedArithmetic(variant, floats == Arithmetic::None ? withoutFlops : floats,
                            run.device.capability);
}

Placement placementOf(const RunResult& run, const VariantResult& variant, Arithmetic arithmetic,
                      const Ceilings& measured) {
  const auto roof = [](const QString& name, const Ceilings::Figure& figure) {
    return figure ? std::optional(Roof{name, *figure}) : std::nullopt;
  };
  Placement placement{bytesPerSecond(variant), flopsPerSecond(variant)};
  if (variant.workBytes > 0) {
    const bool cached = variant.timing->cache == CacheState::Warm &&
                        *variant.workBytes <= static_cast<double>(run.device.l2Bytes.value_or(0));
    placement.memory =
        cached ? roof("L2 bandwidth", measured.l2) : roof("DRAM bandwidth", measured.dram);
  }
  if (variant.workFlops.value_or(0) <= 0) return placement;
  if (const CeilingFigure* figure = ceilingFigureOf(arithmetic))
    placement.compute = roof(figure->label + QString(" rate"), measured.*figure->member);
  return placement;
}

Roofline rooflineOf(const QList<std::pair<QString, Placement>>& placements) {
  Roofline roofline;
  QList<std::pair<Roof, Roof>> roofs;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const auto& [name, placement] : placements) {
    if (!placement.memory || !placement.compute) continue;
    roofline.points.append({name, *placement.intensity(), *placement.flopsPerSecond});
    if (!roofs.contains({*placement.memory, *placement.compute}))
      roofs.append({*placement.memory, *placement.compute});
    const double ridge = placement.compute->perSecond / placement.memory->perSecond;
    least = std::min({least, *placement.intensity() / 3, ridge / 10});
    most = std::max({most, *placement.intensity() * 5, ridge * 10});
  }
  for (const auto& [memory, compute] : std::as_const(roofs)) {
    roofline.lines.append(
        {memory.name.section(' ', 0, 0) + " and " + compute.name.section(' ', 0, -2),
         {{{least, least * memory.perSecond},
           {compute.perSecond / memory.perSecond, compute.perSecond},
           {most, compute.perSecond}}}});
  }
  return roofline;
}

}  // namespace kernelpad
