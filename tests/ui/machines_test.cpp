#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QMenu>
#include <QStatusBar>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/state/machine_roster.h"

namespace kernelpad::test {

/// Remote machines in the window. `env` stands in for ssh.
class MachinesTest : public QObject {
  Q_OBJECT

  /// By keyboard, from wherever the window is.
  static void add(WindowDriver& driver, const QString& name, const QString& command) {
    driver.command("addMachine").trigger();
    auto& field = driver.named<QLineEdit>("Machine's name");
    QTest::keyClicks(&field, name);
    QTest::keyClicks(&driver.named<QLineEdit>("Machine's command"), command);
    driver.takePicture("machine-dialog");
    QTest::keyClick(&field, Qt::Key_Return);
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }

  static bool reaches(const QString& name, Link::State state) {
    return WindowDriver::waitFor([&] { return Link::named(name)->state() == state; });
  }

  static bool offers(WindowDriver& driver, const QString& device) {
    return WindowDriver::waitFor(
        [&] { return driver.named<QComboBox>("Device").findText(device) >= 0; });
  }

 private slots:
  void cleanup() {
    for (const ui::SavedMachine& saved : ui::savedMachines()) ui::forgetMachine(saved.machine.name);
  }

  void remoteGpusAppearEverywhereAndAfterARestart() {
    const StandIns none({}, {"/none"});
    const QString fakes = QCoreApplication::applicationDirPath() + "/../fakes/";
    {
      WindowDriver driver;
      add(driver, "lab/7",
          "env SLURM_JOB_ID=7 'KERNELPAD_DRIVER_PATH=" + fakes + "nvml:" + fakes + "driver'");
      QVERIFY(offers(driver, "1: Stand-in <b>GPU</b> on lab/7"));
      VERIFY_CONTAINS(driver.rows("Machines").value(0),
                      "lab/7|Connected|2 × Stand-in <b>GPU</b>|env");
      QCOMPARE(driver.device().key(), "0@lab/7");
      QVERIFY(driver.waitUntilIdle());
      QCOMPARE(driver.document().compilation()->target, "sm_90");

      driver.press(Qt::Key_3, Qt::ControlModifier);
      VERIFY_CONTAINS(driver.named<QComboBox>("Described device").currentText(), "0: Stand-in");
      driver.choose("Described device", "1: Stand-in <b>GPU</b> on lab/7");
      QVERIFY(driver.rows("Properties").size() > 100);
      driver.press(Qt::Key_2, Qt::ControlModifier);
      QTRY_COMPARE(driver.rows("GPUs").size(), 2);
      VERIFY_CONTAINS(driver.rows("GPUs")[0], "on lab/7||41 %");
      QVERIFY(!driver.visibleText().contains("was not found"));
      driver.takePicture("remote-monitor");

      killProcess(Link::named("lab/7")->processId());
      QTRY_VERIFY(driver.rows("GPUs")[0].contains("||–|–|") &&
                  driver.rows("GPUs")[0].contains("not connected"));
      QTRY_COMPARE(driver.label("Source of the readings"), "Not connected: lab/7");
      driver.takePicture("remote-monitor-dropped");
      driver.press(Qt::Key_3, Qt::ControlModifier);
      VERIFY_CONTAINS(driver.visibleText(), "This is how it was last seen");
      driver.press(Qt::Key_2, Qt::ControlModifier);
      driver.command("reconnectMachines").trigger();
      QTRY_COMPARE(driver.label("Source of the readings"), "Live");
      QCOMPARE(driver.window.statusBar()->currentMessage(), "Connected to \"lab/7\".");

      driver.choose("Device", "Simulator");
      const auto& strip = driver.named<QAbstractButton>("GPU readings");
      QTRY_VERIFY(strip.accessibleDescription().contains(" on lab/7:  41 %"));
      driver.takePicture("remote-strip");
      driver.choose("Device", "1: Stand-in");
      QVERIFY(driver.window.close());
    }
    WindowDriver restarted({}, WindowDriver::Past::Recover);
    QVERIFY(offers(restarted, "0: Stand-in <b>GPU</b> on lab/7"));
    QCOMPARE(restarted.device().key(), "1@lab/7");
    restarted.answerNextQuestion(QMessageBox::Cancel);
    restarted.command("removeMachine").trigger();
    QCOMPARE(ui::savedMachines().size(), 1);
    restarted.answerNextQuestion(QMessageBox::Yes);
    restarted.command("removeMachine").trigger();
    QCOMPARE(restarted.device().key(), "sim");
    QVERIFY(ui::savedMachines().isEmpty());
  }

