#include "ui/pages/monitor/alert_commands.h"

#include <QApplication>
#include <QMainWindow>

#include "core/report/process_text.h"
#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {

AlertCommands::AlertCommands(Context& context) : WindowPart(context) {
  commands_.section("GPU", 3, this).addMenu("Alerts", "Tell Me &When");
  using enum Alert::Kind;
  for (const auto& [kind, key, text] :
       {std::tuple{GpuFree, "gpuFree", "A GPU Has Become &Free"},
        {ProcessEnded, "processEnded", "A Process Has &Ended"},
        {ProcessIdle, "processIdle", "A Process Is &Idle, and Holds Memory"},
        {MemoryFull, "memoryFull", "&Memory Is Nearly Full"},
        {Throttled, "throttled", "A GPU Is &Throttled"},
        {Xid, "xid", "The Driver Reports an &Xid Error"}}) {
    kinds_[kind] = addChoice(1, key, text);
    connect(kinds_[kind], &QAction::triggered, this, [this, chosen = kind] {
      if (watch_) watch_->repeat(chosen);
    });
  }
  onlyOwn_ = addChoice(2, "onlyOwn", "&Only of My Own Processes");
  connect(onlyOwn_, &QAction::triggered, this, [this](bool only) {
    if (watch_ && !only) watch_->repeat(ProcessIdle);
  });
  connect(&feed_, &MonitorFeed::sampled, this, &AlertCommands::take);
  connect(&desktop_, &DesktopNotifier::failed, this,
          [this](const QString& title, const QString& body) {
            QApplication::alert(&context_.window());
            if (showElsewhere) showElsewhere(title, body);
          });
  follow();
}

QAction* AlertCommands::addChoice(int section, const QString& key, const QString& text) {
  const QString setting = "alerts/" + key;
  QAction* action =
      commands_.section("Alerts", section, this).add(setting, {.text = text, .checkable = true});
  action->setChecked(QSettings().value(setting).toBool());
  connect(action, &QAction::triggered, this, [this, setting](bool chosen) {
    storeSetting(setting, chosen);
    follow();
  });
  return action;
}

void AlertCommands::follow() {
  const bool any = std::ranges::any_of(std::as_const(kinds_), &QAction::isChecked);
  if (any != watch_.has_value()) watch_ = any ? std::optional(AlertWatch()) : std::nullopt;
  feed_.setReading(MonitorFeed::Reader::Alerts, any);
}

void AlertCommands::take(const MachineSample& sample) {
  if (!watch_) return;
  QList<Alert> alerts = watch_->take(sample);
  alerts.removeIf([this](const Alert& alert) {
    // One that cannot be seen may be the user's own.
    const bool others = alert.process && alert.process->facts && !alert.process->facts->own;
    return !kinds_[alert.kind]->isChecked() || (others && onlyOwn_->isChecked());
  });
  for (const phrases::Notice& notice : phrases::notices(alerts)) {
    workbench_.notify(notice.body.section('\n', 0, 0) +
                      (notice.body.contains('\n') ? " And more." : ""));
    desktop_.show(notice.title, notice.body);
  }
}

}  // namespace kernelpad::ui
