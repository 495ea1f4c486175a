#include <QStringEncoder>

#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// The command line's promises: exit codes, JSON fields and the form of diagnostics.
class CommandsTest : public QObject {
  Q_OBJECT

  const QString add_ = examplePath("vector_add.cu");
  Folder folder_;

 private slots:
  void compileDescribesKernels() {
    const KpadOutcome outcome = kpad({"compile", add_, "--arch", "sm_80", "--json"});
    QCOMPARE(outcome.exitCode, 0);
    const QJsonValue json = outcome.json();
    QVERIFY(json["format"] == 1 && json["ok"] == true && json["target"] == "sm_80" &&
            json["diagnostics"] == QJsonArray());
    const QJsonValue kernel = json["kernels"][0];
    QCOMPARE(kernel["name"], "add");
    QCOMPARE(kernel["parameters"][0], QJsonObject({{"name", "a"}, {"type", "const float*"}}));
    QVERIFY(kernel["registers"].toInt() > 0 && kernel["static_shared_bytes"] == 0 &&
            kernel["local_bytes"] == 0 && kernel["spill_bytes"] == 0);
  }

  void compileReportsErrors() {
    const QString path = folder_.put("bad é.cu", "__global__ void k() {\n  oops;\n}");
    const KpadOutcome text = kpad({"compile", path});
    QCOMPARE(text.exitCode, 1);
    QCOMPARE(text.err, path + ":2:3: error: identifier \"oops\" is undefined\n");
    const QJsonValue diagnostic = kpad({"--json", "compile", path}).json()["diagnostics"][0];
    QVERIFY(diagnostic["severity"] == "error" && diagnostic["file"] == path &&
            diagnostic["line"] == 2 && diagnostic["column"] == 3);
    QVERIFY(diagnostic["hint"].isNull());
  }

  void compileTakesIncludesAndMacrosAndEmits() {
    folder_.put("include/name.h", "#define KERNEL(n) extern \"C\" __global__ void n() {}\n");
    const QString path = folder_.put("k.cu", "#include <name.h>\nKERNEL(NAME)");
    const QStringList compile{"compile",       "-I", folder_.filePath("include"),
                              "-DNAME=chosen", path, "--emit"};
    VERIFY_CONTAINS(kpad(compile + QStringList{"ptx"}).out, ".entry chosen");
    QCOMPARE(kpad(compile + QStringList{"cubin", "-o", folder_.filePath("k.cubin")}).exitCode, 0);
    QVERIFY(folder_.get("k.cubin").startsWith("\177ELF"));
    const KpadOutcome sass = kpad(compile + QStringList{"sass"});
    if (sass.err.contains("nvdisasm was not found")) QSKIP("This machine has no nvdisasm.");
    VERIFY_CONTAINS(sass.out, "EXIT");
  }

  void refusesWrongUsage_data() {
    QTest::addColumn<QStringList>("arguments");
    QTest::addColumn<QString>("words");
    const auto row = [](const QStringList& arguments, const char* words) {
      QTest::newRow(words) << arguments << words;
    };
    row({}, "A command is required");
    row({"frobnicate"}, "frobnicate");
    row({"run", "/no/such.cu"}, "Cannot read /no/such.cu");
    row({"run", add_, "--cache", "tepid"}, "tepid");
    row({"run", add_, "--timeout", "0"}, "0.001 to 86400");
    for (const char* seconds : {"0", "-1", "nan", "2s", "1e9"})
      row({"run", add_, "--sustained", seconds}, "0.1 to 3600");
    row({"run", add_, "--device", "sim", "--set", "m=1"}, "no let or tune named \"m\"");
    row({"run", add_, "--device", "sim", "--variant", "best"}, "no variant named \"best\"");
    row({"compile", add_, "--arch", "sm_31"}, "targets sm_31");
    row({"compile", add_, "--emit", "ptx", "-o", add_}, "would be lost");
    row({"compile", add_, "--emit", "ptx", "-o", "/no/such/a.ptx"}, "Cannot write");
  }

  void refusesWrongUsage() {
    QFETCH(QStringList, arguments);
    QFETCH(QString, words);
    const KpadOutcome outcome = kpad(arguments + QStringList{"--json"});
    QCOMPARE(outcome.exitCode, 2);
    QVERIFY(outcome.json()["format"] == 1 && outcome.json()["ok"] == false);
    VERIFY_CONTAINS(outcome.json()["error"]["message"].toString(), words);
  }

  void theSimulatorSustainsNothing() {
    const KpadOutcome outcome =
        kpad({"run", add_, "--device", "sim", "--sustained", "3600", "--json"});
    QCOMPARE(outcome.exitCode, 0);
    const QJsonValue variant = outcome.json()["variants"][0];
    QVERIFY(variant["sustained"].isNull());
    VERIFY_CONTAINS(variant["notes"][0].toString(), "The simulator has no times");
  }

