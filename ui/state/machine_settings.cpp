#include "ui/state/machine_settings.h"

#include <QSettings>

#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {
namespace {

/// A name may have a slash, which a key may not.
QString groupOfMachine(const QString& name) { return "machines/" + name.toUtf8().toHex(); }

}  // namespace

QList<SavedMachine> savedMachines() {
  QSettings settings;
  settings.beginGroup("machines");
  QList<SavedMachine> machines;
  for (const QString& group : settings.childGroups()) {
    const QString name = QByteArray::fromHex(group.toLatin1());
    if (name.isEmpty()) continue;
    machines.append({{name, settings.value(group + "/command").toString()},
                     settings.value(group + "/staysConnected").toBool()});
  }
  return machines;
}

void saveMachine(const SavedMachine& saved) {
  const QString group = groupOfMachine(saved.machine.name);
  changeSettings([&](QSettings& settings) {
    settings.setValue(group + "/command", saved.machine.command);
    settings.setValue(group + "/staysConnected", saved.staysConnected);
  });
}

void forgetMachine(const QString& name) { removeSetting(groupOfMachine(name)); }

}  // namespace kernelpad::ui
