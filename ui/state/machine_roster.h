#pragma once

#include <QDeadlineTimer>

#include <list>

#include "core/ipc/link.h"
#include "core/jobs/device_client.h"
#include "core/report/card.h"
#include "ui/state/machine_settings.h"

namespace kernelpad::ui {

/// What the device's machine is waiting for, in a sentence; else empty.
QString waitingFor(const DeviceInfo& device);

/// The remote machines, with their links and what has been found on them.
class MachineRoster : public QObject {
  Q_OBJECT

 public:
  struct Entry {
    explicit Entry(const SavedMachine& saved)
        : link(saved.machine), staysConnected(saved.staysConnected) {}

    /// Its GPUs, or else its simulator. They stay while the link is down, since a run brings it up.
    QList<DeviceInfo> devices() const;

    Link link;
    bool staysConnected;
    /// Absent until it has answered, and after Disconnect.
    std::optional<DriverSurvey> driver;
    MonitorSurvey nvml;
    DeviceClient surveyor;
    MonitorClient reader;
    int idleMinutes = 0;
    /// It has failed, and has not been connected since.
    bool troubled = false;
    /// Its last connection was known to be no scheduler's job, and the user has not ended it.
    bool mayReconnect = false;
    /// Runs between a drop and the next try. The wait doubles with each that fails.
    QTimer reconnection;
    std::chrono::seconds backOff{};
    /// When it will have held long enough for the wait to start short again.
    QDeadlineTimer steady;
  };

  MachineRoster();

  /// Reads the saved machines, and connects those that stay connected.
  void load();
  const std::list<Entry>& entries() const { return entries_; }
  /// Why it could not be added in place of the one named `replaced`, or empty.
  QString objectionTo(const Machine& machine, const QString& replaced);
  /// Saves it, and connects.
  void add(const SavedMachine& saved);
  void remove(const QString& name);
  /// It does nothing for the empty name of this machine, or for one that is connected.
  void connectTo(const QString& name);
  void disconnectFrom(const QString& name);
  /// While the Monitor shows or records them, no machine is idle.
  void setWatched(bool watched) { watched_ = watched; }
  /// Counts a minute of idleness, and lets go of the machines that have had enough.
  void passMinute();

  QList<DeviceInfo> devices() const;
  QList<Card> cards() const;
  QStringList connectedNames() const;

  /// Whether its link has dropped, and is being brought up again with no word from the user.
  bool reconnects(const QString& name) const;

  static constexpr int kMostIdleMinutes = 5;

 signals:
  /// A machine has been added or removed, or its link or its GPUs have changed.
  void linksChanged();
  void devicesChanged();
  /// A sentence for the status bar.
  void notice(const QString& text);

 private:
  Entry* find(const QString& name);
  Entry& enrol(const SavedMachine& saved);
  void survey(Entry& entry);
  void planReconnection(Entry& entry) const;

  /// By name. A list, since callbacks refer to its entries.
  std::list<Entry> entries_;
  QTimer minutes_;
  bool watched_ = false;
};

}  // namespace kernelpad::ui
