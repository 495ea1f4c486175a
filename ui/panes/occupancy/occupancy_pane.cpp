#include "core/base/units.h"
#include "core/jobs/device_lease.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/state/current_compile.h"
#include "ui/views/occupancy_curves.h"

namespace kernelpad::ui {
namespace {

/// The occupancy of the launch at the caret. While it is shown, a GPU's driver is asked too.
class OccupancyPane : public PlaceholderStack {
 public:
  explicit OccupancyPane(Context& context)
      : compile_(context.get<CurrentCompile>()), lease_(context.get<DeviceLease>()) {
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
    addWidget(contents);
    connectAll(&compile_,
               {&CurrentCompile::outdated, &CurrentCompile::compiled, &CurrentCompile::caretMoved},
               this, &OccupancyPane::refresh);
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    if (!answer_ || !*answer_) asked_.reset();  // Stop drops a question unanswered
    refresh();
  }

 private:
  void consultDriver(LaunchOccupancy& launch) {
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

  void refresh() {
    const Document* document = &compile_.document();
    if (!isVisible()) return;
    const LaunchOccupancy* found = document->launchAtCaret();
    if (found == nullptr) {
      setPlaceholder("A kernel's occupancy appears here once it compiles.");
      setEmpty(true);
      return;
    }
    LaunchOccupancy launch = *found;
    consultDriver(launch);
    setEmpty(!launch.occupancy);
    setPlaceholder(launch.kernel.name + ": " + launch.whyUnknown);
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

  const CurrentCompile& compile_;
  DeviceLease& lease_;
  PlainLabel* share_ = named("Occupancy of the launch", headline());
  PlainLabel* subject_ = paragraph(Colour::Muted, TextSize::Small);
  PlainLabel* explanation_ =
      named("What limits the launch", paragraph(Colour::Text, TextSize::Small));
  OccupancyCurves* curves_ = new OccupancyCurves(QBoxLayout::LeftToRight);
  std::optional<OccupancyQuestion> asked_;
  /// Absent until the answer has come.
  std::optional<Result<DriverOccupancy>> answer_;
};

const Registration<OccupancyPane> kOccupancyPane(PaneInfo{
    .title = "Occ&upancy", .order = 100, .key = "Alt+0", .tall = true});

}  // namespace
}  // namespace kernelpad::ui
