#include "core/base/files.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// Every buffer that a launch changes is compared, or is named as unchecked.
class CoverageChecks : public QObject {
  Q_OBJECT

 public:
  explicit CoverageChecks(const QString& deviceId) : lab_(deviceId) {}

 private:
  static QString caseText(const char* name) { return resource(QString("data/checks/") + name); }

  static QStringList failedBuffers(const VariantResult& variant) {
    QStringList names;
    for (const BufferCheck& check : variant.checks) {
      if (!check.passed) names.append(check.name);
    }
    return names;
  }

  test::Lab lab_;

 private slots:
  void initTestCase() {
    if (!lab_.available()) QSKIP("This machine has no GPU.");
  }

  void comparesWhatAPointerTableReaches() {
    const RunResult run = lab_.run(caseText("pointer_table.cu"));
    QCOMPARE(run.variants.size(), 2);
    QCOMPARE(run.variants[0].unchecked, QStringList({"p", "norm"}));
    VERIFY_VERDICT(run.variants[1], Verdict::Wrong);
    QCOMPARE(failedBuffers(run.variants[1]), QStringList{"p"});
    QVERIFY(run.variants[1].unchecked.isEmpty());
  }

  void missesAWriteBehindAnyPointer_data() {
    QTest::addColumn<QString>("lines");
    QTest::addColumn<QString>("pointer");
    QTest::newRow("table") << "buffer int* t[1] = (int*)p" << "t[0]";
    QTest::newRow("addresses") << "buffer size_t t[2] = size_t(p + i)" << "(int*)t[0]";
    QTest::newRow("table of structs")
        << "buffer int* u[1] = (int*)p\n//> buffer Link t[1] = {7, u}" << "t->next[0]";
    QTest::newRow("variable") << "fill hidden = (int*)p\n//> buffer int t[1] = 0" << "hidden";
  }

  void missesAWriteBehindAnyPointer() {
    QFETCH(QString, lines);
    QFETCH(QString, pointer);
    for (const char* start : {"", " = 0"}) {
      const RunResult run = lab_.run(QString(R"(//> buffer int p[4]%1
        //> buffer int y[4]
        //> %2
        //> variant writes
        //> launch k<<<1, 4>>>(t, y, true)
        //> variant forgets
        //> launch k<<<1, 4>>>(t, y, false)
        struct Link { int tag; int* const* next; };
        __constant__ int* hidden;
        template <class T> __global__ void k(T* t, int* y, bool writes) {
          y[threadIdx.x] = 1;
          if (writes) (%3)[threadIdx.x] = 5;
        })")
                                         .arg(start, lines, pointer));
      QVERIFY2(run.variants.size() == 2, qPrintable(run.problem.value_or(Problem()).message));
      VERIFY_VERDICT(run.variants[1], Verdict::Wrong);
      QCOMPARE(failedBuffers(run.variants[1]), QStringList{"p"});
    }
  }

  void comparesTheOtherOutputsDespiteAnExpect() {
    const QString text = caseText("other_outputs.cu");
    const RunResult run = lab_.run(text);
    QCOMPARE(run.variants.size(), 3);
    for (const VariantResult& variant : run.variants) {
      VERIFY_VERDICT(variant, Verdict::Correct);
      QCOMPARE(variant.unchecked, QStringList{"arg"});
      QCOMPARE(variant.checks.size(), 1);
      QCOMPARE(variant.faults.size(), variant.name == "careless" ? 1 : 0);
    }
    VERIFY_CONTAINS(run.variants[2].faults.first().message, "arg[5] is 6 here, and 5 there");
    QCOMPARE(run.variants[2].faults.first().line, 4);
    QVERIFY(run.ok() && !lab_.run(text, {.strict = true}).ok());
    QVERIFY(lab_.run(text, {.strict = true}, {"first", "same"}).ok());
  }

