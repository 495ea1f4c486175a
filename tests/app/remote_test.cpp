#include <QDirIterator>
#include <QJsonArray>
#include <QTest>

#include "core/data/npy.h"
#include "core/ipc/link.h"
#include "core/jobs/sweep_job.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "tests/app/experiments.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// --via, with shell scripts for the launchers and for all that can go wrong with one.
class RemoteTest : public QObject {
  Q_OBJECT

  test::Folder folder_;

  QString viaScript(const QByteArray& script) {
    return "sh '" + folder_.put("a launcher", script) + '\'';
  }

  static test::KpadOutcome runVia(const QString& command, const QStringList& more = {}) {
    return test::kpad(QStringList{"run", test::examplePath("vector_add.cu"), "--device", "sim",
                                  "--via", command} +
                      more);
  }

 private slots:
  void splitsCommandsAsAShellWould() {
    const test::ScopedVariable host("HOST_IN_TEST", "lab7");
    QCOMPARE(wordsOfCommand(R"( ssh -o 'A b' "c d" $HOST_IN_TEST é )").value(),
             (QStringList{"ssh", "-o", "A b", "c d", "lab7", "é"}));
    for (const char* bad : {"", "  ", "ssh 'lab7", "a | b", "a; b", "a $(b)", "a `b`", "a > b"})
      QVERIFY2(!wordsOfCommand(bad), bad);
    QCOMPARE(runVia("a | b").exitCode, 2);
    QCOMPARE(runVia("env", {"--via", "env"}).exitCode, 2);
  }

  void givesTheResultOfALocalRunPastABanner() {
    const QString via =
        viaScript("echo 'Ask for a kernelpad worker today'; printf 'Last login: '; exec \"$@\"");
    const QJsonValue there = runVia(via, {"--json"}).json();
    const QJsonValue here =
        test::kpad({"run", test::examplePath("vector_add.cu"), "--device", "sim", "--json"}).json();
    QVERIFY(there["ok"] == true && here["device"]["machine"].isNull());
    QCOMPARE(there["variants"], here["variants"]);
    QCOMPARE(there["device"]["machine"], via);
  }

  void aQueueIsReportedAndIsNoTimeOut() {
    const QString via =
        viaScript("echo 'srun: job 7 queued and waiting for resources' >&2; sleep 3; exec \"$@\"");
    const test::KpadOutcome waited = runVia(via, {"--timeout", "1"});
    QCOMPARE(waited.exitCode, 0);
    VERIFY_CONTAINS(waited.err, "which says: srun: job 7 queued");
  }

