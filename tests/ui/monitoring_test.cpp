#include <QCheckBox>
#include <QDBusConnection>
#include <QLineEdit>
#include <QStatusBar>

#include "tests/support/gpu_users.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/pages/monitor/timeline.h"
#include "ui/state/machine_roster.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::test {

/// A desktop's service, on a bus that the test starts.
class NotificationService : public QObject {
  Q_OBJECT
  Q_CLASSINFO("D-Bus Interface", "org.freedesktop.Notifications")

 public:
  QStringList shown;

 public slots:
  QStringList GetCapabilities() { return {"body", "body-markup"}; }
  uint Notify(const QString& /*program*/, uint /*replaced*/, const QString& /*icon*/,
              const QString& title, const QString& body, const QStringList& /*actions*/,
              const QVariantMap& /*hints*/, int /*milliseconds*/) {
    shown << title + ": " + body;
    return 1;
  }
};

/// The Monitor's processes, alerts, spans and links, with stand-in GPUs.
class MonitoringTest : public QObject {
  Q_OBJECT

  static QStringList column(const WindowDriver& driver, int number) {
    QStringList cells;
    for (const QString& row : driver.rows("Processes")) cells << row.section('|', number, number);
    return cells;
  }

  static QString idOf(const GpuUser& user) { return QString::number(user.processId()); }

 private slots:
  void cleanup() {
    QSettings().remove("alerts");
    for (const ui::SavedMachine& saved : ui::savedMachines()) ui::forgetMachine(saved.machine.name);
  }

