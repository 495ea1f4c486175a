#include "ui/shell/run_bar.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QKeyEvent>

#include "core/base/units.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/icons.h"
#include "ui/shell/trust_commands.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_diagnosis.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {

namespace {

/// An open list closes on Escape, and Qt would then give the same key to Stop.
class ListEscape : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::ShortcutOverride && QApplication::activePopupWidget() != nullptr &&
        static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape)
      event->accept();
    return false;
  }
};

}  // namespace

RunBar::RunBar(Context& context, const std::function<void()>& escape) : WindowPart(context) {
  addCommands(escape);
  addTrustCommands(context, *this);
  qApp->installEventFilter(new ListEscape(this));
  QHBoxLayout* layout = addRow(*this, {kGrid, kGrid, kGrid, kGrid}, kGrid);
  runButton_ = addButton(*layout, commands_.action("run"));
  runButton_->setProperty(kPrimaryButton, true);
  programButton_ = addButton(*layout, commands_.action("runProgram"));
  addButton(*layout, commands_.action("stop"));
  addButton(*layout, commands_.action("live"));
  verdict_->setToolTip("Show the result");
  verdict_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  verdict_->setAutoRaise(true);
  verdict_->hide();
  layout->addWidget(verdict_);
  layout->addStretch();
  offerChoices(*addChooser(*layout, "Layout", "The layout of the panes"),
               *commands_.action("layoutWrite")->actionGroup());
  devices_ = addChooser(*layout, "Device", "Where kernels run");
  // Its list is as wide as the longest name, but it must leave the bar room.
  devices_->setMinimumWidth(12 * kGrid);
  devices_->setMaximumWidth(36 * kGrid);
  targets_ = addChooser(*layout, "Target", "What kernels are compiled for");
  addSettings(*layout);

  connect(verdict_, &QToolButton::clicked, commands_.action("showResult"), &QAction::trigger);
  connect(devices_, &QComboBox::activated, this,
          [this] { chosen_.choose(devices_->currentData().toString()); });
  connect(targets_, &QComboBox::activated, this,
          [this] { chosen_.setTarget(targets_->currentData().toString()); });
  connect(&hardware_, &Hardware::devicesChanged, this, &RunBar::listChoices);
  connectAll(&context.get<CurrentCompile>(), {&CurrentCompile::outdated, &CurrentCompile::compiled},
             this, &RunBar::showChoices);
  connect(&run_, &CurrentRun::settingsChanged, this, &RunBar::showChoices);
  connect(&run_, &CurrentRun::activityChanged, this, &RunBar::showVerdict);
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated, &ShownResult::marked},
             this, &RunBar::showVerdict);
  connect(&chosenProgram_, &ChosenProgram::changed, this, &RunBar::showRunButtons);
  listChoices();
  showRunButtons();
}

void RunBar::showRunButtons() {
  const bool alone = chosenProgram_.standsAlone();
  runButton_->setHidden(alone);
  programButton_->setHidden(chosenProgram_.document() == nullptr);
  programButton_->setProperty(kPrimaryButton, alone);
  commands_.action("runProgram")->setIcon(icon("run", alone ? Colour::OnAccent : Colour::Text));
}

void RunBar::addCommands(const std::function<void()>& escape) {
  const MenuSection menu = commands_.section("Run", 1, this);
  menu.add("run",
           {.text = "&Run",
            .keys = {{"Ctrl+Return"}, {"Ctrl+Enter"}, {"F5"}},
            .icon = icon("run", Colour::OnAccent)},
           [this] {
             chosenProgram_.update();
             if (chosenProgram_.standsAlone()) {
               commands_.action("runProgram")->trigger();
               return;
             }
             run_.run();
             workbench_.show("Playground");
           });
  menu.add("runProgram",
           {.text = "Run Program",
            .keys = {{"Ctrl+R"}},
            .toolTip = "Build the whole program with nvcc, and run its main()"},
           [this] {
             if (!program_.run()) {
               workbench_.notify("This file has no main(), so it is not a whole program.");
               return;
             }
             // A presentation has no place for a program's output.
             commands_.action("present")->setChecked(false);
             workbench_.show("Program");
           });
  menu.add("runKernel",
           {.text = "Run the &Kernel Alone",
            .brief = "Run the kernel alone",
            .toolTip = "Run without main(), by //> lines that are proposed if the file has none"},
           [this] {
             run_.run();
             workbench_.show("Result");
           });
  menu.add(
      "runSustained",
      {.text = "Run Sustaine&d", .toolTip = "Run, and then keep each variant running back to back"},
      [this] {
        run_.runSustained(sustainedSeconds_);
        workbench_.show("Playground");
      });
  const auto* diagnosis = &context_.get<CurrentDiagnosis>();
  const auto busy = [=, this] {
    return run_.running() || run_.deviceBusy() || diagnosis->collecting() || program_.busy();
  };
  QAction* stop =
      menu.add("stop", {.text = "&Stop", .keys = {{"Escape"}}, .icon = icon("stop", Colour::Bad)},
               [=, this] {
                 if (busy()) {
                   run_.stop();
                 } else {
                   escape();
                 }
               });
  const auto offerStop = [=, this] { stop->setEnabled(busy() || workbench_.presenting()); };
  connect(&run_, &CurrentRun::activityChanged, this, offerStop);
  connect(diagnosis, &CurrentDiagnosis::changed, this, offerStop);
  connect(&program_, &CurrentProgram::changed, this, offerStop);
  connect(&workbench_, &Workbench::presentingChanged, this, offerStop);
  offerStop();
  QAction* live = menu.add(
      "live",
      {"&Live", {{"Ctrl+L"}}, {}, "Run after every edit that compiles", icon("live"), true});
  connect(live, &QAction::toggled, &run_, &CurrentRun::setLive);
}

