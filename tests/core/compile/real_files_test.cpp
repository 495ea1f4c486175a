#include <QRandomGenerator>
#include <QTest>

#include "core/engine/compile/compiler.h"
#include "core/report/phrases.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// Files from books and repositories, with one row for each kind of thing that they hold.
class RealFilesTest : public QObject {
  Q_OBJECT

  Compilation compile(const QString& text, const QStringList& includeFolders = {}) {
    return compiler_.compile({.name = folder_.filePath("a.cu"),
                              .text = text,
                              .target = "sm_90",
                              .includeFolders = includeFolders});
  }

  /// The kernels' names, or else the first error.
  static QString outcomeOf(const Compilation& compilation) {
    for (const Diagnostic& diagnostic : compilation.diagnostics) {
      if (diagnostic.severity != Diagnostic::Severity::Note)
        return phrases::diagnostic(diagnostic).section('/', -1);
    }
    QStringList names;
    for (const KernelInfo& kernel : compilation.kernels) names.append(kernel.name);
    return names.join(' ');
  }

  Compiler compiler_;
  test::Folder folder_;

 private slots:
  void checksAssertionsAtFileScope() {
    for (const char* text : {"static_assert(1 != 1);",
                             "constexpr int kTile = 3;\nstatic_assert(kTile % 2 == 0, \"odd\");"})
      VERIFY_CONTAINS(test::Lab("sim")
                          .compile(text + QString("\n__global__ void k() {}"))
                          .diagnostics.value(0)
                          .message,
                      "static assertion failed");
  }

  void compilesUnchanged_data() {
    QTest::addColumn<QString>("text");
    const QString kernel = "\n__global__ void k(float* x) { *x = 1; }\n";
    const auto around = [&](const char* name, const char* host) {
      QTest::newRow(name) << host + kernel;
    };
    const auto within = [](const char* name, const QString& before, const QString& body) {
      QTest::newRow(name) << before + "\n__global__ void k(float* x) { " + body + " }\n";
    };
    around("host headers",
           "#include <stdio.h>\n#include <iostream>\n#include <cuda_runtime.h>\n#include "
           "<sys/time.h>\n#include \"device_launch_parameters.h\"\nusing namespace std;");
    around("missing header",
           "#include <torch/extension.h>\ntorch::Tensor f(torch::Tensor a) { return a; "
           "}\nPYBIND11_MODULE(m, x) { x.def(\"f\", &f); }");
    around("host variables",
           "std::vector<int> v{1, 2};\nfloat *a, *b = nullptr;\nstatic const char* name = "
           "\"}\";\nvoid (*hook)(int);\nTimer timer(1);");
    around("host class",
           "class Timer { std::string s; public: Timer() : s{\"\"} {} ~Timer(); void operator "
           "delete(void*) {} };\nTimer::~Timer() {}");
    around(
        "host macro",
        "#define CHECK(x) do { if (x) exit(1); } while (0)\nint main() { CHECK(k<<<1, 1>>>(0)); }");
    around("braces split by #if",
           "#ifdef _WIN32\nint wmain() {\n#else\nint main() {\n#endif\n return 0; }");
    around("dead code", "#if 0\n__global__ void old( { it's broken\n#endif");
    around("host instantiation",
           "template <class T> void run(T) { std::cout << 1; }\ntemplate void run<int>(int);");
    within("C library names", "#include <float.h>\n#include <stdint.h>",
           "register uint a = INT_MAX; int64_t b = a; *x = FLT_MAX / float(M_PI) + b;");
    within("a macro that the prelude has", "#define M_PI 3.14f", "*x = M_PI;");
    within("std maths", "#include <cmath>\n#include <algorithm>",
           "*x = std::max(std::sqrt(*x), 1.0f);");
    within("std traits", "#include <limits>\n#include <type_traits>",
           "*x = std::numeric_limits<float>::max() * std::is_same_v<int, int>;");
    within("constexpr function",
           "constexpr int twice(int n) { return 2 * n; }\nconst int kSize = twice(4);",
           "x[kSize] = twice(threadIdx.x);");
    within("mark in a macro", "#define BOTH __host__ __device__\nBOTH float f() { return 2; }",
           "*x = f();");
    within("mixed class",
           "struct V { float a; std::vector<int> log; void print() { std::cout << a; } __device__ "
           "static float one() { return 1; } };",
           "*x = V::one();");
    within("half through cuBLAS", "#include <cublas_v2.h>", "*x = __half2float(half(1));");
    within("driver types", "#include <cuda.h>",
           "*x = tex1Dfetch<float>(CUtexObject(1), 0) + sizeof(CUtensorMap);");
    within("generic lambda", "template <class F> __device__ void apply(F f, float& x) { f(x); }",
           "apply([&](auto& y) { y = 1; }, *x);");
    within(
        "asks for GCC",
        "#ifdef __GNUC__\n#define A __attribute__((aligned(16)))\n#endif\nstruct A V { float a; };",
        "static_assert(sizeof(V) == 16);");
    within("virtual host method", "struct S { virtual void h() {} int a; };",
           "static_assert(sizeof(S) == 16);");
    within("host handles in a struct",
           "struct S { FILE* f; cublasHandle_t h; int a; S() {} S(int b) : a(b) {} };",
           "S s; s.a = 1; *x = s.a;");
    around("both-sided function for the host",
           "int h() { return 1; }\n__host__ __device__ int f() { return h(); }");
    QTest::newRow("launcher in a kernel's macro")
        << "#define MAKE(n) __global__ void n() {} \\\n void run_##n() { n<<<1, 1>>>(); }\nMAKE(k)";
    within("designated members", "struct S { int a, b; };", "const S s{.a = 1, .b = 2}; *x = s.b;");
    within("128-bit integers", "", "*x = float(__int128(*x) << 70);");
    within("all of CUB", "#include <cub/cub.cuh>",
           "using R = cub::WarpReduce<float>; __shared__ R::TempStorage s; *x = R(s).Sum(*x);");
    QTest::newRow("linkage joined to a mark") << "extern \"C\"__global__ void k() {}";
    QTest::newRow("kernel from a macro")
        << "#define MAKE(name) __global__ void name() {}\nMAKE(k)\nint main() {}";
  }

