#include <QJsonDocument>
#include <QStandardPaths>

#include "tests/app/kpad_process.h"
#include "tests/app/program_marks.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// `kpad exec` and `kpad trace` on a real GPU.
class GpuProgramsTest : public QObject {
  Q_OBJECT

  test::Folder folder_;
  test::Folder cache_;
  test::ScopedVariable cacheVariable_{"XDG_CACHE_HOME", cache_.path()};

  QString program(const QString& name) {
    return folder_.put(name, resource("data/programs/" + name));
  }

  static QJsonValue ask(const QString& command, const QStringList& arguments, int exitCode) {
    const test::KpadOutcome outcome =
        test::kpad(QStringList{command, "--json", "-DNO_MANAGED"} + arguments);
    if (outcome.exitCode != exitCode)
      QTest::qFail(qPrintable(outcome.out.right(2500) + outcome.err), __FILE__, __LINE__);
    return outcome.json();
  }

  static QString verdictOf(const QString& file) {
    const test::KpadOutcome outcome = test::kpad({"run", "--json", file});
    return outcome.json()["variants"][0]["verdict"].toString(outcome.out);
  }

  /// Each as "kind line stream name".
  static QStringList eventsOf(const QJsonValue& run) {
    QStringList all;
    for (const auto& each : run["events"].toArray()) {
      const QJsonValue event = each;
      all << QString("%1 %2 %3 %4")
                 .arg(event["kind"].toString())
                 .arg(event["line"].toInt())
                 .arg(event["stream"].toInt(-1))
                 .arg(event["name"].toString());
    }
    return all;
  }

  /// As a user's own nvcc builds it.
  QString built(const QString& name) {
    QString path = folder_.filePath(name + ".bin");
    test::runProgram("nvcc", {"-arch=native", program(name), "-o", path});
    return path;
  }

 private slots:
  void initTestCase() {
    if (test::kpad({"devices", "--json"}).json()["devices"][0]["simulated"] != false)
      QSKIP("There is no GPU.");
    if (QStandardPaths::findExecutable("nvcc").isEmpty()) QSKIP("There is no nvcc on the PATH.");
    program("captured.h");
  }

  void raisesNoFalseAlarm() {
    const QJsonValue run = ask("exec", {program("thrust.cu")}, 0);
    QCOMPARE(run["output"], "12497500\n4950\n");
    QCOMPARE(test::listedFaults(run["warnings"]) + test::listedFaults(run["notes"]), QStringList());
    const QJsonValue wide = ask("exec", {program("right.cu")}, 0);
    QVERIFY2(!wide["output"].toString().contains("FAILS"), qPrintable(wide["output"].toString()));
    QCOMPARE(test::listedFaults(wide["warnings"]) + test::listedFaults(wide["notes"]),
             QStringList());
    const QJsonValue plain = ask("exec", {program("mistakes.cu"), "--", "none"}, 0);
    QCOMPARE(test::listedFaults(plain["warnings"]) + test::listedFaults(plain["notes"]),
             QStringList());
    QCOMPARE(ask("exec", {program("mistakes.cu"), "--", "leak"}, 0)["notes"][0]["kind"], "leak");
  }

  void namesAMistake_data() {
    QTest::addColumn<QString>("kind");
    QTest::addColumn<QString>("words");
    const auto row = [](const char* name, const char* kind, const char* words) {
      QTest::newRow(name) << kind << words;
    };
    row("host_pointer", "host_pointer", "passes host to twice");
    row("in_struct", "host_pointer", "argument 1 to ofRows, and that holds a pointer");
    row("host_memset", "host_pointer", "use memset");
    row("device_read", "device_pointer", "uses device,");
    row("device_memcpy", "device_pointer", "uses device,");
    row("free_device", "bad_free", "with cudaFree");
    row("reversed", "reversed_copy", "or write cudaMemcpyDeviceToHost");
    row("wrong_direction", "reversed_copy", "is cudaMemcpyDeviceToDevice");
    row("overrun", "overrun", "writes 2,048 bytes of device, but that has only 1,024");
    row("host_overrun", "overrun", "writes 1,024 bytes of host");
    row("vector_overrun", "overrun", "has only 32 bytes");
    row("symbol_overrun", "overrun", "past the end of weights");
    row("short_copy", "missing_sizeof", "multiply n by sizeof(float)");
    row("short_allocation", "missing_sizeof", "write n * sizeof(float)");
    row("launch_when_freed", "use_after_free", "twice is given device");
    row("copy_when_freed", "use_after_free", "reads device");
    row("freed_again", "double_free", "frees device a second time");
    row("free_host", "bad_free", "needs free");
    row("unchecked", "failed_launch", "2,048");
    row("empty_grid", "failed_launch", "The grid's x is 0");
    row("no_opt_in", "failed_launch", "cudaFuncSetAttribute");
    row("short_malloc", "missing_sizeof", "tiny gets only 256 bytes");
    row("lost_output", "lost_output", "without waiting");
    row("ampersand", "host_pointer", "write device.");
    row("symbol_as_pointer", "host_pointer", "only with cudaMemcpyToSymbol");
    row("quoted_symbol", "failed_call", "with no & or quotes");
    row("null", "crash", "null pointer");
    row("stack", "crash", "stack overflowed");
  }
  void namesAMistake() {
    QFETCH(QString, kind);
    QFETCH(QString, words);
    const QString name = QTest::currentDataTag();
    const QJsonValue run = ask("exec", {"--strict", program("mistakes.cu"), "--", name}, 1);
    const QJsonValue fault = run[run["faults"].toArray().isEmpty() ? "warnings" : "faults"][0];
    QCOMPARE(fault["kind"], kind);
    QVERIFY2(fault["message"].toString().contains(words), qPrintable(fault["message"].toString()));
    QCOMPARE(fault["line"].toInt(), test::markedLine('@' + name).toInt());
  }

