#include "ui/panes/occupancy/occupancy_pane.h"

#include "core/base/units.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {

const LaunchOccupancy* launchAtCaret(const Document& document) {
  const int caret = document.caret().line;
  const QList<LaunchOccupancy>& launches = document.launches();
  const auto nearest =
      std::ranges::min_element(launches, {}, [caret](const LaunchOccupancy& entry) {
        const int start = entry.kernel.line.value_or(INT_MAX);
        return std::tuple(!entry.launch || entry.launch->line != caret, start > caret,
                          std::abs(caret - start));
      });
  return nearest != launches.end() ? &*nearest : nullptr;
}

OccupancyPane::OccupancyPane(Session& session)
    : session_(session),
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
}

void OccupancyPane::showEvent(QShowEvent* /*event*/) {
  if (!answer_ || !*answer_) asked_.reset();  // Stop drops a question unanswered
  refresh();
}

void OccupancyPane::consultDriver(LaunchOccupancy& launch) {
  if (launch.question && launch.question->deviceId == session_.device().id &&
      launch.question != asked_) {
    asked_ = launch.question;
    answer_.reset();
    session_.askOccupancy(*asked_, [this](const Result<DriverOccupancy>& answer) {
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
  const Document* document = session_.document();
  if (!isVisible() || document == nullptr) return;
  const LaunchOccupancy* found = launchAtCaret(*document);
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

}  // namespace kernelpad::ui
