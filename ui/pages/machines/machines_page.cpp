#include "core/report/phrases.h"
#include "ui/kit/controls.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/table.h"
#include "ui/kit/window_part.h"
#include "ui/pages/machines/machine_dialog.h"
#include "ui/state/machine_roster.h"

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

/// The remote machines and their states, with the commands that add and connect them.
class MachinesPage : public QWidget, private WindowPart {
 public:
  explicit MachinesPage(Context& context) : WindowPart(context) {
    addCommands();
    QHBoxLayout* bar = addBar(*this);
    for (const char* id : {"addMachine", "connectMachine", "disconnectMachine"})
      addButton(*bar, commands_.action(id));
    bar->addStretch();
    addButton(*bar, commands_.action("editMachine"));
    addButton(*bar, commands_.action("removeMachine"));

    states_->setPlaceholder(
        "Add a machine that ssh, srun, docker or kubectl reaches, and its GPUs appear beside the "
        "local ones.",
        commands_.action("addMachine"));
    QWidget* body = surface();
    QVBoxLayout* rows = addColumn(*body, {kGrid, 0, kGrid, kGrid}, kGrid);
    addWidgets(*rows, {table_, separator(Qt::Horizontal)});
    for (PlainLabel* label : {account_, remedy_}) {
      label->setContentsMargins(kGrid, 0, kGrid, 0);
      rows->addWidget(label);
    }
    rows->addStretch();
    states_->addWidget(body);
    layout()->addWidget(states_);

    connect(&roster_, &MachineRoster::linksChanged, this, &MachinesPage::listMachines);
    connect(table_, &Table::currentRowChanged, this, &MachinesPage::presentSelected);
    connect(table_, &Table::rowEntered, commands_.action("connectMachine"), &QAction::trigger);
    connect(table_, &Table::doubleClicked, commands_.action("editMachine"), &QAction::trigger);
    listMachines();
  }

 private:
  void addCommands() {
    const auto add = [&](const QString& id, const Command& command, const auto& carryOut) {
      commands_.section("GPU", 4, this).add(id, command, [this, carryOut] {
        workbench_.show("Machines");
        carryOut();
      });
    };
    add("addMachine", {"&Add a Machine…", {}, "Add a machine…", "Use GPUs that are somewhere else"},
        [this] { (new MachineDialog(roster_, {}, this))->open(); });
    add("connectMachine",
        {"Co&nnect the Selected Machine", {}, "Connect", "Run its command, and find its GPUs"},
        [this] { roster_.connectTo(selected()->link.machine().name); });
    add("disconnectMachine",
        {"&Disconnect the Selected Machine",
         {},
         "Disconnect",
         "End its command, or leave its queue"},
        [this] { roster_.disconnectFrom(selected()->link.machine().name); });
    add("editMachine",
        {"Ed&it the Selected Machine…", {}, "Edit…", "Change its name or its command"}, [this] {
          (new MachineDialog(roster_, {selected()->link.machine(), selected()->staysConnected},
                             this))
              ->open();
        });
    add("removeMachine", {"Remo&ve the Selected Machine", {}, "Remove", "Take it off the list"},
        [this] {
          const Machine machine = selected()->link.machine();
          if (ask(this, "Remove \"" + machine.name + "\"? Its command is:\n" + machine.command,
                  QMessageBox::Yes | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Yes)
            roster_.remove(machine.name);
        });
  }

  /// Null if there is no machine.
  const MachineRoster::Entry* selected() const {
    const std::list<MachineRoster::Entry>& entries = roster_.entries();
    if (entries.empty()) return nullptr;
    return &*std::next(entries.begin(), std::clamp<qsizetype>(table_->currentIndex().row(), 0,
                                                              std::ssize(entries) - 1));
  }

  void listMachines() {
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
    table_->setContents(
        {{"Name"}, {"State", Column::Text, 20 * kGrid}, {"GPUs"}, {"Command", Column::Stretch}},
        rows);
    table_->selectRow(std::max(0, std::min(chosen, static_cast<int>(rows.size()) - 1)));
    states_->setEmpty(rows.isEmpty());
    presentSelected();
  }

  void presentSelected() {
    const MachineRoster::Entry* entry = selected();
    for (const char* id : {"editMachine", "removeMachine"})
      commands_.action(id)->setEnabled(entry != nullptr);
    const Link::State state = entry != nullptr ? entry->link.state() : Link::State::Idle;
    commands_.action("connectMachine")
        ->setEnabled(entry != nullptr &&
                     (state == Link::State::Idle || state == Link::State::Failed));
    commands_.action("disconnectMachine")
        ->setEnabled(entry != nullptr && (state != Link::State::Idle || entry->driver));
    if (entry == nullptr) return;
    account_->setText(entry->link.problem() ? entry->link.problem()->message
                                            : entry->link.describe());
    remedy_->setText(whatToDoAbout(*entry));
  }

  MachineRoster& roster_ = context_.get<MachineRoster>();
  PlaceholderStack* states_ = new PlaceholderStack;
  Table* table_ = new Table("Machines", Table::Height::FitsRows);
  PlainLabel* account_ =
      named("State of the machine", paragraph(Colour::Text, TextSize::Body, true));
  PlainLabel* remedy_ = paragraph(Colour::Muted);
  /// The names in the table, so that a new one can be selected.
  QStringList listed_;
};

const Registration<MachinesPage> kMachinesPage(PageInfo{"Mac&hines", 50, "Ctrl+6", "machines"});

}  // namespace
}  // namespace kernelpad::ui