void RunBar::addSettings(QBoxLayout& layout) {
  const auto setter = [this]<class Value>(Value RunSettings::* member) {
    return [this, member](int value) {
      RunSettings settings = run_.settings();
      settings.*member = static_cast<Value>(value);
      run_.setSettings(settings);
    };
  };
  const MenuSection menu = commands_.section("Run", 5, this);
  constexpr int kCold = static_cast<int>(CacheState::Cold);
  constexpr int kCupti = static_cast<int>(TimingMethod::Cupti);
  const QActionGroup* caches = menu.addChoices(
      "&Cache", {{"Cold L2", kCold}, {"Warm L2", static_cast<int>(CacheState::Warm)}}, kCold,
      setter(&RunSettings::cache));
  menu.addChoices("&Timer", {{"CUPTI", kCupti}, {"Events", static_cast<int>(TimingMethod::Events)}},
                  kCupti, setter(&RunSettings::method));
  menu.addChoices("Time L&imit", {{"2 s", 2}, {"10 s", 10}, {"1 minute", 60}, {"10 minutes", 600}},
                  10, setter(&RunSettings::timeLimitSeconds));
  menu.addChoices("Sustained Len&gth", {{"2 s", 2}, {"10 s", 10}, {"1 minute", 60}},
                  sustainedSeconds_, [this](int seconds) { sustainedSeconds_ = seconds; });

  caches_ = addChooser(layout, "Cache",
                       "Whether each timed run starts with an emptied L2 cache, or with what the "
                       "last run left in it");
  offerChoices(*caches_, *caches);
}

void RunBar::listChoices() {
  devices_->clear();
  for (const DeviceInfo& device : hardware_.devices()) {
    const auto isNeighbour = [&](const DeviceInfo& other) {
      return other.machine == device.machine && !other.simulated;
    };
    const bool numbered =
        !device.simulated && std::ranges::count_if(hardware_.devices(), isNeighbour) > 1;
    devices_->addItem(numbered ? device.id + ": " + device.title() : device.title(), device.key());
  }
  devices_->view()->setMinimumWidth(devices_->view()->sizeHintForColumn(0) + 3 * kGrid);
  if (devices_->count() == 0) devices_->addItem("Looking for GPUs…", QString());
  targets_->clear();
  targets_->addItem("Auto", QString());
  for (const QString& target : hardware_.targets()) targets_->addItem(target, target);
  showChoices();
}

void RunBar::showChoices() {
  devices_->setCurrentIndex(devices_->findData(chosen_.device().key()));
  targets_->setCurrentIndex(targets_->findData(chosen_.target()));
  caches_->setCurrentIndex(caches_->findData(static_cast<int>(run_.settings().cache)));
  caches_->setHidden(chosen_.device().simulated);
  const std::optional<Compilation>& compilation = shown_.document().compilation();
  const bool known = chosen_.target().isEmpty() && compilation && !compilation->target.isEmpty();
  const QString automatic = known ? "Auto (" + compilation->target + ')' : "Auto";
  if (targets_->itemText(0) != automatic) targets_->setItemText(0, automatic);
}

void RunBar::setVerdictShown(bool shown) {
  verdictShown_ = shown;
  showVerdict();
}

void RunBar::showVerdict() {
  const Document& document = shown_.document();
  const VariantResult* variant = shown_.variant();
  const bool failed = !run_.refusal().isEmpty() || (document.run() && document.run()->problem);
  verdict_->setVisible(verdictShown_ && (variant != nullptr || failed || run_.running()));
  if (verdict_->isHidden()) return;
  VerdictLook look{"Result is old", "unchecked", Colour::Muted};
  if (run_.running()) {
    look = {"Running…", "run", Colour::Muted};
  } else if (failed) {
    look = {"Not run", "warning", Colour::Warning};
  } else if (document.resultIsCurrent()) {
    look = lookOfRun(*variant, document.result()->unfinished(), shown_.isOverruled());
    if (variant->timing) look.word += ", " + units::duration(variant->timing->median());
  }
  verdict_->setText(look.word);
  verdict_->setIcon(icon(look.icon, look.colour));
}

}  // namespace kernelpad::ui
