#include <QScopedValueRollback>

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "core/report/run_phrases.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/veil.h"
#include "ui/kit/window_part.h"
#include "ui/panes/result/kernels_table.h"
#include "ui/panes/result/limit_view.h"
#include "ui/panes/result/variant_details.h"
#include "ui/state/chosen_device.h"
#include "ui/state/chosen_program.h"
#include "ui/state/current_diagnosis.h"
#include "ui/state/current_run.h"
#include "ui/state/debugger.h"
#include "ui/state/documents.h"
#include "ui/state/history_keeper.h"
#include "ui/state/shown_result.h"
#include "ui/views/recorded_times.h"
#include "ui/views/variants_table.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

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

/// The answer, large, with its detail below it, and the kernels' resources at the foot.
class ResultPane : public Scroller, private WindowPart {
 public:
  explicit ResultPane(Context& context) : WindowPart(context) {
    setAccessibleName("Result");
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(40 * kGrid);
    // A font's first use is slow, and should not fall on the first result.
    verdict_->fontMetrics().horizontalAdvance("Correct 0.123456789 µs");
    answer_ = makeAnswer();

    auto* contents = new QWidget;
    QVBoxLayout* layout = addColumn(*contents, {2 * kGrid, kGrid, 2 * kGrid, kGrid});
    layout->addWidget(state_);
    QHBoxLayout* offer = addRow(*trust_, {0, kGrid, 0, kGrid}, kGrid);
    addButton(*offer, commands_.action("trustFolder"));
    offer->addStretch();
    layout->addWidget(trust_);
    layout->addWidget(placeholder_, 1);
    layout->addWidget(answer_);
    layout->addStretch();
    layout->addSpacing(2 * kGrid);
    layout->addWidget(kernels_);
    setWidget(contents);

    connect(variants_, &Table::currentRowChanged, this, [this](int row) {
      if (refreshing_ || row < 0) return;
      shown_.choose(shown_.document().result()->variants[row].name);
    });
    connect(kernels_, &Table::rowChosen, this, [&open = context.get<Documents>()](int row) {
      if (const std::optional<int> line = open.current().kernels()[row].line)
        open.reveal(open.current().name(), {*line});
    });

    details_->onWrongElement = [this](const QString& name, qint64 element) {
      findWriter(name, element);
    };
    constexpr auto kRefresh = &ResultPane::refresh;
    connectAll(&shown_,
               {&ShownResult::variantChanged, &ShownResult::outdated, &ShownResult::marked}, this,
               kRefresh);
    connectAll(&run_, {&CurrentRun::activityChanged, &CurrentRun::baselineChanged}, this, kRefresh);
    connect(&ceilings_, &CeilingsJob::measuringChanged, this, kRefresh);
    connect(&program_, &ChosenProgram::changed, this, kRefresh);
    connect(&diagnosis_, &CurrentDiagnosis::changed, this, &ResultPane::presentCauses);
    const auto* documents = &context.get<Documents>();
    connect(documents, &Documents::compiled, this, kRefresh);
    connect(documents, &Documents::edited, this, [this] { kernels_->present(shown_.document()); });
  }

 private:
  void findWriter(const QString& name, qint64 element) {
    const QList<BufferInfo> buffers = shown_.document().result()->buffers;
    const auto buffer = std::ranges::find(buffers, name, &BufferInfo::name);
    if (buffer == buffers.end()) return;
    context_.get<Debugger>().findWriter(*buffer, element);
    workbench_.show("Variables");
  }