  void givingUpLeavesTheQueue() {
    const QString via = viaScript(
        "trap 'echo left > \"$0.left\"; exit' TERM; echo queued >&2; while :; do sleep 0.1; done");
    const test::KpadOutcome outcome = runVia(via, {"--wait", "1"});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, "has not answered in 1 s. It last said: queued");
    QCOMPARE(folder_.get("a launcher.left"), "left\n");
  }

  void namesWhatWentWrong_data() {
    QTest::addColumn<QByteArray>("script");
    QTest::addColumn<QString>("said");
    const QByteArray greet = "echo " + protocol::greeting();
    const QByteArray stay = "\ncat >/dev/null";
    const auto row = [](const char* name, const QByteArray& script, const QString& said) {
      QTest::newRow(name) << script << said;
    };
    row("missing", "PATH=/none; \"$@\"", "kpad was not found there");
    row("missing under srun",
        "echo 'slurmstepd: error: execve(): kpad: No such file or directory' >&2; echo 'srun: "
        "error: task 0' >&2; exit 2",
        "kpad was not found there");
    row("refused", R"(printf '\033[31mPermission denied\r\n' >&2; exit 255)",
        "exit code 255, saying \"Permission denied\"");
    row("newer", "echo kernelpad worker 99.1" + stay, "it has kpad 99.1");
    row("older", "echo 'kpad: error: ROLE: machine not in {compile}' >&2; exit 2",
        "older than this one");
    row("terminal", "printf '" + protocol::greeting().trimmed() + "\\r\\n'" + stay,
        "gives kpad a terminal");
    row("endless banner", "exec yes", "no greeting");
    row("oversized", greet + R"(printf '\377\377\377\377')" + stay, "a message is too long");
    row("noise", greet + R"(printf '\0\0\0\5hello\n')" + stay, "a message is malformed");
    row("no such stream", greet + R"(printf '\0\0\0\5\203\030\143\016\366\n')" + stay,
        "a message is malformed");
    row("dropped", greet + "echo 'Broken pipe' >&2; exit 255",
        "dropped: the command ended with exit code 255");
    row("late banner", greet + R"(echo Welcome >&2; sleep 1; printf '\0'; sleep 1; exit 255)",
        "ended with exit code 255.");
  }

  void namesWhatWentWrong() {
    QFETCH(const QByteArray, script);
    QFETCH(const QString, said);
    const test::KpadOutcome outcome = runVia(viaScript(script), {"--json"});
    QCOMPARE(outcome.exitCode, 3);
    QVERIFY(outcome.json()["ok"] == false && outcome.json()["variants"].toArray().isEmpty());
    VERIFY_CONTAINS(outcome.json()["error"]["message"].toString(), said);
  }

  void everyReportNamesTheVariantsThatARunEndedWithout() {
    RunReport report;
    report.run = RunResult{.device = {.name = "H100"},
                           .stage = RunStage::Stopped,
                           .variants = {{"naive", Verdict::Correct}},
                           .request = {.variants = {"naive", "tiled"}}};
    QCOMPARE(json::run(report)["unfinished"], QJsonArray{"tiled"});
    VERIFY_CONTAINS(htmlOf(report), "The run ended with no result for tiled.");
    const QStringList lines = csvOf(report).trimmed().split('\n');
    VERIFY_CONTAINS(lines.last(), "H100,tiled,unfinished,");
    QCOMPARE(lines.last().count(','), lines.first().count(','));
  }

  void noCommandFallsBackToThisMachine() {
    const QString file = test::examplePath("vector_add.cu");
    for (const QStringList& command : {QStringList{"run", file},
                                       {"compile", file},
                                       {"occupancy", file},
                                       {"sweep", folder_.put("s.cu", test::kSweptPlainly)},
                                       {"devices"},
                                       {"arch"},
                                       {"monitor"},
                                       {"doctor"}}) {
      const test::KpadOutcome outcome =
          test::kpad(command + QStringList{"--via", "no-such-launcher lab7"});
      QCOMPARE(outcome.exitCode, 3);
      VERIFY_CONTAINS(outcome.err, "no-such-launcher did not start");
    }
  }

  void compilesHereForTheCardThere() {
    const QString via = "env FAKE_CAPABILITY=86 KERNELPAD_CUDA_PATH=/none 'KERNELPAD_DRIVER_PATH=" +
                        QCoreApplication::applicationDirPath() +
                        "/../fakes/driver:" + QCoreApplication::applicationDirPath() +
                        "/../fakes/nvml'";
    QCOMPARE(test::kpad({"compile", test::examplePath("vector_add.cu"), "--via", via, "--json"})
                 .json()["target"],
             "sm_86");
    QCOMPARE(test::kpad({"devices", "--via", via, "--json"}).json()["devices"][1]["cc"], "8.6");
    QCOMPARE(test::kpad({"monitor", "--via", via, "--count", "1", "--json"})
                 .json()["gpus"]
                 .toArray()
                 .size(),
             2);

    const test::KpadOutcome mixed = test::kpad(
        {"sweep", folder_.put("s.cu", test::kSweptPlainly), "--via", via, "--device", "0,sim"});
    QCOMPARE(mixed.exitCode, 2);
    VERIFY_CONTAINS(mixed.err, "not of one model");
  }

  void spreadsOverEachGpuOnceAndCompilesForTheOldestDriver() {
    const DeviceInfo first{.id = "0", .name = "H100", .uuid = "GPU-1", .driverVersion = 13000};
    const DeviceInfo again{
        .id = "3", .name = "H100", .uuid = "GPU-1", .driverVersion = 13000, .machine = "self"};
    const DeviceInfo old{
        .id = "0", .name = "H100", .uuid = "GPU-2", .driverVersion = 12040, .machine = "lab7"};
    const QList<DeviceInfo> devices = devicesToSpreadOver({first, again, old}).value();
    QVERIFY(devices.size() == 2 && devices[0].key() == "0@lab7" && devices[1].key() == "0");
  }

  void refusesAnotherModelUnderTheSameNumber() {
    const Link link({"cluster", "env"});
    test::Lab lab("sim", "cluster");
    lab.device.name = "The last job's card";
    VERIFY_CONTAINS(lab.run(test::kBuggyGrid).problem.value().message, "is now Simulator");
  }

  void sendsDataFilesWhenTheyChangeAndLeavesNoneBehind() {
    const test::Folder scratch;
    Link link({"far", "env 'TMPDIR=" + scratch.path() + '\''});
    test::Lab lab("sim", "far");
    constexpr qint64 kCount = 300'000;  // several pieces
    const auto sumOf = [&](char fill) {
      const QString path = folder_.put(
          "dätä.npy", npy::headerFor({{layout::Scalar::Unsigned, 1, 1, 1}, {1, {kCount}}}) +
                          QByteArray(kCount, fill));
      return lab
          .runOne(
              QString("//> buffer unsigned char x[%1] = load(\"%2\")\n//> launch k<<<1, 1>>>(x)\n"
                      "__global__ void k(unsigned char* x) { printf(\"%d\", x[0] + x[%1 - 1]); }")
                  .arg(QString::number(kCount), path))
          .output;
    };
    QCOMPARE(sumOf(3), "6");
    QVERIFY(QDirIterator(scratch.path(), {"dätä.npy"}, QDir::Files, QDirIterator::Subdirectories)
                .hasNext());
    QCOMPARE(sumOf(4), "8");
    link.close();
    QTRY_VERIFY(QDir(scratch.path()).isEmpty());
  }

  void aSweepGoesOnWithoutAMachineThatIsNotThere() {
    const QJsonValue sweep =
        test::kpad({"sweep", folder_.put("s.cu", test::kSweptPlainly), "--set", "A=1", "--device",
                    "sim", "--via", "false", "--via", "env", "--json"})
            .json();
    QVERIFY(sweep["ok"] == true && sweep["points"].toArray().size() == 4);
    VERIFY_CONTAINS(sweep["losses"][0].toString(), "\"false\"");
  }

  void aSweepWaitsForNoQueueThatItsOwnJobHoldsUp() {
    const QJsonValue sweep =
        test::kpad({"sweep", folder_.put("s.cu", test::kSweptPlainly), "--set", "A=1", "--device",
                    "sim", "--via", viaScript("exec sleep 100"), "--via", "env", "--json"})
            .json();
    QVERIFY(sweep["ok"] == true && sweep["points"].toArray().size() == 4);
    VERIFY_CONTAINS(sweep["losses"][0].toString(), "did not answer before the sweep ended");
  }

  void aLateDeviceJoinsASweepOfItsModel() {
    const Link link({"late", "env"});
    const DeviceInfo late = test::Lab("sim", "late").device;
    SweepJob client;
    bool added = false;
    const auto sweep = await<Sweep>([&](const auto& done) {
      client.start({{.name = "a.cu", .text = test::kSweptPlainly}, {test::Lab("sim").device}},
                   [&, done](const Sweep& soFar) {
                     if (!soFar.busy()) done(soFar);
                     if (soFar.done == 0 || std::exchange(added, true)) return;
                     client.addDevice({.id = "0", .name = "H100"});
                     client.addDevice(late);
                   });
    });
    QVERIFY(sweep.ok() && sweep.devices.size() == 2 && sweep.points.size() == 24);
    VERIFY_CONTAINS(sweep.losses.value(0), "not of one model");
  }

  void aKilledWorkerIsNotThePointsFault() {
    test::Lab lab("sim");
    const QString text =
        "//> tune A = 1, 2\n//> buffer unsigned x[1] = 0\n//> launch k<<<1, 1>>>(x)\n//> expect x "
        "= 1000000\n"
        "__global__ void k(volatile unsigned* x) { while (*x < 1000000) *x = *x + A; }";
    SweepJob client;
    const QObject context;
    bool killed = false;
    const auto killWorker = [&] {
      for (const qint64 id : test::descendantsOf(QCoreApplication::applicationPid())) {
        if (test::commandLineOf(id).endsWith("worker device")) test::killProcess(id);
      }
    };
    const auto sweep = await<Sweep>([&](const auto& done) {
      // The loop outlasts the usual limit under a sanitizer.
      const SweepRequest request{
          {.name = "a.cu", .text = text}, {lab.device}, {.timeLimitSeconds = 120}};
      client.start(request, [&, done](const Sweep& soFar) {
        if (soFar.done == 1 && !std::exchange(killed, true))
          QTimer::singleShot(20, &context, killWorker);
        if (!soFar.busy()) done(soFar);
      });
    });
    QVERIFY(killed && sweep.ok() && sweep.points.size() == 2);
  }
};

KERNELPAD_SUITE(RemoteTest)

}  // namespace kernelpad

#include "remote_test.moc"
