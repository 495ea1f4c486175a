#include "ui/result/kernels_table.h"

#include "core/base/units.h"
#include "core/report/phrases.h"

namespace kernelpad::ui {

void KernelsTable::present(const QList<KernelInfo>& kernels, bool stale) {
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
      row << Row(4, {"–",
                     Colour::Muted,
                     {},
                     "This target gives PTX, which the driver compiles when it is loaded"});
    }
  }
  constexpr auto kNumber = Column::Kind::Number;
  setContents({{"Kernel", Column::Kind::Stretch},
               {"Registers", kNumber},
               {"Static shared", kNumber},
               {"Stack", kNumber},
               {"Spills", kNumber}},
              rows);
  setHidden(kernels.isEmpty());
}

}  // namespace kernelpad::ui