  QWidget* makeAnswer() {
    auto* heading = new QGridLayout;
    heading->setVerticalSpacing(0);
    heading->addWidget(verdict_, 0, 0);
    heading->addWidget(time_, 0, 1, Qt::AlignRight);
    heading->addWidget(subject_, 1, 0);
    heading->addWidget(rates_, 1, 1, Qt::AlignRight | Qt::AlignTop);
    heading->addWidget(brief_, 0, 1, 2, 1);
    brief_->setMinimumWidth(50 * kGrid);
    heading->setColumnStretch(0, 1);
    for (PlainLabel* line : {unfinished_, overruled_, rival_, change_, limit_}) {
      line->setContentsMargins(0, kGrid / 2, 0, 0);
      heading->addWidget(line, heading->rowCount(), 0, 1, 2);
    }

    auto* buttons = new QHBoxLayout(onGpu_);
    buttons->setContentsMargins({});
    buttons->setSpacing(kGrid);
    sanitize_ = addButton(*buttons, commands_.action("sanitize"));
    addButton(*buttons, commands_.action("pin"));
    addButton(*buttons, commands_.action("profile"));
    auto* actions = new QHBoxLayout;
    actions->setSpacing(kGrid);
    actions->addWidget(onGpu_);
    findCauses_ = addButton(*actions, commands_.action("findCauses"));
    actions->addStretch();

    auto* layout = new QVBoxLayout;
    layout->setSpacing(kGrid);
    layout->addLayout(heading);
    addWidgets(*layout, {variants_, recorded_, why_});
    layout->addLayout(actions);
    addOccasionalButton(*layout, commands_.action("showFault"));
    addWidgets(*layout, {roofline_, details_});
    layout->addStretch(1);
    auto* answer = new QWidget;
    auto* layers = new QGridLayout(answer);
    layers->setContentsMargins({});
    layers->addLayout(layout, 0, 0);
    layers->addWidget(dimming_, 0, 0);
    return answer;
  }

  void refresh() {
    const QScopedValueRollback guard(refreshing_, true);
    const Document& document = shown_.document();

    kernels_->present(document);

    const QString state = stateOf(run_, document);
    const VariantResult* variant = shown_.variant();
    placeholder_->setVisible(variant == nullptr);
    answer_->setVisible(variant != nullptr);
    trust_->setVisible(variant != nullptr && run_.awaitsTrust());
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

  void presentStanding(const VariantResult& variant) {
    const RunResult& run = *shown_.document().result();
    onGpu_->setHidden(run.device.simulated);

    sanitize_->setVisible(variant.verdict == Verdict::Fault || variant.verdict == Verdict::Wrong);

    const bool pinned = history_.pinnedRun() && variant.timing && !variant.failed();
    QString change = variant.comparison
                         ? phrases::againstBaseline(*variant.comparison, variant.name)
                         : QString();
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
    if (measuring) limit_->present("Measuring this card's ceilings…");
    limit_->setColour(measuring ? Colour::Muted : Colour::Text);
    // Causes say more than the findings can, and from better evidence.
    roofline_->present(assessments, explained_ ? QString() : variant.name);
  }

  void presentCauses() {
    const Diagnosis* diagnosis = diagnosis_.diagnosis();
    why_->present(diagnosis != nullptr ? diagnosis->answer() : QString());
    const bool explained = !why_->isHidden() || diagnosis_.underWay();
    findCauses_->setVisible(!explained &&
                            diagnosis_.state() != CurrentDiagnosis::State::Impossible);
    if (std::exchange(explained_, explained) != explained) refresh();
  }

  void presentEmpty(const QString& state) {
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
    } else if (program_.standsAlone() && compilation->bare) {
      placeholder_->present(
          "To check one kernel without main(), put the caret in it and have //> lines proposed.",
          commands_.action("runKernel"));
    } else if (compilation->whyNotRunnable) {
      placeholder_->present(phrases::problem(*compilation->whyNotRunnable));
    } else if (compilation->bare) {
      placeholder_->present(
          "Press Ctrl+Return to have //> lines proposed for the kernel at the caret, and run them.",
          commands_.action("run"));
    } else if (run_.awaitsTrust()) {
      placeholder_->present(
          state, commands_.action(shown_.document().hasFile() ? "trustFolder" : "saveAs"));
    } else if (!state.isEmpty()) {
      placeholder_->present(state, commands_.action("run"));
    } else {
      placeholder_->present(chosen_.device().simulated
                                ? "Press Ctrl+Return to run and check this file in the simulator."
                                : "Press Ctrl+Return to run, check and time this file.",
                            commands_.action("run"));
    }
  }

