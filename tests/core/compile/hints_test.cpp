#include <QTest>

#include "core/engine/compile/compiler.h"
#include "core/engine/cuda/status.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class HintsTest : public QObject {
  Q_OBJECT

  QList<Diagnostic> diagnose(const QString& text, const QString& target = "sm_75") {
    return compiler_.compile({.name = "a.cu", .text = text, .target = target}).diagnostics;
  }

  Compiler compiler_;

 private slots:
  void explains_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("hint");
    const auto row = [](const QString& before, const QString& body, const char* hint) {
      QTest::newRow(qPrintable(before + body))
          << before + "\n__global__ void k(float* x, int n) {\n" + body + "\n}" << hint;
    };
    row("float f() { return 1; }", "*x = f();", "Mark it __device__");
    row("struct S { float f() { return 1; } };", "*x = S().f();", "Mark it __device__");
    row("float scale = 2;", "*x = scale;", "Pass it as an argument");
    row("void j(int* y) { y[threadIdx.x] = 1; }", "", "Mark a kernel __global__");
    row("_global_ void j(int* y) { y[threadIdx.x] = 1; }", "", "two underscores");
    row("__global__ int j() { return 1; }", "", "returns nothing");
    row("", "__shared__ float s[20000]; s[n] = 1; __syncthreads(); *x = s[0];", "48 KiB");
    row("__constant__ float c[20000];", "*x = c[n];", "64 KiB");
    row("", "__shared__ float s[n];", "extern __shared__");
    row("", "float s[n];", "variable-length");
    row("", "__shared__ float s = 0;", "starts undefined");
    row("", "threadIdx.x = 1;", "read-only");
    row("", "int i = threadIdx;", "Write .x");
    row("", "x[threadIDx.x] = 1;", "this spelling");
    row("", "syncthreads();", "__syncthreads()");
    row("", "__syncthreads;", "Add the brackets");
    row("", "*x = __shfl_down(*x, 1);", "_sync form");
    row("texture<float, 1> t;", "*x = tex1Dfetch(t, 0);", "texture references");
    row("", "atomicAdd(x[0], 1.0f);", "atomicAdd(&sum[0]");
    row("", "atomicMax(x, 1.0f);", "only integers");
    row("", "*x = __reduce_add_sync(~0u, n);",
        "The target is sm_75; choose a newer one, as with //> options -arch=sm_80");
    row("", "asm volatile(\"cp.async.wait_all;\");", "The target lacks");
    row("", "throw 1;", "no exceptions");
    const QString lines = "//> buffer float a[4] = 1\n//> launch k<<<1, 1>>>(a, 4)\n";
    row(QString(lines).replace("a, 4", "a"), "", "one value for each");
    row(QString(lines).replace("a, 4", "4, a"), "", "in the order of");
    row(QString(lines).replace("= 1", "= {1, 2}"), "", "no list");
    row(lines + "//> expect a = 2 * a", "", "as in a[i]");
    row(lines + "//> expect a = a[j]", "", "index is i");
    row("", "printf(\"%d\", *x);", "%f for float");
    row("", "x[1][2] = 0;", "flat pointer");
    row("", "float4 a{}; a = a + a;", "no arithmetic");
    row("#include <iostream>", "std::cout << n;", "printf");
    row("#include <vector>", "std::vector<int> v;", "for host code");
    row("#include <thrust/complex.h>", "thrust::fill(x, x + n, 0);", "only if nvcc compiles it");
    row("", "if (n &lt; 4) *x = 1;", "a web page's source");
    row("global void j(int* y) { y[threadIdx.x] = 1; }", "", "drop their underscores");
    row("", "\uFFFD\uFFFDint y = 1;", "not UTF-8");
    row("__device__ int f() { return g(); }\n__device__ int g() { return 1; }", "",
        "further down, on line 2");
    row("", "*x = rand();", "uniform(0, 1)");
    row("", "*x = *x * 0.1 + 1.5;", "Write 0.1f");
    row("", "cudaDeviceSynchronize();", "CUDA 12 removed");
    row("extern \"C\" __device__ int cudaDeviceSynchronize();", "cudaDeviceSynchronize();",
        "CUDA 12 removed");
  }

  void explains() {
    QFETCH(QString, text);
    QFETCH(QString, hint);
    QString said;
    for (const Diagnostic& diagnostic : diagnose(text))
      said += diagnostic.message + " => " + diagnostic.hint + '\n';
    VERIFY_CONTAINS(said, hint);
  }

  void explainsADeclaredDeviceSynchronize() {
    for (const QString linkage : {"extern \"C\" ", ""}) {
      const Diagnostic error =
          diagnose(linkage +
                       "__device__ int cudaDeviceSynchronize(int = 0);\n__global__ void k() { "
                       "cudaDeviceSynchronize(0); }",
                   "sm_90")
              .value(0);
      VERIFY_CONTAINS(error.hint, "second one");
      QVERIFY(error.line);
    }
    VERIFY_CONTAINS(cuda::driverStatus(225, "", "the driver's words").text(), "CUDA 12 removed");
  }

  void offersToKeepLiteralsInFloat() {
    const QList<Diagnostic> warnings =
        diagnose("__global__ void k(float* x) { *x = *x * 0.1 + 1e-3; }");
    QCOMPARE(warnings.value(0).fix, (QList<Replacement>{{1, 41, 3, "0.1f"}, {1, 47, 4, "1e-3f"}}));
    QVERIFY(diagnose("__global__ void k(double* x, float y) { *x = y * 0.1; }").isEmpty());
    QVERIFY(diagnose("__global__ void k(float* x) { *x = double(*x) * 0.1; }").isEmpty());
  }

  void foldsChainsAndCandidatesUnderTheirError() {
    const QList<Diagnostic> chain = diagnose(
        "template <class T> __device__ void f(T t) { t.x; }\ntemplate <class T> __device__ void "
        "g(T t) { f(t); }\n__global__ void k() { g(1); }");
    QCOMPARE(chain.size(), 1);
    VERIFY_CONTAINS(chain[0].details.join('\n'), "g(T) [with T=int]");
    const QList<Diagnostic> candidates =
        diagnose("__global__ void k(float* x) { atomicMax(x, 1.0f); }");
    QCOMPARE(candidates.size(), 1);
    QCOMPARE(candidates[0].column, 31);
  }
};

KERNELPAD_SUITE(HintsTest)

}  // namespace kernelpad

#include "hints_test.moc"
