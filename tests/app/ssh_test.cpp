#include <QJsonArray>
#include <QTest>

#include "core/ipc/link.h"
#include "core/jobs/sweep_job.h"
#include "tests/app/experiments.h"
#include "tests/app/kpad_process.h"
#include "tests/app/ssh_server.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// Through real ssh and sshd, on the simulator.
class SshTest : public QObject {
  Q_OBJECT

  test::Folder folder_;

  /// Calls `interfere` when the endless kernel has started.
  static RunResult interruptedRun(test::Lab& lab, double timeLimitSeconds,
                                  const std::function<void()>& interfere) {
    const QString goodThenEndless =
        QString(test::kEndlessThenGood)
            .prepend("//> variant early\n//> launch good<<<1, 1>>>(x)\n");
    bool done = false;
    return awaitRun(lab.devices, lab.device,
                    {.program = lab.compile(goodThenEndless).program.value(),
                     .settings = {.timeLimitSeconds = timeLimitSeconds}},
                    [&](const RunResult& run) {
                      if (run.currentVariant == "endless" && !std::exchange(done, true))
                        interfere();
                    });
  }

 private slots:
  void initTestCase() {
    if (test::SshServer::program().isEmpty()) QSKIP("This machine has no sshd.");
    QCOMPARE(test::SshServer().trouble(), "");
  }

  void runsAKernelAndSavesItsBuffer() {
    const test::SshServer server;
    const QStringList run{"run", test::examplePath("vector_add.cu"), "--device", "sim", "--save"};
    const test::KpadOutcome there = test::kpad(
        run + QStringList{"c=" + folder_.filePath("there.npy"), "--via", server.command()});
    QVERIFY2(there.exitCode == 0, qPrintable(there.err));
    VERIFY_CONTAINS(there.out, "correct");
    test::kpad(run + QStringList{"c=" + folder_.filePath("here.npy")});
    QVERIFY(folder_.get("there.npy").size() > 4096 &&
            folder_.get("there.npy") == folder_.get("here.npy"));
    QTRY_VERIFY(server.processes().isEmpty());
  }

  void sweepsWithTwoWorkers() {
    const test::SshServer server;
    const QJsonValue sweep =
        test::kpad({"sweep", folder_.put("a.cu", test::kSweptPlainly), "--device", "sim", "--json",
                    "--via", server.command(), "--via", server.command()})
            .json();
    QVERIFY(sweep["ok"] == true && sweep["devices"].toArray().size() == 2 &&
            sweep["losses"].toArray().isEmpty());
    QSet<int> used;
    for (const QJsonValue point : sweep["points"].toArray()) used.insert(point["device"].toInt());
    QCOMPARE(sweep["points"].toArray().size(), 24);
    QCOMPARE(used, (QSet{0, 1}));
  }

  void aSweepOutlivesALinkThatDropsMidway_data() {
    QTest::addColumn<bool>("both");
    QTest::newRow("one") << false;
    QTest::newRow("both") << true;
  }

  void aSweepOutlivesALinkThatDropsMidway() {
    QFETCH(const bool, both);
    const std::array<test::SshServer, 2> servers;
    Link doomed({"doomed", servers[0].command()});
    Link other({"other", servers[1].command()});
    for (Link* link : {&doomed, &other}) {
      link->open();
      QTRY_COMPARE_WITH_TIMEOUT(link->state(), Link::State::Connected, 60'000);
    }
    const QList devices{test::Lab("sim", "doomed").device, test::Lab("sim", "other").device};
    SweepJob client;
    QList<qint64> workers;
    const auto sweep = await<Sweep>([&](const auto& done) {
      client.start(
          {{.name = "a.cu", .text = test::kSweptPlainly}, devices}, [&, done](const Sweep& soFar) {
            if (!soFar.busy()) done(soFar);
            if (!workers.isEmpty() || std::ranges::count(soFar.points, 0, &SweepPoint::device) < 2)
              return;
            workers = servers[0].processes();
            servers[0].signalSessions(SIGKILL);
            if (both) servers[1].signalSessions(SIGKILL);
          });
    });
    QSet<qsizetype> combinations;
    for (const SweepPoint& point : sweep.points) {
      VERIFY_VERDICT(point.result, Verdict::Correct);
      combinations.insert(point.combination);
    }
    QCOMPARE(combinations.size(), sweep.points.size());
    QCOMPARE(sweep.ok(), !both);
    QVERIFY(both ? sweep.points.size() >= 2 && sweep.points.size() < 24
                 : sweep.points.size() == 24);
    VERIFY_CONTAINS(both ? sweep.problem.value().message : sweep.losses.value(0), "dropped");
    QTRY_VERIFY(std::ranges::none_of(workers, test::isAlive));
  }

  void aDroppedLinkIsNoKernelsFault_data() {
    QTest::addColumn<int>("signal");
    QTest::addColumn<QString>("said");
    QTest::newRow("reset") << SIGKILL << "exit code 255";
    // The client's time limit, 5 s later than the simulator's, passes during the silence.
    QTest::newRow("silent") << SIGSTOP << "nothing has come over it for 7 s";
  }

  void aDroppedLinkIsNoKernelsFault() {
    QFETCH(const int, signal);
    QFETCH(const QString, said);
    const test::SshServer server;
    Link link({"lab", server.command()}, {.silence = std::chrono::seconds(7)});
    test::Lab lab("sim", "lab");
    const RunResult run =
        interruptedRun(lab, signal == SIGKILL ? 600 : 1, [&] { server.signalSessions(signal); });
    VERIFY_CONTAINS(run.problem.value().message, said);
    QCOMPARE(run.variants.size(), 1);
    VERIFY_VERDICT(run.variants.first(), Verdict::Correct);

    QVERIFY(lab.run(test::kBuggyGrid).problem.has_value());
    link.open();
    VERIFY_VERDICT(lab.runOne(test::kBuggyGrid), Verdict::Correct);
  }

  void aLostWorkerIsReplacedOverTheSameLogin() {
    const test::SshServer server;
    const Link link({"lab", server.command()});
    test::Lab lab("sim", "lab");
    qint64 login = 0;
    const RunResult run = interruptedRun(lab, 10, [&] {
      login = link.processId();
      test::killProcess(lab.devices.processId());
    });
    QCOMPARE(run.variants.size(), 3);
    VERIFY_VERDICT(run.variants[1], Verdict::Fault);
    VERIFY_VERDICT(run.variants[2], Verdict::Correct);
    QCOMPARE(link.processId(), login);
  }

  void findsKpadInAFolderThatTheCommandNames() {
    const test::SshServer server;
    QVERIFY(QFile::link(QCoreApplication::applicationDirPath(), folder_.filePath("unpacked")));
    // The far end's shell expands the variable, as it does $HOME.
    const QString command = server.command() + " 'top=" + folder_.path() + "; PATH=$top/unpacked'";
    const test::KpadOutcome there =
        test::kpad({"run", test::examplePath("vector_add.cu"), "--device=sim", "--via", command});
    QVERIFY2(there.exitCode == 0, qPrintable(there.err));
  }

  void namesATerminalAndAMissingKpad() {
    const test::SshServer server;
    VERIFY_CONTAINS(test::kpad({"devices", "--via", server.command() + " -tt"}).err,
                    "gives kpad a terminal");
    VERIFY_CONTAINS(test::kpad({"devices", "--via", server.command() + " PATH=/none"}).err,
                    "kpad was not found there");
  }
};

KERNELPAD_SUITE(SshTest)

}  // namespace kernelpad

#include "ssh_test.moc"
