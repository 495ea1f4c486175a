#include <unistd.h>

#include "core/analysis/process_history.h"
#include "core/engine/nvml/proc_text.h"
#include "core/report/process_text.h"
#include "tests/support/gpu_users.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Who is using the GPUs, with the stand-in NVML and processes that the test has started.
class GpuProcessesTest : public QObject {
  Q_OBJECT

  static GpuProcess firstOn(MonitorClient& monitor, int gpu = 0) {
    return awaitSample(monitor, {.processes = true}).gpus[gpu].processes.value().value(0);
  }

  static QString whyNotSent(const ProcessKey& key, ProcessSignal signal) {
    MonitorClient client;
    const auto sent =
        await<Result<void>>([&](const auto& done) { client.signal(key, signal, done); });
    return sent ? QString() : sent.error().message;
  }

 private slots:
  void describesAProcess() {
    const ScriptedGpus gpus;
    const GpuUser user("read -t 600", {"two words", "\x1b[2J\n", ""},
                       {"SLURM_JOB_ID=812", "APPTAINER_NAME=torch.sif", "CUDA_VISIBLE_DEVICES=1"});
    gpus.list(user.on(0, 300, 40) + user.on(1, 100, 0));
    MonitorClient monitor;
    const GpuProcess process = firstOn(monitor);
    QCOMPARE(process.name, "bash");
    QCOMPARE(process.memoryBytes, 300 << 20);
    QCOMPARE(process.smPercent, 40);
    QVERIFY(process.facts->own && !process.cpuPercent && process.hostMemoryBytes > 100'000);
    QVERIFY(process.ageSeconds >= 0 && process.ageSeconds < 600);
    QCOMPARE(process.facts->commandLine,
             "/bin/bash --norc -c 'echo; read -t 600' 'two words' '?[2J '");
    QCOMPARE(process.facts->slurmJob, "812");
    QCOMPARE(process.facts->visibleDevices, "1");
    QCOMPARE(process.facts->folder, QDir::current().canonicalPath());
    VERIFY_CONTAINS(process.facts->ancestors.value(0), QString("(%1)").arg(getpid()));
    // The second time the facts are not sent, and a new worker's have other ids.
    QCOMPARE(firstOn(monitor, 1).facts, process.facts);
    monitor.stop();
    QCOMPARE(firstOn(monitor).facts, process.facts);
  }

  void measuresCpuUseBetweenTwoReadings() {
    const ScriptedGpus gpus;
    const GpuUser spinning("while ((SECONDS < 60)); do :; done");
    const GpuUser waiting;
    gpus.list(spinning.on(0, 1, 0) + waiting.on(1, 1, 0));
    MonitorClient monitor;
    QTRY_VERIFY(firstOn(monitor).cpuPercent > 0);
    QVERIFY(firstOn(monitor).cpuPercent < 120);
    QTRY_COMPARE(firstOn(monitor, 1).cpuPercent, 0);
    const HostLoad host = awaitSample(monitor, {.processes = true}).gpus[0].host.value();
    QVERIFY(host.usedBytes > 0 && host.usedBytes < host.totalBytes);
  }

  void saysNothingOfAProcessThatOnlyHasTheId() {
    const ScriptedGpus gpus;
    QProcess unrelated;
    unrelated.start("cat");
    QVERIFY(unrelated.waitForStarted());
    gpus.list("0 " + QByteArray::number(unrelated.processId()) + " 5 5");
    MonitorClient monitor;
    const GpuProcess process = firstOn(monitor);
    unrelated.closeWriteChannel();
    QVERIFY(unrelated.waitForFinished());
    QVERIFY(process.pid > 0 && !process.facts && process.name.isEmpty() &&
            !process.hostMemoryBytes);
  }

  void eachSignalArrives_data() {
    QTest::addColumn<int>("signal");
    QTest::addColumn<int>("exitCode");
    QTest::newRow("interrupt") << static_cast<int>(ProcessSignal::Interrupt) << 21;
    QTest::newRow("end") << static_cast<int>(ProcessSignal::End) << 22;
    QTest::newRow("kill") << static_cast<int>(ProcessSignal::Kill) << SIGKILL;
  }

  void eachSignalArrives() {
    QFETCH(int, signal);
    const ScriptedGpus gpus;
    GpuUser user("trap 'exit 21' INT; trap 'exit 22' TERM; kill -STOP $$; read -t 600");
    gpus.list(user.on(0, 1, 0));
    MonitorClient monitor;
    QTRY_VERIFY(firstOn(monitor).stopped);
    const ProcessKey key = ProcessKey::of({}, firstOn(monitor));
    QCOMPARE(whyNotSent(key, static_cast<ProcessSignal>(signal)), "");
    QTRY_COMPARE(user.state(), QProcess::NotRunning);
    QTEST(user.exitCode(), "exitCode");
    VERIFY_CONTAINS(whyNotSent(key, ProcessSignal::Interrupt), "already ended");
  }

  void aReusedIdNeverHitsAnother() {
    const ScriptedGpus gpus;
    const GpuUser earlier;
    QTest::qWait(30);  // starts are counted in hundredths of a second
    const GpuUser later;
    gpus.list(earlier.on(0, 1, 0));
    MonitorClient monitor;
    for (const QString& start : {firstOn(monitor).facts->start, QString()})
      VERIFY_CONTAINS(whyNotSent({{}, later.processId(), start}, ProcessSignal::Kill),
                      "already ended");
    QVERIFY(isAlive(later.processId()) && isAlive(earlier.processId()));
  }

  void putsAProcessInItsMigInstance() {
    const StandIns libraries("mig");
    MonitorClient monitor;
    const GpuSample gpu = awaitSample(monitor, {.processes = true}).gpus[0];
    QCOMPARE(gpu.processes->size(), 1);
    QCOMPARE(gpu.processes->first().instance, gpu.instances->last().uuid);
  }

  void readsNvlinkWhereThereIsOne() {
    const auto sent = [](const char* scenario) {
      const StandIns libraries(scenario);
      MonitorClient monitor;
      awaitSample(monitor, {.detail = true});
      QTest::qWait(120);
      return awaitSample(monitor, {.detail = true}).gpus[0].reading(Metric::NvlinkSent);
    };
    QCOMPARE(sent("").absence, Absence::Unsupported);
    QCOMPARE(sent("nvlink").value, 61 << 20);
    QVERIFY(sent("nvlink counters").value > 0);
    QVERIFY(!sent("nvlink counters wrapping").value);
  }

  void findsContainersAndJobs_data() {
    QTest::addColumn<QString>("groups");
    QTest::addColumn<QString>("container");
    QTest::addColumn<QString>("job");
    const QString id = "3f2a9c1b7e55" + QString(52, 'd');
    QTest::newRow("desktop") << "0::/user.slice/user-1000.slice/session-2.scope" << "" << "";
    QTest::newRow("docker's service") << "0::/system.slice/docker.service" << "" << "";
    QTest::newRow("docker") << "0::/system.slice/docker-" + id + ".scope" << "docker 3f2a9c1b7e55"
                            << "";
    QTest::newRow("old docker") << "4:pids:/docker/" + id + "\n0::/" << "docker 3f2a9c1b7e55" << "";
    QTest::newRow("podman") << "0::/machine.slice/libpod-" + id + ".scope/container"
                            << "podman 3f2a9c1b7e55" << "";
    QTest::newRow("kubernetes") << "0::/kubepods.slice/kubepods-pod1_2.slice/cri-containerd-" + id +
                                       ".scope"
                                << "kubernetes 3f2a9c1b7e55" << "";
    QTest::newRow("lxc") << "0::/lxc.payload.lab-1/init.scope" << "lxc lab-1" << "";
    QTest::newRow("slurm") << "0::/system.slice/slurmstepd.scope/job_4711/step_0/user/task_0" << ""
                           << "4711";
    QTest::newRow("old slurm") << "7:devices:/slurm/uid_1000/job_12/step_batch" << "" << "12";
  }

  void findsContainersAndJobs() {
    QFETCH(QString, groups);
    QTEST(containerIn(groups.toUtf8(), {}), "container");
    QTEST(slurmJobIn(groups.toUtf8(), {}), "job");
  }

  void aNameCannotForgeItsFigures() {
    const auto stat =
        parseStat("7 (a) Z 9 (b\n) S 1 7 7 0 -1 4 0 0 0 0 30 12 0 0 20 0 1 0 555 9 66 0\n");
    QCOMPARE(stat->name, "a) Z 9 (b ");
    QVERIFY(stat->state == 'S' && stat->parent == 1 && stat->cpuTicks == 42);
    QVERIFY(stat->startTicks == 555 && stat->residentPages == 66);
    QCOMPARE(commandLineIn(QByteArray("ray::Worker <idle>\0\0\0", 21)), "ray::Worker <idle>");
    QCOMPARE(commandLineIn(QByteArray(100'000, 'x')).size(), ProcessFacts::kLongestCommandLine);
  }

  void anyBytesGiveOneHarmlessLine() {
    QCOMPARE(
        checkOnJoinedTexts(
            {"(", ") ", " 1", "\x1b", "\n", QString(QChar(0x202E)).toUtf8(), QByteArray(1, 0), "'"},
            [](const QByteArray& text) {
              const QString shown =
                  commandLineIn(text) + parseStat(text).value_or(ProcessStat()).name;
              return !shown.contains(QRegularExpression(R"([\p{Cc}\x{202E}])"));
            }),
        "");
  }

  void sumsEachUsersMemory() {
    const auto of = [](const char* user, std::optional<qint64> bytes) {
      return GpuProcess{.memoryBytes = bytes, .facts = ProcessFacts{.user = user}};
    };
    QCOMPARE(phrases::users({.processes = QList{of("ann", 1024), of("bob", 2048), of("ann", 4096),
                                                of("cy", 1), of("cy", {})}}),
             "ann 5.00 KiB, bob 2.00 KiB, cy");
    QCOMPARE(phrases::age(59) + '|' + phrases::age(3900) + '|' + phrases::age(90'000),
             "59 s|1 h 05 min|1 d 1 h");
  }

  void aDayOfAProcessFitsAndKeepsItsGaps() {
    ProcessHistory history;
    GpuProcess process{.pid = 7, .facts = ProcessFacts{.start = "a"}};
    for (qint64 time = 0; time < 7'200'000; time += time == 600'000 ? 600'000 : 2000) {
      process.smPercent = time <= 600'000 ? 80 : 20;
      history.add({.gpus = {{.processes = QList{process}}}}, time);
    }
    const std::vector<ProcessPoint>& points = history.find({{{}, 7, "a"}, 0})->points;
    QCOMPARE(points.size(), ProcessHistory::kMostPoints);
    QCOMPARE(points.front().span.start, 0);
    QCOMPARE(std::ranges::count(points, true, &ProcessPoint::afterGap), 1);
    for (const ProcessPoint& point : points)
      QCOMPARE(point.gpuPercent, point.span.start <= 600'000 ? 80 : 20);

    // The next one with its id has a history of its own, and ended ones are forgotten in turn.
    for (size_t next = 0; next <= ProcessHistory::kMostEnded; ++next) {
      QVERIFY(history.find({{{}, 7, "a"}, 0})->ended == (next > 0));
      process.facts->start = QString::number(next);
      history.add({.gpus = {{.processes = QList{process}}}}, 8'000'000 + static_cast<qint64>(next));
    }
    QVERIFY(history.find({{{}, 7, "a"}, 0}) == nullptr);
    QCOMPARE(history.find({{{}, 7, "0"}, 0})->points.size(), 1U);
  }

  void aSpanHasItsMeansPeaksAndEnergyWithoutItsGaps() {
    History history;
    GpuSample gpu;
    for (qint64 second = 0; second <= 4000; second += second == 100 ? 100 : 1) {
      gpu.set(Metric::Power, second == 50 ? 400.0 : 100.0);
      history.add({second * 1000, 1000, {gpu}});
    }
    const Bucket recent = history.gpus()[0].summaryOf({3'000'500, 3'010'000}).value();
    QCOMPARE(recent.span.length(), 9000);
    QCOMPARE(recent.joules, 900);
    // Only summaries of ten seconds are left of this one.
    const Bucket early = history.gpus()[0].summaryOf({0, 300'000}).value();
    QCOMPARE(early.poweredMilliseconds, 199'000);
    QCOMPARE(early.joules, 199 * 100 + 300);
    QCOMPARE(early[Metric::Power].high, 400);
    QCOMPARE(qRound(early[Metric::Power].mean * 201), 201 * 100 + 300);
    QVERIFY(!history.gpus()[0].summaryOf({120'000, 180'000}));
  }
};

KERNELPAD_SUITE(GpuProcessesTest)

}  // namespace kernelpad::test

#include "processes_test.moc"
