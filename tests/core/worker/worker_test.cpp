#include "core/base/cbor.h"
#include "core/ipc/answer_checks.h"
#include "core/ipc/local_stream.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

using namespace std::chrono_literals;

class WorkerTest : public QObject {
  Q_OBJECT

  static CompileRequest requestFor(const QString& text) {
    return {.name = "a.cu", .text = text, .target = "sm_80"};
  }

  static bool compilesAKernel(CompileClient& client) {
    return awaitCompile(client, requestFor("__global__ void k() {}")).kernels.size() == 1;
  }

  /// `wrapper` stands in for the worker, whose own command it ignores.
  static Outcome<DriverSurvey> surveyThrough(const QStringList& wrapper) {
    WorkerProcess worker({"device", wrapper});
    return await<Outcome<DriverSurvey>>(
        [&](const auto& done) { worker.call(requests::SurveyDriver(), {30s}, done); });
  }

  test::Folder folder_;

 private slots:
  void valuesSurviveTheWire() {
    VariantResult sent{"é", Verdict::Wrong, {{Fault::Kind::Race, "m", 3}}};
    sent.timing = {{1.5, 2}, TimingMethod::Events};
    const QByteArray bytes = protocol::frame({7, protocol::Kind::Update, cbor::write(sent)});
    protocol::Reader reader;
    reader.append(bytes.chopped(1));
    QVERIFY(!reader.next()->has_value());
    reader.append(bytes.right(1));
    const auto received = cbor::read<VariantResult>(reader.next().value()->body);
    QCOMPARE(received.faults.first().fields(), sent.faults.first().fields());
    QCOMPARE(received.timing->fields(), sent.timing->fields());
    QVERIFY(received.name == sent.name && !received.workBytes);
  }

  void anyStreamGivesMessagesOrAnError() {
    const QByteArray whole =
        protocol::frame({1, protocol::Kind::Reply, cbor::write(Compilation{Problem()})});
    const QByteArrayList pieces{whole,          whole.left(9),
                                whole.mid(9),   QByteArray::fromHex("00000003"),
                                "\x83\x01\x05", "\xff\xff"};
    QCOMPARE(test::checkOnJoinedTexts(
                 pieces,
                 [](const QByteArray& bytes) {
                   protocol::Reader reader;
                   reader.append(bytes);
                   qsizetype messages = 0;
                   for (auto next = reader.next(); next && *next; next = reader.next()) {
                     messages += cbor::read<Compilation>((*next)->body).kernels.isEmpty() ? 1 : 0;
                   }
                   return messages * 4 <= bytes.size();
                 }),
             "");
  }

  void answersOnlyTheNewestCompile() {
    CompileClient client;
    int stale = 0;
    client.compile(requestFor("running"), [&](const Compilation&) { ++stale; });
    client.compile(requestFor("queued"), [&](const Compilation&) { ++stale; });
    QVERIFY(compilesAKernel(client));
    QCOMPARE(stale, 0);
  }

  void survivesACompilerThatHangs() {
    CompileClient client(8s);  // which also bounds the good compile, in a new worker
    VERIFY_CONTAINS(awaitCompile(client, requestFor(folder_.hangingSource())).problem->message,
                    "stopped after 8 s");
    QVERIFY(compilesAKernel(client));
  }

  void aNewerCompileEndsOneThatHangs() {
    CompileClient client(1h);
    client.compile(requestFor(folder_.hangingSource()),
                   [](const Compilation&) { QFAIL("It was replaced."); });
    QVERIFY(compilesAKernel(client));
  }

  void survivesACompilerThatCrashes() {
    CompileClient client;
    QVERIFY(compilesAKernel(client));
    const auto crashed = await<Compilation>([&](const auto& done) {
      client.compile(requestFor(folder_.hangingSource()), done);
      test::killProcess(client.processId());
    });
    VERIFY_CONTAINS(crashed.problem->message, "crashed or was killed");
    QVERIFY(compilesAKernel(client));
  }

  void saysWhyAWorkerIsOfNoUse() {
    VERIFY_CONTAINS(surveyThrough({"/no/such/kpad"}).error().reason, "did not start");
    VERIFY_CONTAINS(surveyThrough({"sh", "-c", "echo kernelpad worker 0.0; cat"}).error().reason,
                    "greeted with \"kernelpad worker 0.0\"");
    VERIFY_CONTAINS(surveyThrough({"sh", "-c", "echo no luck >&2; exit 4"}).error().reason,
                    "exit code 4, saying \"no luck\"");
    VERIFY_CONTAINS(surveyThrough({"sh", "-c", "printf '%sgarbage' \"$0\"; cat >/dev/null",
                                   protocol::greeting()})
                        .error()
                        .reason,
                    "too long");
  }