  void runsExamplesInTheSimulatorWhereThereIsNoGpu() {
    // RunTest runs the others, which need no file beside them.
    for (const QString name : {"hello.cu", "vector_add.cu", "with_data/sparse_product.cu"}) {
      const KpadOutcome outcome = kpad({"run", examplePath(name)}, {"KERNELPAD_DRIVER_PATH="});
      QVERIFY2(outcome.exitCode == 0, qPrintable(name + outcome.out + outcome.err));
      VERIFY_CONTAINS(outcome.err, "running in the simulator");
      QVERIFY(!outcome.out.contains("µs") && !outcome.out.contains('\x1b'));
    }
  }

  void runGivesCountsAndNoTimeInTheSimulator() {
    const QJsonValue json =
        kpad({"run", add_, "--device", "sim", "--set", "n=1024", "--json"}).json();
    QVERIFY(json["ok"] == true && json["device"]["simulated"] == true);
    const QJsonValue variant = json["variants"][0];
    QVERIFY(variant["name"] == "default" && variant["verdict"] == "correct" &&
            variant["output"] == "" && variant["faults"] == QJsonArray());
    QVERIFY(variant["time_us"].isNull() && variant["bytes_per_second"].isNull());
    QCOMPARE(variant["counts"]["global_load_sectors"], 256);
    QCOMPARE(variant["counts"]["global_store_sectors"], 128);
  }

  void runGivesATimeOnAGpu() {
    const QJsonValue json = kpad({"run", add_, "--json"}).json();
    if (json["device"]["simulated"] == true) QSKIP("This machine has no GPU.");
    const QJsonValue variant = json["variants"][0];
    const double median = variant["time_us"]["median"].toDouble();
    QVERIFY(variant["verdict"] == "correct" && variant["counts"].isNull() &&
            variant["time_us"]["samples"].toInt() >= 3);
    QVERIFY(0 < variant["time_us"]["p05"].toDouble() &&
            median <= variant["time_us"]["p95"].toDouble());
    QCOMPARE(variant["bytes_per_second"].toDouble(), 12.0 * (1 << 24) / median * 1e6);
  }

  void runProposesLinesForABareFile() {
    const QString path = folder_.put("bare.cu",
                                     "__global__ void a() {}\n__global__ void b(int* x, int n) { "
                                     "if (threadIdx.x == 0) printf(\"n is %d\", n); }");
    const KpadOutcome outcome =
        kpad({"run", path, "--device", "sim", "--kernel", "b", "--set", "n=7"});
    QCOMPARE(outcome.exitCode, 0);
    for (const char* part : {"a guess", "//> launch b<<<", "n is 7"})
      VERIFY_CONTAINS(outcome.out, part);
    QCOMPARE(kpad({"run", path, "--device", "sim", "--json"}).json()["proposed_lines"][0],
             "//> launch a<<<1, 32>>>()");
    VERIFY_CONTAINS(kpad({"run", path, "--kernel", "c"}).err, "It has: a, b.");
  }

  void runFailsOnAWrongResultOrNothingToRun() {
    const QString wrong = folder_.put(
        "wrong.cu",
        exampleText("vector_add.cu").replace("c[i] = a[i] + b[i]", "c[i] = 9").toUtf8());
    const KpadOutcome outcome = kpad({"run", wrong});
    QCOMPARE(outcome.exitCode, 1);
    VERIFY_CONTAINS(outcome.out, "c[0]: got 9, wanted ");
    const KpadOutcome bare =
        kpad({"run", folder_.put("unsaid.cu", "//> let n = 1\n__global__ void k() {}")});
    QCOMPARE(bare.exitCode, 1);
    VERIFY_CONTAINS(bare.err, "//> launch");
  }

  void readsFilesAsPeopleSaveThem() {
    const QString text = exampleText("vector_add.cu");
    const auto variants = [&](const QByteArray& bytes) {
      return kpad({"run", folder_.put("saved.cu", bytes), "--device", "sim", "--json"})
          .json()["variants"];
    };
    const QJsonValue clean = variants(text.toUtf8());
    QCOMPARE(clean[0]["verdict"], "correct");
    QCOMPARE(variants(QStringEncoder(QStringConverter::Utf16, QStringConverter::Flag::WriteBom)(
                 QString(text).replace("\n", "\r\n"))),
             clean);
    QCOMPARE(variants("\xEF\xBB\xBF" + text.toUtf8().replace('\n', '\r') + "// caf\xE9"), clean);
  }
};

KERNELPAD_SUITE(CommandsTest)

}  // namespace kernelpad::test

#include "commands_test.moc"