  void listsFiltersAndEndsTheChosenProcessWhereverItsRowGoes() {
    const ScriptedGpus gpus("nvlink");
    GpuUser training("read -t 600", {"train.py", "--name=<b>x</b>"}, {"SLURM_JOB_ID=812"});
    const GpuUser notebook("read -t 600", {"jupyter"});
    gpus.list(training.on(1, 9000, 97) + notebook.on(0, 700, 0) + "0 5000001 100 0\n");
    WindowDriver driver;
    driver.window.resize(1366, 704);
    driver.press(Qt::Key_2, Qt::ControlModifier);
    QTRY_COMPARE(column(driver, 1), (QStringList{idOf(training), idOf(notebook), "5000001"}));
    VERIFY_CONTAINS(driver.rows("Processes")[0], "|8.79 GiB|97 %|");
    VERIFY_CONTAINS(driver.rows("Processes")[0], "|job 812");
    VERIFY_CONTAINS(driver.rows("GPUs")[0], " 700 MiB, (not visible) 100 MiB");
    auto& filter = driver.named<QLineEdit>("Filter the processes");
    filter.setText("JUPYTER gpu:0");
    QCOMPARE(column(driver, 1), QStringList{idOf(notebook)});
    filter.setText("gpu:0,1 not visible");
    QCOMPARE(column(driver, 1), QStringList{"5000001"});
    filter.clear();
    driver.named<QCheckBox>("Only my processes").setChecked(true);
    VERIFY_CONTAINS(driver.label("Processes and host"), "2 of 3 processes");
    driver.named<QCheckBox>("Only my processes").setChecked(false);

    driver.table("Processes").selectRow(2);
    QVERIFY(!driver.command("endProcess").isEnabled());
    driver.table("Processes").selectRow(0);
    QTRY_COMPARE(driver.table("GPUs").currentIndex().row(), 1);
    QTRY_VERIFY(driver.label("Its command").contains("--name=<b>x</b>"));
    gpus.list(training.on(1, 50, 97) + notebook.on(0, 700, 0));
    QTRY_COMPARE_WITH_TIMEOUT(column(driver, 1), (QStringList{idOf(notebook), idOf(training)}),
                              20'000);
    QCOMPARE(driver.table("Processes").currentIndex().row(), 1);
    driver.takePicture("monitor-processes");

    driver.answerNextQuestion(QMessageBox::Cancel);
    driver.command("killProcess").trigger();
    VERIFY_CONTAINS(driver.asked, "Kill bash (" + idOf(training) + ")?");
    driver.answerNextQuestion(QMessageBox::Yes);
    driver.command("endProcess").trigger();
    QTRY_COMPARE(training.state(), QProcess::NotRunning);
    QCOMPARE(training.exitCode(), SIGTERM);
    QVERIFY(isAlive(notebook.processId()));
    gpus.list(notebook.on(0, 700, 0));
    QTRY_VERIFY_WITH_TIMEOUT(driver.label("Chosen process").endsWith("has left this GPU"), 20'000);
    QVERIFY(!driver.command("endProcess").isEnabled());
  }

  void onlyAChosenAlertReachesTheDesktopAlsoWhileTheWindowIsHidden() {
    const QString address = qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS");
    QProcess bus;
    const auto endBus = qScopeGuard([&] {
      QDBusConnection::disconnectFromBus("desktop");
      bus.terminate();
      bus.waitForFinished();
    });
    bus.start("dbus-daemon", {"--session", "--nofork", "--print-address", "--address=" + address});
    QVERIFY(bus.waitForReadyRead());
    NotificationService desktop;
    QDBusConnection connection = QDBusConnection::connectToBus(address, "desktop");
    QVERIFY(connection.registerService("org.freedesktop.Notifications"));
    QVERIFY(connection.registerObject("/org/freedesktop/Notifications", &desktop,
                                      QDBusConnection::ExportAllSlots));

    const ScriptedGpus gpus("xid");
    const StandIns none({}, {"nvml"});
    const ScopedVariable one("FAKE_GPUS", "1");
    WindowDriver driver;
    driver.state<ui::MachineRoster>().add({{"<i>lab", "env"}});
    driver.command("alerts/memoryFull").trigger();
    driver.window.hide();
    gpus.play("xid");
    gpus.list("0 5000001 15800 9");
    QTRY_VERIFY_WITH_TIMEOUT(
        desktop.shown.join(' ').contains("GPU 0 on &lt;i&gt;lab has 84.0 MiB left"), 30'000);
    QCOMPARE(desktop.shown.filter("GPU memory is nearly full: "), desktop.shown);
    QVERIFY(QSettings().value("alerts/memoryFull").toBool());
    driver.command("alerts/memoryFull").trigger();
    QCOMPARE(driver.state<ui::MonitorFeed>().processId(), 0);
  }

  void withNoDesktopServiceTheStatusBarTells() {
    const ScriptedGpus gpus;
    WindowDriver driver;
    driver.command("alerts/xid").trigger();
    gpus.play("xid");
    QTRY_VERIFY_WITH_TIMEOUT(
        driver.window.statusBar()->currentMessage().contains("GPU 1 reported Xid 31"), 20'000);
  }

  void theCompactWindowStaysOnTopAndGoesWithTheMainOne() {
    const ScriptedGpus gpus;
    gpus.list("1 5000001 1024 9");
    WindowDriver driver;
    driver.command("compactMonitor").trigger();
    const QWidgetList windows = QApplication::topLevelWidgets();
    QWidget* compact = *std::ranges::find(windows, "Compact monitor", &QWidget::accessibleName);
    QVERIFY(compact->isVisible() && compact->windowFlags().testFlag(Qt::WindowStaysOnTopHint));
    const QAbstractItemModel& rows = *compact->findChild<ui::Table*>()->model();
    QTRY_VERIFY_WITH_TIMEOUT(rows.index(1, 5).data().toString().contains("1.00 GiB"), 20'000);
    QVERIFY(driver.window.close());
    QVERIFY(!compact->isVisible());
  }

  void aRecordingFillsTheTimelineAndASpanHasItsEnergy() {
    const Folder folder;
    QByteArray lines = "format,time,interval_ms,gpu,power_w\n";
    for (int second = 0; second <= 30; ++second)
      lines += QString::asprintf("1,2030-01-31T12:00:%02d.000Z,1000,0,%d\n", second,
                                 second < 28 ? 100 : 400)
                   .toUtf8();
    const StandIns none({}, {});
    WindowDriver driver;
    WindowDriver::chooseNextFile(folder.put("a.csv", lines));
    driver.command("openRecording").trigger();
    QTRY_COMPARE(driver.named<QComboBox>("Time span").currentText(), "Whole recording");
    auto& charts = driver.named<ui::Timeline>("Charts");
    QCOMPARE(charts.plot().across.valueAt(1) - charts.plot().across.valueAt(0), 30'000);
    charts.setFocus();
    driver.press(Qt::Key_Space);
    for (int step = 0; step < 11; ++step) driver.press(Qt::Key_Left);
    driver.press(Qt::Key_Space);
    QCOMPARE(driver.rows("Figures of the span"), QStringList{"Power|250 W|400 W"});
    VERIFY_CONTAINS(driver.label("Energy of the span"), "1.40 kJ");
    driver.takePicture("monitor-span");

    charts.repaint();
    const QRect area = charts.plot().area.toRect();
    QTest::mousePress(&charts, Qt::LeftButton, Qt::ShiftModifier, {area.left() + 1, 60});
    QTest::mouseMove(&charts, {area.center().x(), 60});
    QTest::mouseRelease(&charts, Qt::LeftButton);
    QCOMPARE(driver.rows("Figures of the span"), QStringList{"Power|100 W|100 W"});
    driver.command("closeRecording").trigger();
    QVERIFY(!charts.selection());
  }

  void aDroppedLinkComesBackButNoJobIsQueued() {
    const StandIns libraries;
    const Folder folder;
    ui::MachineRoster roster;
    ui::MonitorFeed feed(roster);
    feed.setReading(ui::MonitorFeed::Reader::Page, true);
    const QString login =
        folder.put("login", R"([ -e "$0.shut" ] && echo Permission denied && exit 1; exec "$@")");
    // A link that is back before the next sample loses no reading, so this one is held down.
    const QString cable =
        folder.put("cable", R"(while [ -e "$0.cut" ]; do sleep 0.05; done; exec "$@")");
    const QMap<QString, QString> machines{{"plain", "sh " + cable},
                                          {"named", "env WAY=srun"},
                                          {"hidden", "env SLURM_JOB_ID=7"},
                                          {"shut", "sh " + login}};
    for (const auto& [name, command] : machines.asKeyValueRange()) roster.add({{name, command}});
    QVERIFY(WindowDriver::waitFor([&] {
      return feed.history().gpus().size() == 10 &&
             std::ranges::none_of(roster.entries(),
                                  [](const auto& entry) { return entry.nvml.gpus.isEmpty(); });
    }));
    const auto plain = [&]() -> const GpuHistory& {
      return *std::ranges::find(feed.history().gpus(), "plain",
                                [](const GpuHistory& gpu) { return gpu.latest().machine; });
    };
    QVERIFY(WindowDriver::waitFor([&] { return plain().latest().hasReadings(); }));

    folder.put("login.shut", {});
    const QString cut = folder.put("cable.cut", {});
    for (const QString& name : machines.keys()) killProcess(Link::named(name)->processId());
    QVERIFY(WindowDriver::waitFor([&] {
      return !plain().latest().hasReadings() && Link::named("shut")->loginWasRefused() &&
             Link::named("plain")->state() == Link::State::Connecting;
    }));

    QVERIFY(QFile::remove(cut));
    QVERIFY(WindowDriver::waitFor([&] { return plain().latest().hasReadings(); }));
    QCOMPARE(roster.connectedNames(), QStringList{"plain"});
    for (const char* name : {"named", "hidden", "shut"})
      QVERIFY2(!roster.reconnects(name) && Link::named(name)->state() == Link::State::Failed, name);
    QVERIFY(plain().summaryOf(feed.history().span())->breaks(Metric::Power));
  }
};

KERNELPAD_SUITE(MonitoringTest)

}  // namespace kernelpad::test

#include "monitoring_test.moc"
