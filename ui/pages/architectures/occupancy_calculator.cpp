#include "ui/pages/architectures/occupancy_calculator.h"

#include <QFormLayout>

#include "core/analysis/launch_occupancy.h"
#include "core/base/units.h"
#include "core/report/architecture_text.h"

namespace kernelpad::ui {

OccupancyCalculator::OccupancyCalculator() {
  surface(this);
  architecture_->setMaxVisibleItems(30);
  auto* side = new QWidget;
  side->setFixedWidth(40 * kGrid);
  auto* form = new QFormLayout(side);
  form->setContentsMargins({});
  form->setSpacing(kGrid);
  form->addRow(new PlainLabel("Architecture"), architecture_);
  const auto add = [&](const char* label, QSpinBox* box, int least, int most, int step, int value) {
    box->setAccessibleName(label);
    box->setRange(least, most);
    box->setSingleStep(step);
    box->setValue(value);
    box->setAlignment(Qt::AlignRight);
    box->setMinimumHeight(architecture_->sizeHint().height());
    form->addRow(new PlainLabel(label), box);
    connect(box, &QSpinBox::valueChanged, this, &OccupancyCalculator::refresh);
  };
  add("Threads per block", threads_, 1, kMostBlockThreads, kWarpThreads, 256);
  add("Registers per thread", registers_, 1, 255, 1, 40);
  add("Shared bytes per block", shared_, 0, 999'999, 1024, 8192);
  share_->setContentsMargins(0, 2 * kGrid, 0, 0);
  form->addRow(share_);
  form->addRow(explanation_);

  QHBoxLayout* layout = addRow(*this, {3 * kGrid, 3 * kGrid, 3 * kGrid, 2 * kGrid}, 4 * kGrid);
  layout->addWidget(side);
  layout->addWidget(curves_, 1);
  connect(architecture_, &QComboBox::activated, this, [this] {
    chosenByUser_ = true;
    refresh();
  });
}

void OccupancyCalculator::setArchitectures(const QList<Architecture>& rows) {
  int capability = chosenByUser_ ? architecture_->currentData().toInt() : 86;
  rows_ = rows;
  architecture_->clear();
  for (const Architecture& row : rows) {
    architecture_->addItem(phrases::architectureTitle(row), row.capability);
    if (!chosenByUser_ && !row.answeredBy.isEmpty()) capability = row.capability;
  }
  architecture_->setCurrentIndex(std::max(0, architecture_->findData(capability)));
  refresh();
}

void OccupancyCalculator::refresh() {
  const Architecture row = rows_.value(architecture_->currentIndex());
  const BlockNeeds needs{threads_->value(), registers_->value(), shared_->value()};
  const Result<Occupancy> occupancy = occupancyOn(row, needs);
  share_->setText(occupancy ? units::percent(occupancy->share) : "Unknown");
  QString text =
      occupancy ? phrases::occupancy(*occupancy, row, needs) : phrases::problem(occupancy.error());
  text += "\n\n" + phrases::advice(row, needs, bestBlockSize(row, needs));
  explanation_->setText(text);
  curves_->present(row, needs);
}

}  // namespace kernelpad::ui
