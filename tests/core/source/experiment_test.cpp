#include "core/source/experiment.h"

#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class ExperimentTest : public QObject {
  Q_OBJECT

  Experiment parse(const QByteArray& text) {
    diagnostics_.clear();
    return parseExperiment(SourceFile("a.cu", text), diagnostics_);
  }

  QList<Diagnostic> diagnostics_;

 private slots:
  void readsEachKindOfLine() {
    const Experiment experiment = parse(R"(
      //> let n = 4  // a comment
      //>tune T = float, Pair(1, 2);
      //> buffer unsigned long long a[n][f(1, 2)] = b[i]
      //> fill ns::w = i
      //> variant first try
      //> launch k<A<1>><<<dim3(1, 2), n >> 1, size<2>>>>(a + 1, {1, 2})
      //> expect a = f(within) within 1e-3
      //> allow race in a, ns::w
      //> stack n << 10
      //> require barriers == n
      //> work flops = g<1, 2>(), bytes = 8
      namespace ns { __device__ int w; })");
    QVERIFY(diagnostics_.isEmpty());
    QCOMPARE(experiment.lets[0].value.text, "4");
    QCOMPARE(experiment.tunes[0].values[1].text, "Pair(1, 2)");
    QCOMPARE(experiment.storage[0].type->text, "unsigned long long");
    QCOMPARE(experiment.storage[0].dimensions[1].text, "f(1, 2)");
    QCOMPARE(experiment.storage[1].name.text, "ns::w");
    QCOMPARE(experiment.variants[0].name.text, "first try");
    const LaunchLine& launch = experiment.variants[0].launches[0];
    QCOMPARE(launch.kernel.text, "k<A<1>>");
    QCOMPARE(launch.configuration.text, "dim3(1, 2), n >> 1, size<2>");
    QCOMPARE(launch.arguments.text, "(a + 1, {1, 2})");
    QCOMPARE(experiment.expectations[0].value.text, "f(within)");
    QCOMPARE(experiment.expectations[0].tolerance->text, "1e-3");
    QCOMPARE(experiment.amount("work flops")->text, "g<1, 2>()");
    QCOMPARE(experiment.amount("work bytes")->text, "8");
    QCOMPARE(experiment.names[1].value.text, "ns::w");
    QCOMPARE(experiment.amount("stack")->text, "n << 10");
    QCOMPARE(experiment.requirements[0].relation, "==");
  }

  void tellsToleranceWordsFromNames_data() {
    QTest::addColumn<QString>("parts");
    const auto row = [](const char* text, const char* parts) { QTest::newRow(text) << parts; };
    row("x[i] rtol 1e-3 atol 2 * e", "x[i]||1e-3|2 * e|");
    row("f(i) atol (e) rtol r", "f(i)||r|(e)|");
    row("f(i), rtol=1e-3, atol=1e-5", "f(i)||1e-3|1e-5|");
    row("{1, 2} ulps 4", "{1, 2}||||4");
    row("atol * rtol + ulps", "atol * rtol + ulps||||");
    row("(float) atol - 1", "(float) atol - 1||||");
    row("(float)ulps(a, b) > rtol", "(float)ulps(a, b) > rtol||||");
    row("atol atol atol rtol rtol", "atol||rtol|atol|");
    row("i ? atol : 1 within atol", "i ? atol : 1|atol|||");
  }

  void tellsToleranceWordsFromNames() {
    const Experiment experiment =
        parse(QByteArray("//> buffer int y[1]\n//> expect y = ") + QTest::currentDataTag());
    QVERIFY(diagnostics_.isEmpty());
    QStringList parts{experiment.expectations[0].value.text};
    for (const auto& [word, part] : kToleranceWords)
      parts.append((experiment.expectations[0].*part).value_or(Fragment()).text);
    QTEST(parts.join('|'), "parts");
  }

  void joinsContinuedLines() {
    const Experiment experiment =
        parse("//> let n = 1 + \\\n  //>   2 + \\ // why\n//> 3\n//> let m = 4");
    QVERIFY(diagnostics_.isEmpty());
    QCOMPARE(experiment.lets[0].value.text.simplified(), "1 + 2 + 3");
    QCOMPARE(experiment.lets[1].value.text, "4");
  }

  void ignoresWhatIsNotADirective() {
    const Experiment experiment = parse(
        "// > let a = 1\n/*\n//> let b = 1\n*/\nint x; //> let c = 1\nR\"(\n//> let d = "
        "1\n)\"\n//>>>>\n//>\n");
    QVERIFY(diagnostics_.isEmpty());
    QVERIFY(experiment.lets.isEmpty());
  }

  void placesEachMistake_data() {
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<int>("column");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* text, int column, const char* message) {
      QTest::newRow(text) << QByteArray(text) << column << message;
    };
    row("//> lanuch k<<<1, 1>>>()", 5, "did you mean \"launch\"");
    row("//> Expect a = 1", 5, "did you mean \"expect\"");
    row("//> let n 4", 11, "expected \"=\"");
    row("//> expect c[i] = 1", 13, "write c without an index");
    row("//> expect c[row][col] == 1", 13, "write c without an index");
    row("//> fill w[i] = 1", 11, "write w without an index");
    row("//> expect c == 1", 14, "write one");
    row("//> let int n = 4", 9, "no type");
    row("//> fill const float* w = 4", 10, "no type");
    row("//> int n = 4", 5, "does not start with a type");
    row("//> k<<<1, 1>>>()", 5, "starts with the word");
    row("//> let é = (1", 13, "never closed");
    row("//> let n = 1; int x", 14, "no place");
    row("//> let i = 1", 9, "meaning of its own");
    row("//> let n = 1 \\", 15, "needs a //> line");
    row("//> buffer a[4]", 12, "a type, a name");
    row("//> buffer int a[1][1][1][1][1][1][1]", 35, "6 dimensions");
    row("//> buffer int a[] = 0", 17, "expected a size");
    row("//> repeat 2", 5, "never closed");
    row("//> end", 5, "no repeat line");
    row("//> repeat 2 with\n//> end", 14, "one name after");
    row("//> repeat 2\n//> variant a\n//> end", 5, "inside the loop of line 1");
    row("//> swap a, a", 10, "the same");
    row("//> launch k<<<1, 1>>>()\n//> swap a, b", 10, "no buffer is named");
    row("//> graph on", 11, "end of the line");
    row("//> launch k<<<1, 1>>>() cluster", 26, "as in cluster(2)");
    row("//> launch k<<<1, 1>>>() cooperative cooperative", 38, "already given");
    row("//> texture t = a", 17, "from an earlier line");
    row("//> buffer int a[1]\n//> texture t = a, wrap", 20, "needs the option normalized");
    row("//> buffer int a[1]\n//> texture t = a, point, linear", 27, "choose one");
    row("//> buffer int a[1]\n//> tensormap m = a", 5, "expected box");
    row("//> cases n = 1", 11, "no let is named");
    row("//> buffer int a[4] = load(\"a.npy\") + 1", 23, "whole expression");
    row("//> launch k(1)", 12, "<<<GRID, BLOCK>>>");
    row("//> launch k<<<1>>>()", 13, "a grid and a block");
    row("//> variant lonely", 13, "no launch follows");
    row("//> expect c = 1", 12, "no buffer is named");
    row("//> work time = 1", 10, R"("bytes" or "flops")");
    row("//> expect c = 1 atol", 18, "expected a tolerance");
    row("//> expect c = 1 atol 1 atol 2", 25, "already given");
    row("//> expect c = 1 within 1 atol 2", 27, "choose one");
    row("//> expect c = 1 rtol 1 ulps 2", 25, "choose one");
    row("//> expect c = 1 atol 0,5", 24, "comma");
    row("//> let n = 65,536", 15, "comma");
    row("//> buffer int a[4, 4]", 19, "comma");
    row("//> buffer float a[4] = 0,5", 26, "comma");
    row("//> work bytes = 1,500, flops = 2", 19, "comma");
    row("//> scratch c", 13, "no buffer is named");
    row("//> buffer int c[1]\n//> scratch c\n//> expect c = 1", 12, "never compared");
    row("//> allow races in a", 11, "race in");
    row("//> allow race in a b", 19, "with commas");
    row("//> allow race in a,", 19, "with commas");
    row("//> allow race in nothing", 19, "no buffer, variable or shared array");
    row("//> stack 8,192", 12, "no comma");
    row("//> require barriers > 1", 13, R"("<=", ">=" or "==")");
    row("//> options --fmad=maybe", 13, "cannot take \"maybe\"");
  }

  void placesEachMistake() {
    QFETCH(QByteArray, text);
    QFETCH(QString, message);
    parse(text);
    QCOMPARE(diagnostics_.size(), 1);
    VERIFY_CONTAINS(diagnostics_[0].message, message);
    QTEST(*diagnostics_[0].column, "column");
  }

  void sortsOptions() {
    const CompilerOptions options = parse(
                                        "//> options -O3 --use_fast_math -maxrregcount 32 -DN=2 -D "
                                        "M -I\"my dir\" -std=c++20 -arch=sm_90a -Xptxas -O1")
                                        .options;
    QVERIFY(diagnostics_.isEmpty());
    QCOMPARE(options.flags,
             QStringList({"--use_fast_math", "--maxrregcount=32", "--ptxas-options=-O1"}));
    QCOMPARE(options.macros[0].value, "2");
    QCOMPARE(options.macros[1].value, "1");
    QCOMPARE(options.includeFolders, QStringList{"my dir"});
    QCOMPARE(options.standard, 20);
    QCOMPARE(options.target, "sm_90a");
  }

  void refusesOptionsThatWriteOrStartAnything() {
    for (const char* flag : {"--time=out.csv", "--create-pch=x", "--pch-dir=x", "-o x",
                             "-Xptxas=-o=x", "-Xptxas -O1,-o,x", "--fdevice-time-trace=x",
                             "-ccbin=sh", "--options-file x", "@x", "\"--fmad=true --time=x\""}) {
      const Experiment experiment = parse(QByteArray("//> options ") + flag);
      QVERIFY2(hasErrors(diagnostics_) && experiment.options.flags.isEmpty(), flag);
    }
  }

  void assignsOnlyWhatTheFileNames() {
    Experiment experiment = parse("//> let n = 1\n//> tune B = 2, 3");
    QVERIFY(assign(experiment, "n=1 << 4") && assign(experiment, "B=64"));
    QCOMPARE(experiment.lets[0].value.text, "1 << 4");
    QCOMPARE(experiment.tunes[0].values[0].text, "64");
    QCOMPARE(assign(experiment, "m=1").error().remedy, "It has: n, B.");
    QVERIFY(!assign(experiment, "n") && !assign(experiment, "n=1)"));
  }

  void refusesTooManyLines() {
    parse(QByteArray("//> where 1\n").repeated(501));
    VERIFY_CONTAINS(diagnostics_.last().message, "500 //> lines");
  }

  void anyTextGivesFragmentsAndPlacesWithinIt() {
    const QByteArrayList pieces = QByteArray(
                                      "\n//> let a = |\n//> buffer int b[|\n//> launch k|\n//> "
                                      "work bytes = |\n//> expect b = |\n//> tune T = |\n//> fill |"
                                      "\n//> options |\n//> variant |<<<|>>>|(|)|[|]|{|}|,|=|1|n| "
                                      "within | rtol | atol | ulps |\n//> scratch |\n//> allow "
                                      "race in |\n//> stack |\\|\"|'|//|/*|*/|é|\n| |-D|, flops = ")
                                      .split('|');
    QCOMPARE(test::checkOnJoinedTexts(
                 pieces,
                 [this](const QByteArray& text) {
                   const Experiment experiment = parse(text);
                   const auto inText = [&](const Let& let) {
                     return text.mid(let.name.span.offset, let.name.span.length) == let.name.text &&
                            let.value.text.size() == let.value.span.length;
                   };
                   const auto placed = [&](const Diagnostic& found) {
                     return found.line >= 1 && found.line <= text.count('\n') + 1 &&
                            found.column >= 1;
                   };
                   return std::ranges::all_of(experiment.lets, inText) &&
                          std::ranges::all_of(diagnostics_, placed);
                 }),
             "");
  }
};

KERNELPAD_SUITE(ExperimentTest)

}  // namespace kernelpad

#include "experiment_test.moc"
