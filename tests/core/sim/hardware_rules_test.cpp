#include <QTest>

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// What a GPU and ptxas do beyond what PTX says. Each row runs in the simulator, and on a GPU.
class HardwareRulesTest : public QObject {
  Q_OBJECT

  /// With no words, the file must be correct. With them, a GPU must fault, and the simulator's
  /// first finding must have them.
  static void row(const QString& name, const QString& text, const QString& words = {}) {
    QTest::newRow(qPrintable(name)) << text << words;
  }

  static void addSharedLayouts() {
    const QString vectorLoad = R"(//> buffer float o[4]
//> launch k<<<1,4>>>(o)
//> expect o = 6.0f + i
__global__ void k(float* o){
  __shared__ float %1;
  int t=threadIdx.x; a[t]=t; b[t]=t; __syncthreads();
  float4 v=reinterpret_cast<float4*>(b)[blockIdx.x];
  o[t]=v.x+v.y+v.z+v.w+a[t+blockIdx.x];
})";
    row("shared after an odd size", vectorLoad.arg("a[5], b[8]"), "4 bytes past a multiple of 16");
    row("shared before an odd size", vectorLoad.arg("b[8], a[5]"));
    row("shared after an even size", vectorLoad.arg("a[8], b[8]"));
    row("order of shared arrays", R"(//> buffer int o[8]
//> launch first<<<1, 1, 16>>>(o)
//> launch second<<<1, 1>>>(o)
//> expect o = wanted(i)
__device__ int wanted(int i) { const int all[] = {16, 40, 73, 76, 86, 96, 5, 8}; return all[i]; }
__shared__ char one[3];
__shared__ short two[5];
__device__ int place(volatile void* p) { *(volatile char*)p = 1; return __cvta_generic_to_shared((void*)p) % 256; }
__device__ __noinline__ int inner() { __shared__ char own[7]; return place(own); }
__global__ void first(int* o) {
  extern __shared__ char dynamic[];
  __shared__ char z[9];
  __shared__ double y[3];
  __shared__ char a[33];
  o[0] = place(y) - place(z), o[1] = place(a), o[2] = place(one), o[3] = place(two);
  o[4] = inner(), o[5] = place(dynamic);
}
__global__ void second(int* o) {
  __shared__ char q[5];
  o[6] = place(one) - place(q), o[7] = place(two);
})");
  }

  static void addFragments() {
    const QString product = R"(#include <mma.h>
using namespace nvcuda;
//> buffer half g[1024] = 1
//> buffer float wide[1024] = 0
//> buffer float o[1]
//> launch k<<<1, 32>>>(g, wide, o)
//> expect o = 16.0f
__global__ void k(half* g, float* wide, float* o) {
  __shared__ __align__(32) half s[1024];
  for (int i = threadIdx.x; i < 1024; i += 32) s[i] = 1;
  __syncthreads();
  wmma::fragment<wmma::matrix_a, %1, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, %1, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, %1, 16, float> c;
  wmma::fill_fragment(c, 0.f);
  wmma::load_matrix_sync(a, %2);
  wmma::load_matrix_sync(b, s, 16);
  wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(wide, c, %3_major);
  __syncthreads();
  if (threadIdx.x == 0) *o = wide[0];
})";
    const auto add = [&](const char* shape, const char* from, const char* to, const char* words) {
      row(QString("wmma %1 from %2 to %3").arg(shape, from, to), product.arg(shape, from, to),
          words);
    };
    add("16, 16", "s, 18", "16, wmma::mem_row", "a stride of 18 elements");
    add("16, 16", "s + 4, 16", "16, wmma::mem_row", "8 bytes past a multiple of 16");
    add("16, 16", "s + 8, 24", "18, wmma::mem_row", "");
    add("16, 16", "g + 2, 18", "17, wmma::mem_col", "");
    add("8, 32", "s, 16", "33, wmma::mem_row", "");
  }

  static void addLimits() {
    const QString registers = R"(//> buffer float x[1024] = 0
//> buffer float o[%1]
//> launch k<<<1, %1>>>(x, o, 2)
//> expect o = 100
__global__ void k(float* x, float* o, int n) {
  float a[100], s = 0;
#pragma unroll
  for (int j = 0; j < 100; j++) a[j] = x[(threadIdx.x + j) % 1024];
  for (int r = 0; r < n; r++)
#pragma unroll
    for (int j = 0; j < 100; j++) a[j] = a[j] * a[(j + 7) % 100] + (r == 1);
#pragma unroll
  for (int j = 0; j < 100; j++) s += a[j];
  o[threadIdx.x] = s;
})";
    row("too many registers", registers.arg(1024), "registers a thread");
    row("as many registers in a small block", registers.arg(256));

    const QString recursion = R"(//> buffer int o[2] = 0