  void refusesAnAnswerOfTheWrongForm() {
    const QString path = folder_.put(
        "answer",
        protocol::greeting() + protocol::frame({1, protocol::Kind::Reply, cbor::write(Timing())}));
    const Outcome<DriverSurvey> answer = surveyThrough({"sh", "-c", "cat \"$0\" -", path});
    QCOMPARE(answer.error().kind, WorkerFailure::Kind::Malformed);
  }

  void refusesAnswersThatBreakPromises() {
    const requests::Run run{{{.variants = {{"a"}}}}};
    const auto passes = [&](const RunUpdate& update) {
      return protocol::isSoundAnswer(run, {1, protocol::Kind::Update, cbor::write(update)});
    };
    QVERIFY(passes({.stage = RunStage::Timing, .variant = "a", .timing = Timing{{1.5}}}));
    QVERIFY(!passes({.stage = RunStage::Timing, .variant = "b", .timing = Timing{{1.5}}}));
    QVERIFY(!passes({.stage = RunStage::Timing, .variant = "a", .timing = Timing()}));
    QVERIFY(!passes({.stage = RunStage::Timing, .variant = "a", .timing = Timing{{qQNaN()}}}));
    QVERIFY(!passes({RunStage::Finished, "a"}));
    QVERIFY(!passes({RunStage::Checking, "a", {}, VariantResult{"a", Verdict::Fault}}));
    QVERIFY(
        !passes({RunStage::Checking, "a", {}, VariantResult{.name = "a", .checks = {{"x", {0}}}}}));

    const auto answers = []<class Request>(const Request& request,
                                           const requests::Reply<typename Request::Answer>& reply) {
      return protocol::isSoundAnswer(request, {1, protocol::Kind::Reply, cbor::write(reply)});
    };
    const requests::ExamineBuffer examine;
    QVERIFY(answers(examine, {BufferAnswer{.got = {"1"}, .marks = QByteArray(1, 0)}}));
    QVERIFY(!answers(examine, {BufferAnswer{.got = {"1"}}}));
    QVERIFY(answers(examine, {.problem = Problem()}));
    QVERIFY(!answers(examine, {}));

    DriverSurvey survey{.gpus = {{.id = "0", .capability = 90}}};
    QVERIFY(!answers(requests::SurveyDriver(), {survey}));
    survey.driver = {"libcuda.so.1", 13000};
    QVERIFY(answers(requests::SurveyDriver(), {survey}));
  }

  void sendsEnumeratorsByName() {
    QCOMPARE(cbor::write(Verdict::Wrong), QCborValue("Wrong"));
    QCOMPARE(cbor::write(Problem::Cause::Usage), QCborValue("Usage"));
    QCOMPARE(cbor::read<Fault::Kind>("Race"), Fault::Kind::Race);
    QCborMap update = cbor::write(RunUpdate()).toMap();
    for (const QCborValue& stage : {QCborValue(0), QCborValue(""), QCborValue("Begun")}) {
      update[QString("stage")] = stage;
      QVERIFY(!protocol::isSoundAnswer(requests::Run(), {1, protocol::Kind::Update, update}));
    }
  }

  void refusesARequestForAnotherWorker() {
    WorkerProcess worker({"monitor"});
    const auto outcome = await<Outcome<DriverSurvey>>(
        [&](const auto& done) { worker.call(requests::SurveyDriver(), {30s}, done); });
    QCOMPARE(outcome->problem->message, "This worker takes no SurveyDriver.");
  }

  void aStuckWorkerEndsWithItsParent() {
    QProcess parent;
    parent.start(kpadPath(), {"compile", "--arch=sm_80",
                              folder_.put("hang.cu", folder_.hangingSource().toUtf8())});
    QVERIFY(parent.waitForStarted());
    QTRY_VERIFY(!test::descendantsOf(parent.processId()).isEmpty());
    const qint64 worker = test::descendantsOf(parent.processId()).first();
    QTest::qWait(500);  // by when it is in the compiler
    QVERIFY(test::isAlive(worker));
    parent.kill();
    parent.waitForFinished();
    QTRY_VERIFY(!test::isAlive(worker));
  }
};

KERNELPAD_SUITE(WorkerTest)

}  // namespace kernelpad

#include "worker_test.moc"
