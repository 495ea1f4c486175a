#include "ui/views/recorded_times.h"

#include "core/base/units.h"
#include "ui/kit/pictures.h"

namespace kernelpad::ui {

QList<Column> Recording::columns(bool spare) const {
  return {spare ? Column{{}, Column::Text, 10 * kGrid, 78 * kGrid} : Column{{}, Column::Stretch},
          {ofOriginal ? "Original" : "Recorded", Column::Number},
          {"Speed-up", Column::Number, 0, spare ? 66 * kGrid : 0}};
}

QList<Row> Recording::rows(const QList<VariantResult>& variants) const {
  QList<double> times;
  for (const VariantResult& variant : variants) {
    const auto found = std::ranges::find(run->variants, variant.name, &StoredRun::Variant::name);
    times << (found != run->variants.end() ? found->microseconds->median : 0);
  }
  QList<Row> cells;
  for (const double time : std::as_const(times)) {
    if (time <= 0) {
      cells.append({{}, absentCell("The lesson has no variant of this name"), {}});
      continue;
    }
    cells.append({{.colour = ofOriginal ? Colour::Muted : Colour::Accent,
                   .bar = time / std::ranges::max(times)},
                  {units::duration(time), ofOriginal ? Colour::Muted : Colour::Text},
                  {times.first() > 0 ? units::significant(times.first() / time) + 'x' : QString(),
                   Colour::Muted}});
  }
  return cells;
}

void Recording::describe(PlainLabel& label) const {
  if (run == nullptr) {
    label.present({});
    return;
  }
  label.present((ofOriginal ? "The times are the original's, without your edits: "
                            : "The times were recorded at full size, on a real GPU: ") +
                run->device + '.');
  label.setColour(ofOriginal ? Colour::Warning : Colour::Muted);
}

RecordedTimes::RecordedTimes() {
  table_->setSelectionMode(QAbstractItemView::NoSelection);
  table_->setFocusPolicy(Qt::NoFocus);
  offerAsPicture(*this);
  addWidgets(*addColumn(*this, {}, kGrid / 2), {card_, table_});
}

void RecordedTimes::present(const Recording& recording, const QList<VariantResult>& variants) {
  setHidden(recording.run == nullptr || variants.isEmpty());
  if (isHidden()) return;
  recording.describe(*card_);
  QList<Row> rows = recording.rows(variants);
  for (qsizetype at = 0; at < rows.size(); ++at) rows[at].prepend({variants[at].name});
  table_->setContents(QList<Column>{{"Variant"}} + recording.columns(false), rows);
}

}  // namespace kernelpad::ui
