#include <QRandomGenerator>
#include <QTest>

#include "core/base/cbor.h"
#include "core/engine/compile/compiler.h"
#include "core/hardware/sim_info.h"
#include "core/jobs/simulated_rerun.h"
#include "core/model/executable.h"
#include "core/report/phrases.h"
#include "core/source/called_code.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {
namespace {

constexpr const char* kCallingFile = R"(//> let n = 64
//> let width = 4
//> tune OWN = 32, 64
//> tune SHARED = 2, 3
//> buffer int y[n]
//> variant mine
//> launch mine<<<1, OWN>>>(y)
//> variant rival
//> call rival<width>(y, n)
#define OWN 32
#define CHECK(call) report(call, __LINE__)
constexpr int kHalf = OWN / 2;
struct Pair { int a, b; };
__device__ int helper(int v) { return v + kHalf; }
__global__ void mine(int* y) { *y = helper(1); }
__global__ void theirs(int* y) { *y = SHARED; }
Pair operator+(Pair, Pair) { return {10, 11}; }
void swap(Pair&, Pair&) { /* found by its types */ ; }
void report(int, int) {}
int prepare() { return 12; }
int prepared = prepare();
template <int W> void rival(int* y, long n) { theirs<<<1, n>>>(y); }
int main() { mine<<<1, 13>>>(nullptr); }
)";

}  // namespace

/// What `call` lines come to before nvcc is asked.
class CallBuildTest : public QObject {
  Q_OBJECT

  Compiler compiler_;

  /// Empty if the text does not compile.
  QByteArray keyOf(const QString& text) {
    DeviceInfo gpu = simulatorInfo();
    gpu.simulated = false;
    gpu.driverVersion = compiler_.survey().compilers.first().library.version;
    const Compilation compiled = compiler_.compile({.name = "a.cu", .text = text, .device = gpu});
    return cbor::read<BuildRequest>(QCborValue::fromCbor(compiled.callBuilds.value(0)))
        .calls.value_or(CallGlue())
        .key;
  }

  static Experiment parse(const QByteArray& text, QList<Diagnostic>& diagnostics) {
    return parseExperiment({"a.cu", text}, diagnostics);
  }

 private slots:
  void refusesLinesOfAnotherForm() {
    for (const auto& [line, message] : {std::pair{"call f", "expected the arguments in ( )"},
                                        {"call (x)", "expected a function's name"},
                                        {"call f<<<1, 1>>>()", "a call has no <<< >>>"},
                                        {"call f() cooperative", "expected the end of the line"},
                                        {"call f()\n//> graph", "cannot be part of a graph"}}) {
      QList<Diagnostic> diagnostics;
      parse(QByteArray("//> ") + line, diagnostics);
      VERIFY_CONTAINS(diagnostics.value(0).message, message);
      QCOMPARE(diagnostics[0].line, 1);
    }
    QList<Diagnostic> none;
    const LaunchLine call =
        parse("//> call a::f<(1 > 2), g(3)>(b < c, (d));", none).calls().value(0);
    QVERIFY(none.isEmpty());
    QCOMPARE(call.kernel.text, "a::f<(1 > 2), g(3)>");
    QCOMPARE(call.arguments.text, "(b < c, (d))");
  }

  void anyLineIsACallOrAMistake() {
    const QByteArrayList words{"f", "::", "<", ">", "(", ")", ",", "n", "x", "<<<", "{", "}", "1"};
    QRandomGenerator random(7);
    for (int round = 0; round < 2000; ++round) {
      QByteArray text = "//> let n = 1\n//> buffer int x[n]\n//> call f";
      for (int count = random.bounded(8); count > 0; --count)
        text += ' ' + words[random.bounded(words.size())];
      QList<Diagnostic> diagnostics;
      Experiment experiment = parse(text, diagnostics);
      QVERIFY2(experiment.calls().size() + diagnostics.size() == 1, text);
      const SourceSet sources({"a.cu", text}, {{"."}, {}});
      resolveCalls(experiment, sources);
      for (const LaunchLine& call : experiment.calls()) {
        QVERIFY2(call.arguments.text.startsWith('(') && call.arguments.text.endsWith(')'), text);
        QCOMPARE(call.call.value_or(CallInputs()).memory.size(), text.count(" x") > 1 ? 1 : 0);
      }
    }
  }

