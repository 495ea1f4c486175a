#include "core/report/process_text.h"
#include "tests/support/gpu_users.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Each alert, from a real worker's readings of the stand-in NVML. Only their times are made up.
class AlertsTest : public QObject {
  Q_OBJECT

  struct Watcher {
    /// The bodies of the notices in so many seconds, with a reading every five.
    QString after(int seconds) {
      QStringList bodies;
      for (; seconds > 0; seconds -= 5) {
        MachineSample sample = awaitSample(monitor, {.processes = listsProcesses});
        sample.time = now += 5000;
        for (const phrases::Notice& notice : phrases::notices(watch.take(sample)))
          bodies << notice.body;
      }
      return bodies.join('|');
    }

    MonitorClient monitor;
    AlertWatch watch;
    qint64 now = 0;
    bool listsProcesses = true;
  };

 private slots:
  void aProcessEndsAndThenItsGpuIsFree() {
    const ScriptedGpus gpus;
    Watcher watcher;
    QCOMPARE(watcher.after(30), "");
    auto user = std::make_unique<GpuUser>();
    const QString title = QString("bash (%1) of ").arg(user->processId());
    const QByteArray lines = user->on(0, 900, 50);
    gpus.list(lines);
    QCOMPARE(watcher.after(30), "");
    // The driver lists it for a moment longer.
    user.reset();
    QCOMPARE(watcher.after(5), "");
    gpus.list({});
    const QString ended = watcher.after(5);
    QVERIFY2(ended.startsWith(title) && ended.endsWith(" no longer uses GPU 0."),
             qPrintable(ended));
    QCOMPARE(watcher.after(60), "GPU 0 (=Stand-in, <b>GPU</b>) has no more work.");
  }

  void aPauseBetweenTwoRunsOrAnUnseenUserIsNoFreeGpu() {
    const ScriptedGpus gpus;
    Watcher watcher;
    for (const char* lines : {"0 5000001 900 9", "", "0 5000002 900 9"}) {
      gpus.list(lines);
      QCOMPARE(watcher.after(5), "");
    }
    gpus.list({});
    gpus.play("neighbour");
    QCOMPARE(watcher.after(60), "");
    gpus.play({});
    QCOMPARE(watcher.after(60).count("has no more work"), 2);
  }

  void aListThatWasNotReadEndsNothing() {
    const ScriptedGpus gpus;
    gpus.list("1 5000001 900 9");
    Watcher watcher;
    watcher.after(30);
    watcher.listsProcesses = false;
    QCOMPARE(watcher.after(60), "");
    watcher.listsProcesses = true;
    gpus.play("crash");
    QCOMPARE(watcher.after(15), "");
    gpus.play({});
    QCOMPARE(watcher.after(30), "");
  }

  void manyEndsAreOneNoticeAndAProcessOnTwoGpusEndsOnce() {
    const ScriptedGpus gpus;
    QByteArray lines = "0 5000001 1 9\n";
    for (int id = 5'000'001; id <= 5'000'010; ++id)
      lines += "1 " + QByteArray::number(id) + " 1 9\n";
    gpus.list(lines);
    Watcher watcher;
    watcher.after(20);
    gpus.list({});
    const QString told = watcher.after(5);
    QVERIFY2(told.count("no longer") == 3 && told.endsWith("And 7 more."), qPrintable(told));
  }

  void aProcessThatHoldsMemoryIdlyIsToldOfOnce() {
    const ScriptedGpus gpus;
    const GpuUser user;
    const GpuUser small;
    gpus.list(user.on(0, 2048, 0) + small.on(1, 100, 0));
    Watcher watcher;
    QCOMPARE(watcher.after(200), "");
    gpus.list(user.on(0, 2048, 1) + small.on(1, 100, 0));
    QCOMPARE(watcher.after(5), "");
    gpus.list(user.on(0, 2048, 0) + small.on(1, 100, 0));
    QCOMPARE(watcher.after(295), "");
    const QString told = watcher.after(700);
    QCOMPARE(told.count("holds"), 1);
    VERIFY_CONTAINS(told, "holds 2.00 GiB on GPU 0, and has run no kernel for 5 min.");
  }

  void memoryThatHoversAtTheLimitIsToldOfOnce() {
    const ScriptedGpus gpus;
    Watcher watcher;
    QStringList told;
    for (const int mebibytes : {15'000, 15'500, 15'000, 15'600}) {
      gpus.list("0 5000001 " + QByteArray::number(mebibytes) + " 9");
      told << watcher.after(10);
    }
    QCOMPARE(told, (QStringList{"", "GPU 0 has 384 MiB left of 16.0 GiB.", "", ""}));
    watcher.watch.repeat(Alert::Kind::MemoryFull);
    QCOMPARE(watcher.after(20), "GPU 0 has 284 MiB left of 16.0 GiB.");
  }

  void throttlingMustLast() {
    const ScriptedGpus gpus;
    const ScopedVariable one("FAKE_GPUS", "1");
    Watcher watcher;
    gpus.play("capped");
    QCOMPARE(watcher.after(10), "");
    gpus.play({});
    QCOMPARE(watcher.after(5), "");
    gpus.play("capped");
    QCOMPARE(watcher.after(120), "GPU 0 is slowed by power limit and temperature.");
  }

  void anXidErrorIsExplained() {
    const ScriptedGpus gpus("xid");
    QCOMPARE(Watcher().after(20),
             "GPU 1 reported Xid 31: a program used an address that is not mapped.");
  }
};

KERNELPAD_SUITE(AlertsTest)

}  // namespace kernelpad::test

#include "alerts_test.moc"
