#include "core/report/architecture_text.h"

#include "core/base/units.h"
#include "core/hardware/toolchain.h"

namespace kernelpad::phrases {

QList<Figure> architecture(const Architecture& row) {
  const auto orUnknown = [](const QString& text) { return text.isEmpty() ? "unknown" : text; };
  QList<Figure> figures{{"Architecture", orUnknown(row.name)}};
  for (const ArchitectureFigure& figure : architectureFigures()) {
    const Architecture::Figure& value = row.*figure.member;
    figures.append(
        {figure.label, value ? (figure.isBytes ? units::bytes : units::count)(*value) : "unknown"});
    // Barriers are counted from 9.0 on.
    if (figure.member == &Architecture::barriersPerSm && row.known && row.capability < 90)
      figures.last().value = "not counted";
  }
  QStringList targets{Target{row.capability}.name()};
  for (const QString& suffix : row.targetSuffixes)
    targets.append(Target{row.capability, suffix}.name());
  const QString toolkits =
      row.firstToolkit + (row.lastToolkit.isEmpty() ? " and later" : " to " + row.lastToolkit);
  const QString carveouts =
      row.carveoutsKibibytes.isEmpty() ? "none" : row.carveoutsKibibytes.join(", ") + " KiB";
  return figures +
         QList<Figure>{{"Shared memory carve-outs", row.known ? carveouts : "unknown"},
                       {"CUDA toolkits", row.known ? toolkits : "unknown"},
                       {"Targets", row.known ? targets.join(", ") : "unknown"},
                       {"Notable features", orUnknown(row.features)},
                       {"Remarks", row.remarks},
                       {"Figures from",
                        row.answeredBy.isEmpty() ? "" : "The driver of your " + row.answeredBy}};
}

QString architectureTitle(const Architecture& row) {
  return (capabilityText(row.capability) + ' ' + row.name).trimmed();
}

}  // namespace kernelpad::phrases
