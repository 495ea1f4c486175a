#include "ui/panes/warps/warps_pane.h"

#include <QFileInfo>
#include <QKeyEvent>

#include "core/base/cbor.h"
#include "core/base/units.h"
#include "ui/kit/icons.h"
#include "ui/kit/registry.h"
#include "ui/kit/wrapping_bar.h"
#include "ui/panes/warps/debug_commands.h"

namespace kernelpad::ui {
namespace {

int lastIndex(qint64 count) { return static_cast<int>(std::clamp<qint64>(count - 1, 0, INT_MAX)); }

/// It makes do with what the other controls leave, so that they all keep to one row.
class NarrowSlider : public QSlider {
 public:
  NarrowSlider() : QSlider(Qt::Horizontal) {}

  QSize sizeHint() const override { return {4 * kGrid, QSlider::sizeHint().height()}; }
};

}  // namespace

WarpsPane::WarpsPane(Context& context) : WindowPart(context), slider_(new NarrowSlider) {
  setAccessibleName("Warps");
  addDebugCommands(context, *this);
  addPlayer();
  whereabouts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QWidget* contents = surface();
  QVBoxLayout* column = addColumn(*contents);
  addControls(*new WrappingBar(*column));
  column->addWidget(picture_, 1);
  auto* foot = new QWidget;
  QHBoxLayout* row = addRow(*foot, {kGrid, 0, kGrid / 2, 2}, kGrid);
  row->addWidget(whereabouts_, 1);
  addOccasionalButton(*row, commands_.action("otherThread"));
  accesses_ = addChooser(*row, "Access of the line",
                         "This line touches memory more than once. Choose which access is drawn.");
  for (QWidget* control : foot->findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
    control->setFont(textFont(TextSize::Small));
  // The same with and without its controls, so that the picture keeps still.
  const auto fitFoot = [foot] {
    const int height = QFontMetrics(textFont(TextSize::Small)).height() + 3 * kGrid / 4;
    for (QWidget* control : foot->findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
      control->setFixedHeight(height);
  };
  fitFoot();
  connect(&Theme::instance(), &Theme::changed, foot, fitFoot);
  column->addWidget(foot);
  addWidget(contents);
  connect(accesses_, &QComboBox::activated, this, &WarpsPane::showStep);
  connect(&debugger_, &Debugger::changed, this, &WarpsPane::refresh);
  connect(&debugger_.target(), &DebugTarget::replaced, this, [this] {
    types_.reset();
    listed_.reset();
  });
  refresh();
}

void WarpsPane::addControls(QLayout& bar) {
  for (const auto& [box, name] :
       {std::pair{launch_, "Launch"}, {block_, "Block"}, {warp_, "Warp"}}) {
    box->setAccessibleName(name + QString(" to follow"));
    box->setPrefix(name + QString(' '));
    box->setKeyboardTracking(false);
    bar.addWidget(box);
    connect(box, &QSpinBox::valueChanged, this, [this, isLaunch = box == launch_] {
      if (debugger_.view() == nullptr) return;
      const DebugPlace now = debugger_.view()->place;
      debugger_.goTo(
          isLaunch ? DebugPlace{launch_->value() - 1}
                   : DebugPlace{now.launch, block_->value(), warp_->value(), now.step, now.lane});
    });
  }
  warp_->setToolTip(
      "A warp is 32 threads of a block that run together. Its threads are called lanes.");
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
  connect(slider_, &QSlider::valueChanged, this, [this](int step) {
    if (debugger_.view() == nullptr) return;
    DebugPlace place = debugger_.view()->place;
    place.step = step;
    debugger_.goTo(place);
  });
}

void WarpsPane::addPlayer() {
  QAction* play = commands_.section("Warp", 1, this)
                      .add("playWarp", {.text = "&Play", .icon = icon("run"), .checkable = true});
  const auto isAtEnd = [this] {
    return debugger_.view() != nullptr &&
           debugger_.view()->place.step + 1 == debugger_.view()->stepCount;
  };
  player_.setInterval(700);
  player_.callOnTimeout(this, [=, this] {
    if (busy()) return;
    if (debugger_.view() == nullptr || isAtEnd()) {
      play->setChecked(false);
    } else {
      debugger_.move({DebugMove::Kind::Into});
    }
  });
  connect(play, &QAction::toggled, this, [=, this](bool playing) {
    player_.stop();
    if (!playing) return;
    player_.start();
    if (!isVisible()) workbench_.show("Warps");
    if (isAtEnd()) commands_.action("restartWarp")->trigger();
  });
}

void WarpsPane::showEvent(QShowEvent* /*event*/) { debugger_.setInSight("Warps", true); }

void WarpsPane::hideEvent(QHideEvent* /*event*/) {
  commands_.action("playWarp")->setChecked(false);
  debugger_.setInSight("Warps", false);
}

void WarpsPane::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Left || key == Qt::Key_Up) {
    commands_.action("stepBack")->trigger();
  } else if (key == Qt::Key_Right || key == Qt::Key_Down) {
    commands_.action("stepForward")->trigger();
  } else if (key == Qt::Key_Space) {
    commands_.action("playWarp")->toggle();
  } else {
    event->ignore();
  }
}

void WarpsPane::refresh() {
  const DebugView* view = debugger_.view();
  setEmpty(view == nullptr);
  if (view == nullptr) {
    const auto [sentence, command] = debugger_.obstacle();
    setPlaceholder(sentence.isEmpty()
                       ? "After a run, step through any warp here and watch it touch memory."
                       : sentence,
                   command.isEmpty() ? nullptr : commands_.action(command));
    return;
  }
  // While a move is under way, the controls show where it is going.
  if (!busy()) showPlace(*view);
  DebugPlace step = view->place;
  step.lane = 0;
  // Painting the same step again would only hold up the next.
  if (busy() && listed_ == step) return;
  if (std::exchange(listed_, step) != step) {
    accesses_->clear();
    for (const WarpAccess& access : view->accesses) {
      accesses_->addItem(QString("%1 of %2: %3")
                             .arg(accesses_->count() + 1)
                             .arg(view->accesses.size())
                             .arg(phrases::deed(access)));
      if (view->step.access && cbor::write(access) == cbor::write(*view->step.access))
        accesses_->setCurrentIndex(accesses_->count() - 1);
    }
    accesses_->setVisible(accesses_->count() > 1);
    chooseRacingAccess(*view);
  }
  showStep();
}

void WarpsPane::chooseRacingAccess(const DebugView& view) {
  const auto racer = std::ranges::find(view.race, view.place, &RacingStep::place);
  if (racer == view.race.end()) return;
  const auto own = std::ranges::find_if(view.accesses, std::bind_front(&RacingStep::makes, *racer));
  if (own != view.accesses.end())
    accesses_->setCurrentIndex(static_cast<int>(own - view.accesses.begin()));
}

void WarpsPane::showPlace(const DebugView& view) {
  const qint64 warps = (view.launch.block.volume() - 1) / kLanesInWarp + 1;
  for (const auto& [box, count, value] :
       {std::tuple{launch_, view.launchCount + 1, view.place.launch + 1},
        {block_, view.launch.grid.volume(), view.place.block},
        {warp_, warps, view.place.warp}}) {
    const QSignalBlocker quiet(box);
    box->setRange(box == launch_ ? 1 : 0, lastIndex(count));
    box->setValue(static_cast<int>(value));
  }
  launch_->setVisible(view.launchCount > 1);
  const QSignalBlocker quiet(slider_);
  slider_->setMaximum(lastIndex(view.stepCount));
  if (!slider_->isSliderDown()) slider_->setValue(lastIndex(view.place.step + 1));
}

QString WarpsPane::whereabouts(const DebugView& view) const {
  QString text = QString("Step %1 of %2 in block %3 of %4.")
                     .arg(units::count(view.place.step + 1), units::count(view.stepCount),
                          phrases::index(view.place.block, view.launch.grid), view.launch.kernel);
  const DebugTarget& target = debugger_.target();
  if (const std::optional<std::pair<QString, double>> real = target.timeOnGpu())
    text += QString(" Simulated at its small size; %1 took %2.")
                .arg(real->first, units::duration(real->second));
  return target.isCurrent() ? text : text + " The text has changed since.";
}

void WarpsPane::showStep() {
  const DebugTarget& target = debugger_.target();
  if (debugger_.view() == nullptr || target.document() == nullptr) return;
  const DebugView& view = *debugger_.view();
  if (!types_) {
    const Document& document = *target.document();
    const QByteArray text =
        target.isProgram() ? document.utf8() : document.resultText().source.text.toUtf8();
    types_.emplace(target.run() != nullptr ? target.run()->buffers : QList<BufferInfo>(),
                   SourceFile(document.name(), text));
  }
  WarpPicture::Scene scene{.step = view.step,
                           .types = *types_,
                           .sharedArrays = view.sharedArrays,
                           .block = view.launch.block,
                           .warp = view.place.warp};
  if (const int chosen = accesses_->currentIndex(); chosen >= 0 && chosen < view.accesses.size())
    scene.step.access = view.accesses[chosen];
  const QString& file = view.frames.first().at.file;
  scene.caption =
      QString("Line %1%2. %3")
          .arg(QString::number(view.step.line),
               file == target.document()->name() ? QString() : " of " + QFileInfo(file).fileName(),
               phrases::narration(scene.step));
  // The other pane has more room for it.
  if (!debugger_.isInSight("Variables"))
    std::tie(scene.remark, scene.isFault) = std::tie(view.remark, view.isFault);
  picture_->present(scene);
  whereabouts_->setText(whereabouts(view));
}

const Registration<WarpsPane> kWarpsPane(PaneInfo{
    .title = "&Warps", .order = 50, .key = "Alt+5", .tall = true});

}  // namespace kernelpad::ui