  void onlyWhatACallReachesIsBuiltAgain_data() {
    QTest::addColumn<QString>("old");
    QTest::addColumn<QString>("edited");
    QTest::addColumn<bool>("same");
    QTest::newRow("a kernel") << "helper(1);" << "\nhelper(2);\n" << true;
    QTest::newRow("its helper") << "v + kHalf" << "v - kHalf" << true;
    QTest::newRow("its tune") << "32, 64" << "64, 32" << true;
    QTest::newRow("main") << "13" << "14" << true;
    QTest::newRow("a let's value") << "n = 64" << "n = 128" << true;
    QTest::newRow("a let's type") << "n = 64" << "n = 64ll" << false;
    QTest::newRow("a template's let") << "width = 4" << "width = 8" << false;
    QTest::newRow("the call's kernel") << "= SHARED" << "= -SHARED" << false;
    QTest::newRow("the call's tune") << "2, 3" << "3, 2" << false;
    QTest::newRow("an operator") << "10, 11" << "11, 10" << false;
    QTest::newRow("found by types") << "*/ ;" << "*/ ;;" << false;
    QTest::newRow("a constructor") << "return 12" << "return 21" << false;
    QTest::newRow("an option") << "//> buffer" << "//> options -DX\n//> buffer" << false;
  }

  void onlyWhatACallReachesIsBuiltAgain() {
    QFETCH(QString, old);
    QFETCH(QString, edited);
    QFETCH(bool, same);
    static const QByteArray before = keyOf(kCallingFile);
    const QByteArray after = keyOf(QString(kCallingFile).replace(old, edited));
    QVERIFY(!before.isEmpty() && !after.isEmpty() && QString(kCallingFile).contains(old));
    QCOMPARE(before == after, same);
  }

  void codeThatPrintsItsLineIsBuiltAgainWhenThatMoves() {
    QString checking = QString(kCallingFile).replace("theirs<<<", "CHECK(0); theirs<<<");
    const QByteArray before = keyOf(checking);
    QVERIFY(!before.isEmpty() && before != keyOf(checking.replace("helper(1);", "helper(1);\n")));
  }

  void theExamplesOwnKernelsNeedNoLibrary() {
    for (const char* name : {"rivals/cublas_product.cu", "rivals/cub_scan.cu"}) {
      test::Lab lab("sim");
      const auto run = await<Result<RunResult>>([&](const auto& done) {
        rerunInSimulator(
            lab.compiler, lab.devices,
            {.name = name, .text = test::exampleText(name), .goal = CompileGoal::Program},
            {.hostCode = true}, [] { return true; }, done);
      });
      QVERIFY(run && run->variants.size() > 1);
      for (const VariantResult& variant : run->variants)
        VERIFY_VERDICT(variant, variant.calls ? Verdict::Fault : Verdict::Correct);
    }
  }

  void aVariantIsWeighedAgainstTheFastestCallThatPassed() {
    const auto timed = [](const char* name, double microseconds, bool calls, Verdict verdict) {
      return VariantResult{
          .name = name, .verdict = verdict, .timing = Timing{{microseconds}}, .calls = calls};
    };
    const RunResult run{.variants = {timed("mine", 100, false, Verdict::Correct),
                                     timed("cublas", 88, true, Verdict::Correct),
                                     timed("slow", 2000, true, Verdict::Correct),
                                     timed("wrong", 1, true, Verdict::Wrong)}};
    QStringList shares;
    for (const VariantResult& variant : run.variants) shares << phrases::againstRival(variant, run);
    QCOMPARE(shares, (QStringList{"88 % of cublas", "2,273 % of slow", "4.4 % of cublas", ""}));
  }
};

KERNELPAD_SUITE(CallBuildTest)

}  // namespace kernelpad

#include "call_build_test.moc"
