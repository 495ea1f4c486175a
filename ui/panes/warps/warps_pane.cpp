#include "ui/panes/warps/warps_pane.h"

#include <QComboBox>
#include <QKeyEvent>

#include "core/base/units.h"
#include "core/report/phrases.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {
namespace {

qint64 volume(const Extent& extent) { return extent.x * extent.y * extent.z; }

int lastIndex(qint64 count) { return static_cast<int>(std::clamp<qint64>(count - 1, 0, INT_MAX)); }

const VariantResult* variantNamed(const RunResult& run, const QString& name) {
  const auto found = std::ranges::find(run.variants, name, &VariantResult::name);
  return found != run.variants.end() ? &*found : nullptr;
}

}  // namespace

WarpsPane::WarpsPane(Session& session, WarpTracer& tracer, const Actions& actions)
    : session_(session),
      tracer_(tracer),
      actions_(actions),
      placeholder_(new Placeholder),
      block_(new QSpinBox),
      warp_(new QSpinBox),
      slider_(new QSlider(Qt::Horizontal)),
      whereabouts_(new PlainLabel({}, Colour::Muted, TextSize::Small)),
      picture_(new WarpPicture) {
  setAccessibleName("Warps");
  whereabouts_->setAccessibleName("Place of the warp");
  whereabouts_->setContentsMargins(kGrid, 0, kGrid, 2);
  whereabouts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QWidget* contents = surface();
  auto* column = new QVBoxLayout(contents);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makeControls());
  column->addWidget(picture_, 1);
  column->addWidget(whereabouts_);
  addWidget(placeholder_);
  addWidget(contents);
  player_.setInterval(700);
  player_.callOnTimeout(this, [this] {
    if (!asking_) step_ + 1 < trace_.total ? goTo(step_ + 1) : actions_.playWarp->setChecked(false);
  });
  connect(&tracer, &WarpTracer::changed, this, &WarpsPane::refresh);
  connectActions();
}

QWidget* WarpsPane::makeControls() {
  auto* controls = new QWidget;
  controls->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* bar = new QHBoxLayout(controls);
  bar->setContentsMargins(kGrid, kGrid / 2, kGrid, kGrid / 2);
  bar->setSpacing(kGrid / 2);
  launches_ = addChooser(*bar, "Launch of the warp", "Which of the variant's launches");
  launches_->setMaximumWidth(16 * kGrid);
  for (const auto& [box, name] : {std::pair{block_, "Block"}, {warp_, "Warp"}}) {
    box->setAccessibleName(name + QString(" to follow"));
    box->setPrefix(name + QString(' '));
    box->setKeyboardTracking(false);
    bar->addWidget(box);
    connect(box, &QSpinBox::valueChanged, this, [this] {
      ask({.place = {trace_.place.launch, block_->value(), 0, warp_->value()}, .step = step_});
    });
  }
  for (QAction* action :
       {actions_.restartWarp, actions_.stepBack, actions_.playWarp, actions_.stepForward})
    addButton(*bar, action)->setToolButtonStyle(Qt::ToolButtonIconOnly);
  crowding_ = {addButton(*bar, actions_.runToLine), addButton(*bar, actions_.runToBarrier)};
  slider_->setAccessibleName("Step of the warp");
  bar->addWidget(slider_, 1);
  connect(launches_, &QComboBox::activated, this,
          [this](int launch) { ask({.place = {launch, 0, 0, 0}}); });
  connect(slider_, &QSlider::valueChanged, this, &WarpsPane::goTo);
  return controls;
}

void WarpsPane::connectActions() {
  const auto on = [this](const QAction* action, const auto& command) {
    connect(action, &QAction::triggered, this,
            [this, command] { isVisible() ? command() : emit wanted(); });
  };
  on(actions_.restartWarp, [this] { goTo(0); });
  on(actions_.stepBack, [this] { goTo(step_ - 1); });
  on(actions_.stepForward, [this] { goTo(step_ + 1); });
  on(actions_.runToLine, [this] { seek(TraceQuery::Seek::Line); });
  on(actions_.runToBarrier, [this] { seek(TraceQuery::Seek::Barrier); });
  connect(actions_.playWarp, &QAction::toggled, this, [this](bool playing) {
    playing ? player_.start() : player_.stop();
    if (playing) emit wanted();
    if (playing && step_ + 1 == trace_.total) goTo(0);
  });
}

void WarpsPane::setPresenting(bool presenting) {
  for (QWidget* widget : std::as_const(crowding_)) widget->setHidden(presenting);
}

void WarpsPane::showEvent(QShowEvent* /*event*/) { refresh(); }

void WarpsPane::hideEvent(QHideEvent* /*event*/) {
  actions_.playWarp->setChecked(false);
  markLine(0);
}

void WarpsPane::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Left || key == Qt::Key_Up) {
    goTo(step_ - 1);
  } else if (key == Qt::Key_Right || key == Qt::Key_Down) {
    goTo(step_ + 1);
  } else {
    key == Qt::Key_Space ? actions_.playWarp->toggle() : event->ignore();
  }
}

void WarpsPane::present(const QString& variant) {
  variant_ = variant;
  refresh();
}

