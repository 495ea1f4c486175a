#include "ui/panes/warps/warps_pane.h"

#include <QKeyEvent>

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/kit/icons.h"
#include "ui/kit/registry.h"
#include "ui/kit/wrapping_bar.h"

namespace kernelpad::ui {
namespace {

qint64 volume(const Extent& extent) { return extent.x * extent.y * extent.z; }

int lastIndex(qint64 count) { return static_cast<int>(std::clamp<qint64>(count - 1, 0, INT_MAX)); }

}  // namespace

WarpsPane::WarpsPane(Context& context) : WindowPart(context) {
  setAccessibleName("Warps");
  addCommands();
  whereabouts_->setContentsMargins(kGrid, 0, kGrid, 2);
  whereabouts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QWidget* contents = surface();
  QVBoxLayout* column = addColumn(*contents);
  addControls(*new WrappingBar(*column));
  column->addWidget(picture_, 1);
  column->addWidget(whereabouts_);
  addWidget(contents);
  player_.setInterval(700);
  player_.callOnTimeout(this, [this] {
    if (step_ + 1 >= trace_.total && !asking_) commands_.action("playWarp")->setChecked(false);
    if (step_ + 1 < trace_.total && !asking_) goTo(step_ + 1);
  });
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this,
             &WarpsPane::refresh);
  connect(&run_, &CurrentRun::activityChanged, this, &WarpsPane::refresh);
  connect(&tracer_, &WarpTracer::runChanged, this, &WarpsPane::refresh);
  connect(&tracer_, &WarpTracer::traceDropped, this, [this] { asking_ = false; });
  connect(&tracer_, &WarpTracer::writerFound, this,
          [this](const WarpTrace& trace, const QString& sentence) {
            traced_ = {tracer_.run()->request.id, variant_};
            remark_ = {trace.sought, sentence, false};
            take(trace);
            markLine(trace.steps[trace.sought - trace.first].line);
          });
}

void WarpsPane::addControls(QLayout& bar) {
  launches_ = addChooser(bar, "Launch of the warp", "Which of the variant's launches");
  launches_->setMaximumWidth(16 * kGrid);
  for (const auto& [box, name] : {std::pair{block_, "Block"}, {warp_, "Warp"}}) {
    box->setAccessibleName(name + QString(" to follow"));
    box->setPrefix(name + QString(' '));
    box->setKeyboardTracking(false);
    bar.addWidget(box);
    connect(box, &QSpinBox::valueChanged, this, [this] {
      ask({.place = {trace_.place.launch, block_->value(), 0, warp_->value()}, .step = step_});
    });
  }
  for (const char* id : {"restartWarp", "stepBack", "playWarp", "stepForward"})
    addButton(bar, commands_.action(id))->setToolButtonStyle(Qt::ToolButtonIconOnly);
  for (const char* id : {"runToLine", "runToBarrier"}) {
    QToolButton* button = addButton(bar, commands_.action(id));
    // It would crowd a projector.
    connect(&workbench_, &Workbench::presentingChanged, button,
            [this, button] { button->setHidden(workbench_.presenting()); });
  }
  slider_->setAccessibleName("Step of the warp");
  bar.addWidget(slider_);
  connect(launches_, &QComboBox::activated, this,
          [this](int launch) { ask({.place = {launch, 0, 0, 0}}); });
  connect(slider_, &QSlider::valueChanged, this, &WarpsPane::goTo);
}

