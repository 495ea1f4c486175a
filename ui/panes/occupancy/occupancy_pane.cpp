#include "ui/panes/occupancy/occupancy_pane.h"

#include "core/base/units.h"
#include "ui/kit/controls.h"
#include "ui/kit/registry.h"

namespace kernelpad::ui {

OccupancyPane::OccupancyPane(Context& context)
    : compile_(context.get<CurrentCompile>()),
      lease_(context.get<DeviceLease>()),
      placeholder_(new Placeholder),
      share_(new PlainLabel({}, Colour::Text, TextSize::Large, true)),
      subject_((new PlainLabel({}, Colour::Muted, TextSize::Small))->asParagraph()),
      explanation_((new PlainLabel({}, Colour::Text, TextSize::Small))->asParagraph()),
      curves_(new OccupancyCurves(QBoxLayout::LeftToRight)) {
  share_->setAccessibleName("Occupancy of the launch");
  explanation_->setAccessibleName("What limits the launch");
  QWidget* contents = surface();
  auto* grid = new QGridLayout(contents);
  grid->setContentsMargins(2 * kGrid, kGrid / 2, 2 * kGrid, kGrid);
  grid->setHorizontalSpacing(2 * kGrid);
  grid->setVerticalSpacing(0);
  grid->addWidget(share_, 0, 0, 2, 1);
  grid->addWidget(explanation_, 0, 1);
  grid->addWidget(subject_, 1, 1);
  grid->setRowMinimumHeight(2, kGrid);
  grid->addWidget(curves_, 3, 0, 1, 2);
  grid->setColumnStretch(1, 1);
  grid->setRowStretch(3, 1);
  addWidget(placeholder_);
  addWidget(contents);
  connectAll(&compile_,
             {&CurrentCompile::outdated, &CurrentCompile::compiled, &CurrentCompile::caretMoved},
             this, &OccupancyPane::refresh);
}

void OccupancyPane::showEvent(QShowEvent* /*event*/) {
  if (!answer_ || !*answer_) asked_.reset();  // Stop drops a question unanswered
  refresh();
}

void OccupancyPane::consultDriver(LaunchOccupancy& launch) {
  if (launch.question && launch.question->deviceId == compile_.device().id &&
      launch.question != asked_) {
    asked_ = launch.question;
    answer_.reset();
    lease_.client().askOccupancy(compile_.device(), *asked_,
                                 [this](const Result<DriverOccupancy>& answer) {
                                   answer_ = answer;
                                   refresh();
                                 });
  }
  if (!launch.question || launch.question != asked_) return;
  if (answer_ && *answer_) {
    launch.take(**answer_);
  } else if (!launch.occupancy) {
    launch.whyUnknown = answer_ ? answer_->error().message : "Asking the driver…";
  }
}

void OccupancyPane::refresh() {
  const Document* document = &compile_.document();
  if (!isVisible()) return;
  const LaunchOccupancy* found = document->launchAtCaret();
  if (found == nullptr) {
    placeholder_->present("A kernel's occupancy appears here once it compiles.");
    setCurrentIndex(0);
    return;
  }
  LaunchOccupancy launch = *found;
  consultDriver(launch);
  setCurrentIndex(launch.occupancy ? 1 : 0);
  placeholder_->present(launch.kernel.name + ": " + launch.whyUnknown);
  if (!launch.occupancy) return;

  share_->setText(units::percent(launch.occupancy->share));
  share_->setColour(document->launchesAreCurrent() ? Colour::Text : Colour::Muted);
  QString text = phrases::occupancy(*launch.occupancy, launch.architecture, launch.needs);
  if (!launch.launch) {
    text += " No launch of it is known, so this is for the best block size.";
  } else if (launch.driver && launch.suggestedThreads) {
    text += QString(" The driver suggests blocks of %1 threads.")
                .arg(units::count(*launch.suggestedThreads));
  } else {
    text += ' ' + phrases::advice(launch.architecture, launch.needs, launch.suggestedThreads);
  }
  explanation_->setText(text);
  subject_->setText(QString("%1 for %2: %3")
                        .arg(launch.kernel.name, launch.target, phrases::needs(launch.needs)));
  curves_->present(launch.architecture, launch.needs, launch.driver);
}

const Registration<OccupancyPane> kOccupancyPane(PaneInfo{
    .title = "Occ&upancy", .order = 100, .key = "Alt+0", .tall = true});

}  // namespace kernelpad::ui
