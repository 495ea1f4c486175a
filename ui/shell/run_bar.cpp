#include "ui/shell/run_bar.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QToolButton>

#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

RunBar::RunBar(Session& session, const Actions& actions) : session_(session) {
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(kGrid, kGrid, kGrid, kGrid);
  layout->setSpacing(kGrid);
  addButton(*layout, actions.run)->setProperty(FlatStyle::kPrimary, true);
  addButton(*layout, actions.stop);
  addButton(*layout, actions.live);
  layout->addStretch();
  devices_ = addChooser(*layout, "Device", "Where kernels run");
  // Its list is as wide as the longest name, but it must leave the bar room.
  devices_->setMaximumWidth(36 * kGrid);
  targets_ = addChooser(*layout, "Target", "What kernels are compiled for");
  caches_ = addChooser(*layout, "Cache",
                       "Whether each timed run starts with an emptied L2 cache, or with what the "
                       "last run left in it");
  for (const QAction* cache : actions.caches->actions())
    caches_->addItem(cache->text(), cache->data());

  connect(devices_, &QComboBox::activated, this,
          [this] { session_.setDevice(devices_->currentData().toString()); });
  connect(targets_, &QComboBox::activated, this,
          [this] { session_.setTarget(targets_->currentData().toString()); });
  connect(caches_, &QComboBox::activated, this,
          [group = actions.caches](int index) { group->actions().at(index)->trigger(); });
  connect(&session, &Session::surveyed, this, &RunBar::listChoices);
  connect(&session, &Session::changed, this, &RunBar::refresh);
  listChoices();
}

void RunBar::listChoices() {
  devices_->clear();
  for (const DeviceInfo& device : session_.devices()) {
    const auto isNeighbour = [&](const DeviceInfo& other) {
      return other.machine == device.machine && !other.simulated;
    };
    const bool numbered =
        !device.simulated && std::ranges::count_if(session_.devices(), isNeighbour) > 1;
    devices_->addItem(numbered ? device.id + ": " + device.title() : device.title(), device.key());
  }
  devices_->view()->setMinimumWidth(devices_->view()->sizeHintForColumn(0) + 3 * kGrid);
  if (devices_->count() == 0) devices_->addItem("Looking for GPUs…", QString());
  targets_->clear();
  targets_->addItem("Auto", QString());
  for (const QString& target : session_.targets()) targets_->addItem(target, target);
  refresh();
}

void RunBar::refresh() {
  devices_->setCurrentIndex(devices_->findData(session_.device().key()));
  targets_->setCurrentIndex(targets_->findData(session_.target()));
  caches_->setCurrentIndex(caches_->findData(static_cast<int>(session_.settings().cache)));
  caches_->setHidden(session_.device().simulated);

  const Document* document = session_.document();
  const bool known = session_.target().isEmpty() && document != nullptr &&
                     document->compilation() && !document->compilation()->target.isEmpty();
  const QString automatic = known ? "Auto (" + document->compilation()->target + ')' : "Auto";
  if (targets_->itemText(0) != automatic) targets_->setItemText(0, automatic);
}

}  // namespace kernelpad::ui
