#include "ui/state/machine_roster.h"

#include "core/hardware/device_choice.h"
#include "core/hardware/sim_info.h"
#include "core/report/phrases.h"

namespace kernelpad::ui {

QString waitingFor(const DeviceInfo& device) {
  const Link* link = Link::named(device.machine);
  return link != nullptr && link->state() == Link::State::Connecting ? link->describe() : QString();
}

QList<DeviceInfo> MachineRoster::Entry::devices() const {
  if (!driver) return {};
  return driver->gpus.isEmpty() ? QList{*chooseDevice(*driver, simulatorInfo().id)} : driver->gpus;
}

MachineRoster::MachineRoster() {
  minutes_.setInterval(std::chrono::minutes(1));
  minutes_.callOnTimeout(this, &MachineRoster::passMinute);
}

void MachineRoster::load() {
  for (const SavedMachine& saved : savedMachines()) {
    if (Link::named(saved.machine.name) != nullptr) continue;
    Entry& entry = enrol(saved);
    if (saved.staysConnected) entry.link.open();
  }
  emit linksChanged();
}

MachineRoster::Entry* MachineRoster::find(const QString& name) {
  const auto found = std::ranges::find(
      entries_, name, [](const Entry& entry) { return entry.link.machine().name; });
  return found != entries_.end() ? &*found : nullptr;
}

MachineRoster::Entry& MachineRoster::enrol(const SavedMachine& saved) {
  Entry& entry = entries_.emplace_back(saved);
  entries_.sort([](const Entry& first, const Entry& second) {
    return first.link.machine().name < second.link.machine().name;
  });
  entry.reader.moveTo(saved.machine.name);
  entry.reconnection.setSingleShot(true);
  entry.reconnection.callOnTimeout(&entry.link, &Link::open);
  connect(&entry.link, &Link::changed, this, [this, &entry] {
    entry.idleMinutes = 0;
    planReconnection(entry);
    // A scheduler may have handed out other GPUs this time.
    const Link::State state = entry.link.state();
    if (state == Link::State::Connected) survey(entry);
    if (entry.driver) emit devicesChanged();
    // The last notice must not go on saying that it has failed.
    const bool retrying = entry.troubled && entry.mayReconnect && state != Link::State::Connected;
    if ((state == Link::State::Failed || entry.troubled) && !retrying)
      emit notice(entry.link.problem() ? entry.link.problem()->message : entry.link.describe());
    if (state != Link::State::Connecting) entry.troubled = state == Link::State::Failed;
    emit linksChanged();
  });
  minutes_.start();
  return entry;
}

void MachineRoster::planReconnection(Entry& entry) const {
  using namespace std::chrono_literals;
  const Link::State state = entry.link.state();
  entry.reconnection.stop();
  if (state == Link::State::Connecting || state == Link::State::Connected) return;
  if (state == Link::State::Idle || entry.link.loginWasRefused() ||
      !(entry.staysConnected || watched_))
    entry.mayReconnect = false;
  if (!entry.mayReconnect) return;
  // One that drops as soon as it is made must not be tried every second.
  if (entry.steady.hasExpired()) entry.backOff = 0s;
  entry.backOff = std::clamp(2 * entry.backOff, 1s, 60s);
  entry.steady.setRemainingTime(entry.backOff + 30s);
  entry.reconnection.start(entry.backOff);
}

bool MachineRoster::reconnects(const QString& name) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return entry.link.machine().name == name && entry.troubled && entry.mayReconnect;
  });
}

void MachineRoster::survey(Entry& entry) {
  entry.surveyor.survey(entry.link.machine().name, false,
                        [this, &entry](const DriverSurvey& driver) {
                          entry.surveyor.stop();
                          if (driver.unreachable) {
                            if (entry.link.state() == Link::State::Connected)
                              emit notice(driver.problem->message);
                            return;
                          }
                          entry.driver = driver;
                          emit devicesChanged();
                          emit linksChanged();
                        });
  entry.reader.survey([this, &entry](const MonitorSurvey& nvml) {
    entry.reader.stop();
    // Only an answer from there shows that a script has not queued a job.
    if (entry.link.state() == Link::State::Connected)
      entry.mayReconnect = nvml.outsideJobs && !mayQueueAJob(entry.link.machine().command);
    entry.nvml = nvml;
    if (entry.driver) emit devicesChanged();
  });
}

QString MachineRoster::objectionTo(const Machine& machine, const QString& replaced) {
  if (const Result<QStringList> words = wordsOfCommand(machine.command); !words)
    return phrases::problem(words.error());
  if (machine.name.isEmpty()) return "It needs a name.";
  const bool taken = machine.name != replaced && find(machine.name) != nullptr;
  return taken ? "Another machine has this name." : QString();
}

void MachineRoster::add(const SavedMachine& saved) {
  saveMachine(saved);
  enrol(saved).link.open();
}

void MachineRoster::remove(const QString& name) {
  const Entry* entry = find(name);
  if (entry == nullptr) return;
  disconnectFrom(name);
  forgetMachine(name);
  entries_.remove_if([entry](const Entry& each) { return &each == entry; });
  emit linksChanged();
}

void MachineRoster::connectTo(const QString& name) {
  if (Entry* entry = find(name)) entry->link.open();
}

void MachineRoster::disconnectFrom(const QString& name) {
  Entry* entry = find(name);
  if (entry == nullptr) return;
  entry->surveyor.stop();
  entry->reader.stop();
  entry->driver.reset();
  emit devicesChanged();
  entry->link.close();
  emit linksChanged();
}

void MachineRoster::passMinute() {
  for (Entry& entry : entries_) {
    const bool idle = entry.link.state() == Link::State::Connected && !entry.staysConnected &&
                      !watched_ && !entry.link.inUse();
    entry.idleMinutes = idle ? entry.idleMinutes + 1 : 0;
    if (entry.idleMinutes >= kMostIdleMinutes) entry.link.close();
  }
}

QList<DeviceInfo> MachineRoster::devices() const {
  QList<DeviceInfo> all;
  for (const Entry& entry : entries_) all += entry.devices();
  return all;
}

QList<Card> MachineRoster::cards() const {
  QList<Card> all;
  for (const Entry& entry : entries_) {
    if (entry.driver) all += cardsOf(entry.driver->gpus, entry.nvml, entry.link.machine().name);
  }
  return all;
}

QStringList MachineRoster::connectedNames() const {
  QStringList names;
  for (const Entry& entry : entries_) {
    if (entry.link.state() == Link::State::Connected) names.append(entry.link.machine().name);
  }
  return names;
}

}  // namespace kernelpad::ui