void WarpsPane::addCommands() {
  const MenuSection menu = commands_.section("Warp", 1, this);
  const auto add = [&](const QString& id, const Command& command, const auto& step) {
    menu.add(id, command, [this, step] {
      if (isVisible()) {
        step();
      } else {
        workbench_.show("Warps");
      }
    });
  };
  add("stepForward", {.text = "Step &Forward", .keys = {{"F10"}}, .icon = icon("forward")},
      [this] { goTo(step_ + 1); });
  add("stepBack", {.text = "Step &Back", .keys = {{"F9"}}, .icon = icon("back")},
      [this] { goTo(step_ - 1); });
  add("restartWarp", {.text = "Go to the &Start", .icon = icon("first")}, [this] { goTo(0); });
  connect(menu.add("playWarp", {.text = "&Play", .icon = icon("run"), .checkable = true}),
          &QAction::toggled, this, [this](bool playing) {
            player_.stop();
            if (!playing) return;
            player_.start();
            if (!isVisible()) workbench_.show("Warps");
            if (step_ + 1 == trace_.total) goTo(0);
          });
  add("runToLine",
      {"Run to the Caret's &Line",
       {{"Ctrl+F10"}},
       "To line",
       "Run to the line that the caret is on"},
      [this] { seek(TraceQuery::Seek::Line); });
  add("runToBarrier",
      {"Run to the Next Ba&rrier", {{"Ctrl+Shift+F10"}}, "To barrier", "Run to the next barrier"},
      [this] { seek(TraceQuery::Seek::Barrier); });
  menu.add(
      "showFault",
      {"Go to the Fa&ult", {}, "Watch it happen", "Open the step at which the simulator found it"},
      [this] {
        workbench_.show("Warps");
        showFault(*std::ranges::find_if(shown_.variant()->faults,
                                        &std::optional<Instant>::has_value, &Fault::instant));
      });
}

void WarpsPane::showEvent(QShowEvent* /*event*/) { refresh(); }

void WarpsPane::hideEvent(QHideEvent* /*event*/) {
  commands_.action("playWarp")->setChecked(false);
  markLine(0);
}

void WarpsPane::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Left || key == Qt::Key_Up) {
    goTo(step_ - 1);
  } else if (key == Qt::Key_Right || key == Qt::Key_Down) {
    goTo(step_ + 1);
  } else if (key == Qt::Key_Space) {
    commands_.action("playWarp")->toggle();
  } else {
    event->ignore();
  }
}

void WarpsPane::refresh() {
  const VariantResult* shown = shown_.variant();
  variant_ = shown != nullptr ? shown->name : QString();
  commands_.action("showFault")
      ->setEnabled(
          shown != nullptr &&
          std::ranges::any_of(shown->faults, &std::optional<Instant>::has_value, &Fault::instant));
  if (isVisible()) tracer_.want();
  const RunResult* run = tracer_.run();
  if (run == nullptr) {
    traced_ = {};
    asking_ = false;
    const QString usual =
        run_.running() ? "Running…"
                       : "After a run, step through any warp here and watch it touch memory.";
    setPlaceholder(tracer_.state().isEmpty() ? usual : tracer_.state(),
                   variant_.isEmpty() && !run_.running() ? commands_.action("run") : nullptr);
    setEmpty(true);
    markLine(0);
    return;
  }

  const VariantResult* variant = tracer_.variant();
  if (!isVisible() || variant == nullptr) return;
  if (traced_ == std::pair(run->request.id, variant_)) {
    showStep();
    return;
  }
  const auto fault = std::ranges::find_if(
      variant->faults, [](const Fault& each) { return each.instant && !each.warning; });
  if (fault != variant->faults.end()) {
    showFault(*fault);
  } else {
    ask({.place = {0, 0, 0, 0}});
  }
}

void WarpsPane::showFault(const Fault& fault) {
  ask({.place = *fault.instant, .seek = TraceQuery::Seek::Instant}, fault.message, true);
}

void WarpsPane::ask(TraceQuery query, const QString& remark, bool isFault) {
  if (tracer_.run() == nullptr) return;
  query.variant = variant_;
  const std::pair traced(tracer_.run()->request.id, variant_);
  if (std::exchange(traced_, traced) != traced || query.place != trace_.place) remark_ = {};
  asking_ = true;
  if (isEmpty()) setPlaceholder("Following the warp…");
  tracer_.trace(query, [this, query, remark, isFault](const Result<WarpTrace>& trace) {
    asking_ = false;
    if (!trace || trace->steps.isEmpty()) {
      trace_ = {};
      setPlaceholder(trace ? "This warp never starts. " + trace->ending.value_or(Fault()).message
                           : trace.error().message,
                     trace ? commands_.action("restartWarp") : nullptr);
      setEmpty(true);
      markLine(0);
      return;
    }
    if (!trace->found &&
        (query.seek == TraceQuery::Seek::Line || query.seek == TraceQuery::Seek::Barrier)) {
      workbench_.notify(query.seek == TraceQuery::Seek::Line
                            ? QString("This warp does not come to line %1 again.").arg(query.line)
                            : "This warp comes to no further barrier.");
      return;
    }
    if (!remark.isEmpty()) remark_ = {trace->sought, remark, isFault};
    take(*trace);
  });
}

