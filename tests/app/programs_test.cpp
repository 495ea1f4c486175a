#include <QDirIterator>
#include <QJsonDocument>
#include <QLibrary>
#include <QRegularExpression>

#include "core/base/files.h"
#include "core/ipc/local_stream.h"
#include "tests/app/kpad_process.h"
#include "tests/app/program_marks.h"
#include "tests/support/lab.h"
#include "tests/support/processes.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// `kpad exec` in the simulator. A build takes seconds, so most tests share a few programs.
class ProgramsTest : public QObject {
  Q_OBJECT

  test::Folder folder_;
  test::Folder cache_;
  test::ScopedVariable cacheVariable_{"XDG_CACHE_HOME", cache_.path()};

  QString program(const QString& name) {
    return folder_.put(name, resource("data/programs/" + name));
  }

  static QJsonValue exec(const QStringList& arguments, int exitCode) {
    const test::KpadOutcome outcome =
        test::kpad(QStringList{"exec", "--device", "sim", "--json"} + arguments);
    if (outcome.exitCode != exitCode)
      QTest::qFail(qPrintable(outcome.out.left(4000) + outcome.err), __FILE__, __LINE__);
    return outcome.json();
  }

  static bool isOfCuda13(const QJsonValue& run) { return run["nvcc"].toString().toDouble() >= 13; }

  static QList<qint64> idsIn(const QString& output) {
    QList<qint64> ids;
    for (const QString& line : output.split('\n', Qt::SkipEmptyParts)) ids << line.toLongLong();
    return ids;
  }

 private slots:
  void initTestCase() {
    const QJsonValue run =
        test::kpad({"exec", "--device", "sim", "--json", program("mistakes.cu"), "--", "none"})
            .json();
    if (run["error"]["message"].toString().contains("not found")) QSKIP("There is no nvcc.");
    QVERIFY2(run["ok"] == true, QJsonDocument(run.toObject()).toJson());
    QVERIFY(run["reused_build"] == false && run["compiler"] == "nvcc" &&
            run["notes"].toArray().isEmpty());
  }

  void namesFourMistakesInTurn() {
    const QJsonValue unbuilt = exec({program("four_mistakes.cu")}, 1);
    QCOMPARE(unbuilt["diagnostics"][0]["message"], "expected a \";\"");
    QVERIFY(unbuilt["exit_code"].isNull());
    const QJsonValue run = exec(
        {folder_.put("three.cu",
                     resource("data/programs/four_mistakes.cu").replace("d_a[0])", "d_a[0]);"))},
        1);
    QCOMPARE(test::listedFaults(run["faults"]),
             (QStringList{"reversed_copy:12", "host_pointer:13", "device_pointer:14"}));
    QCOMPARE(test::listedFaults(run["warnings"]), QStringList{"missing_sizeof:11"});
  }

