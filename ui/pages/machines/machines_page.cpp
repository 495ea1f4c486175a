#include "ui/pages/machines/machines_page.h"

#include "core/report/phrases.h"
#include "ui/kit/controls.h"
#include "ui/pages/machines/machine_dialog.h"

namespace kernelpad::ui {
namespace {

Cell stateCellOf(const Link& link) {
  switch (link.state()) {
    case Link::State::Connected:
      return {"Connected", Colour::Good, "correct"};
    case Link::State::Connecting:
      return {"Waiting", Colour::Warning, "pause"};
    case Link::State::Failed:
      return {"Failed", Colour::Bad, "error"};
    case Link::State::Idle:
      break;
  }
  return {"Not connected", Colour::Muted, "unchecked"};
}

QString gpusOf(const MachineRoster::Entry& entry) {
  if (!entry.driver) return "–";
  QMap<QString, int> counts;
  for (const DeviceInfo& gpu : entry.driver->gpus) ++counts[gpu.name];
  QStringList models;
  for (const auto& [name, count] : counts.asKeyValueRange())
    models.append(count > 1 ? QString::number(count) + " × " + name : name);
  return models.isEmpty() ? "None" : models.join(", ");
}

QString whatToDoAbout(const MachineRoster::Entry& entry) {
  switch (entry.link.state()) {
    case Link::State::Connected:
      if (!entry.driver) return "Looking for its GPUs…";
      return entry.driver->problem
                 ? "Only its simulator is offered. " + phrases::problem(*entry.driver->problem)
                 : "Its GPUs are in the Playground's list of devices, in Devices and in the "
                   "Monitor.";
    case Link::State::Connecting:
      return "A queue may take as long as it likes, and Disconnect leaves it. If ssh wants a "
             "password, it asks in the terminal that started Kernelpad, or through SSH_ASKPASS.";
    case Link::State::Failed:
      return (entry.link.problem()->remedy + "\nConnect tries again.").trimmed();
    case Link::State::Idle:
      break;
  }
  return entry.driver ? "It was idle. The next run on it connects again."
                      : "Connect finds its GPUs.";
}

}  // namespace

MachinesPage::MachinesPage(MachineRoster& roster, const Actions& actions)
    : roster_(roster),
      actions_(actions),
      states_(new QStackedWidget),
      table_(new Table("Machines", Table::Height::FitsRows)),
      account_((new PlainLabel({}, Colour::Text, TextSize::Body, true))->asParagraph()),
      remedy_((new PlainLabel({}, Colour::Muted))->asParagraph()) {
  QHBoxLayout* bar = addBar(*this);
  for (QAction* action : {actions.addMachine, actions.connectMachine, actions.disconnectMachine})
    addButton(*bar, action);
  bar->addStretch();
  addButton(*bar, actions.editMachine);
  addButton(*bar, actions.removeMachine);

  auto* placeholder = new Placeholder;
  placeholder->present(
      "Add a machine that ssh, srun, docker or kubectl reaches, and its GPUs appear beside the "
      "local ones.",
      actions.addMachine);
  account_->setAccessibleName("State of the machine");
  QWidget* body = surface();
  auto* rows = new QVBoxLayout(body);
  rows->setContentsMargins(kGrid, 0, kGrid, kGrid);
  rows->setSpacing(kGrid);
  rows->addWidget(table_);
  rows->addWidget(separator(Qt::Horizontal));
  for (PlainLabel* label : {account_, remedy_}) {
    label->setContentsMargins(kGrid, 0, kGrid, 0);
    rows->addWidget(label);
  }
  rows->addStretch();
  states_->addWidget(placeholder);
  states_->addWidget(body);
  layout()->addWidget(states_);

  connectActions();
  connect(&roster, &MachineRoster::changed, this, &MachinesPage::listMachines);
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          &MachinesPage::presentSelected);
  connect(table_, &Table::rowEntered, actions.connectMachine, &QAction::trigger);
  connect(table_, &Table::doubleClicked, actions.editMachine, &QAction::trigger);
  listMachines();
}

void MachinesPage::connectActions() {
  connect(actions_.addMachine, &QAction::triggered, this,
          [this] { (new MachineDialog(roster_, {}, this))->open(); });
  connect(actions_.editMachine, &QAction::triggered, this, [this] {
    (new MachineDialog(roster_, {selected()->link.machine(), selected()->staysConnected}, this))
        ->open();
  });
  connect(actions_.connectMachine, &QAction::triggered, this,
          [this] { roster_.connectTo(selected()->link.machine().name); });
  connect(actions_.disconnectMachine, &QAction::triggered, this,
          [this] { roster_.disconnectFrom(selected()->link.machine().name); });
  connect(actions_.removeMachine, &QAction::triggered, this, [this] {
    const Machine machine = selected()->link.machine();
    if (ask(this, "Remove \"" + machine.name + "\"? Its command is:\n" + machine.command,
            QMessageBox::Yes | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Yes)
      roster_.remove(machine.name);
  });
  for (const QAction* action : {actions_.addMachine, actions_.editMachine, actions_.connectMachine,
                                actions_.disconnectMachine, actions_.removeMachine})
    connect(action, &QAction::triggered, actions_.showMachines, &QAction::trigger);
}

const MachineRoster::Entry* MachinesPage::selected() const {
  const std::list<MachineRoster::Entry>& entries = roster_.entries();
  if (entries.empty()) return nullptr;
  return &*std::next(entries.begin(), std::clamp<qsizetype>(table_->currentIndex().row(), 0,
                                                            std::ssize(entries) - 1));
}

void MachinesPage::listMachines() {
  const QStringList before = std::exchange(listed_, {});
  int chosen = table_->currentIndex().row();
  QList<Row> rows;
  for (const MachineRoster::Entry& entry : roster_.entries()) {
    if (!before.contains(entry.link.machine().name)) chosen = static_cast<int>(rows.size());
    listed_.append(entry.link.machine().name);
    rows.append({{.text = entry.link.machine().name, .strong = true},
                 stateCellOf(entry.link),
                 {gpusOf(entry)},
                 {entry.link.machine().command, Colour::Muted}});
  }
  table_->setContents({{"Name"},
                       {"State", Column::Kind::Text, 20 * kGrid},
                       {"GPUs"},
                       {"Command", Column::Kind::Stretch}},
                      rows);
  table_->selectRow(std::max(0, std::min(chosen, static_cast<int>(rows.size()) - 1)));
  states_->setCurrentIndex(rows.isEmpty() ? 0 : 1);
  presentSelected();
}

void MachinesPage::presentSelected() {
  const MachineRoster::Entry* entry = selected();
  for (QAction* action : {actions_.editMachine, actions_.removeMachine})
    action->setEnabled(entry != nullptr);
  const Link::State state = entry != nullptr ? entry->link.state() : Link::State::Idle;
  actions_.connectMachine->setEnabled(entry != nullptr &&
                                      (state == Link::State::Idle || state == Link::State::Failed));
  actions_.disconnectMachine->setEnabled(entry != nullptr &&
                                         (state != Link::State::Idle || entry->driver));
  if (entry == nullptr) return;
  account_->setText(entry->link.problem() ? entry->link.problem()->message
                                          : entry->link.describe());
  remedy_->setText(whatToDoAbout(*entry));
}

}  // namespace kernelpad::ui
