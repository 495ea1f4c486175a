#pragma once

#include <QStackedWidget>

#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/kit/workbench.h"
#include "ui/state/machine_roster.h"

namespace kernelpad::ui {

/// The remote machines and their states, with the commands that add and connect them.
class MachinesPage : public QWidget {
 public:
  explicit MachinesPage(Context& context);

 private:
  /// Null if there is no machine.
  const MachineRoster::Entry* selected() const;
  void addCommands(Workbench& workbench);
  void listMachines();
  void presentSelected();

  MachineRoster& roster_;
  Commands& commands_;
  QStackedWidget* states_;
  Table* table_;
  PlainLabel* account_;
  PlainLabel* remedy_;
  /// The names in the table, so that a new one can be selected.
  QStringList listed_;
};

}  // namespace kernelpad::ui
