#pragma once

#include <QDialog>

#include "ui/state/machine_roster.h"

namespace kernelpad::ui {

/// Adds a machine to the roster, in place of `replaced` if that has a name. It deletes itself.
class MachineDialog : public QDialog {
 public:
  MachineDialog(MachineRoster& roster, const SavedMachine& replaced, QWidget* parent);
};

}  // namespace kernelpad::ui
