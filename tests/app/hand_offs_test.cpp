#include <QJsonArray>
#include <QStandardPaths>
#include <QTest>

#include "core/base/files.h"
#include "core/data/npy.h"
#include "tests/app/experiments.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class HandOffsTest : public QObject {
  Q_OBJECT

  test::Folder folder_;
  const bool hasGpu_ = test::Lab("0").available();

  /// Only a tool that is not there is a reason to skip. One that fails must fail its test.
  static CompilerSurvey installedTools() {
    CompileClient client;
    return await<Result<CompilerSurvey>>([&](const auto& done) { client.survey(done); }).value();
  }

 private slots:
  void exportsWhatNvccBuildsAndAGpuPasses_data() {
    QTest::addColumn<QString>("path");
    for (const QString& name : test::exampleNames())
      QTest::newRow(qPrintable(name)) << test::examplePath(name);
    QTest::newRow("sparse_product.cu") << test::examplePath("with_data/sparse_product.cu");
    for (const QString& name : QDir(":/forms").entryList())
      QTest::newRow(qPrintable(name)) << folder_.put(name, resource("forms/" + name));
    folder_.put("step.h",
                "#pragma once\nstruct Step { int index; float size; };\ninline void helper() { "
                "undefined(); }\n");
    folder_.put("values.npy", npy::headerFor({{layout::Scalar::Float, 4, 1, 4}, {1, {64}}}) +
                                  QByteArray("\"?\\?\0\0\0\0", 8).repeated(32));
    QTest::newRow("awkward") << folder_.put("awkward.cu", test::kAwkwardToExport);
    QTest::newRow("wrong") << folder_.put("wrong.cu", test::kBuggyGrid);
    QTest::newRow("doubtful") << folder_.put("doubtful.cu", test::kDoubtfulChecks);
  }

  void exportsWhatNvccBuildsAndAGpuPasses() {
    QFETCH(QString, path);
    const QString exported = folder_.filePath("exported.cu");
    const test::KpadOutcome written = test::kpad({"export", path, "-o", exported});
    QVERIFY2(written.exitCode == 0, qPrintable(written.err));
    // With no GPU to run them, a few builds show as much as all would.
    static const QStringList kBuiltAnyway{"awkward", "heat.cu", "maps.cu", "particles.cu",
                                          "views.cu"};
    if (!hasGpu_ && !kBuiltAnyway.contains(QTest::currentDataTag())) return;
    if (QStandardPaths::findExecutable("nvcc").isEmpty()) QSKIP("nvcc is not installed.");
    QStringList flags = QString(folder_.get("exported.cu"))
                            .section("//   nvcc ", 1)
                            .section(" THIS_FILE", 0, 0)
                            .split(' ');
    // The driver's library is not there to link with.
    if (!hasGpu_)
      flags.replaceInStrings("-arch=native", "-c")
          .replaceInStrings("-lcuda", "-c")
          .replaceInStrings("-O2", "-O0")
          .removeDuplicates();
    const test::KpadOutcome built =
        test::runProgram("nvcc", flags << exported << "-o" << folder_.filePath("exported"));
    QVERIFY2(built.exitCode == 0, qPrintable(built.err));
    if (!hasGpu_) return;
    const test::KpadOutcome ran = test::runProgram(folder_.filePath("exported"), {});
    const test::KpadOutcome own = test::kpad({"run", path, "--json"});
    QCOMPARE(ran.err, QString());
    QCOMPARE(ran.exitCode, own.exitCode);
    for (const QJsonValue variant : own.json()["variants"].toArray())
      VERIFY_CONTAINS(ran.out, variant["name"].toString() + ": " + variant["verdict"].toString());
    for (const char* warning : {"does not fit", "left it as it starts"})
      QCOMPARE(ran.out.contains(warning), own.out.contains(warning));
  }

  void saysWhatMainCannotEvaluate() {
    const QByteArray text =
        "//> launch k<<<blocks(), 1>>>()\n__device__ int blocks() { return 1; }\n__global__ void "
        "k() {}";
    VERIFY_CONTAINS(test::kpad({"export", folder_.put("a.cu", text)}).err,
                    "Mark it __host__ __device__");
    VERIFY_CONTAINS(test::kpad({"export", folder_.put("b.cu", "__global__ void k() {}")}).err,
                    "that say what to run");
  }

  void writesReportsAndPassesNoCheckThatItCannotMake() {
    const QString path = test::examplePath("vector_add.cu");
    const test::KpadOutcome run =
        test::kpad({"run", path, "--device", "sim", "--json", "--csv", folder_.filePath("r.csv"),
                    "--html", folder_.filePath("r.html")});
    VERIFY_CONTAINS(folder_.get("r.csv"), "\nSimulator,default,correct,,");
    VERIFY_CONTAINS(folder_.get("r.html"), "&lt;&lt;&lt;");
    const test::KpadOutcome against = test::kpad(
        {"run", path, "--device", "sim", "--against", folder_.put("old.json", run.out.toUtf8())});
    QCOMPARE(against.exitCode, 3);
    VERIFY_CONTAINS(against.err, "needs a GPU");
    QCOMPARE(test::kpad({"run", path, "--against", folder_.put("empty.json", "{}")}).exitCode, 2);
  }

  void exitsWith1OnASlowdownInAHeader() {
    if (!hasGpu_) QSKIP("This machine has no GPU.");
    const QString path = folder_.put(
        "loop.cu", "#include \"more.h\"\n//> work bytes = 8 << 20\n" +
                       QByteArray(test::kTimedLoop).replace("r < rounds", "r < rounds + MORE"));
    folder_.put("more.h", "#define MORE 0");
    const test::KpadOutcome before = test::kpad({"run", path, "--json"});
    const QJsonValue limit = before.json()["variants"][0]["limit"];
    VERIFY_CONTAINS(limit["summary"].toString(), "FP32 rate");
    QCOMPARE(limit["bound"], "arithmetic");
    const QString old = folder_.put("loop.json", before.out.toUtf8());
    VERIFY_CONTAINS(test::kpad({"run", path, "--against", old}).out, "No clear difference");
    QCOMPARE(test::kpad({"run", path, "--against", old, "--set", "rounds=500"}).exitCode, 0);
    folder_.put("more.h", "#define MORE 1000");
    const test::KpadOutcome slower = test::kpad({"run", path, "--against", old, "--json"});
    QVERIFY(slower.exitCode == 1 && slower.json()["variants"][0]["baseline"]["change"] == "slower");
  }

  void putsTheSanitizersFindingsOnTheirLines() {
    if (!hasGpu_) QSKIP("This machine has no GPU.");
    if (installedTools().computeSanitizer.isEmpty()) QSKIP("compute-sanitizer is not installed.");
    const test::KpadOutcome run =
        test::kpad({"run", folder_.put("bugs é.cu", test::kSanitized), "--sanitize", "--json"});
    QVERIFY2(run.exitCode == 1, qPrintable(run.json()["error"]["message"].toString()));
    QStringList found;
    for (const QJsonValue variant : run.json()["variants"].toArray())
      found.append(variant["faults"][0]["kind"].toString() +
                   QString::number(variant["faults"][0]["line"].toInt()));
    QVERIFY2(found.join(' ') == "out_of_bounds9 race12 0", qPrintable(found.join(' ')));
    VERIFY_CONTAINS(run.out, "That is at y[100], and y has 100 elements.");
  }

  void writesAnNsightComputeReport() {
    if (!hasGpu_) QSKIP("This machine has no GPU.");
    const QString ncu = installedTools().nsightCompute;
    if (ncu.isEmpty()) QSKIP("Nsight Compute is not installed.");
    const QString report = folder_.filePath("add.ncu-rep");
    const test::KpadOutcome run =
        test::kpad({"run", test::examplePath("vector_add.cu"), "--profile", report});
    QVERIFY2(run.exitCode == 0, qPrintable(run.err));
    const QString page = test::runProgram(ncu, {"--import", report}).out;
    VERIFY_CONTAINS(page, "Speed Of Light");
    QVERIFY(!page.contains("kernelpad_"));
  }
};

KERNELPAD_SUITE(HandOffsTest)

}  // namespace kernelpad

#include "hand_offs_test.moc"
