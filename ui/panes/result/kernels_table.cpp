#include "ui/panes/result/kernels_table.h"

#include "core/base/units.h"
#include "core/report/phrases.h"

namespace kernelpad::ui {

namespace {

/// Of the kernel's first launch.
Cell occupancyCell(const KernelInfo& kernel, const Document& document) {
  const auto entry = std::ranges::find_if(document.launches(), [&](const LaunchOccupancy& each) {
    return each.kernel.name == kernel.name && each.kernel.line == kernel.line;
  });
  if (entry == document.launches().end() || !entry->launch)
    return absentCell("No launch of it is known");
  if (!entry->occupancy) return absentCell(entry->whyUnknown);
  return {units::percent(entry->occupancy->share),
          document.launchesAreCurrent() ? Colour::Text : Colour::Muted,
          {},
          phrases::occupancy(*entry->occupancy, entry->architecture, entry->needs)};
}

}  // namespace

void KernelsTable::present(const Document& document) {
  const QList<KernelInfo>& kernels = document.kernels();
  const bool stale = document.compilation() && document.compilation()->kernels.isEmpty();
  const Colour plain = stale ? Colour::Muted : Colour::Text;
  const auto size = [&](qint64 bytes, Colour whenAny) {
    return Cell{units::bytes(bytes), bytes == 0 || stale ? Colour::Muted : whenAny};
  };
  QList<Row> rows;
  for (const KernelInfo& kernel : kernels) {
    Row& row = rows.emplace_back(Row{{kernel.name, plain, {}, phrases::signature(kernel)}});
    if (const std::optional<KernelResources>& used = kernel.resources) {
      row << Cell{units::count(used->registers), plain} << size(used->staticSharedBytes, plain)
          << size(used->stackBytes, plain) << size(used->spillStoreBytes, Colour::Warning);
    } else {
      row << Row(
          4,
          absentCell(kernel.symbol.isEmpty()
                         ? "Nothing instantiates this template. Run proposes a line that does"
                         : "This target gives PTX, which the driver compiles when it is loaded"));
    }
    row << occupancyCell(kernel, document);
  }
  // In a narrow pane the names need the room that a column of zeros takes.
  const auto bytesColumn = [&](const char* heading, qsizetype at) {
    const bool any =
        std::ranges::any_of(rows, [at](const Row& row) { return row[at].text != units::bytes(0); });
    return Column{heading, Column::Number, 0, any ? 0 : 54 * kGrid};
  };
  setContents({{"Kernel", Column::Stretch},
               {"Registers", Column::Number},
               {"Shared", Column::Number},
               bytesColumn("Stack", 3),
               bytesColumn("Spills", 4),
               {"Occupancy", Column::Number}},
              rows);
  setHidden(kernels.isEmpty());
}

}  // namespace kernelpad::ui