  void presentAnswer(const RunResult& run, const VariantResult& variant) {
    const QStringList unfinished = run.unfinished();
    const VerdictLook look = lookOfRun(variant, unfinished, shown_.isOverruled());
    verdict_->setText(look.word);
    verdict_->setColour(look.colour);
    time_->setText(variant.timing ? units::duration(variant.timing->median()) : "");
    subject_->setText(run.variants.size() > 1 || variant.name != "default" ? variant.name : "");
    unfinished_->present(unfinished.isEmpty() ? QString()
                                              : variant.name + ": " + lookOf(variant).word + ". " +
                                                    phrases::unfinished(unfinished));
    overruled_->present(shown_.isOverruled()
                            ? "It meets the checks in your copy, but not the exercise's own."
                            : "");
    rates_->setText(run.device.simulated ? "Simulated, so not timed" : phrases::rates(variant));
    rates_->setColour(run.device.simulated ? Colour::Muted : Colour::Text);
    // Below the code, the details are out of sight.
    const bool low = height() < 40 * kGrid && width() > 76 * kGrid && !variant.timing;
    brief_->present(low ? phrases::firstFailure(variant) : QString());
    brief_->setColour(look.colour);
    rates_->setVisible(brief_->isHidden());
    rival_->present(phrases::againstRival(variant, run));
    const auto [times, ofOriginal] = shown_.recordedTimes();
    const Recording recording{times, ofOriginal};
    variants_->present(run, recording);
    recording.describe(*recorded_);
    variants_->selectRow(static_cast<int>(&variant - run.variants.constData()));
    details_->present(run, variant);
  }

  const CurrentRun& run_ = context_.get<CurrentRun>();
  ShownResult& shown_ = context_.get<ShownResult>();
  const CeilingsJob& ceilings_ = context_.get<DeviceLease>().ceilings();
  const HistoryKeeper& history_ = context_.get<HistoryKeeper>();
  const ChosenDevice& chosen_ = context_.get<ChosenDevice>();
  const ChosenProgram& program_ = context_.get<ChosenProgram>();
  const CurrentDiagnosis& diagnosis_ = context_.get<CurrentDiagnosis>();
  PlainLabel* state_ = named("State of the run", paragraph(Colour::Muted));
  Placeholder* placeholder_ = new Placeholder;
  QWidget* answer_ = nullptr;
  QWidget* dimming_ = new Veil;
  PlainLabel* verdict_ = named("Verdict", headline());
  PlainLabel* time_ = named("Median time", headline());
  PlainLabel* subject_ = paragraph(Colour::Muted);
  PlainLabel* rates_ = new PlainLabel;
  PlainLabel* brief_ = named("First failure", paragraph());
  PlainLabel* unfinished_ = paragraph(Colour::Warning);
  PlainLabel* overruled_ = paragraph();
  PlainLabel* rival_ = named("Against the rival", paragraph(Colour::Text, TextSize::Body, true));
  PlainLabel* change_ =
      named("Against the baseline", paragraph(Colour::Text, TextSize::Body, true));
  PlainLabel* limit_ = named("Limit", paragraph());
  PlainLabel* why_ = named("Answer", paragraph());
  VariantsTable* variants_ = new VariantsTable;
  PlainLabel* recorded_ = named("Recorded on", paragraph(Colour::Muted, TextSize::Small));
  LimitView* roofline_ = new LimitView;
  VariantDetails* details_ = new VariantDetails;
  KernelsTable* kernels_ = new KernelsTable;

  QToolButton* sanitize_ = nullptr;
  QToolButton* findCauses_ = nullptr;
  QWidget* onGpu_ = new QWidget;
  QWidget* trust_ = new QWidget;
  /// The shown variant has an answer from its diagnosis, or soon will.
  bool explained_ = false;
  bool refreshing_ = false;
};

const Registration<ResultPane> kResultPane(PaneInfo{
    .title = "&Result", .order = 0, .area = Qt::RightDockWidgetArea});

}  // namespace
}  // namespace kernelpad::ui