void WarpsPane::refresh() {
  if (isVisible()) tracer_.want();
  const RunResult* run = tracer_.run();
  if (run == nullptr) {
    traced_ = {};
    asking_ = false;
    placeholder_->present(tracer_.state(),
                          variant_.isEmpty() && !session_.running() ? actions_.run : nullptr);
    setCurrentIndex(0);
    markLine(0);
    return;
  }
  if (postponed_) std::exchange(postponed_, nullptr)();
  const VariantResult* variant = variantNamed(*run, variant_);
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

void WarpsPane::findWriter(const BufferInfo& buffer, qint64 element,
                           const std::function<void(const QString&)>& done) {
  tracer_.want();
  const RunResult* run = tracer_.run();
  if (run == nullptr) {
    postponed_ = [=, this] { findWriter(buffer, element, done); };
    return;
  }
  const QString name = BufferCheck{buffer.name, buffer.dimensions}.elementName(element);
  const auto own = std::ranges::find(run->buffers, buffer.name, &BufferInfo::name);
  if (own == run->buffers.end() || own->dimensions != buffer.dimensions) {
    done("Only the simulator knows who wrote " + name +
         ", and it has another size there. Choose it as the device.");
    return;
  }
  asking_ = false;
  tracer_.trace({.variant = variant_,
                 .seek = TraceQuery::Seek::Writer,
                 .buffer = buffer.name,
                 .element = element},
                [this, name, done,
                 traced = std::pair(run->request.id, variant_)](const Result<WarpTrace>& trace) {
                  if (!trace || !trace->writer) {
                    done(trace ? "No thread wrote " + name + '.' : trace.error().message);
                    return;
                  }
                  const TracedLaunch& launch = trace->launches[trace->place.launch];
                  const int line = trace->steps[trace->sought - trace->first].line;
                  const QString sentence =
                      QString("%1 was last written by thread %2 of block %3, on line %4.")
                          .arg(name,
                               phrases::index(*trace->place.warp * kLanesInWarp + *trace->writer,
                                              launch.block),
                               phrases::index(trace->place.block, launch.grid),
                               QString::number(line));
                  traced_ = traced;
                  remark_ = {trace->sought, sentence, false};
                  take(*trace);
                  markLine(line);
                  done(sentence);
                });
}

void WarpsPane::ask(TraceQuery query, const QString& remark, bool isFault) {
  if (tracer_.run() == nullptr) return;
  query.variant = variant_;
  const std::pair traced(tracer_.run()->request.id, variant_);
  if (std::exchange(traced_, traced) != traced || query.place != trace_.place) remark_ = {};
  asking_ = true;
  if (currentIndex() == 0) placeholder_->present("Following the warp…");
  tracer_.trace(query, [this, query, remark, isFault](const Result<WarpTrace>& trace) {
    asking_ = false;
    if (!trace || trace->steps.isEmpty()) {
      trace_ = {};
      placeholder_->present(
          trace ? "This warp never starts. " + trace->ending.value_or(Fault()).message
                : trace.error().message,
          trace ? actions_.restartWarp : nullptr);
      setCurrentIndex(0);
      markLine(0);
      return;
    }
    if (!trace->found &&
        (query.seek == TraceQuery::Seek::Line || query.seek == TraceQuery::Seek::Barrier)) {
      emit session_.notice(
          query.seek == TraceQuery::Seek::Line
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
  const CompileRequest& source = session_.document()->resultText().source;
  types_ = {tracer_.run()->buffers, {source.name, source.text.toUtf8()}};
  const TracedLaunch& launch = trace.launches[trace.place.launch];
  launches_->clear();
  for (const TracedLaunch& each : trace.launches)
    launches_->addItem(QString("%1. %2").arg(QString::number(launches_->count() + 1), each.kernel));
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
  kept && !asking_ ? showStep() : ask({.place = trace_.place, .step = step_});
}

void WarpsPane::seek(TraceQuery::Seek seek) {
  if (!trace_.steps.isEmpty())
    ask({.place = trace_.place,
         .seek = seek,
         .step = step_,
         .line = session_.document()->caret().line});
}

QString WarpsPane::whereabouts() const {
  const TracedLaunch& launch = trace_.launches[trace_.place.launch];
  QString text = QString("Step %1 of %2 in block %3 of %4.")
                     .arg(units::count(step_ + 1), units::count(trace_.total),
                          phrases::index(trace_.place.block, launch.grid), launch.kernel);
  const Document& document = *session_.document();
  const VariantResult* real = variantNamed(*document.result(), variant_);
  if (real != nullptr && real->timing)
    text += QString(" Simulated at its small size; %1 took %2.")
                .arg(document.result()->device.name, units::duration(real->timing->median()));
  return document.resultIsCurrent() ? text : text + " The text has changed since.";
}

void WarpsPane::showStep() {
  const qint64 at = step_ - trace_.first;
  if (asking_ || at < 0 || at >= trace_.steps.size()) return;
  const WarpStep& step = trace_.steps[at];
  WarpPicture::Scene scene{step,
                           phrases::narration(step, at > 0 ? &trace_.steps[at - 1] : nullptr),
                           {},
                           false,
                           types_,
                           trace_.sharedArrays,
                           trace_.launches[trace_.place.launch].block,
                           *trace_.place.warp};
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
  setCurrentIndex(1);
  if (isVisible()) markLine(step.line);
}

void WarpsPane::markLine(int line) {
  if (marked_ && marked_ != session_.document()) marked_->markStep(0);
  marked_ = session_.document();
  if (marked_) marked_->markStep(marked_->resultIsCurrent() ? line : 0);
}

}  // namespace kernelpad::ui