  void namesAMistake_data() {
    QTest::addColumn<QString>("kind");
    QTest::addColumn<QString>("words");
    const auto row = [](const char* name, const char* kind, const char* words) {
      QTest::newRow(name) << kind << words;
    };
    row("host_pointer", "host_pointer", "passes host to twice");
    row("stack_pointer", "host_pointer", "passes onStack");
    row("in_struct", "host_pointer", "argument 1 to ofRows, and that holds a pointer");
    row("shallow_copy", "host_pointer", "Copying a struct");
    row("host_memset", "host_pointer", "use memset");
    row("device_read", "device_pointer", "uses device,");
    row("device_write", "device_pointer", "uses device,");
    row("device_memcpy", "device_pointer", "uses device,");
    row("reversed", "reversed_copy", "or write cudaMemcpyDeviceToHost");
    row("wrong_direction", "reversed_copy", "is cudaMemcpyDeviceToDevice");
    row("overrun", "overrun", "writes 2,048 bytes of device, but that has only 1,024");
    row("offset_overrun", "overrun", "from byte 4 on");
    row("host_overrun", "overrun", "writes 1,024 bytes of host");
    row("vector_overrun", "overrun", "has only 32 bytes");
    row("symbol_overrun", "overrun", "20 bytes of weights");
    row("short_copy", "missing_sizeof", "multiply n by sizeof(float)");
    row("short_allocation", "missing_sizeof", "write n * sizeof(float)");
    row("short_malloc", "missing_sizeof", "tiny gets only 256 bytes");
    row("launch_after_free", "use_after_free", "twice uses device");
    row("copy_after_free", "use_after_free", "reads device");
    row("host_after_free", "use_after_free", "uses managed");
    row("double_free", "double_free", "frees device a second time");

    row("free_host", "bad_free", "needs free");
    row("free_device", "bad_free", "with cudaFree");
    row("inside", "bad_free", "within device");
    row("unchecked", "failed_launch", "2,048");
    row("empty_grid", "failed_launch", "The grid's x is 0");
    row("no_opt_in", "failed_launch", "cudaFuncSetAttribute");
    row("managed_early", "unsynchronised", "with cudaDeviceSynchronize");
    row("pinned_early", "unsynchronised", "with cudaStreamSynchronize");
    row("copy_early", "unsynchronised", "This copy reads device");
    row("launch_early", "unsynchronised", "The kernel copy reads device");
    row("after_neighbour", "unsynchronised", "uses managed");
    row("saved_early", "unsynchronised", "uses managed");
    row("past_managed", "overrun", "past the end of managed");
    row("ampersand", "host_pointer", "write device.");
    row("symbol_as_pointer", "host_pointer", "only with cudaMemcpyToSymbol");
    row("quoted_symbol", "failed_call", "with no & or quotes");
    row("reversed_symbol", "reversed_copy", "always copies to the device");
    row("no_kernel", "failed_call", "not given a kernel");
    row("beyond", "out_of_bounds", "reads device[256]");
    row("assert", "assert", "n < 0");
    row("null", "crash", "null pointer");
    row("stack", "crash", "stack overflowed");
    row("abort", "crash", "aborted");
  }
  void namesAMistake() {
    QFETCH(QString, kind);
    QFETCH(QString, words);
    const QString name = QTest::currentDataTag();
    const QJsonValue run = exec({program("mistakes.cu"), "--", name}, 1);
    const QJsonValue fault = run["faults"][0];
    QVERIFY(run["reused_build"] == true);
    QCOMPARE(fault["kind"], kind);
    QVERIFY2(fault["message"].toString().contains(words), qPrintable(fault["message"].toString()));
    QCOMPARE(fault["line"].toInt(), test::markedLine('@' + name).toInt());
    if (const QJsonValue other = test::markedLine('&' + name); !other.isNull())
      QCOMPARE(fault["other_line"].toInt(), other.toInt());
  }

  void warnsAndNotesWithoutFailing() {
    const QString path = program("mistakes.cu");
    const QJsonValue checked = exec({path, "--", "checked"}, 0);
    QCOMPARE(checked["output"],
             isOfCuda13(checked) ? "cudaErrorInvalidValue\n" : "cudaErrorInvalidConfiguration\n");
    QCOMPARE(checked["warnings"][0]["line"].toInt(), test::markedLine("@checked").toInt());
    exec({"--strict", path, "--", "checked"}, 1);
    const QJsonValue silent = exec({path, "--", "lost_output"}, 0);
    QVERIFY(silent["output"] == "" && silent["warnings"][0]["kind"] == "lost_output");
    QCOMPARE(exec({"--strict", path, "--", "leak"}, 0)["notes"][0]["kind"], "leak");
  }

  void failsEveryCallOnceAFaultIsFound() {
    QCOMPARE(exec({program("mistakes.cu"), "--", "beyond"}, 1)["output"],
             "cudaSuccess\nan illegal memory access was encountered\ncudaErrorIllegalAddress\n"
             "cudaSuccess\ncudaErrorIllegalAddress\n");
  }

  /// As an H200 did with CUDA 13.0.
  void answersAsTheRuntimeDoes() {
    const QString path = program("mistakes.cu");
    QCOMPARE(exec({path, "--", "reversed_symbol"}, 1)["output"], "21");
    const QJsonValue launched = exec({path, "--", "no_kernel"}, 1);
    QCOMPARE(launched["output"], isOfCuda13(launched) ? "400" : "98");
    QCOMPARE(exec({path, "--", "polled"}, 0)["output"], "0\nhello\n");
  }

