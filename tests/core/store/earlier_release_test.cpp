#include "tests/support/earlier_release.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QCborMap>
#include <QRandomGenerator>
#include <QSqlDatabase>
#include <QSqlQuery>
#include <QTest>

#include <csignal>

#include "core/storage/ceilings_store.h"
#include "core/storage/course.h"
#include "core/storage/draft.h"
#include "core/storage/history_format.h"
#include "core/storage/recording.h"
#include "core/storage/run_history.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// What release 0.2.0 stored opens whole. The window's tests cover its settings.
class EarlierReleaseTest : public QObject {
  Q_OBJECT

  const QString scale_ = kReleaseFolder + "/work/scale.cu";

  /// The summary and the record of each run, as they are in the file.
  static QList<std::pair<QByteArray, QByteArray>> storedRuns(const EarlierRelease& release) {
    const auto removal = qScopeGuard([] { QSqlDatabase::removeDatabase("earlier"); });
    QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", "earlier");
    database.setDatabaseName(release.filePath(EarlierRelease::kHistory));
    database.open();
    QList<std::pair<QByteArray, QByteArray>> runs;
    for (QSqlQuery rows("SELECT summary, record FROM runs ORDER BY id", database); rows.next();)
      runs.append({rows.value(0).toByteArray(), rows.value(1).toByteArray()});
    return runs;
  }

  static QJsonValue jsonOf(const QByteArray& cbor) {
    return QCborValue::fromCbor(cbor).toJsonValue();
  }