//> launch k<<<1, 1>>>(o, %1)
//> expect o = i
__device__ __noinline__ int f(int n, int* o) { if (!n) return 0; int r = f(n - 1, o); return r * 3 % 1001 + n; }
__global__ void k(int* o, int n) { o[1] = f(n, o) > 0; }
)";
    row("shallow recursion", recursion.arg(40));
    row("recursion just too deep", recursion.arg(70), "outgrows a GPU's stack of 1,024 bytes");
    row("deep recursion", recursion.arg(1000), "//> stack");
    row("deeper recursion", recursion.arg(3000), "//> stack");
    row("deeper recursion with a stack", recursion.arg(3000) + "//> stack 65536");
    row("with too small a stack", recursion.arg(300) + "//> stack 4096", "stack of 4,096 bytes");
    row("large array with no recursion", R"(//> buffer int o[1] = 7
//> launch k<<<1, 1>>>(o)
//> expect o = 14
__device__ __noinline__ int f(int n) { int a[999]; for (int j = 0; j < 999; ++j) a[j] = j; return a[n]; }
__global__ void k(int* o) { *o = f(*o) + f(*o % 9); })");
  }

  /// `ptx` has the inputs a, b, c and d, and leaves its results in p and q.
  static void addFusion(const char* name, const QString& ptx, const char* p, const char* q = "0") {
    row(name, QString(R"(//> buffer float x[4][64] = uniform(1, 2)
//> buffer float o[2][64]
//> launch k<<<1, 64>>>(x, o)
//> expect o = wanted(i / 64, x[i % 64], x[i % 64 + 64], x[i % 64 + 128], x[i % 64 + 192]) within 0
#define MUL __fmul_rn
#define ADD __fadd_rn
__device__ float wanted(int second, float a, float b, float c, float d) { return second ? Q : P; }
__global__ void k(const float* x, float* o) {
  x += threadIdx.x, o += threadIdx.x;
  asm("{ .reg .f32 a, b, c, d, m, n, p, q; mov.f32 a, %2; mov.f32 b, %3; mov.f32 c, %4;"
      "mov.f32 d, %5; mov.f32 q, 0.0; PTX mov.f32 %0, p; mov.f32 %1, q; }"
      : "=f"(o[0]), "=f"(o[64]) : "f"(x[0]), "f"(x[64]), "f"(x[128]), "f"(x[192]));
})")
                  .replace("Q : P", QString("%1 : %2").arg(q, p))
                  .replace("PTX", ptx));
  }

  static void addFusions() {
    const QString ab = "mul.f32 m, a, b;";
    addFusion("product less a value", ab + "sub.f32 p, m, c;", "fmaf(a, b, -c)");
    addFusion("value less a product", ab + "sub.f32 p, c, m;", "fmaf(-a, b, c)");
    addFusion("negated product", ab + "neg.f32 n, m; add.f32 p, n, c;", "fmaf(-a, b, c)");
    addFusion("magnitude of a product", ab + "abs.f32 n, m; sub.f32 p, n, c;",
              "ADD(MUL(a, b), -c)");
    addFusion("rounding named", "mul.rn.f32 m, a, b; sub.f32 p, m, c;", "ADD(MUL(a, b), -c)");
    addFusion("product that is kept", ab + "sub.f32 p, m, c; mov.f32 q, m;", "ADD(MUL(a, b), -c)",
              "MUL(a, b)");
    addFusion("two products", ab + "mul.f32 n, c, d; sub.f32 p, m, n;", "fmaf(a, b, -MUL(c, d))");
    addFusion("two uses", ab + "sub.f32 p, m, c; sub.f32 q, d, m;", "fmaf(a, b, -c)",
              "fmaf(-a, b, d)");
    addFusion("one use beats two", ab + "mul.f32 n, c, d; sub.f32 p, m, n; sub.f32 q, m, d;",
              "fmaf(-c, d, MUL(a, b))", "ADD(MUL(a, b), -d)");
    addFusion("factor overwritten", ab + "add.f32 a, c, d; sub.f32 p, m, a;",
              "fmaf(a, b, -ADD(c, d))");
    row("fused halves and doubles", R"(#include <cuda_fp16.h>
//> buffer double x[3][64] = uniform(1, 2)
//> buffer int o[64]
//> launch k<<<1, 64>>>(x, o)
//> expect o = 3
__global__ void k(const volatile double* x, int* o) {
  x += threadIdx.x;
  const auto h = [&](int at) { return __floats2half2_rn(x[at], 1 / x[at]); };
  o[threadIdx.x] = (x[0] * x[64] - x[128] == fma(x[0], x[64], -x[128])) +
                   2 * __hbeq2(h(128) - h(0) * h(64), __hfma2(-h(0), h(64), h(128)));
})");
  }

  static void addRows() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("words");
    addSharedLayouts();
    addFragments();
    addLimits();
    addFusions();
  }

  static constexpr const char* kDifferenceOfSquares = R"(//> buffer float x[1] = 0.1f
