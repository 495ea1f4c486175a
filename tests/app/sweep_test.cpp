#include <QJsonArray>
#include <QTest>

#include "tests/app/experiments.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class SweepTest : public QObject {
  Q_OBJECT

  test::Folder folder_;

  static QString verdictsOf(const QJsonValue& sweep) {
    QStringList verdicts;
    for (const QJsonValue point : sweep["points"].toArray())
      verdicts.append(point["verdict"].toString());
    return verdicts.join(' ');
  }

 private slots:
  void carriesOnPastEveryFailure() {
    const test::KpadOutcome swept =
        test::kpad({"sweep", folder_.put("a.cu", test::kSweptFailures), "--timeout", "1", "--json",
                    "--csv", folder_.filePath("a.csv")});
    const QJsonValue sweep = swept.json();
    QCOMPARE(verdictsOf(sweep), "correct correct compile_error timeout fault wrong");
    QVERIFY(swept.exitCode == 1 && sweep["ok"] == false && sweep["skipped"] == 4);
    QCOMPARE(sweep["points"][1]["values"], (QJsonObject{{"MODE", 0}, {"BLOCK", 64}}));
    VERIFY_CONTAINS(sweep["points"][2]["failure"].toString(), "no mode 1");
    if (sweep["device"]["simulated"].toBool()) {
      QVERIFY(sweep["best"].isNull() && sweep["points"][0]["time_us"].isNull());
      QCOMPARE(sweep["points"][0]["counts"]["global_store_sectors"], 8);
    } else {
      QVERIFY(sweep["best"]["values"]["MODE"] == 0 && sweep["best"]["remeasured"] == true);
    }
    VERIFY_CONTAINS(folder_.get("a.csv"), "\n1,32,default,compile_error,,");
  }

  void sweepsOverALetWithFreshBuffers() {
    const test::KpadOutcome swept = test::kpad({"sweep", folder_.put("b.cu", test::kSweptFailures),
                                                "--set", "MODE=0", "--over", "n=64,128"});
    QCOMPARE(swept.exitCode, 0);
    VERIFY_CONTAINS(swept.out, "Tried 4 of 4 combinations.");
  }

  void expectsAnewWhereATuneChangesTheAnswer() {
    const QByteArray text =
        "//> tune K = 1, 2, 3\n//> where kDouble != 4\n//> buffer int x[1] = kDouble\n//> launch "
        "k<<<1, 1>>>(x)\n//> expect x = 3 * K\n"
        "constexpr int kDouble = 2 * K;\nstatic_assert(K != 2);\n__global__ void k(int* x) { *x += "
        "K; }";
    QCOMPARE(verdictsOf(test::kpad({"sweep", folder_.put("c.cu", text), "--json"}).json()),
             "correct correct");
  }

  void keepsBuffersWhereATuneChangesOnlyTheKernel() {
    test::Lab lab("sim");
    const auto keyWith = [&](const char* size, const char* start) {
      return lab
          .compile(QString("//> buffer int x[4] = table[i]\n//> launch k<<<1, kSize>>>(x)\n"
                           "constexpr int kSize = %1;\n__device__ int table[4] = {%2};\n"
                           "__global__ void k(int* x) { *x = kSize; }")
                       .arg(size, start))
          .program.value()
          .contentsKey;
    };
    QCOMPARE(keyWith("32", "1"), keyWith("64", "1"));
    QVERIFY(keyWith("32", "1") != keyWith("32", "2"));
  }

  void countsItsLimitAfterTheWhereLines() {
    QByteArray text;
    for (const char name : {'0', '1', '2', '3', '4', '5'})
      text += QByteArray("//> tune T") + name + " = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10\n";
    text += R"(//> buffer int a[32]
//> launch k<<<1, 32>>>(a)
//> expect a = i
constexpr int kFirst = 1;
__global__ void k(int* a) { a[threadIdx.x] = threadIdx.x + T0 - T0; }
)";
    const auto sweep = [&](const QByteArray& lines, const QStringList& flags = {}) {
      return test::kpad(
          QStringList{"sweep", folder_.put("many.cu", text + lines), "--device=sim", "--json"} +
          flags);
    };
    const QByteArray where = "//> where T0 + T1 + T2 + T3 + T4 + T5 < 8\n";
    const QJsonValue seven = sweep(where).json();
    QCOMPARE(verdictsOf(seven), QStringList(7, "correct").join(' '));
    QCOMPARE(seven["skipped"], 999'993);
    QCOMPARE(verdictsOf(sweep(where + "//> where T0 > kFirst").json()), "correct");
    QCOMPARE(verdictsOf(sweep(where, {"-DT0=2"}).json()), "correct");
    QCOMPARE(sweep({}).exitCode, 2);
  }

  void searchesWithinABudget() {
    const auto search = [&](const QByteArray& lines, const QStringList& flags) {
      return test::kpad(
          QStringList{"sweep", folder_.put("s.cu", test::kSweptPlainly + lines), "--device=sim"} +
          flags);
    };
    VERIFY_CONTAINS(search("//> where A != 6", {"--tries=2"}).out,
                    "The search tried 2 of 20 combinations (10 %), leaving out 4 by where.");
    const QJsonValue sized =
        search("//> where A * sizeof(int) > 20", {"--tries=1", "--per=B", "--json"}).json();
    QVERIFY(sized["tried"] == 4 && sized["search"]["allowed"] == 4 && sized["skipped"] == 20);
    QCOMPARE(sized["sizes"], QJsonArray{"B"});
    // Each try takes a compile for this line, so it is put only to those that are chosen.
    const QJsonValue lazy =
        search("//> tune C = 1, 2, 3, 4, 5\n//> where C > kTwo\nconstexpr int kTwo = 2;",
               {"--tries=3", "--json"})
            .json();
    QCOMPARE(verdictsOf(lazy), "correct correct correct");
    QVERIFY(lazy["search"]["allowed_is"] == "at_most" && lazy["skipped"].isNull());
    for (const QJsonValue point : lazy["points"].toArray())
      QVERIFY(point["values"]["C"].toInt() > 2);
  }

  void comparesEachSizesWinnerWithAnEarlierSweeps() {
    const QByteArray text = R"(//> let n = 64
//> tune SLOW = 2, 1
//> buffer float x[n] = 1
//> launch k<<<1, n>>>(x)
__global__ void k(float* x) { for (int i = 0; i < SLOW * STEPS; ++i) x[threadIdx.x] = sinf(x[threadIdx.x]); }
)";
    const QString old = folder_.filePath("old.json");
    const auto sweep = [&](const char* steps, const QStringList& flags) {
      return test::kpad(QStringList{"sweep",
                                    folder_.put("t.cu", QByteArray(text).replace("STEPS", steps)),
                                    "--json"} +
                        flags);
    };
    const test::KpadOutcome first = sweep("200", {"--over=n=32,64"});
    folder_.put("old.json", first.out.toUtf8());
    if (first.json()["device"]["simulated"].toBool()) {
      VERIFY_CONTAINS(sweep("200", {"--against", old}).out, "names no best point");
      folder_.put("old.json",
                  R"({"format": 1, "source": {"text": ""}, "best": {"verdict": "correct"}})");
      QCOMPARE(sweep("200", {"--against", old}).exitCode, 3);
      QCOMPARE(sweep("200", {"--against", old, "--csv", old}).exitCode, 2);
      return;
    }
    QCOMPARE(first.json()["winners"][1]["set"], (QJsonArray{"SLOW=1", "n=64"}));
    const test::KpadOutcome slower = sweep("400", {"--over=n=64,96", "--against", old});
    QVERIFY(slower.exitCode == 1 && slower.json()["winners"][1]["baseline"].isNull());
    QCOMPARE(slower.json()["winners"][0]["baseline"]["change"], "slower");
    QCOMPARE(sweep("100", {"--over=n=32", "--against", old}).exitCode, 0);
  }

  void refusesWhatCannotBeSwept() {
    const test::KpadOutcome none =
        test::kpad({"sweep", folder_.put("d.cu", test::kBuggyGrid), "--json"});
    QVERIFY(none.exitCode == 2 && none.json()["format"] == 1 && none.json()["points"].isArray());
    VERIFY_CONTAINS(
        test::kpad({"sweep", folder_.filePath("d.cu"), "--over", "offset=1", "--variant", "x"}).err,
        "It has: good, buggy.");
    VERIFY_CONTAINS(test::kpad({"sweep", folder_.put("e.cu", test::kSweptFailures), "--over",
                                "MODE=1", "--set", "BLOCK=64"})
                        .err,
                    "refuse every combination");
  }
};

KERNELPAD_SUITE(SweepTest)

}  // namespace kernelpad

#include "sweep_test.moc"
