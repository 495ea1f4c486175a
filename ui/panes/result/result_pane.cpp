#include "ui/panes/result/result_pane.h"

#include <QPainter>
#include <QScopedValueRollback>

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "core/report/run_phrases.h"
#include "ui/kit/controls.h"
#include "ui/kit/registry.h"
#include "ui/state/documents.h"
#include "ui/state/history_keeper.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

/// Dims what lies under it. An opacity effect would leave the tables' old pixels showing through.
class Veil : public QWidget {
 public:
  Veil() { setAttribute(Qt::WA_TransparentForMouseEvents); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QColor wash = colour(Colour::Surface);
    wash.setAlphaF(0.45F);
    QPainter(this).fillRect(rect(), wash);
  }
};

/// What the user must know before reading the result, or empty.
QString stateOf(const CurrentRun& current, const Document& document) {
  const std::optional<RunResult>& run = document.run();
  if (!current.refusal().isEmpty()) return current.refusal();
  if (!current.obstacle().isEmpty()) return current.obstacle();
  if (run && run->busy()) return phrases::stage(*run) + "…";
  if (current.running() && current.preparing()) return "Compiling…";
  if (run && run->problem) return phrases::problem(*run->problem);
  if (run && run->stage == RunStage::Stopped)
    return document.resultIsCurrent() || !document.result() ? "Stopped."
                                                            : "Stopped. This is an earlier result.";
  return document.result() && !document.resultIsCurrent() ? "The text has changed since this run."
                                                          : "";
}

}  // namespace

ResultPane::ResultPane(Context& context)
    : commands_(context.get<Commands>()),
      run_(context.get<CurrentRun>()),
      shown_(context.get<ShownResult>()),
      ceilings_(context.get<DeviceLease>().ceilings()),
      history_(context.get<HistoryKeeper>()),
      chosen_(context.get<ChosenDevice>()),
      state_((new PlainLabel({}, Colour::Muted))->asParagraph()),
      placeholder_(new Placeholder),
      dimming_(new Veil),
      verdict_(new PlainLabel({}, Colour::Text, TextSize::Large, true)),
      time_(new PlainLabel({}, Colour::Text, TextSize::Large, true)),
      subject_((new PlainLabel({}, Colour::Muted))->asParagraph()),
      rates_(new PlainLabel),
      unfinished_((new PlainLabel({}, Colour::Warning))->asParagraph()),
      change_((new PlainLabel({}, Colour::Text, TextSize::Body, true))->asParagraph()),
      limit_((new PlainLabel)->asParagraph()),
      variants_(new VariantsTable),
      recorded_(new RecordedTimes),
      roofline_(new LimitView),
      details_(new VariantDetails),
      kernels_(new KernelsTable) {
  setAccessibleName("Result");
  verdict_->setAccessibleName("Verdict");
  time_->setAccessibleName("Median time");
  state_->setAccessibleName("State of the run");
  change_->setAccessibleName("Against the baseline");
  limit_->setAccessibleName("Limit");
  setFrameShape(QFrame::NoFrame);
  setBackgroundRole(QPalette::Base);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setMinimumWidth(40 * kGrid);
  // A font's first use is slow, and should not fall on the first result.
  verdict_->fontMetrics().horizontalAdvance("Correct 0.123456789 µs");
  answer_ = makeAnswer();

  auto* contents = new QWidget;
  auto* layout = new QVBoxLayout(contents);
  layout->setContentsMargins(2 * kGrid, kGrid, 2 * kGrid, kGrid);
  layout->setSpacing(0);
  layout->addWidget(state_);
  layout->addWidget(placeholder_, 1);
  layout->addWidget(answer_);
  layout->addStretch();
  layout->addSpacing(2 * kGrid);
  layout->addWidget(kernels_);
  setWidget(contents);

  connect(variants_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& current) {
            if (refreshing_ || !current.isValid()) return;
            shown_.choose(shown_.document().result()->variants[current.row()].name);
          });
  connect(kernels_, &Table::rowChosen, this, [&open = context.get<Documents>()](int row) {
    if (const std::optional<int> line = open.current().kernels()[row].line)
      open.reveal(open.current().name(), {*line});
  });

  constexpr auto kRefresh = &ResultPane::refresh;
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this, kRefresh);
  connectAll(&run_, {&CurrentRun::activityChanged, &CurrentRun::baselineChanged}, this, kRefresh);
  connect(&ceilings_, &CeilingsJob::measuringChanged, this, kRefresh);
  const auto* documents = &context.get<Documents>();
  connect(documents, &Documents::compiled, this, kRefresh);
  connect(documents, &Documents::edited, this, [this] { kernels_->present(shown_.document()); });
}

QWidget* ResultPane::makeAnswer() {
  auto* headline = new QGridLayout;
  headline->setVerticalSpacing(0);
  headline->addWidget(verdict_, 0, 0);
  headline->addWidget(time_, 0, 1, Qt::AlignRight);
  headline->addWidget(subject_, 1, 0);
  headline->addWidget(rates_, 1, 1, Qt::AlignRight | Qt::AlignTop);
  headline->setColumnStretch(0, 1);
  for (PlainLabel* line : {unfinished_, change_, limit_}) {
    line->setContentsMargins(0, kGrid / 2, 0, 0);
    headline->addWidget(line, headline->rowCount(), 0, 1, 2);
  }

  onGpu_ = new QWidget;
  auto* buttons = new QHBoxLayout(onGpu_);
  buttons->setContentsMargins({});
  sanitize_ = addButton(*buttons, commands_.action("sanitize"));
  addButton(*buttons, commands_.action("pin"));
  addButton(*buttons, commands_.action("profile"));
  buttons->addStretch();

  auto* layout = new QVBoxLayout;
  layout->setSpacing(2 * kGrid);
  layout->addLayout(headline);
  layout->addWidget(variants_);
  layout->addWidget(recorded_);
  layout->addWidget(onGpu_);
  showFault_ = addButton(*layout, commands_.action("showFault"));
  layout->addWidget(roofline_);
  layout->addWidget(details_);
  layout->addStretch(1);
  auto* answer = new QWidget;
  auto* layers = new QGridLayout(answer);
  layers->setContentsMargins({});
  layers->addLayout(layout, 0, 0);
  layers->addWidget(dimming_, 0, 0);
  return answer;
}

