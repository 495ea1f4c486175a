#include "ui/pages/devices/card_summary.h"

#include "core/base/units.h"
#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"

namespace kernelpad::ui {

CardSummary::CardSummary(QAction* measure)
    : name_((new PlainLabel({}, Colour::Text, TextSize::Large, true))->asParagraph()),
      remark_((new PlainLabel({}, Colour::Muted))->asParagraph()),
      figures_(new QGridLayout),
      ceilingsPart_(new QWidget),
      ceilings_(new Table("Ceilings", Table::Height::FitsRows)),
      state_((new PlainLabel({}, Colour::Muted, TextSize::Small))->asParagraph()) {
  name_->setAccessibleName("Device's name");
  state_->setAccessibleName("State of the measuring");
  state_->setAlignment(Qt::AlignVCenter);
  figures_->setVerticalSpacing(0);
  auto* foot = new QHBoxLayout;
  addButton(*foot, measure)->setProperty(FlatStyle::kPrimary, true);
  foot->addWidget(state_, 1);
  auto* lower = new QVBoxLayout(ceilingsPart_);
  lower->setContentsMargins({});
  lower->setSpacing(kGrid);
  lower->addWidget(ceilings_);
  lower->addLayout(foot);

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(2 * kGrid, 2 * kGrid, 2 * kGrid, 2 * kGrid);
  layout->setSpacing(kGrid);
  layout->addWidget(name_);
  layout->addWidget(remark_);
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
    const auto cell = [&](const Ceilings& from, const char* whyNone) {
      return from.*figure.member ? Cell{phrases::ceiling(from, figure)}
                                 : Cell{"–", Colour::Muted, {}, whyNone};
    };
    const Ceilings::Figure peak = peaks.*figure.member;
    const Ceilings::Figure reached = measured.*figure.member;
    rows.append({{figure.label, Colour::Text, {}, figure.method},
                 cell(peaks, "No peak is stated for it"),
                 cell(measured, "Not measured yet"),
                 {peak && reached ? units::percent(*reached / *peak) : "", Colour::Muted}});
  }
  constexpr auto kNumber = Column::Kind::Number;
  ceilings_->setContents({{"Ceiling", Column::Kind::Stretch},
                          {"Peak", kNumber},
                          {"Measured", kNumber},
                          {"Of peak", kNumber}},
                         rows);
  state_->setText(state);
}

}  // namespace kernelpad::ui