void WarpsPane::take(const WarpTrace& trace) {
  trace_ = trace;
  step_ = trace.sought;
  const CompileRequest& source = shown_.document().resultText().source;
  types_ = {tracer_.run()->buffers, {source.name, source.text.toUtf8()}};
  const TracedLaunch& launch = trace.launches[trace.place.launch];
  launches_->clear();
  // All at once, since a loop may make very many.
  QStringList names;
  for (const TracedLaunch& each : trace.launches)
    names << QString("%1. %2").arg(QString::number(names.size() + 1), each.kernel);
  launches_->addItems(names);
  launches_->setCurrentIndex(static_cast<int>(trace.place.launch));
  launches_->setVisible(launches_->count() > 1);
  const qint64 warps = (volume(launch.block) - 1) / kLanesInWarp + 1;
  for (const auto& [box, count, value] :
       {std::tuple{block_, volume(launch.grid), trace.place.block},
        {warp_, warps, *trace.place.warp}}) {
    const QSignalBlocker quiet(box);
    box->setMaximum(lastIndex(count));
    box->setValue(static_cast<int>(value));
  }
  showStep();
}

void WarpsPane::goTo(qint64 step) {
  if (trace_.steps.isEmpty()) {
    if (step == 0) ask({.place = {0, 0, 0, 0}});
    return;
  }
  step_ = std::clamp<qint64>(step, 0, trace_.total - 1);
  const qint64 at = step_ - trace_.first;
  // A caption needs the step before too.
  const bool kept = at < trace_.steps.size() && (at > 0 || (step_ == 0 && at == 0));
  if (kept && !asking_) {
    showStep();
  } else {
    ask({.place = trace_.place, .step = step_});
  }
}

void WarpsPane::seek(TraceQuery::Seek seek) {
  if (!trace_.steps.isEmpty())
    ask({.place = trace_.place,
         .seek = seek,
         .step = step_,
         .line = shown_.document().caret().line});
}

QString WarpsPane::whereabouts() const {
  const TracedLaunch& launch = trace_.launches[trace_.place.launch];
  QString text = QString("Step %1 of %2 in block %3 of %4.")
                     .arg(units::count(step_ + 1), units::count(trace_.total),
                          phrases::index(trace_.place.block, launch.grid), launch.kernel);
  const Document& document = shown_.document();
  const VariantResult* real = shown_.variant();
  if (real != nullptr && real->timing)
    text += QString(" Simulated at its small size; %1 took %2.")
                .arg(document.result()->device.name, units::duration(real->timing->median()));
  return document.resultIsCurrent() ? text : text + " The text has changed since.";
}

void WarpsPane::showStep() {
  const qint64 at = step_ - trace_.first;
  if (asking_ || at < 0 || at >= trace_.steps.size()) return;
  const WarpStep& step = trace_.steps[at];
  WarpPicture::Scene scene{
      .step = step,
      .caption = phrases::narration(step, at > 0 ? &trace_.steps[at - 1] : nullptr),
      .types = types_,
      .sharedArrays = trace_.sharedArrays,
      .block = trace_.launches[trace_.place.launch].block,
      .warp = *trace_.place.warp};
  if (step.line > 0) scene.caption.prepend(QString("Line %1. ").arg(step.line));
  if (trace_.ending && step_ + 1 == trace_.total)
    std::tie(scene.remark, scene.isFault) = std::pair(trace_.ending->message, true);
  if (const auto& [number, remark, isFault] = remark_; number == step_ && !remark.isEmpty())
    std::tie(scene.remark, scene.isFault) = std::pair(remark, isFault);
  picture_->present(scene);
  whereabouts_->setText(whereabouts());
  const QSignalBlocker quiet(slider_);
  slider_->setMaximum(lastIndex(trace_.total));
  slider_->setValue(lastIndex(step_ + 1));
  setEmpty(false);
  if (isVisible()) markLine(step.line);
}

void WarpsPane::markLine(int line) {
  if (marked_ && marked_ != &shown_.document()) marked_->markStep(0);
  marked_ = &shown_.document();
  marked_->markStep(marked_->resultIsCurrent() ? line : 0);
}

const Registration<WarpsPane> kWarpsPane(PaneInfo{
    .title = "&Warps", .order = 50, .key = "Alt+5", .tall = true});

}  // namespace kernelpad::ui