  void hasTheRuntimesOwnWordsForErrors() {
    const QString nvcc = exec({program("mistakes.cu"), "--", "none"}, 0)["nvcc"].toString();
    QLibrary runtime("cudart", nvcc.section('.', 0, 0).toInt());
    using Text = const char* (*)(int);
    const auto nameOf = reinterpret_cast<Text>(runtime.resolve("cudaGetErrorName"));
    const auto wordsOf = reinterpret_cast<Text>(runtime.resolve("cudaGetErrorString"));
    if (nameOf == nullptr || !nvcc.startsWith("13"))
      QSKIP("The loader finds no runtime of CUDA 13.");
    const QString source = folder_.put("words.cpp", R"(#include <cuda_runtime_api.h>
      #include <stdio.h>
      int main() {
        for (int code = 0; code < 1000; ++code)
          printf("%s: %s\n", cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
      })");
    const QStringList lines = exec({source}, 0)["output"].toString().split('\n');
    int known = 0;
    for (int code = 0; code < 1000; ++code) {
      if (lines.value(code).startsWith("unrecognized")) continue;
      QCOMPARE(lines.value(code), QString("%1: %2").arg(nameOf(code), wordsOf(code)));
      ++known;
    }
    QVERIFY(known > 40);
  }

  void raisesNoFalseAlarm() {
    const QJsonValue run = exec({program("right.cu")}, 0);
    QCOMPARE(run["output"].toString().replace(" holds\n", " "),
             "symbols managed mapped streams graphs launches images tensorMap threads repeats "
             "chunks heap "
             "queries host\nkernel 1\n");
    QCOMPARE(test::listedFaults(run["warnings"]) + test::listedFaults(run["notes"]), QStringList());
  }

  void runsThrustAndCub() {
    const QJsonValue run = exec({program("thrust.cu")}, 0);
    QCOMPARE(run["output"], "12497500\n4950\n");
    QCOMPARE(test::listedFaults(run["warnings"]) + test::listedFaults(run["notes"]), QStringList());
    QVERIFY(run["events"][0]["kind"] == "allocate" && run["events"][0]["line"] == 9);
  }

  void givesArgumentsInputAndAFolder() {
    const QByteArray input = QByteArray("typed \xc3\xa9\n").repeated(30'000);
    QProcess process;
    process.start(kpadPath(),
                  {"exec", "--device", "sim", "--folder", cache_.path(), program("mistakes.cu"),
                   "--", "echo", "a b", "--json", "$HOME", "--", ""});
    process.write(input);
    process.closeWriteChannel();
    QVERIFY(process.waitForFinished(60'000));
    QCOMPARE(process.exitCode(), 1);
    QCOMPARE(process.readAllStandardOutput(), QDir(cache_.path()).canonicalPath().toUtf8() +
                                                  "\n[a b]\n[--json]\n[$HOME]\n[--]\n[]\n");
    QVERIFY(process.readAllStandardError() ==
            input + "kpad: The program ended with exit code 7.\n");
    QVERIFY(exec({"--folder", folder_.filePath("none"), program("mistakes.cu")}, 2)["error"]
                .isObject());
  }

  void endsAtItsTimeLimit() {
    const QJsonValue run = exec({"--timeout", "0.3", program("mistakes.cu"), "--", "endless"}, 1);
    QVERIFY(run["faults"][0]["kind"] == "timeout" && run["faults"][0]["line"].isDouble() &&
            run["exit_code"].isNull());
  }

  void leavesNoChildBehind() {
    const QList<qint64> ended =
        idsIn(exec({program("mistakes.cu"), "--", "children"}, 0)["output"].toString());
    QVERIFY(ended.size() == 2 && std::ranges::none_of(ended, test::isAlive));

    QProcess process;
    process.start(kpadPath(),
                  {"exec", "--device", "sim", program("mistakes.cu"), "--", "children", "wait"});
    QByteArray output;
    while (output.count('\n') < 2 && process.waitForReadyRead(30'000))
      output += process.readAllStandardOutput();
    QCOMPARE(output.count('\n'), 2);
    const QList<qint64> all = test::descendantsOf(process.processId());
    for (const qint64 child : idsIn(output)) QVERIFY(all.contains(child));
    process.kill();
    process.waitForFinished();
    QTRY_VERIFY(std::ranges::none_of(all, test::isAlive));
  }

  void buildsSeveralFilesAndSeesAHeaderChange() {
    const QString odd = "a $(b) 'c' é/";
    QVERIFY(QDir(folder_.path()).mkpath(odd));
    folder_.put(odd + "value.h", "#define VALUE 3\n");
    const QStringList files{
        folder_.put(odd + "main.cpp",
                    "\xef\xbb\xbf#include <stdio.h>\r\n#include \"value.h\"\r\nint twice(int);\r\n"
                    "int main() { printf(\"%s %d\", __FILE__, twice(VALUE + MORE)); }\r\n"),
        folder_.put(odd + "twice.cu",
                    "//> options -DMORE=4\n__managed__ int m;\n__global__ void k() { m *= 2; }\n"
                    "int twice(int x) { m = x; k<<<1, 1>>>(); auto f = [] __device__() {}; "
                    "cudaDeviceSynchronize(); return m; }\n")};
    const QJsonValue run = exec(files, 0);
    QCOMPARE(run["output"], "main.cpp 14");
    QVERIFY(run["events"][0]["file"] == files[1] && run["events"][0]["line"] == 4);
    folder_.put(odd + "value.h", "#define VALUE 5\n");
    const QJsonValue alone = exec({files[0], "-DMORE=1"}, 1)["diagnostics"][0];
    QVERIFY(alone["message"].toString().startsWith("\"twice(int)\" is used") &&
            alone["file"] == files[0] && alone["line"] == 4);
    QCOMPARE(exec(files, 0)["output"], "main.cpp 18");
  }

  void refusesALibraryBeforeItStarts() {
    const QJsonValue run =
        exec({folder_.put("blas.cpp",
                          "#include <stdio.h>\nextern \"C\" int cublasCreate_v2(void*);\n"
                          "int main() { puts(\"started\");\nreturn cublasCreate_v2(0); }")},
             1);
    QCOMPARE(run["diagnostics"][0]["message"],
             "the simulator cannot run cuBLAS: the program calls cublasCreate");
    QVERIFY(run["diagnostics"][0]["line"] == 4 && run["output"] == "");
  }

  void offersASmallerSize() {
    const QByteArray text = R"(#include <stdio.h>
      const size_t n = 1000000000UL + 1;  // é
      __global__ void k(float* a) { a[blockIdx.x] = 1; }
      int main() { float* a; cudaMalloc(&a, n * sizeof(float)); printf("%zu", n % 1024); cudaFree(a); })";
    const QString path = folder_.put("large.cu", text);
    const QJsonValue fault = exec({path}, 1)["faults"][0];
    QVERIFY(fault["kind"] == "too_large" && fault["line"] == 4 &&
            fault["message"].toString().contains("Make n smaller"));
    QVERIFY(fault["edit"]["line"] == 2 && fault["edit"]["old"] == "1000000000UL + 1");
    const QJsonValue shrunk = exec({"--shrink", path}, 0);
    QVERIFY(shrunk["output"] == "513" && shrunk["edits"][0] == fault["edit"]);
    QCOMPARE(readFile(path, text.size()).value(), text);

    // A build that has been damaged since is made again.
    for (QDirIterator each(cache_.path(), {"large.out"}, QDir::Files, QDirIterator::Subdirectories);
         each.hasNext();)
      QVERIFY(QFile::resize(each.next(), 5000));
    const QJsonValue again = exec({path}, 1);
    QVERIFY(again["reused_build"] == false && again["faults"][0] == fault);
  }

  void refusesOnlyWhatClearlyTakesTooLong() {
    const QString path = program("slow.cu");
    const QJsonValue counted = exec({"--timeout", "2", path, "--", "counted"}, 1);
    QCOMPARE(test::listedFaults(counted["faults"]) + test::listedFaults(counted["warnings"]) +
                 test::listedFaults(counted["notes"]),
             QStringList{"too_large:20"});
    VERIFY_CONTAINS(counted["faults"][0]["message"].toString(), "launches 200,000,000 times");
    QVERIFY(counted["faults"][0]["edit"].isObject());

    const QJsonValue given = exec({"--timeout", "1.5", path, "--", "given", "900000000"}, 1);
    const QJsonValue finding =
        given["notes"][0].isObject() ? given["notes"][0] : given["faults"][0];
    VERIFY_CONTAINS(finding["message"].toString(),
                    "Make rounds smaller: as the program's argument 2");
    QVERIFY(finding["edit"].isNull());
  }

  void shrinksWhatIsProbablyTooLarge() {
    const test::KpadOutcome run = test::kpad({"exec", "--device", "sim", "--timeout", "4",
                                              "--shrink", program("slow.cu"), "--", "dwindling"});
    VERIFY_CONTAINS(run.err, "warning: The program is probably too large");
    VERIFY_CONTAINS(run.err, "in place of 200000000, on line 15");
    QVERIFY(run.exitCode == 0 && run.out == "done\n");
  }

  void tellsOfASlowProgramWhileItRuns() {
    QProcess process;
    process.setReadChannel(QProcess::StandardError);
    process.start(kpadPath(), {"exec", "--device", "sim", "--timeout", "4", "--folder",
                               folder_.path(), program("slow.cu"), "--", "told"});
    while (!process.canReadLine()) QVERIFY(process.waitForReadyRead(60'000));
    folder_.put("enough", {});
    VERIFY_CONTAINS(QString(process.readLine()),
                    "slow.cu:25: note: The program is slow in the simulator, but goes on.");
    QVERIFY(process.waitForFinished() && process.exitCode() == 0);
    QCOMPARE(process.readAllStandardOutput() + process.readAllStandardError(), "done\n");
  }

  void turnsALaunchIntoAnExperiment() {
    program("captured.h");
    const QString path = program("captured.cu");
    const auto capture = [&](const QString& launch, const QString& into, int exitCode) {
      return exec({path, "--capture", launch, "-o", folder_.filePath(into)}, exitCode)["experiment"]
          .toString();
    };
    const auto verdictOf = [](const QString& file) {
      const test::KpadOutcome outcome = test::kpad({"run", "--device", "sim", "--json", file});
      return outcome.json()["variants"][0]["verdict"].toString(outcome.out);
    };
    const QString blend = capture("blend:2", "second", 0);
    const QByteArray text = readFile(blend, 1 << 20).value();
    QVERIFY2(text.contains("//> launch blend<float><<<4, 256>>>(out, in + 2, 0.2f, 1000, true)\n"),
             text);
    QCOMPARE(verdictOf(blend), "correct");
    QCOMPARE(
        verdictOf(folder_.put("second/wrong.cu", QByteArray(text).replace("[1][0]", "[0][1]"))),
        "wrong");
    QCOMPARE(verdictOf(capture("mirror", "struct", 0)), "correct");
    // A folder that has the files already, a launch that never comes, and no launch at all.
    for (const char* launch : {"blend", "blend:4", "blend:0"}) capture(launch, "second", 2);
    QCOMPARE(readFile(blend, 1 << 20).value(), text);
  }

  void runsOverALink() {
    const QJsonValue run = exec({"--via", "env", program("mistakes.cu"), "--", "double_free"}, 1);
    QVERIFY(run["device"]["machine"] == "env" && run["faults"][0]["kind"] == "double_free");
    QVERIFY(run["events"][0]["name"] == "device" && run["events"][0]["bytes"] == 1024);
  }

  void linksWithNvidiasRuntimeForAGpu() {
    // That runtime refuses the stand-in driver, so only the build and the process are tried.
    const test::StandIns gpu;
    const QJsonValue run =
        test::kpad({"exec", "--json", folder_.put("real.cpp", R"(#include <cuda_runtime_api.h>
      #include <stdio.h>
      #include <stdlib.h>
      int main() { printf("%s %.4s", cudaGetErrorName(cudaErrorTimeout), getenv("CUDA_VISIBLE_DEVICES")); })")})
            .json();
    QVERIFY2(run["device"]["simulated"] == false, QJsonDocument(run.toObject()).toJson());
    QCOMPARE(run["output"], "cudaErrorTimeout GPU-");
  }

  void namesTheLineOfACrashOnAGpu() {
    const test::StandIns gpu;
    const QJsonValue run =
        test::kpad(
            {"exec", "--json", folder_.put("crash.cpp", "int main() {\n*(volatile int*)0 = 1; }")})
            .json();
    QCOMPARE(test::listedFaults(run["faults"]), QStringList{"crash:2"});
  }

  void tracesOnlyOnAGpu() {
    QCOMPARE(test::kpad({"trace", "--device", "sim", "--", "true"}).exitCode, 2);
    QCOMPARE(test::kpad({"trace"}).exitCode, 2);
    const test::StandIns gpu;
    const test::KpadOutcome idle = test::kpad({"trace", "--", "echo", "$HOME", "--json"});
    QCOMPARE(idle.out, "$HOME --json\nNo kernel ran to its end.\n");
    QCOMPARE(idle.exitCode, 0);
    QCOMPARE(test::kpad({"trace", "--", "false"}).exitCode, 1);
    VERIFY_CONTAINS(test::kpad({"trace", "--", "./no such"}).err, "no command ./no such");
    VERIFY_CONTAINS(
        test::kpad({"trace", "--capture", "k", "-o", folder_.filePath("k"), "--", "true"}).err,
        "without launching k");
  }
};

KERNELPAD_SUITE(ProgramsTest)

}  // namespace kernelpad

#include "programs_test.moc"