  void takesNoWrongVariantForTheReference() {
    const RunResult run = lab_.run(R"(//> buffer int y[1]
      //> buffer int z[1]
      //> variant wrong
      //> launch k<<<1, 1>>>(y, z, 0)
      //> variant right
      //> launch k<<<1, 1>>>(y, z, 1)
      //> expect y = 1
      __global__ void k(int* y, int* z, int value) { *y = *z = value; })");
    QCOMPARE(run.variants.size(), 2);
    VERIFY_VERDICT(run.variants[1], Verdict::Correct);
    QVERIFY(!run.variants[1].hasWarnings());
  }

  void namesAnInputThatIsOverwritten() {
    const QString text = R"(//> buffer char x[7] = i
      //> buffer int untouched[4]
      //> buffer int y[7]
      //> variant tidy
      //> launch k<<<1, 7>>>(x, y, false)
      //> variant untidy
      //> launch k<<<1, 7>>>(x, y, true)
      __global__ void k(char* x, int* y, bool spoils) {
        y[threadIdx.x] = x[threadIdx.x];
        if (spoils && threadIdx.x == 6) x[6] = 0;
      })";
    QCOMPARE(failedBuffers(lab_.run(text).variants.value(1)), QStringList{"x"});
    const VariantResult alone =
        lab_.run(text + "\n//> expect y = i", {}, {"untidy"}).variants.value(0);
    VERIFY_VERDICT(alone, Verdict::Correct);
    QCOMPARE(alone.unchecked, QStringList{"x"});
    const VariantResult allowed = lab_.run(text + "\n//> scratch x").variants.value(1);
    VERIFY_VERDICT(allowed, Verdict::Correct);
    QVERIFY(allowed.unchecked.isEmpty() && !allowed.hasWarnings());
  }

  void callsNoStructsCorrectThatDiffer() {
    const RunResult run = lab_.run(R"(//> buffer Pair p[1]
      //> buffer int y[1]
      //> launch k<<<1, 1>>>(p, y, 1)
      //> variant same
      //> launch k<<<1, 1>>>(p, y, 1)
      //> variant other
      //> launch k<<<1, 1>>>(p, y, 2)
      struct Pair { int* a; double b; };
      __global__ void k(Pair* p, int* y, float b) { *p = {y, b}; *y = 1; })");
    QCOMPARE(run.variants.size(), 3);
    VERIFY_VERDICT(run.variants[1], Verdict::Correct);
    VERIFY_VERDICT(run.variants[2], Verdict::Unchecked);
    QCOMPARE(run.variants[2].unchecked, QStringList{"p"});
    QVERIFY(run.variants[2].hasWarnings());
  }

  void spendsNoneOfTheTimeLimitOnItsOwnWork() {
    const VariantResult large =
        lab_.runOne(caseText("own_check_times_out.cu"), {.timeLimitSeconds = 1});
    VERIFY_VERDICT(large, Verdict::Unchecked);
    QCOMPARE(large.checks.first().unwrittenCount, (1 << 26) - 1);
    const VariantResult filled =
        lab_.runOne(R"(//> buffer float a[1 << 20] = uniform(0, 1)
      //> launch k<<<1, 1>>>(a)
      //> expect a = i == 0 ? 1 : a[i]
      __global__ void k(float* a) { a[0] = 1; })",
                    {.timeLimitSeconds = lab_.device.simulated ? 0.05 : 1});
    VERIFY_VERDICT(filled, Verdict::Correct);
  }
};

class SimulatedCoverageTest : public CoverageChecks {
  Q_OBJECT

 public:
  SimulatedCoverageTest() : CoverageChecks("sim") {}
};

class GpuCoverageTest : public CoverageChecks {
  Q_OBJECT

 public:
  GpuCoverageTest() : CoverageChecks("0") {}
};

KERNELPAD_SUITE(SimulatedCoverageTest)
KERNELPAD_SUITE(GpuCoverageTest)

}  // namespace kernelpad

#include "coverage_test.moc"