  void refusesABadCommandAndKeepsWhatWasTyped() {
    WindowDriver driver;
    add(driver, "lab7", "ssh lab7 | tee log");
    VERIFY_CONTAINS(driver.label("Objection"), "no shell runs it");
    QCOMPARE(driver.named<QLineEdit>("Machine's command").text(), "ssh lab7 | tee log");
    QVERIFY(ui::savedMachines().isEmpty());
  }

  void showsAQueueAndAFailure() {
    WindowDriver driver;
    add(driver, "old", "sh -c 'echo kernelpad worker 0.0.1; cat'");
    QVERIFY(reaches("old", Link::State::Failed));
    VERIFY_CONTAINS(driver.label("State of the machine"), "it has kpad 0.0.1");
    add(driver, "cluster", "sh -c 'echo srun: job 7 queued >&2; exec sleep 60' srun");
    QTRY_VERIFY(driver.label("State of the machine").contains("job 7 queued"));
    QVERIFY(!ui::savedMachines().first().staysConnected);
    driver.window.activateWindow();
    driver.takePicture("machines");
    const qint64 launcher = Link::named("cluster")->processId();
    driver.command("disconnectMachine").trigger();
    QTRY_VERIFY(!isAlive(launcher));
    VERIFY_CONTAINS(driver.rows("Machines").value(0), "cluster|Not connected");
  }

  void aDroppedLinkLosesNothingAndRunConnectsAgain() {
    const StandIns none({}, {"/none"});
    WindowDriver driver;
    add(driver, "lab7", "env SLURM_JOB_ID=7");
    QVERIFY(offers(driver, "Simulator on lab7"));
    driver.choose("Device", "Simulator on lab7");
    driver.press(Qt::Key_1, Qt::ControlModifier);
    QVERIFY(driver.runAndWait() && driver.document().run()->ok());

    driver.document().setText(kEndlessThenGood);
    driver.press(Qt::Key_Return, Qt::ControlModifier);
    QTRY_VERIFY_WITH_TIMEOUT(driver.document().run()->stage == RunStage::Running, 60'000);
    killProcess(Link::named("lab7")->processId());
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(driver.visibleText(), "The link to \"lab7\" dropped");
    QVERIFY(driver.document().run()->variants.isEmpty() && driver.document().result()->ok());
    QCOMPARE(driver.document().text(), kEndlessThenGood);
    driver.takePicture("dropped");

    driver.document().setText(exampleText("vector_add.cu"));
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(Link::named("lab7")->state(), Link::State::Failed);
    QVERIFY(driver.runAndWait() && driver.document().run()->ok());
  }

  void anIdleJobIsLetGoOfAndASweepSpreads() {
    const StandIns none({}, {"/none"});
    WindowDriver driver;
    auto& roster = driver.state<ui::MachineRoster>();
    roster.add({{"job", "env"}, false});
    roster.add({{"lab7", "env"}, true});
    QVERIFY(offers(driver, "Simulator on job") && offers(driver, "Simulator on lab7"));
    for (int minute = 0; minute < ui::MachineRoster::kMostIdleMinutes; ++minute)
      roster.passMinute();
    QCOMPARE(roster.connectedNames(), QStringList{"lab7"});

    driver.document().setText(kBuggyGrid);
    driver.showPane("Sweep");
    auto& button = driver.named<QToolButton>("Devices to sweep on");
    button.click();
    button.findChild<QMenu*>()->actions().first()->trigger();
    button.findChild<QMenu*>()->close();
    QCOMPARE(button.text(), "On 3 devices…");
    driver.named<QLineEdit>("Sweep over").setText("offset=0,1,2,3,4,5");
    driver.command("sweep").trigger();
    QVERIFY(driver.waitFor([&] {
      return driver.label("State of the sweep").contains("6 of 6 combinations on 3 devices");
    }));
    QVERIFY(reaches("job", Link::State::Connected));
  }
};

KERNELPAD_SUITE(MachinesTest)

}  // namespace kernelpad::test

#include "machines_test.moc"