//> buffer float y[1] = 0.1f
//> buffer float o[1]
//> launch k<<<1,1>>>(x,y,o)
__global__ void k(const float* x,const float* y,float* o){ o[0]=x[0]*x[0]-y[0]*y[0]; printf("%g sqrt=%g\n",o[0],sqrtf(o[0])); }
)";

  Lab simulator_{"sim"};
  Lab gpu_{"0"};

  bool hasTensorCores() { return gpu_.available() && gpu_.device.capability >= 80; }

 private slots:
  void holdsInTheSimulator_data() { addRows(); }
  void holdsInTheSimulator() {
    QFETCH(QString, text);
    QFETCH(QString, words);
    const VariantResult result = simulator_.runOne(text);
    QVERIFY2(result.faults.isEmpty() == words.isEmpty(), qPrintable(describe(result)));
    if (words.isEmpty()) VERIFY_VERDICT(result, Verdict::Correct);
    if (!words.isEmpty()) VERIFY_CONTAINS(result.faults.first().message, words);
  }

  void holdsOnAGpu_data() {
    if (!hasTensorCores()) QSKIP("This machine has no GPU of compute capability 8.0 or more.");
    addRows();
  }
  void holdsOnAGpu() {
    QFETCH(QString, text);
    QFETCH(QString, words);
    const VariantResult result = gpu_.runOne(text);
    QVERIFY2(!describe(result).contains("It did not run"), qPrintable(describe(result)));
    VERIFY_VERDICT(result, words.isEmpty() ? Verdict::Correct : Verdict::Fault);
  }

  /// A GPU does not stop at an odd stride: ptxas drops its low bit, and uses the wrong elements.
  void faultsAtAnOddStride_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("words");
    // It copies a matrix of unlike values, by a product with the identity.
    const QString copy = R"(#include <mma.h>
using namespace nvcuda;
constexpr int rows = %1, from = %2, to = %3;
constexpr bool byColumn = %4;
__device__ float wanted(int row, int column) {
  return row < rows && column < 16 ? row * from + column : 0;
}
//> buffer half g[1024] = i
//> buffer float wide[1024] = 0
//> launch k<<<1, 32>>>(g, wide)
//> expect wide = byColumn ? wanted(i % to, i / to) : wanted(i / to, i % to)
__global__ void k(half* g, float* wide) {
  __shared__ __align__(32) half s[512];
  for (int i = threadIdx.x; i < 512; i += 32) s[i] = i / 16 == i % 16;
  __syncthreads();
  wmma::fragment<wmma::matrix_a, rows, 256 / rows, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, rows, 256 / rows, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, rows, 256 / rows, 16, float> c;
  wmma::fill_fragment(c, 0.f);
  wmma::load_matrix_sync(a, g, from);
  wmma::load_matrix_sync(b, s, 16);
  wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(wide, c, to, byColumn ? wmma::mem_col_major : wmma::mem_row_major);
})";
    row("even rows", copy.arg("16", "18", "18", "false"));
    row("even columns", copy.arg("8", "16", "10", "true"));
    row("load", copy.arg("16", "17", "16", "false"), "no multiple of 4");
    row("store by row", copy.arg("16", "16", "17", "false"), "no multiple of 8");
    row("store by column", copy.arg("8", "16", "9", "true"), "no multiple of 8");
  }
  void faultsAtAnOddStride() { holdsInTheSimulator(); }

  void anOddStrideSpoilsAGpusResult_data() {
    if (!hasTensorCores()) QSKIP("This machine has no GPU of compute capability 8.0 or more.");
    faultsAtAnOddStride_data();
  }
  void anOddStrideSpoilsAGpusResult() {
    QFETCH(QString, text);
    QFETCH(QString, words);
    const VariantResult result = gpu_.runOne(text);
    VERIFY_VERDICT(result, words.isEmpty() ? Verdict::Correct : Verdict::Wrong);
  }

  void fusesUnlessToldNotTo() {
    const QString text = kDifferenceOfSquares;
    QCOMPARE(simulator_.runOne(text).output, "-4.09782e-10 sqrt=nan\n");
    QCOMPARE(simulator_.runOne(text + "//> options --fmad=false").output, "0 sqrt=0\n");
    QCOMPARE(simulator_.runOne(text + "//> options -G").output, "0 sqrt=0\n");
  }
};

KERNELPAD_SUITE(HardwareRulesTest)

}  // namespace kernelpad::test

#include "hardware_rules_test.moc"
