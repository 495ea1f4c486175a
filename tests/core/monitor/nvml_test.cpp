#include "core/base/files.h"
#include "core/report/card.h"
#include "core/report/reading_text.h"
#include "core/report/sustained_text.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// The ways in which NVML misleads a monitor, each played by a stand-in in a real worker.
class NvmlTest : public QObject {
  Q_OBJECT

  static constexpr qint64 kMebibyte = 1 << 20;
  static SampleRequest all() { return {.detail = true, .processes = true}; }

  static GpuSample firstGpu(const QString& scenario, const char* library = "nvml") {
    const StandIns libraries(scenario, {library});
    MonitorClient monitor;
    return awaitSample(monitor, all()).gpus.value(0);
  }

  /// A laptop's GPU, at the address of the stand-in's first.
  static void putLaptop(const Folder& pci, const char* status) {
    for (const auto& [name, value] : {std::pair{"vendor", "0x10de"},
                                      {"class", "0x030000"},
                                      {"power/control", "auto"},
                                      {"power/runtime_suspended_time", "5000"},
                                      {"power/runtime_status", status}})
      pci.put(QString("0000:01:00.0/") + name, QByteArray(value) + '\n');
  }

 private slots:
  void readsEveryMetricInItsUnit() {
    const StandIns libraries("xid");
    MonitorClient monitor;
    const MachineSample first = awaitSample(monitor, all());
    QCOMPARE(first.gpus[1].xids, QList<qint64>{31});
    QCOMPARE(first.gpus[0].reading(Metric::EccCorrected).value, 3);
    QCOMPARE(first.gpus[0].reading(Metric::SmActivity).absence, Absence::NotRead);
    QTest::qWait(120);
    const GpuSample gpu = awaitSample(monitor, all()).gpus[0];
    QCOMPARE(gpu.reading(Metric::Utilisation).value, 41);
    QCOMPARE(gpu.reading(Metric::Temperature).value, 62);
    QCOMPARE(phrases::readingOutOf(gpu, Metric::Power, Metric::PowerLimit), "123 W / 300 W");
    QCOMPARE(phrases::reading(gpu, Metric::SmClock), "1.50 GHz");
    QCOMPARE(gpu.reading(Metric::DramActivity).value, 10);
    QCOMPARE(gpu.reading(Metric::PcieToHost).value, 20 * kMebibyte);
    QCOMPARE(gpu.reading(Metric::TensorActivity).absence, Absence::Failed);
    QCOMPARE(gpu.reading(Metric::Fan).absence, Absence::Unsupported);
    QCOMPARE(gpu.throttling(), 0U);
  }

  void readsProcessEntriesOfEverySize_data() {
    QTest::addColumn<QString>("library");
    QTest::addColumn<QString>("scenario");
    QTest::newRow("16 bytes") << "old_nvml" << "";
    QTest::newRow("24 bytes") << "nvml" << "";
    QTest::newRow("24 bytes, with no _v3") << "nvml" << "refusing";
    QTest::newRow("32 bytes") << "nvml" << "r535";
  }

  void readsProcessEntriesOfEverySize() {
    QFETCH(QString, library);
    QFETCH(QString, scenario);
    const QList<GpuProcess> processes = firstGpu(scenario, qPrintable(library)).processes.value();
    QCOMPARE(processes.size(), 3);
    QCOMPARE(processes[2].pid, 5'000'002);
    QCOMPARE(processes[2].memoryBytes, 300 * kMebibyte);
  }

  void keepsUpWithAListThatGrows() { QCOMPARE(firstGpu("crowd").processes->size(), 200); }