  /// Adds a run in a child process, which the system kills as a file grows past `limit` bytes.
  static bool isKilledWhileAdding(const RunRecord& record, rlim_t limit) {
    const pid_t child = fork();
    if (child == 0) {
      const rlimit size{limit, limit};
      setrlimit(RLIMIT_FSIZE, &size);
      std::signal(SIGXFSZ, [](int /*signal*/) { std::raise(SIGKILL); });
      RunHistory().add("new.cu", record);
      _exit(0);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
           WTERMSIG(status) == SIGKILL;
  }

 private slots:
  void everyValueOfTheHistoryIsReadAndWrittenAsItWas() {
    const auto runs = storedRuns(EarlierRelease());
    QCOMPARE(runs.size(), 5);
    for (const auto& [summary, record] : runs) {
      const QByteArray again = history_format::write(history_format::readSummary(summary).value());
      QCOMPARE(lostValues(jsonOf(summary), jsonOf(again)), QStringList());
      const QByteArray whole = history_format::write(history_format::readRecord(record).value());
      // These say what the compiler was asked for, which is no part of a run.
      QCOMPARE(
          lostValues(jsonOf(qUncompress(record)), jsonOf(qUncompress(whole))),
          (QStringList{"/source/combinations", "/source/goal", "/source/kernel", "/source/line"}));
    }
  }

  void theHistoryKeepsItsTimesAndPins() {
    const EarlierRelease release;
    const QByteArray before = release.get(EarlierRelease::kHistory);
    RunHistory history;
    const QList<RunSummary> runs = history.runsOf(scale_).value();
    QCOMPARE(runs.size(), 2);
    QVERIFY(runs[0].id == 1 && !runs[0].pinned && runs[0].simulated);
    QCOMPARE(runs[0].variants[0].sectors, 16);
    const RunSummary& timed = runs[1];
    QVERIFY(timed.id == 4 && timed.pinned && !timed.simulated && timed.time > runs[0].time);
    QVERIFY(timed.device == "Stand-in <b>GPU</b>" && timed.cache == CacheState::Warm);
    QVERIFY(timed.variants[0].verdict == Verdict::Correct && timed.variants[0].microseconds == 5);
    QVERIFY(timed.variants[1].verdict == Verdict::Unchecked && timed.variants[1].name == "strided");

    const RunRecord record = history.read(timed.id).value();
    QCOMPARE(record.source.name, scale_);
    QCOMPARE(record.source.text, QString::fromUtf8(release.get("work/scale.cu")));
    QCOMPARE(record.source.headers,
             (QList{HeaderText{"twice.cuh", release.get("work/twice.cuh")}}));
    QCOMPARE(record.source.target, "sm_90");
    QCOMPARE(record.source.includeFolders, QStringList{kReleaseFolder + "/include"});
    QCOMPARE(record.source.definitions, QStringList{"FAST=1"});
    QCOMPARE(record.source.assignments, QStringList{"n=128"});
    QVERIFY(record.settings.cache == CacheState::Warm && record.settings.timeLimitSeconds == 2.5);
    QVERIFY(record.settings.method == TimingMethod::Events && record.settings.seed == ~0ULL);
    QCOMPARE(record.variants[0].timing->microseconds, (QList{4.0, 5.0, 9.0}));
    QCOMPARE(record.variants[0].comparison->change, Change::Slower);
    QCOMPARE(record.unfinished, QStringList{"late"});

    // That release did not count atomics.
    const Profile counted = history.read(1).value().variants[0].profile.value();
    QVERIFY(counted.simulated && counted.total[Counter::BankConflicts] == 0 &&
            !counted.total[Counter::Atomics]);

    const RunRecord faulty = history.read(5).value();
    const Fault& barrier = faulty.variants[0].faults[3];
    QVERIFY(barrier.kind == Fault::Kind::Barrier && barrier.timeout && !barrier.tooLarge);
    QCOMPARE(barrier.instant, (Instant{1, 2, 3, 4}));
    QCOMPARE(faulty.variants[1].verdict, Verdict::Timeout);
    QCOMPARE(release.get(EarlierRelease::kHistory), before);
  }

  void aWriteThatIsKilledLosesNoRun() {
    RunRecord large;
    QRandomGenerator noise(1);
    while (large.source.text.size() < 400'000) large.source.text += QString::number(noise());
    // The first two end it within the journal, and the others within the database itself.
    for (const rlim_t limit : {0, 5000, 40'000, 150'000}) {
      const EarlierRelease release;
      const auto before = storedRuns(release);
      QVERIFY(isKilledWhileAdding(large, limit));
      QVERIFY(QFile::exists(release.filePath(EarlierRelease::kHistory) + "-journal"));
      RunHistory history;
      QVERIFY(history.runsOf(scale_).value().last().pinned && history.takeSetAside().isEmpty());
      QCOMPARE(storedRuns(release), before);
      QCOMPARE(history.add("new.cu", large).value(), 6);
    }
  }

  void draftsKeepTheirTextAndForm() {
    const EarlierRelease release;
    QMap<QString, DraftContents> drafts;
    const Draft::Found found = Draft::adoptAbandoned();
    for (const auto& draft : found.adopted) drafts[draft->read().value().name] = *draft->read();
    QCOMPARE(drafts.size(), 3);
    const DraftContents saved = drafts[release.filePath("work/windows.cu")];
    QCOMPARE(saved.file.text, "// saved on Windows\n// größer, unsaved\n");
    const TextForm& form = saved.file.form;
    QVERIFY(form.encoding == QStringConverter::Utf16LE && form.byteOrderMark &&
            form.lineEnd == "\r\n" && !form.damaged);
    QCOMPARE(saved.savedDigest.toHex(), "6030b406fb861acfed034a660bbc7310186f1a15");
    QCOMPARE(drafts["untitled.cu"].file.text, "// never saved: π\n");
    QCOMPARE(drafts["1_copy.cu"].file.text, "// a lesson's copy\n// changed\n");
    QCOMPARE(drafts["1_copy.cu"].courseFolder, release.filePath("course"));
  }

  void ceilingsKeepEveryFigure() {
    const EarlierRelease release;
    const Ceilings kept =
        rememberedCeilings({.uuid = "GPU-a0a0a0a0-00a0-a0a0-a0a0-a0a0a0a0a0a0"}).value();
    QCOMPARE((QList{kept.dram, kept.l2, kept.deviceCopy, kept.hostToDevice, kept.deviceToHost,
                    kept.fp32, kept.fp64, kept.clockHertz, kept.launchMicroseconds}),
             (QList<Ceilings::Figure>{1e12, 2e12, 3e11, 4e10, 5e10, 6e13, 7e12, 1.5e9, 9.5}));
    QCOMPARE(kept.measuredAt, "2026-01-02T03:04:05Z");
  }

  void aRecordingKeepsEveryColumn() {
    const EarlierRelease release;
    const auto recording = readRecording(release.filePath("recording.csv")).value();
    QCOMPARE(recording.gpus().size(), 2);
    QCOMPARE(recording.span().length(), 404);
    QCOMPARE(recording.gpus()[1].recentXid(), 31);
    const GpuSample& gpu = recording.gpus()[1].latest();
    QVERIFY(gpu.index == 1 && gpu.uuid == "GPU-a0a0a0a0-00a0-a0a0-a0a0-a0a0a0a0a0a0");
    QCOMPARE(gpu.name, "=Stand-in, <b>GPU</b>");
    QMap<QString, QString> readings;
    for (const auto& info : metrics()) {
      const Reading reading = gpu.reading(info.metric);
      readings[info.key] =
          reading.value ? QString::number(*reading.value, 'g', 12) : keyOf(reading.absence);
    }
    const QString columns =
        "utilisation_percent=42 memory_used_bytes=524288000 memory_reserved_bytes=old_driver "
        "memory_free_bytes=16655581184 memory_total_bytes=17179869184 temperature_c=61 "
        "power_w=123.45 power_limit_w=300 sm_clock_mhz=1500 memory_clock_mhz=2600 "
        "clock_reasons=37 memory_utilisation_percent=7 fan_percent=unsupported "
        "pcie_tx_bytes_per_second=20971520 pcie_rx_bytes_per_second=22020096 encoder_percent=12 "
        "decoder_percent=old_driver sm_activity_percent=2 sm_occupancy_percent=3 "
        "tensor_activity_percent=failed dram_activity_percent=10 ecc_corrected=3 ecc_uncorrected=0";
    for (const QString& column : columns.split(' ')) {
      const QString key = column.section('=', 0, 0);
      QCOMPARE(key + '=' + readings[key], column);
    }
  }

  void aCourseKeepsItsLessonsHintsAndTimes() {
    const EarlierRelease release;
    const Course course = readCourse(release.filePath("course"));
    QCOMPARE(course.troubles, QStringList());
    QCOMPARE(course.lessons.size(), 2);
    const Lesson& add = course.lessons[0];
    QVERIFY(add.title() == "Vector add" && !add.solution);
    QCOMPARE(add.recorded.value().device, "NVIDIA H100 80GB HBM3");
    QCOMPARE(add.recorded->variantNames(), (QStringList{"thread_each", "one_thread"}));
    QCOMPARE(add.recorded->variants[0].microseconds.value().median, 4.48);
    QCOMPARE(add.recorded->codeDigest, codeDigestOf(release.get("course/2_add.cu")));
    const Lesson& exercise = course.lessons[1];
    QVERIFY(exercise.title() == "Find the overrun" && exercise.solution && !exercise.recorded);
    VERIFY_CONTAINS(exercise.text.hints.value(0), "The guard shows");
  }

  void jsonForAgainstKeepsItsSourceAndTimes() {
    const EarlierRelease release;
    const StoredRun timed = readStoredRun(release.filePath("against-timed.json")).value();
    QCOMPARE(timed.device, "Stand-in <b>GPU</b>");
    QCOMPARE(timed.variantNames(), (QStringList{"strided", "same", "plain"}));
    const Distribution times = timed.variants[2].microseconds.value();
    QCOMPARE((QList{times.p05, times.median, times.p95}), (QList{4.1, 5.0, 8.6}));
    QVERIFY(timed.variants[0].cache == "cold" && timed.variants[2].cache == "warm");
    QVERIFY(timed.source.value().target == "sm_90");
    QCOMPARE(timed.source->definitions + timed.source->assignments,
             (QStringList{"FAST=1", "n=128"}));

    const StoredRun simulated = readStoredRun(release.filePath("against-simulated.json")).value();
    QCOMPARE(simulated.variantNames(), (QStringList{"plain", "strided"}));
    QCOMPARE(simulated.source.value().text, QString::fromUtf8(release.get("work/scale.cu")));
    QCOMPARE(simulated.source->headers,
             (QList{HeaderText{"twice.cuh", release.get("work/twice.cuh")}}));
  }
};

KERNELPAD_SUITE(EarlierReleaseTest)

}  // namespace kernelpad::test

#include "earlier_release_test.moc"
