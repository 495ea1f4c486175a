#include "core/analysis/launch_occupancy.h"

#include <QMap>

#include "core/base/units.h"

namespace kernelpad {
namespace {

qint64 dynamicBytesOf(const LaunchOccupancy& entry) {
  return entry.launch ? entry.launch->dynamicSharedBytes : 0;
}

LaunchOccupancy calculated(LaunchOccupancy entry) {
  const qint64 mostThreads =
      std::min(kMostBlockThreads, entry.kernel.mostThreads.value_or(kMostBlockThreads));
  const KernelResources used = entry.kernel.resources.value_or(KernelResources());
  entry.needs = {mostThreads, used.registers,
                 used.staticSharedBytes + std::clamp<qint64>(dynamicBytesOf(entry), 0, INT_MAX),
                 used.barriers};
  if (entry.kernel.resources)
    entry.suggestedThreads = bestBlockSize(entry.architecture, entry.needs, mostThreads);
  entry.needs.threads =
      entry.launch ? entry.launch->threadsPerBlock : entry.suggestedThreads.value_or(mostThreads);
  const Result<Occupancy> occupancy = occupancyOn(entry.architecture, entry.needs);
  if (!entry.kernel.resources) {
    entry.whyUnknown =
        "This target gives PTX, and only a driver knows how many registers that takes.";
  } else if (!occupancy) {
    entry.whyUnknown = occupancy.error().message;
  } else if (entry.kernel.mostThreads && entry.needs.threads > mostThreads) {
    entry.whyUnknown = QString("Its __launch_bounds__ allow %1 threads at most.").arg(mostThreads);
  } else {
    entry.occupancy = *occupancy;
  }
  return entry;
}

}  // namespace

std::optional<qint64> LaunchOccupancy::registers() const {
  return driver || kernel.resources ? std::optional(needs.registersPerThread) : std::nullopt;
}

void LaunchOccupancy::take(const DriverOccupancy& answer) {
  driver = answer;
  suggestedThreads =
      answer.suggestedThreads > 0 ? std::optional(answer.suggestedThreads) : std::nullopt;
  if (!launch) needs.threads = suggestedThreads.value_or(needs.threads);
  needs.registersPerThread = answer.registersPerThread;
  needs.sharedBytes =
      answer.staticSharedBytes + std::clamp<qint64>(dynamicBytesOf(*this), 0, INT_MAX);
  if (!architecture.warpsPerSm || needs.threads < 1) return;
  const Result<Occupancy> own = occupancyOn(architecture, needs);
  occupancy = answer.at(needs.threads, *architecture.warpsPerSm);
  if (own && own->blocksPerSm == occupancy->blocksPerSm) occupancy->limitedBy = own->limitedBy;
  whyUnknown.clear();
}

QList<LaunchOccupancy> occupanciesOf(const Compilation& compilation, const DeviceInfo& device) {
  const Target target = parseTarget(compilation.target).value_or(Target());
  const bool runsHere = !device.simulated && compilation.loadable &&
                        (compilation.loadable == ImageKind::Cubin || target.ptxOnly);
  const Architecture architecture =
      runsHere ? architectureOf(device) : architectureFor(target.capability);
  QList<LaunchOccupancy> entries;
  for (const KernelInfo& kernel : compilation.kernels) {
    if (kernel.symbol.isEmpty()) continue;
    QList<std::optional<LaunchInfo>> launches;
    for (const LaunchInfo& launch : compilation.launches) {
      if (launch.symbol == kernel.symbol) launches.append(launch);
    }
    if (launches.isEmpty()) launches.append(std::nullopt);
    for (const std::optional<LaunchInfo>& launch : std::as_const(launches)) {
      LaunchOccupancy& entry =
          entries.emplace_back(calculated({kernel, launch, compilation.target, architecture}));
      if (runsHere)
        entry.question = {device.id, compilation.image(), kernel.symbol, dynamicBytesOf(entry)};
    }
  }
  return entries;
}

LaunchOccupancy onTarget(const LaunchOccupancy& launch, const Compilation& other,
                         const QString& target) {
  LaunchOccupancy entry{{launch.kernel.name},
                        launch.launch,
                        target,
                        architectureFor(parseTarget(target).value_or(Target()).capability),
                        {launch.needs.threads}};
  // The symbol of a kernel in an unnamed namespace differs from compile to compile.
  auto kernel = std::ranges::find(other.kernels, launch.kernel.symbol, &KernelInfo::symbol);
  if (kernel == other.kernels.end())
    kernel = std::ranges::find(other.kernels, launch.kernel.name, &KernelInfo::name);
  if (kernel != other.kernels.end()) {
    entry.kernel = *kernel;
    return calculated(entry);
  }
  const auto error =
      std::ranges::find(other.diagnostics, Diagnostic::Severity::Error, &Diagnostic::severity);
  entry.whyUnknown =
      other.problem.value_or(Problem{.message = "The file has no such kernel there."}).message;
  if (error != other.diagnostics.end()) entry.whyUnknown = "It does not compile: " + error->message;
  return entry;
}

namespace phrases {

QString share(const Occupancy& occupancy) {
  return occupancy.blocksPerSm > 0 ? units::percent(occupancy.share) : "cannot launch";
}

QString limits(const Occupancy& occupancy) {
  static const QMap<Resource, QString> names = {{Resource::Warps, "warps"},
                                                {Resource::Registers, "registers"},
                                                {Resource::SharedMemory, "shared memory"},
                                                {Resource::Blocks, "blocks per SM"},
                                                {Resource::Barriers, "barriers"}};
  QStringList parts;
  for (const Resource resource : occupancy.limitedBy) parts.append(names[resource]);
  const QString last = parts.isEmpty() ? QString() : parts.takeLast();
  return parts.isEmpty() ? last : parts.join(", ") + " and " + last;
}

QString occupancy(const Occupancy& occupancy, const Architecture& architecture,
                  const BlockNeeds& needs) {
  const auto by = [&](Resource resource) { return occupancy.limitedBy.contains(resource); };
  if (occupancy.blocksPerSm > 0) {
    const QString resident = QString("%1 per SM, %2 of %3 warps.")
                                 .arg(units::counted(occupancy.blocksPerSm, "block"))
                                 .arg(occupancy.warpsPerSm)
                                 .arg(*architecture.warpsPerSm);
    return occupancy.limitedBy.isEmpty() ? resident
                                         : resident + " Limited by " + limits(occupancy) + '.';
  }
  QStringList sentences{"It cannot launch."};
  if (by(Resource::Warps)) sentences << "A block may have 1,024 threads.";
  if (by(Resource::Registers)) {
    sentences
        << (needs.registersPerThread > architecture.registersPerThread
                ? QString("A thread may have %1 registers.").arg(*architecture.registersPerThread)
                : "A block may have " + units::count(*architecture.registersPerBlock) +
                      " registers in all.");
  }
  if (by(Resource::SharedMemory))
    sentences << "A block may have " + units::bytes(*architecture.sharedBytesPerBlock) +
                     " of shared memory.";
  return sentences.join(' ');
}

QString advice(const Architecture& architecture, BlockNeeds needs, std::optional<qint64> best) {
  if (!best) return {};
  const auto resident = [&] {
    return occupancyOn(architecture, needs).value_or(Occupancy()).blocksPerSm * needs.threads;
  };
  const qint64 now = resident();
  needs.threads = *best;
  return now > 0 && now >= resident()
             ? "No block size keeps more threads resident."
             : QString("Blocks of %1 threads keep the most threads resident.")
                   .arg(units::count(*best));
}

QString needs(const BlockNeeds& needs) {
  return QString("%1, %2, %3 shared memory")
      .arg(units::counted(needs.threads, "thread"),
           units::counted(needs.registersPerThread, "register"),
           needs.sharedBytes == 0 ? "no" : units::bytes(needs.sharedBytes) + " of");
}

}  // namespace phrases
}  // namespace kernelpad