  void fallsBackOnFailureAsOnAbsence() {
    for (const GpuSample& gpu : {firstGpu("refusing"), firstGpu({}, "old_nvml")}) {
      QCOMPARE(gpu.reading(Metric::Temperature).value, 61);
      QCOMPARE(gpu.reading(Metric::MemoryTotal).value, 16384 * kMebibyte);
      QCOMPARE(gpu.reading(Metric::MemoryReserved).absence, Absence::OldDriver);
      QCOMPARE(gpu.reading(Metric::PcieToGpu).value, 200'000);
      QCOMPARE(gpu.reading(Metric::Decoder).absence, Absence::OldDriver);
    }
  }

  void keepsReservedMemoryApartFromUsed() {
    const GpuSample gpu = firstGpu({});
    QCOMPARE(gpu.reading(Metric::MemoryUsed).value, 0);
    QCOMPARE(gpu.reading(Metric::MemoryReserved).value, 500 * kMebibyte);
    QCOMPARE(gpu.reading(Metric::MemoryFree).value, 15884 * kMebibyte);
  }

  void takesAllOnesAsUnavailable() {
    const QList<GpuProcess> processes = firstGpu("wsl").processes.value();
    QCOMPARE(std::ranges::count(processes, std::optional<qint64>(), &GpuProcess::memoryBytes), 3);
  }

  void replacesAGarbageName() { QCOMPARE(firstGpu("garbage").name, "GPU 0"); }

  void outlivesACrashOfNvml() {
    MonitorClient monitor;
    {
      const StandIns libraries("crash");
      VERIFY_CONTAINS(awaitSample(monitor, {}).problem->message, "crashed");
    }
    const StandIns libraries;
    QCOMPARE(awaitSample(monitor, {}).gpus.size(), 2);
  }

  void dropsJunkAndListsAProcessOnce() {
    const QList<GpuProcess> processes = firstGpu({}).processes.value();
    QCOMPARE(processes.size(), 3);
    QVERIFY(processes[1].compute && processes[1].graphics);
    QCOMPARE(processes[1].memoryBytes, 200 * kMebibyte);
    QCOMPARE(processes[0].smPercent, 0);
    QCOMPARE(processes[1].smPercent, 55);
    QVERIFY(!processes[2].smPercent);
  }

  void explainsMigAndListsItsInstances() {
    const GpuSample gpu = firstGpu("mig");
    QCOMPARE(phrases::absence(gpu.reading(Metric::Utilisation).absence), "Unavailable under MIG");
    QCOMPARE(gpu.instances->size(), 2);
    QVERIFY(holdsUuid(gpu, "GPU-" + gpu.instances->last().uuid.mid(4)));
  }

  void givesAHostsProcessNoOtherProcesssName() {
    if (!QDir("/proc/1/fd").isReadable())
      QSKIP("This user cannot see whether process 1 uses a GPU.");
    const GpuProcess process = firstGpu({}).processes->first();
    QVERIFY(process.pid == 1 && process.name.isEmpty());
  }

  void goesOnWithoutALostGpuAndBacksOff() {
    const Folder folder;
    const StandIns libraries;
    const ScopedVariable lost("FAKE_NVML_LOST", folder.filePath("lost"));
    const ScopedVariable log("FAKE_NVML_LOG", folder.filePath("log"));
    MonitorClient monitor;
    const QString uuid = awaitSample(monitor, {}).gpus[1].uuid;
    folder.put("lost", {});
    constexpr int kSamples = 200;
    for (int taken = 0; taken < kSamples; ++taken) {
      const MachineSample sample = awaitSample(monitor, {});
      QCOMPARE(sample.gpus[0].reading(Metric::Utilisation).value, 41);
      QCOMPARE(sample.gpus[1].reading(Metric::Power).absence, Absence::Lost);
      QCOMPARE(sample.gpus[1].uuid, uuid);
    }
    QVERIFY(folder.get("log").count("handle 2") < kSamples / 10);
    QFile::remove(folder.filePath("lost"));
    QTRY_COMPARE_WITH_TIMEOUT(awaitSample(monitor, {}).gpus[1].reading(Metric::Utilisation).value,
                              42, 60'000);
  }

  void joinsEightGpusWithCudasByUuid() {
    const StandIns libraries;
    const ScopedVariable eight("FAKE_GPUS", "8");
    MonitorClient monitor;
    DeviceClient devices;
    const QList<Card> cards = cardsOf(awaitSurvey(devices).gpus, awaitSurvey(monitor));
    QCOMPARE(cards.size(), 8);
    QCOMPARE(cards[0].nvml->gpu.index, 1);
    QCOMPARE(cards[1].nvml->gpu.index, 0);
    VERIFY_CONTAINS(cards[2].title(), "hidden from CUDA");
    QCOMPARE(awaitSample(monitor, all()).gpus[7].reading(Metric::Utilisation).value, 48);
  }

  void takesAnUnknownArchitecturesCoresFromNvml() {
    const StandIns libraries;
    const ScopedVariable future("FAKE_CAPABILITY", "130");
    MonitorClient monitor;
    DeviceClient devices;
    const QList<DeviceInfo> gpus = awaitSurvey(devices).gpus;
    QVERIFY(!cardsOf(gpus, {}).first().peaks().fp32);
    const Card card = cardsOf(gpus, awaitSurvey(monitor)).first();
    QCOMPARE(card.peaks().fp32, 2 * 5000 * 1024e3);
    QCOMPARE(card.architectureName(), "");
  }

  void hasAMessageAndARemedyForEachWayOfNotStarting() {
    const Folder toolkit;
    toolkit.put("stubs/libnvidia-ml.so.1", readFile(QCoreApplication::applicationDirPath() +
                                                        "/../fakes/nvml/libnvidia-ml.so.1",
                                                    1 << 24)
                                               .value());
    QSet<QString> remedies;
    const auto why = [&](const QString& folder, const char* name, const char* value) {
      const StandIns libraries({}, {folder});
      const ScopedVariable variable(name, value);
      MonitorClient monitor;
      const Problem problem = awaitSample(monitor, {}).problem.value();
      remedies.insert(problem.remedy);
      return problem.message;
    };
    VERIFY_CONTAINS(why("driver", "FAKE_GPUS", "1"), "was not found");
    VERIFY_CONTAINS(why("nvml", "FAKE_NVML_INIT", "9"), "not loaded");
    VERIFY_CONTAINS(why("nvml", "FAKE_NVML_INIT", "18"), "differ in version");
    VERIFY_CONTAINS(why("nvml", "FAKE_NVML_INIT", "4"), "may not read");
    VERIFY_CONTAINS(why("nvml", "FAKE_GPUS", "0"), "has no GPU");
    VERIFY_CONTAINS(why(toolkit.filePath("stubs"), "FAKE_NVML_INIT", "9"), "stub");
    VERIFY_CONTAINS(why("nvml", "FAKE_NVML_INIT", "4242"), "NVML: code 4242");
    QCOMPARE(remedies.size(), 7);
  }

  void labelsMemoryThatIsTheSystems() {
    const GpuSample gpu = firstGpu("unified");
    QVERIFY(gpu.sharesHostMemory && gpu.reading(Metric::MemoryUsed).value > 0);
    VERIFY_CONTAINS(phrases::gpuState(gpu), "shared with the system");
  }

  void makesCostlyCallsRarelyAndOnlyOnRequest() {
    const Folder folder;
    const StandIns libraries({}, {"old_nvml"});
    const ScopedVariable log("FAKE_NVML_LOG", folder.filePath("log"));
    MonitorClient monitor;
    awaitSample(monitor, {});
    for (const char* call : {"throughput", "processes", "fan", "ecc", "encoder"})
      QVERIFY2(!folder.get("log").contains(call), call);
    for (int taken = 0; taken < 20; ++taken) awaitSample(monitor, all());
    QVERIFY(folder.get("log").count("throughput 1") < 10);
    QCOMPARE(folder.get("log").count("fan 1"), 1);
  }

  void givesARateFromCountersButNotAcrossTheirWrap() {
    for (const bool wraps : {false, true}) {
      const StandIns libraries(wraps ? "counters wrapping" : "counters");
      MonitorClient monitor;
      awaitSample(monitor, all());
      QCOMPARE(awaitSample(monitor, all()).gpus[0].reading(Metric::PcieToHost).value > 0, !wraps);
    }
  }

  void letsALaptopsGpuSleep() {
    const Folder pci;
    putLaptop(pci, "suspended");
    const StandIns libraries("idle");
    const ScopedVariable one("FAKE_GPUS", "1");
    const ScopedVariable path("KERNELPAD_PCI_PATH", pci.path());
    const ScopedVariable log("FAKE_NVML_LOG", pci.filePath("log"));
    MonitorClient monitor;
    QCOMPARE(awaitSample(monitor, all()).gpus[0].reading(Metric::Power).absence, Absence::Asleep);
    QCOMPARE(pci.get("log"), "");
    putLaptop(pci, "active");
    QCOMPARE(awaitSample(monitor, {.mayRest = true}).gpus[0].reading(Metric::Utilisation).value, 0);
    QCOMPARE(awaitSample(monitor, {.mayRest = true}).gpus[0].reading(Metric::Power).absence,
             Absence::Asleep);
    QVERIFY(pci.get("log").endsWith("shutdown 0\n"));
  }

  void neverLoadsTheCudaDriver() {
    const StandIns libraries;
    MonitorClient monitor;
    QCOMPARE(awaitSample(monitor, all()).gpus.size(), 2);
    const QByteArray mapped =
        readFile(QString("/proc/%1/maps").arg(monitor.processId()), 1 << 20).value();
    QVERIFY(mapped.contains("libnvidia-ml") && !mapped.contains("libcuda"));
  }

  void tellsOfATimingThatWasThrottledOrShared_data() {
    QTest::addColumn<QString>("scenario");
    QTest::addColumn<qint64>("ownPid");
    QTest::addColumn<QString>("words");
    QTest::newRow("alone") << "alone" << qint64{1} << "";
    QTest::newRow("throttled")
        << "alone capped" << qint64{1}
        << "The GPU was throttled by power limit and temperature while this was timed.";
    const QString shared = "Another process kept the GPU busy, so this time may be too long.";
    QTest::newRow("beside a busy one") << "idle" << qint64{1} << shared;
    QTest::newRow("the busy one") << "idle" << qint64{5'000'001} << "";
    QTest::newRow("in a container") << "" << qint64{9} << shared;
    QTest::newRow("beside a busy container") << "alone neighbour" << qint64{1} << shared;
    QTest::newRow("beside an idle container") << "alone neighbour idle" << qint64{1} << "";
    QTest::newRow("with no figures for memory") << "alone wsl" << qint64{1} << shared;
  }

  void tellsOfATimingThatWasThrottledOrShared() {
    QFETCH(QString, scenario);
    QFETCH(qint64, ownPid);
    const StandIns libraries(scenario);
    TimingWatch watch;
    watch.prepare({.uuid = "GPU-a0a0a0a0-00a0-a0a0-a0a0-a0a0a0a0a0a0"});
    QTRY_VERIFY_WITH_TIMEOUT(
        (watch.sampleThrottling("tiled"), watch.conditionsOf("tiled").throttling), 60'000);
    const auto concludes = [&] {
      await<bool>([&](const auto& done) { watch.conclude(ownPid, [done] { done(true); }); });
      return watch.conditionsOf("tiled").shared.has_value();
    };
    QTRY_VERIFY(concludes());
    QTEST(phrases::conditions({.conditions = watch.conditionsOf("tiled")}), "words");
  }

  void addsReadingsToASustainedRun() {
    const StandIns libraries("capped");
    TimingWatch watch;
    watch.prepare({.uuid = "GPU-a0a0a0a0-00a0-a0a0-a0a0-a0a0a0a0a0a0"});
    const auto follow = [&](double share, qint64 runs) {
      RunUpdate update{.stage = RunStage::Sustaining,
                       .progress = share,
                       .sustained = Sustained{.seconds = 1, .runs = runs, .microseconds = 200}};
      watch.followLoad(update);
      return update.sustained.value();
    };
    const auto words = [](const Sustained& sustained) {
      QStringList values;
      for (const phrases::Figure& figure : phrases::sustainedFigures(sustained))
        values << figure.value;
      return values.join('|');
    };
    QTRY_VERIFY_WITH_TIMEOUT(follow(0.5, 5000).watts, 60'000);
    VERIFY_CONTAINS(words(follow(0.5, 2000)), "123 W|- (the GPU spent too long on other work)");
    VERIFY_CONTAINS(words(follow(1, 5000)), "1.50 GHz|123 W|24.7 mJ|power limit");
    // The next variant starts with none.
    QCOMPARE(words(follow(0.5, 5000)).count("- (NVML gave no reading)"), 4);
  }
};

KERNELPAD_SUITE(NvmlTest)

}  // namespace kernelpad::test

#include "nvml_test.moc"
