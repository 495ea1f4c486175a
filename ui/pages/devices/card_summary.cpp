#include "ui/pages/devices/card_summary.h"

#include "core/base/units.h"
#include "ui/kit/flat_style.h"

namespace kernelpad::ui {

CardSummary::CardSummary(QAction* measure) {
  state_->setAlignment(Qt::AlignVCenter);
  figures_->setVerticalSpacing(0);
  auto* head = new QHBoxLayout;
  addButton(*head, measure)->setProperty(kPrimaryButton, true);
  head->addWidget(state_, 1);
  QVBoxLayout* lower = addColumn(*ceilingsPart_, {}, kGrid);
  lower->addLayout(head);
  lower->addWidget(ceilings_);

  QVBoxLayout* layout = addColumn(*this, {2 * kGrid, 2 * kGrid, 2 * kGrid, 2 * kGrid}, kGrid);
  addWidgets(*layout, {name_, remark_});
  layout->addLayout(figures_);
  layout->addWidget(ceilingsPart_);
  layout->addStretch();
}

void CardSummary::present(const Card& card, const QString& remark) {
  name_->setText(card.name());
  remark_->present(remark);
  while (const std::unique_ptr<QLayoutItem> item{figures_->takeAt(0)}) delete item->widget();
  const int columns = card.isGpu() ? 3 : 2;
  int place = 0;
  for (const auto& [label, value] : card.summary()) {
    auto* number = new PlainLabel(value, Colour::Text, TextSize::Body, true);
    number->setContentsMargins(0, 0, 0, 3 * kGrid / 2);
    figures_->addWidget(new PlainLabel(label, Colour::Muted, TextSize::Small), place / columns * 2,
                        place % columns);
    figures_->addWidget(number, place / columns * 2 + 1, place % columns);
    ++place;
  }
  ceilingsPart_->setVisible(card.isGpu());
}

void CardSummary::presentCeilings(const Card& card, const Ceilings& measured,
                                  const QString& state) {
  const Ceilings peaks = card.peaks();
  QList<Row> rows;
  for (const CeilingFigure& figure : ceilingFigures()) {
    const auto cell = [&](const Ceilings& from, const QString& whyNone) {
      return from.*figure.member ? Cell{phrases::ceiling(from, figure)} : absentCell(whyNone);
    };
    const Ceilings::Figure peak = peaks.*figure.member;
    const Ceilings::Figure reached = measured.*figure.member;
    rows.append({{figure.label, Colour::Text, {}, figure.method},
                 cell(peaks, "No peak is stated for it"),
                 cell(measured, card.whyUnmeasured(figure, measured)),
                 {peak && reached ? units::percent(*reached / *peak) : "", Colour::Muted}});
  }
  ceilings_->setContents({{"Ceiling", Column::Stretch},
                          {"Peak", Column::Number},
                          {"Measured", Column::Number},
                          {"Of peak", Column::Number}},
                         rows);
  state_->setText(state);
}

}  // namespace kernelpad::ui
