#include "ui/panes/diagnosis/cause_view.h"

#include "core/report/counter_text.h"
#include "ui/kit/icons.h"

namespace kernelpad::ui {

CauseView::CauseView(qsizetype rank, const std::function<void(int line)>& goTo)
    : first_(rank == 1) {
  name_->setAccessibleName(QString("Cause %1").arg(rank));
  name_->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  cost_->setToolTip("An estimate of the share of the time that it wastes");
  place_->setAccessibleName(QString("Line of cause %1").arg(rank));
  place_->setToolTip("Go to the guilty line");
  place_->setIcon(icon("warning", Colour::Warning));
  place_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  connect(place_, &QToolButton::clicked, this, [this, goTo] { goTo(line_); });

  auto* heading = new QHBoxLayout;
  heading->setSpacing(kGrid);
  heading->addWidget(name_, 1);
  addWidgets(*heading, {cost_, place_});
  QVBoxLayout* column = addColumn(*this, {0, kGrid / 2, 0, 0}, kGrid / 2);
  column->addWidget(separator(Qt::Horizontal));
  column->addLayout(heading);
  addWidgets(*column, {message_, advice_, evidence_});
}

void CauseView::present(const Cause& cause, bool current) {
  line_ = cause.line.value_or(0);
  name_->setText(phrases::causeName(cause.kind));
  cost_->present(phrases::causeCost(cause));
  place_->setText(QString("Line %1").arg(line_));
  place_->setVisible(line_ > 0);
  place_->setEnabled(current);
  message_->present(first_ ? QString() : cause.message);
  advice_->present(first_ ? QString() : cause.advice);
  evidence_->present(cause.evidence);
}

}  // namespace kernelpad::ui
