#include "ui/views/recorded_times.h"

#include "core/base/units.h"
#include "ui/kit/pictures.h"

namespace kernelpad::ui {

RecordedTimes::RecordedTimes() {
  table_->setSelectionMode(QAbstractItemView::NoSelection);
  table_->setFocusPolicy(Qt::NoFocus);
  offerAsPicture(*this);
  addWidgets(*addColumn(*this, {}, kGrid / 2), {card_, table_});
}

void RecordedTimes::present(const StoredRun* recorded, bool ofOriginal,
                            const QList<VariantResult>& variants) {
  setHidden(recorded == nullptr);
  if (recorded == nullptr) return;
  card_->setText((ofOriginal ? "The original's times, without your edits: "
                             : "Recorded on a real GPU, at full size: ") +
                 recorded->device + '.');
  card_->setColour(ofOriginal ? Colour::Warning : Colour::Muted);
  QList<std::pair<QString, double>> times;
  double slowest = 0;
  for (const VariantResult& variant : variants) {
    const auto found =
        std::ranges::find(recorded->variants, variant.name, &StoredRun::Variant::name);
    if (found != recorded->variants.end())
      slowest =
          std::max(slowest, times.emplace_back(variant.name, found->microseconds->median).second);
  }
  QList<Row> rows;
  for (const auto& [name, time] : std::as_const(times))
    rows.append({{name},
                 {.colour = ofOriginal ? Colour::Muted : Colour::Accent, .bar = time / slowest},
                 {units::duration(time)},
                 {units::significant(times.first().second / time) + 'x', Colour::Muted}});
  table_->setContents({{"Variant"},
                       {{}, Column::Stretch},
                       {ofOriginal ? "Original" : "Median", Column::Number},
                       {"Speed-up", Column::Number}},
                      rows);
}

}  // namespace kernelpad::ui