void ResultPane::refresh() {
  const QScopedValueRollback guard(refreshing_, true);
  const Document& document = shown_.document();

  kernels_->present(document);

  const QString state = stateOf(run_, document);
  const VariantResult* variant = shown_.variant();
  placeholder_->setVisible(variant == nullptr);
  answer_->setVisible(variant != nullptr);
  if (variant == nullptr) {
    state_->hide();
    presentEmpty(state);
    return;
  }
  // The line is always there, so that the answer does not move when a run starts or the text
  // changes.
  const RunResult& run = *document.result();
  state_->present(state.isEmpty() ? run.device.title() : state);
  const bool trouble = !run_.refusal().isEmpty() || (document.run() && document.run()->problem);
  state_->setColour(trouble ? Colour::Warning : Colour::Muted);
  dimming_->setHidden(document.resultIsCurrent());
  presentAnswer(run, *variant);
  presentStanding(*variant);
}

void ResultPane::presentStanding(const VariantResult& variant) {
  const RunResult& run = *shown_.document().result();
  onGpu_->setHidden(run.device.simulated);
  recorded_->present(shown_.recordedTimes(), run.variants);
  showFault_->setVisible(
      std::ranges::any_of(variant.faults, &std::optional<Instant>::has_value, &Fault::instant));
  sanitize_->setVisible(variant.verdict == Verdict::Fault || variant.verdict == Verdict::Wrong);

  const bool pinned = history_.pinnedRun() && variant.timing && !variant.failed();
  QString change =
      variant.comparison ? phrases::againstBaseline(*variant.comparison, variant.name) : QString();
  if (pinned && !run.busy() && !(variant.comparison && variant.comparison->pinned))
    change = run_.baselineTrouble().isEmpty() ? "The next run is timed against the baseline."
                                              : run_.baselineTrouble();
  // It keeps its place during a run, so that what is below it does not jump.
  if (change.isEmpty() && run.busy() && !change_->isHidden()) change = " ";
  change_->present(change);
  change_->setColour(variant.comparison && (!pinned || variant.comparison->pinned)
                         ? colourOf(*variant.comparison)
                         : Colour::Muted);

  const QList<Assessment> assessments = shown_.report().assessments;
  const auto own = std::ranges::find(assessments, variant.name, &Assessment::variant);
  const bool measuring = own != assessments.end() && ceilings_.measuring();
  limit_->present(own != assessments.end() ? own->limit : QString());
  if (measuring) limit_->present("Measuring this card's ceilings, once…");
  limit_->setColour(measuring ? Colour::Muted : Colour::Text);
  roofline_->present(assessments, variant.name);
}

void ResultPane::presentEmpty(const QString& state) {
  const std::optional<Compilation>& compilation = shown_.document().compilation();
  if (run_.running()) {
    placeholder_->present(state.isEmpty() ? "Another tab is running." : state,
                          commands_.action("stop"));
  } else if (!compilation) {
    placeholder_->present("Compiling…");
  } else if (compilation->problem) {
    const bool machine = compilation->problem->cause == Problem::Cause::Machine;
    placeholder_->present(compilation->problem->message,
                          machine ? commands_.action("showDoctor") : commands_.action("run"));
  } else if (!compilation->ok()) {
    placeholder_->present("Fix the errors, and the file can run.",
                          shown_.document().fixableProblem() ? commands_.action("applyFix")
                                                             : commands_.action("nextProblem"));
  } else if (compilation->whyNotRunnable) {
    placeholder_->present(phrases::problem(*compilation->whyNotRunnable));
  } else if (compilation->bare) {
    placeholder_->present(
        "Press Ctrl+Return to have //> lines proposed for the kernel at the caret, and run them.",
        commands_.action("run"));
  } else if (!state.isEmpty()) {
    placeholder_->present(state, commands_.action("run"));
  } else {
    placeholder_->present(chosen_.device().simulated
                              ? "Press Ctrl+Return to run and check this file in the simulator."
                              : "Press Ctrl+Return to run, check and time this file.",
                          commands_.action("run"));
  }
}

void ResultPane::presentAnswer(const RunResult& run, const VariantResult& variant) {
  const QStringList unfinished = run.unfinished();
  const VerdictLook look = lookOfRun(variant, unfinished);
  verdict_->setText(look.word);
  verdict_->setColour(look.colour);
  time_->setText(variant.timing ? units::duration(variant.timing->median()) : "");
  subject_->setText(run.variants.size() > 1 || variant.name != "default" ? variant.name : "");
  unfinished_->present(unfinished.isEmpty() ? QString()
                                            : variant.name + ": " + lookOf(variant).word + ". " +
                                                  phrases::unfinished(unfinished));
  rates_->setText(run.device.simulated ? "Simulated, so not timed" : phrases::rates(variant));
  rates_->setColour(run.device.simulated ? Colour::Muted : Colour::Text);
  variants_->present(run);
  variants_->selectRow(static_cast<int>(&variant - run.variants.constData()));
  details_->present(run, variant);
}

const Registration<ResultPane> kResultPane(PaneInfo{
    .title = "&Result", .order = 0, .area = Qt::RightDockWidgetArea});

}  // namespace kernelpad::ui