  void blamesTheLaunchOfAKernelThatFaults() {
    const QJsonValue fault = ask("exec", {program("mistakes.cu"), "--", "assert"}, 1)["faults"][0];
    QCOMPARE(fault["kind"], "assert");
    QCOMPARE(fault["line"].toInt(), test::markedLine("&assert").toInt());
  }

  void givesEachEventItsLineStreamAndTime() {
    const QJsonValue run = ask("exec", {program("timed.cu"), "--", "3"}, 0);
    QCOMPARE(run["output"], "4\n");
    QStringList events = eventsOf(run);
    const QJsonValue longer = run["events"][events.indexOf("launch 25 1 linger")];
    events.sort();
    QCOMPARE(events,
             (QStringList{"allocate 19 -1 total", "copy 41 0 total to result", "fill 23 0 total",
                          "free 43 -1 total", "launch 24 2 linger", "launch 25 1 linger",
                          "launch 35 1 count", "launch 37 0 count", "launch 37 0 count",
                          "launch 38 0 count", "wait 26 -1 the device"}));
    // The kernel waits by the GPU's own clock, so it cannot have been shorter.
    QVERIFY(longer["duration_us"].toDouble() > 29'900 && longer["grid"][0] == 2);
    QVERIFY(run["time_us"]["kernels"].toDouble() > 29'900 &&
            run["time_us"]["gaps"].toDouble() > 29'900);
  }

  void leavesALongRunAlone() {
    const QJsonValue run = ask("exec", {program("timed.cu"), "--", "100000"}, 0);
    QCOMPARE(run["output"], "100001\n");
    QVERIFY(run["events_left_out"].isNull() && run["events"].toArray().size() > 9000);
    QCOMPARE(test::listedFaults(run["notes"]), QStringList{"unwatched:0"});
  }

  void ranksACommandsLaunches() {
    const QJsonValue run =
        ask("trace", {"--via", "env", "--", "sh", "-c", "\"$0\" 50000", built("timed.cu")}, 0);
    QCOMPARE(run["output"], "50001\n");
    const QJsonValue ranking = run["ranking"];
    const int count = ranking[0]["name"] == "count" ? 0 : 1;
    QVERIFY(ranking[0]["total_us"].toDouble() >= ranking[1]["total_us"].toDouble());
    QCOMPARE(ranking[count]["launches"], 50001);
    QCOMPARE(ranking[1 - count]["capture"], "linger:2");
    QVERIFY(run["warnings"].toArray().isEmpty());
    const QJsonValue cut =
        ask("trace", {"--timeout", "1", "--", built("timed.cu"), "100000000"}, 1);
    QCOMPARE(cut["warnings"][0]["kind"], "unwatched");
  }

  void capturesALaunch() {
    const QString source = program("captured.cu");
    const QString command = built("captured.cu");
    const auto capture = [&](const QString& how, const QString& launch, const QStringList& more) {
      const QString into = folder_.filePath(how + launch + QString::number(more.size()));
      return ask(how, QStringList{"--capture", launch, "-o", into} + more, 0)["experiment"]
          .toString();
    };
    for (const QString& file : {capture("exec", "blend:2", {source}),
                                capture("trace", "blend:2", {"--source", source, "--", command})}) {
      const QByteArray text = readFile(file, 1 << 20).value_or("");
      QVERIFY2(
          text.contains("//> launch blend<float><<<4, 256>>>(out, in + 2, 0.2f, 1000, true)\n"),
          text);
      QCOMPARE(verdictOf(file), "correct");
      QVERIFY(writeFile(file, QByteArray(text).replace("[1][0]", "[0][1]")));
      QCOMPARE(verdictOf(file), "wrong");
    }
    const QString stub = capture("trace", "mirror", {"--", command});
    QCOMPARE(verdictOf(stub), "wrong");
    QVERIFY(writeFile(stub, readFile(stub, 1 << 20).value_or("").replace(") {\n}", R"() {
      argument_1.at_8[threadIdx.y * 8 + threadIdx.x] = argument_2[2 * threadIdx.x]; })")));
    QCOMPARE(verdictOf(stub), "correct");
  }

  void capturesAKernelOfAPyTorchScript() {
    if (test::runProgram("python3", {"-c", "from torch.cuda import _compile_kernel"}).exitCode != 0)
      QSKIP("There is no PyTorch that compiles kernels.");
    const QString source = folder_.put("relu.cu", R"(
      extern "C" __global__ void shifted_relu(float* y, const float* x, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] = fmaxf(x[i] - 0.5f, 0);
      })");
    const QString file =
        ask("trace",
            {"--capture", "shifted_relu:2", "--source", source, "-o", folder_.filePath("torch"),
             "--", "python3", program("own_kernel.py"), source},
            0)["experiment"]
            .toString();
    const QByteArray text = readFile(file, 1 << 20).value_or("");
    QVERIFY2(text.contains("//> buffer float x[300000] = "), text);
    QCOMPARE(verdictOf(file), "correct");
    QVERIFY(writeFile(file, QByteArray(text).replace("0.5f", "0.51f")));
    QCOMPARE(verdictOf(file), "wrong");
  }
};

KERNELPAD_SUITE(GpuProgramsTest)

}  // namespace kernelpad

#include "gpu_programs_test.moc"
