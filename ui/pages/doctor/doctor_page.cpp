#include <QGridLayout>

#include "core/jobs/python_interpreters.h"
#include "core/language/clang_tools.h"
#include "ui/kit/controls.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {
namespace {

void addFinding(QGridLayout& grid, const Finding& finding) {
  const int row = grid.rowCount();
  const bool found = finding.state == Finding::State::Found;
  auto* explanation = new QVBoxLayout;
  explanation->setSpacing(kGrid / 2);
  explanation->addWidget((new PlainLabel(finding.summary))->asParagraph());
  if (!finding.path.isEmpty())
    explanation->addWidget(
        (new PlainLabel(finding.path, Colour::Muted, TextSize::Small))->asParagraph());
  if (!finding.remedy.isEmpty()) {
    PlainLabel* remedy = (new PlainLabel(finding.remedy, Colour::Accent))->asParagraph();
    // It may hold a command to copy.
    remedy->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    remedy->setAccessibleName("Remedy for " + finding.subject);
    explanation->addWidget(remedy);
  }

  grid.addWidget(separator(Qt::Horizontal), row, 0, 1, 3);
  grid.addWidget(
      new PlainLabel(finding.subject + ' ' + finding.version, Colour::Text, TextSize::Body, true),
      row + 1, 0, Qt::AlignTop);
  grid.addWidget(new PlainLabel(stateName(finding.state), found ? Colour::Good : Colour::Warning),
                 row + 1, 1, Qt::AlignTop);
  grid.addLayout(explanation, row + 1, 2);
}

/// The report of `kpad doctor`.
class DoctorPage : public Scroller, private WindowPart {
 public:
  explicit DoctorPage(Context& context) : WindowPart(context) {
    setAccessibleName("Doctor");
    // Queued, since the button that starts a survey is among what is rebuilt.
    connect(&hardware_, &Hardware::reportChanged, this, &DoctorPage::rebuild, Qt::QueuedConnection);
    connect(&hardware_, &Hardware::surveyStarted, this, [this] {
      pythonFinding_.reset();
      if (isVisible()) surveyTools();
    });
    rebuild();
  }

 protected:
  void showEvent(QShowEvent* event) override {
    Scroller::showEvent(event);
    if (!pythonFinding_) surveyTools();
  }

 private:
  /// Not at each start, since each has to be run.
  void surveyTools() {
    python_.start([this](const Finding& finding) {
      pythonFinding_ = finding;
      QTimer::singleShot(0, this, &DoctorPage::rebuild);
    });
    surveyClangTools(*this, [this](const QList<Finding>& findings) {
      clangFindings_ = findings;
      QTimer::singleShot(0, this, &DoctorPage::rebuild);
    });
  }

  void rebuild() {
    const std::optional<MachineReport>& report = hardware_.report();

    auto* again = new QToolButton;
    again->setDefaultAction(again_);

    auto* contents = new QWidget;
    auto* grid = new QGridLayout(contents);
    grid->setContentsMargins(4 * kGrid, 3 * kGrid, 4 * kGrid, 3 * kGrid);
    grid->setHorizontalSpacing(4 * kGrid);
    grid->setVerticalSpacing(3 * kGrid / 2);
    grid->setColumnStretch(2, 1);
    auto* heading = new QHBoxLayout;
    heading->addWidget(new PlainLabel("This machine", Colour::Text, TextSize::Large, true), 1);
    heading->addWidget(again);
    grid->addLayout(heading, 0, 0, 1, 3);
    grid->addWidget(
        (new PlainLabel(report ? report->conclusion : "Looking for NVIDIA's libraries and GPUs…"))
            ->asParagraph(),
        1, 0, 1, 3);
    for (const Finding& finding : report ? report->findings : QList<Finding>())
      addFinding(*grid, finding);
    if (report && pythonFinding_) addFinding(*grid, *pythonFinding_);
    for (const Finding& finding : report ? clangFindings_ : QList<Finding>())
      addFinding(*grid, finding);
    grid->setRowStretch(grid->rowCount(), 1);
    setWidget(contents);
  }

  Hardware& hardware_ = context_.get<Hardware>();
  PythonSurvey python_;
  std::optional<Finding> pythonFinding_;
  QList<Finding> clangFindings_;
  QAction* again_ = commands_.section("Help", 2, this)
                        .add("surveyAgain", {"&Check This Machine Again", {}, "Check again"},
                             [this] { hardware_.survey(); });
};

const Registration<DoctorPage> kDoctorPage(PageInfo{"&Doctor", 90, "Ctrl+9", "doctor"});

}  // namespace
}  // namespace kernelpad::ui