  void compilesUnchanged() {
    QFETCH(QString, text);
    QCOMPARE(outcomeOf(compile(text)), "k");
  }

  void hidesNoErrorInDeviceCode_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("start");
    QTest::newRow("after host code on its line")
        << "void h() { puts(\"漢😀\"); }\t__global__ void k() { oops; }"
        << "a.cu:1:48: error: identifier \"oops\"";
    QTest::newRow("in a function that nothing calls")
        << "int main() {}\n__device__ void f() { oops(); }" << "a.cu:2:23: error";
    QTest::newRow("in a type") << "struct S { oops a; };\n__global__ void k(S) {}"
                               << "a.cu:1:12: error";
    QTest::newRow("a host overload") << "float f(float) { return 1; }\n__device__ int f(int) { "
                                        "return 2; }\n__global__ void k(float* x) { *x = f(*x); }"
                                     << "a.cu:3:36: error: \"f\" is a host function";
    QTest::newRow("a host copy constructor")
        << "struct V { int a; V(const V& o) { a = 2; } };\n__global__ void k(V* v) { V b = *v; }"
        << "a.cu:2:33: error: \"V\" is a host function";
    QTest::newRow("a misspelt mark") << "__gloabl__ void k() {}" << "a.cu:1:1: error";
    QTest::newRow("after an early brace")
        << "__global__ void k(int* x) {}\nx[1] = 2;" << "a.cu:2:1: error";
    QTest::newRow("a host constructor")
        << "struct S { int a; S() { a = 1; } };\n__global__ void k(int* x) { S s; *x = s.a; }"
        << "a.cu:2:31: error";
    QTest::newRow("a host variable beside constexpr")
        << "constexpr int f() { return 1; }\nint n = 2;\n__global__ void k(int* x) { *x = f() + n; "
           "}"
        << "a.cu:3:40: error: \"n\" is a host variable";
    QTest::newRow("in a template that main launches")
        << "template <class T> __global__ void k(T x) { x.y; }\nint main() { k<int><<<1, 1>>>(1); }"
        << "a.cu:1:45: error";
  }

  void hidesNoErrorInDeviceCode() {
    QFETCH(QString, text);
    QFETCH(QString, start);
    QCOMPARE(outcomeOf(compile(text)).left(start.size()), start);
  }

  void saysOnceWhatItSetAside() {
    const Compilation compilation =
        compile("void é() {}\n__global__ void k() {}\nint main() {\n}\n");
    QCOMPARE(compilation.diagnostics.size(), 1);
    VERIFY_CONTAINS(phrases::diagnostic(compilation.diagnostics[0]),
                    "a.cu:1:1: note: host code is set aside");
    QCOMPARE(compilation.setAside, (QList<TextRange>{{1, 1, 1, 12}, {3, 1, 4, 2}}));
    QVERIFY(compile("__global__ void k() {}").diagnostics.isEmpty());
  }

  void listsTemplates() {
    const QString kernel =
        "namespace n { template <class T, int B> __global__ void k(T* x) { *x = B; } }\n";
    const Compilation alone = compile(kernel);
    QCOMPARE(phrases::signature(alone.kernels.value(0)), "n::k<T, B>(T* x)");
    QVERIFY(!alone.kernels[0].resources);
    QCOMPARE(outcomeOf(compile(kernel +
                               "template <int S> void run(double* p) { n::k<double, S><<<1, "
                               "1>>>(p); }\nint main() { const int size = 8; run<size * 2>(0); }")),
             "n::k<double, 16>");
    QCOMPARE(outcomeOf(compile(kernel + "int main() { n::k<Unknown, 1><<<1, 1>>>(0); }")),
             "n::k<T, B>");
  }

  void followsHeadersInAnyForm() {
    folder_.put("inc dir/k.cuh",
                "\xEF\xBB\xBF#pragma once\r#include <vector>\rvoid host() {}\r__global__ void "
                "k(int* out) {}");
    const QString text = "#include <k.cuh>\n#include \"k.cuh\"\n";
    const Compilation found = compile(text, {folder_.filePath("inc dir")});
    QCOMPARE(phrases::signature(found.kernels.value(0)), "k(int* out)");
    QCOMPARE(found.dependencies.value(0).path, folder_.filePath("inc dir/k.cuh"));
    const Compilation missing = compile(text + "__global__ void j() { k2(); }");
    VERIFY_CONTAINS(missing.diagnostics.first().hint, "not found: k.cuh");
    VERIFY_CONTAINS(missing.diagnostics.last().message, "\"k.cuh\" was not found");
  }

  void compilesLaunchesFromTheDeviceButDoesNotRunThem() {
    const Compilation compilation =
        compiler_.compile({.name = "a.cu",
                           .text = "__global__ void j() {}\n__global__ void k() { j<<<1, 1>>>(); }",
                           .target = "sm_90",
                           .goal = CompileGoal::Program});
    QCOMPARE(outcomeOf(compilation), "j k");
    VERIFY_CONTAINS(compilation.whyNotRunnable.value_or(Problem()).message, "launches another");
  }

  void namesPastedCharactersOnce() {
    const Compilation compilation = compile(
        "// “fine”\n__global__\u00A0void k(int* x) { printf(“a”); *x = 2 – 1;\u200B \uFB02oat f; "
        "}");
    QCOMPARE(compilation.diagnostics.size(), 1);
    const Diagnostic& error = compilation.diagnostics[0];
    for (const char* name :
         {"non-breaking space", "curly quote", "dash", "zero-width space", "ligature"})
      VERIFY_CONTAINS(error.message, name);
    QCOMPARE(error.fix.size(), 6);
    QCOMPARE(error.fix.first(), (Replacement{2, 11, 1, " "}));
    QCOMPARE(error.fix.last().text, "fl");
  }

  void namesAByteOrderMarkWithinTheFile() {
    const Compilation compilation = compile("// Lab 7\n\uFEFF#define N 4\n__global__ void k() {}");
    QCOMPARE(compilation.diagnostics.value(0).fix, (QList<Replacement>{{2, 1, 1, ""}}));
  }

  void namesWhatHeldTheCode() {
    const QString kernel = "__global__ void k() {}\n";
    const std::pair<QString, const char*> files[] = {
        {"{\\rtf1\\ansi " + kernel + '}', "RTF"},
        {R"({"cells": [{"cell_type": "code"}]})", "Jupyter"},
        {"<!DOCTYPE html>\n<pre>" + kernel, "web page"},
        {"1 #define N 4\n2 " + kernel, "starts with a number"},
        {"// Lab 7\n%%writefile a.cu\n" + kernel, "notebook's command"},
        {"```cuda\n" + kernel + "```\n", "Markdown"}};
    for (const auto& [text, cause] : files) {
      const Compilation compilation = compile(text);
      QVERIFY2(!compilation.ok(), cause);
      VERIFY_CONTAINS(compilation.diagnostics.value(0).message, cause);
    }
    // None of these is in the code.
    for (const char* text : {"/*\n```\n%%cu\n*/", "#if 0\n```\n#endif", "auto s = R\"(\n%%\n)\";"})
      QVERIFY2(compile(text).ok(), text);
  }

  void placesErrorsAfterAnyCharacters() {
    const QStringList pieces{"\t", " ", "/*é*/", "/*漢字*/", "/*😀*/", "(void)\"😀\t漢\";", "\n"};
    QRandomGenerator random(1);
    for (int round = 0; round < 60; ++round) {
      QString before =
          round % 2 == 0 ? "void h() { \"漢😀\"; } __global__ void k() {" : "__global__ void k() {";
      for (int count = random.bounded(8); count > 0; --count) before += pieces[random.bounded(7)];
      const QString place = QString("a.cu:%1:%2: error")
                                .arg(before.count('\n') + 1)
                                .arg(before.section('\n', -1).toUcs4().size() + 1);
      QCOMPARE(outcomeOf(compile(before + "oops = 1; }")).left(place.size()), place);
    }
  }
};

KERNELPAD_SUITE(RealFilesTest)

}  // namespace kernelpad

#include "real_files_test.moc"
