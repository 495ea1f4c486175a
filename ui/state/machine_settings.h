#pragma once

#include "core/ipc/launcher.h"

/// The user's machines, kept between starts. Each has keys of its own, so two windows can each add
/// one.
namespace kernelpad::ui {

struct SavedMachine {
  Machine machine;
  /// It is connected at the start, and is not let go of when it is idle.
  bool staysConnected = true;
};

/// In the order of their names.
QList<SavedMachine> savedMachines();
void saveMachine(const SavedMachine& saved);
void forgetMachine(const QString& name);

}  // namespace kernelpad::ui
