#include <QStandardPaths>
#include <QTest>

#include "core/base/files.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// What kpad and an exported program say of a check.
class ChecksTest : public QObject {
  Q_OBJECT

  static QByteArray caseText(const QString& name) { return resource("data/checks/" + name); }

  test::KpadOutcome run(const QByteArray& text, const QStringList& flags = {},
                        const char* command = "run") {
    return test::kpad(QStringList{command, folder_.put("a.cu", text), "--device", "sim"} + flags);
  }

  test::Folder folder_;

 private slots:
  void failsAWarningOnlyIfStrict() {
    const QByteArray text = caseText("other_outputs.cu");
    const test::KpadOutcome lenient = run(text, {"--json"});
    QCOMPARE(lenient.exitCode, 0);
    const QJsonValue careless = lenient.json()["variants"][2];
    QCOMPARE(careless["unchecked"], QJsonArray{"arg"});
    QCOMPARE(careless["warnings"][0]["line"], 4);
    QCOMPARE(careless["failed"], false);

    const test::KpadOutcome strict = run(text, {"--json", "--strict"});
    QCOMPARE(strict.exitCode, 1);
    QCOMPARE(strict.json()["ok"], false);
    QCOMPARE(strict.json()["variants"][1]["failed"], false);
    QCOMPARE(strict.json()["variants"][2]["failed"], true);
    VERIFY_CONTAINS(run(text, {"--strict"}).out, "careless: failed by its warnings");
    QCOMPARE(run(caseText("spectrum.cu"), {"--strict"}).exitCode, 0);
  }

  void carriesWarningsIntoASweep() {
    const QByteArray text = caseText("tol_half_off_by_one.cu").replace("j<255", "j<TERMS") +
                            "//> tune TERMS = 255, 256\n";
    const test::KpadOutcome lenient = run(text, {}, "sweep");
    QCOMPARE(lenient.exitCode, 0);
    VERIFY_CONTAINS(lenient.out, "correct, with warnings");
    VERIFY_CONTAINS(lenient.out, "lean one way");
    const test::KpadOutcome strict = run(text, {"--strict", "--json"}, "sweep");
    QCOMPARE(strict.exitCode, 1);
    VERIFY_CONTAINS(strict.json()["points"][0]["failure"].toString(), "lean one way");
    QVERIFY(strict.json()["points"][1]["failure"].isNull());
  }

  void showsNoWarnedResultAsPlainlyCorrect() {
    const test::KpadOutcome ran =
        run(caseText("other_outputs.cu"),
            {"--html", folder_.filePath("r.html"), "--csv", folder_.filePath("r.csv")});
    VERIFY_CONTAINS(ran.out, "careless: correct this time, with warnings");
    VERIFY_CONTAINS(ran.out.simplified(), "careless correct, with warnings");
    VERIFY_CONTAINS(ran.out, "Changed but unchecked: arg.");
    VERIFY_CONTAINS(folder_.get("r.html"), R"(<td class="warned">correct, with warnings</td>)");
    const QStringList rows = QString(folder_.get("r.csv")).trimmed().split('\n');
    QVERIFY(rows.first().trimmed().endsWith(
        ",atomics,atomic_collisions,barriers,largest_error,warnings,unchecked,texture_requests"));
    QVERIFY(rows.last().endsWith(",0,1,arg,0"));
  }

  void givesTheLargestErrorInJson() {
    const test::KpadOutcome ran = run(R"(//> buffer float y[4]
      //> launch k<<<1, 4>>>(y)
      //> expect y = 8 rtol 0.25 atol 0.5
      __global__ void k(float* y) { y[threadIdx.x] = threadIdx.x == 2 ? 6 : 8; })",
                                      {"--json"});
    const QJsonValue check = ran.json()["variants"][0]["checks"][0];
    QCOMPARE(check["largest_error"],
             QJsonObject(
                 {{"index", 2}, {"got", 6}, {"wanted", 8}, {"absolute", 2}, {"relative", 0.25}}));
    QVERIFY(check["passed"] == true && check["tolerance"] == 0.25 && check["allowance"] == 0.5);
  }

  void exportsTheSameChecks_data() {
    QTest::addColumn<QByteArray>("text");
    for (const char* name :
         {"other_outputs.cu", "constant_filter.cu", "spectrum.cu", "masked_scores.cu",
          "pointer_table.cu", "tol_exp_tail.cu", "tol_half_off_by_one.cu"})
      QTest::newRow(name) << caseText(name);
    QTest::newRow("atol")
        << caseText("cancelling_sum_small.cu").replace("0 within 1", "0 atol 1e-3") +
               "//> stack 2048\n";
  }

  void exportsTheSameChecks() {
    QFETCH(QByteArray, text);
    static const bool hasGpu = test::Lab("0").available();
    if (!hasGpu) QSKIP("This machine has no GPU.");
    if (QStandardPaths::findExecutable("nvcc").isEmpty()) QSKIP("nvcc is not installed.");
    const QString path = folder_.put("a.cu", text);
    const QString program = folder_.filePath("exported");
    QCOMPARE(test::kpad({"export", path, "-o", program + ".cu"}).exitCode, 0);
    const test::KpadOutcome built = test::runProgram(
        "nvcc",
        {"-std=c++17", "-arch=native", "--expt-relaxed-constexpr", program + ".cu", "-o", program});
    QVERIFY2(built.exitCode == 0, qPrintable(built.err));
    const test::KpadOutcome ran = test::runProgram(program, {});
    const test::KpadOutcome own = test::kpad({"run", path, "--json"});
    QCOMPARE(ran.exitCode, own.exitCode);
    for (const QJsonValue variant : own.json()["variants"].toArray()) {
      VERIFY_CONTAINS(ran.out, variant["name"].toString() + ": " + variant["verdict"].toString() +
                                   (variant["warnings"].toArray().isEmpty() ? "," : " this time"));
      for (const QJsonValue name : variant["unchecked"].toArray())
        VERIFY_CONTAINS(ran.out, name.toString() + " changed, and is unchecked.");
    }
  }
};

KERNELPAD_SUITE(ChecksTest)

}  // namespace kernelpad

#include "checks_test.moc"
