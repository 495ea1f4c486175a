#include "ui/shell/run_bar.h"

#include <QAbstractItemView>
#include <QBoxLayout>

#include "core/base/units.h"
#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/icons.h"
#include "ui/state/chosen_device.h"
#include "ui/state/current_compile.h"
#include "ui/state/current_run.h"
#include "ui/state/hardware.h"
#include "ui/state/shown_result.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {

RunBar::RunBar(Context& context, const std::function<void()>& escape)
    : hardware_(context.get<Hardware>()),
      chosen_(context.get<ChosenDevice>()),
      run_(context.get<CurrentRun>()),
      shown_(context.get<ShownResult>()),
      verdict_(new QToolButton) {
  addCommands(context, escape);
  auto& commands = context.get<Commands>();
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(kGrid, kGrid, kGrid, kGrid);
  layout->setSpacing(kGrid);
  addButton(*layout, commands.action("run"))->setProperty(FlatStyle::kPrimary, true);
  addButton(*layout, commands.action("stop"));
  addButton(*layout, commands.action("live"));
  verdict_->setAccessibleName("Verdict in brief");
  verdict_->setToolTip("Show the result");
  verdict_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  verdict_->setAutoRaise(true);
  verdict_->hide();
  layout->addWidget(verdict_);
  layout->addStretch();
  addLayouts(commands, *layout);
  devices_ = addChooser(*layout, "Device", "Where kernels run");
  // Its list is as wide as the longest name, but it must leave the bar room.
  devices_->setMinimumWidth(12 * kGrid);
  devices_->setMaximumWidth(36 * kGrid);
  targets_ = addChooser(*layout, "Target", "What kernels are compiled for");
  addSettings(commands, *layout);

  connect(verdict_, &QToolButton::clicked, commands.action("showResult"), &QAction::trigger);
  connect(devices_, &QComboBox::activated, this,
          [this] { chosen_.choose(devices_->currentData().toString()); });
  connect(targets_, &QComboBox::activated, this,
          [this] { chosen_.setTarget(targets_->currentData().toString()); });
  connect(&hardware_, &Hardware::devicesChanged, this, &RunBar::listChoices);
  connectAll(&context.get<CurrentCompile>(), {&CurrentCompile::outdated, &CurrentCompile::compiled},
             this, &RunBar::showChoices);
  connect(&run_, &CurrentRun::settingsChanged, this, &RunBar::showChoices);
  connect(&run_, &CurrentRun::activityChanged, this, &RunBar::showVerdict);
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this,
             &RunBar::showVerdict);
  listChoices();
}

void RunBar::addCommands(Context& context, const std::function<void()>& escape) {
  auto* workbench = &context.get<Workbench>();
  const MenuSection menu = context.get<Commands>().section("Run", 1, this);
  menu.add("run",
           {.text = "&Run",
            .keys = {{"Ctrl+Return"}, {"Ctrl+Enter"}, {"F5"}},
            .icon = icon("run", Colour::OnAccent)},
           [this, workbench] {
             run_.run();
             workbench->show("Playground");
           });
  const auto busy = [this] { return run_.running() || run_.deviceBusy(); };
  QAction* stop =
      menu.add("stop", {.text = "&Stop", .keys = {{"Escape"}}, .icon = icon("stop", Colour::Bad)},
               [=, this] {
                 if (busy()) {
                   run_.stop();
                 } else {
                   escape();
                 }
               });
  const auto offerStop = [=] { stop->setEnabled(busy() || workbench->presenting()); };
  connect(&run_, &CurrentRun::activityChanged, this, offerStop);
  connect(workbench, &Workbench::presentingChanged, this, offerStop);
  offerStop();
  connect(
      menu.add(
          "live",
          {"&Live", {{"Ctrl+L"}}, {}, "Run after every edit that compiles", icon("live"), true}),
      &QAction::toggled, &run_, &CurrentRun::setLive);
}

void RunBar::addSettings(Commands& commands, QBoxLayout& layout) {
  const auto setter = [this]<class Value>(Value RunSettings::* member) {
    return [this, member](int value) {
      RunSettings settings = run_.settings();
      settings.*member = static_cast<Value>(value);
      run_.setSettings(settings);
    };
  };
  const MenuSection menu = commands.section("Run", 5, this);
  constexpr int kCold = static_cast<int>(CacheState::Cold);
  constexpr int kCupti = static_cast<int>(TimingMethod::Cupti);
  const QActionGroup* caches = menu.addChoices(
      "&Cache", {{"Cold L2", kCold}, {"Warm L2", static_cast<int>(CacheState::Warm)}}, kCold,
      setter(&RunSettings::cache));
  menu.addChoices("&Timer", {{"CUPTI", kCupti}, {"Events", static_cast<int>(TimingMethod::Events)}},
                  kCupti, setter(&RunSettings::method));
  menu.addChoices("Time L&imit", {{"2 s", 2}, {"10 s", 10}, {"1 minute", 60}, {"10 minutes", 600}},
                  10, setter(&RunSettings::timeLimitSeconds));

  caches_ = addChooser(layout, "Cache",
                       "Whether each timed run starts with an emptied L2 cache, or with what the "
                       "last run left in it");
  for (const QAction* cache : caches->actions()) caches_->addItem(cache->text(), cache->data());
  connect(caches_, &QComboBox::activated, this,
          [caches](int index) { caches->actions().at(index)->trigger(); });
}

void RunBar::addLayouts(Commands& commands, QBoxLayout& layout) {
  QComboBox* box = addChooser(layout, "Layout", "The layout of the panes");
  const QList<QAction*> layouts = commands.action("layoutWrite")->actionGroup()->actions();
  for (const QAction* choice : layouts) {
    connect(choice, &QAction::toggled, box, [box, index = box->count()](bool chosen) {
      if (chosen) box->setCurrentIndex(index);
    });
    box->addItem(choice->iconText());
  }
  connect(box, &QComboBox::activated, this, [layouts](int index) { layouts[index]->trigger(); });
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
    look = lookOfRun(*variant, document.result()->unfinished());
    if (variant->timing) look.word += ", " + units::duration(variant->timing->median());
  }
  verdict_->setText(look.word);
  verdict_->setIcon(icon(look.icon, look.colour));
}

}  // namespace kernelpad::ui
