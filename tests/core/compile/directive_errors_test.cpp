#include "core/engine/compile/compiler.h"
#include "core/report/phrases.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// Mistakes in //> lines that only the compiler can find.
class DirectiveErrorsTest : public QObject {
  Q_OBJECT

  Compilation compile(const QString& lines, const QString& body = {}) {
    const QString code = R"(
      //> buffer float x[4]
      #define N 8
      struct Point { float x, y; };
      struct Owner { __device__ Owner(const Owner&) {} };
      __constant__ const float fixed[2] = {1, 2};
      __device__ void helper() {}
      template <class T> __global__ void generic(T* p) {}
      __global__ void byReference(const int& n) {}
      __global__ void k(float* p, int n) { *p = fixed[n];)";
    CompileRequest request{.name = "a.cu", .text = lines + code + body + '}', .target = "sm_80"};
    const Compilation whole = compiler_.compile(request);
    request.goal = CompileGoal::Diagnostics;
    if (checker_.compile(request).diagnostics != whole.diagnostics)
      QTest::qFail("The quick check reports something else.", __FILE__, __LINE__);
    return whole;
  }

  Compiler compiler_;
  Compiler checker_;

 private slots:
  void landOnTheUsersWords_data() {
    QTest::addColumn<QString>("lines");
    QTest::addColumn<QString>("place");
    QTest::addColumn<QString>("words");
    const auto row = [](const char* lines, const char* place, const char* words) {
      QTest::newRow(lines) << lines << place << words;
    };
    row("//> let a = 1 + nope", "1:17", "\"nope\" is undefined");
    row("//> let a = /* 漢 */ 1 + \\\n//>\tnope", "2:5", "\"nope\" is undefined");
    row("//> let a = b\n//> let b = 1", "1:13", "\"b\" is undefined");
    row("//> let N = 1", "1:9", "\"N\" is a macro");
    row("//> let n = 4096\n//> work flops = 2 * n * n * n", "2:28", "out of range");
    row("//> let n = 1 << 40", "1:18", "shift count is too large");
    row("//> buffer flaot a[4]", "1:12", "\"flaot\" is undefined");
    row("//> buffer float a[4] = b[i]\n//> buffer float b[4] = 0", "1:25", "\"b\" is undefined");
    row("//> buffer float4 a[4] = 1", "1:26", "float4");
    row("//> buffer float a[4] = uniform(1)", "1:25", "uniform");
    row("//> buffer Owner a[4]", "1:12", "trivially copyable");
    row("//> buffer Point* a[4]\n//> expect a = nullptr", "2:12", "only numbers");
    row("//> buffer int a[4]\n//> swap a, x\n//> launch k<<<1, 1>>>(x, 1)", "2:10", "of one type");
    row("//> buffer int a[size(x, 1)]", "1:18", "earlier buffers");
    row("//> buffer int a[2][2] = index(2)", "1:26", "no dimension 2");
    row("//> repeat 2 with at\n//> launch k<<<1, 1>>>(x, at)\n//> end\n//> launch k<<<1, 1>>>(x, "
        "at)",
        "4:27", "\"at\" is undefined");
    row("//> fill fixed = 1", "1:10", "const variable");
    row("//> fill nothing = 1", "1:10", "\"nothing\"");
    row("//> launch nope<<<1, 1>>>()", "1:12", "the file declares no \"nope\"");
    row("//> launch helper<<<1, 1>>>()", "1:12", "__global__");
    row("//> launch k<<<1, 1>>>(x)", "1:25", "too few arguments");
    row("//> launch k<<<1, 1>>>(x, x)", "1:27", "incompatible with parameter of type \"int\"");
    row("//> launch k<<<x, 1>>>(x, 1)", "1:16", "a number or a dim3");
    row("//> launch generic<<<1, 1>>>(1)", "1:12", "no instance of function template \"generic\"");
    row("//> launch byReference<<<1, 1>>>(1)", "1:12", "by reference");
    row("//> options -arch=sm_31", "1:13", "targets sm_31");
  }

  void landOnTheUsersWords() {
    QFETCH(QString, lines);
    QFETCH(QString, place);
    QFETCH(QString, words);
    const Compilation compilation = lines.contains("-arch")
                                        ? compiler_.compile({.name = "a.cu", .text = lines})
                                        : compile(lines);
    QStringList errors;
    for (const Diagnostic& diagnostic : compilation.diagnostics) {
      const QString text = phrases::diagnostic(diagnostic) + diagnostic.details.join(' ');
      QVERIFY2(!text.contains("__kp") && !text.contains("kernelpad"), qPrintable(text));
      if (diagnostic.severity == Diagnostic::Severity::Error) errors.append(text);
    }
    QVERIFY2(errors.size() == 1, qPrintable(errors.join('\n')));
    VERIFY_CONTAINS(errors[0], "a.cu:" + place + ": error: ");
    VERIFY_CONTAINS(errors[0], words);
  }

  void landOnACasesValue() {
    const Compilation compilation =
        compiler_.compile({.name = "a.cu",
                           .text = "//> let n = 4\n//> cases n = 2, 1 + nope\n//> launch k<<<1, "
                                   "n>>>()\n__global__ void k() {}",
                           .device = test::Lab("sim").device,
                           .goal = CompileGoal::Program});
    QCOMPARE(compilation.diagnostics.size(), 1);
    VERIFY_CONTAINS(phrases::diagnostic(compilation.diagnostics.first()),
                    "a.cu:2:22: error: with n = 1 + nope");
  }

  void leaveTheKernelsListed() {
    QCOMPARE(compile("//> launch nope<<<1, 1>>>()").kernels.size(), 3);
  }

  void showBesideAnErrorInABody() {
    QList<int> lines;
    for (const Diagnostic& diagnostic : compile("//> let a = nope", "oops;").diagnostics)
      lines.append(*diagnostic.line);
    QCOMPARE(lines, QList({10, 1}));
  }

  void followTheirLineWhenTheHarnessIsReused() {
    QCOMPARE(compile("//> let a = nope").diagnostics.first().line, 1);
    QCOMPARE(compile("\n\n//> let a = nope").diagnostics.first().line, 3);
  }
};

KERNELPAD_SUITE(DirectiveErrorsTest)

}  // namespace kernelpad

#include "directive_errors_test.moc"
