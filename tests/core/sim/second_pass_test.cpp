#include "core/analysis/second_pass.h"

#include <QTest>

#include "core/engine/sim/sim_device.h"
#include "tests/core/sim/corpus.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// The mistakes that the optimiser hides, and the run with -G that finds them.
class SecondPassTest : public QObject {
  Q_OBJECT

  using Kind = Fault::Kind;

  /// The functions are on line 1, and the body starts on line 2. n is 4.
  static QString fileOf(const QString& body, const QString& functions = {}) {
    return functions + "__global__ void k(int* in, int* out, int n) { int t = threadIdx.x;\n" +
           body +
           "\n}\n//> buffer int in[64] = i\n//> buffer int out[64] = 0\n"
           "//> launch k<<<1, 64>>>(in, out, 4)";
  }

  static void addColumns() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<Kind>("kind");
    QTest::addColumn<int>("line");
    QTest::addColumn<QString>("words");
  }

  static void row(const char* name, const QString& text, Kind kind, int line, const char* words) {
    QTest::newRow(name) << text << kind << line << words;
  }

  void checkOnlyFault(bool warning) {
    QFETCH(QString, text);
    QFETCH(QString, words);
    const VariantResult result = lab_.runOne(text, kPatient);
    QVERIFY2(result.faults.size() == 1, qPrintable(describe(result) + result.notes.join(' ')));
    const Fault& fault = result.faults.first();
    VERIFY_CONTAINS(fault.message, words);
    QTEST(fault.kind, "kind");
    QTEST(fault.line.value_or(0), "line");
    QCOMPARE(fault.warning, warning);
    QCOMPARE(result.verdict == Verdict::Fault, !warning);
  }

  static constexpr RunSettings kPatient{.timeLimitSeconds = 600};
  const QString unsetSum_ =
      fileOf("int sum;\nfor (int j = 0; j < n; ++j) sum += in[j];\nout[t] = sum;");
  const QList<CorpusKernel> corpus_ = corpusKernels();
  Lab lab_{"sim"};

 private slots:
  void warns_data() {
    addColumns();
    row("sum never started", R"(//> let n = 64
//> buffer int x[n][8] = randint(0, 10)
//> buffer int s[n]
//> launch rows<<<1, n>>>(x, s, 8)
//> expect s = x[8*i]+x[8*i+1]+x[8*i+2]+x[8*i+3]+x[8*i+4]+x[8*i+5]+x[8*i+6]+x[8*i+7]
__global__ void rows(const int* x, int* s, int w) {
  int sum;
  for (int k = 0; k < w; ++k) sum += x[threadIdx.x * w + k];
  s[threadIdx.x] = sum;
})",
        Kind::Uninitialised, 8, "Thread 0 of block 0 reads sum before it is set");
    row("a barrier in each arm on one line",
        fileOf("if (t < 32) __syncthreads(); else __syncthreads();\nout[t] = 1;"), Kind::Barrier, 2,
        "waits at another");
    row("set on one path", fileOf("int v; if (t < 40) v = in[t];\nout[t] = v;"),
        Kind::Uninitialised, 3, "Thread 40 of block 0 reads v before it is set");
    row("never set", fileOf("int v;\nv += in[t];\nout[t] = v;"), Kind::Uninitialised, 3,
        "reads v before it is set");
    row("flag that decides a branch",
        fileOf("bool found; for (int j = 0; j < n; ++j) if (in[j] == t) found = true;\n"
               "if (found) out[t] = 1;"),
        Kind::Uninitialised, 3, "Thread 4 of block 0 reads found");
    row("maximum",
        fileOf("float top;\nfor (int j = 0; j < n; ++j) top = fmaxf(top, in[j]);\nout[t] = top;"),
        Kind::Uninitialised, 3, "reads top before");
    row("array of sums",
        fileOf("float sums[2]; sums[0] = 0;\nfor (int j = 0; j < n; ++j) { sums[0] += in[j]; "
               "sums[1] += j; }\nout[t] = sums[0] * sums[1];"),
        Kind::Uninitialised, 3, "reads sums[1] before it is set");
    row("member", fileOf("int2 p; p.x = t;\nout[t] = p.x + p.y;"), Kind::Uninitialised, 3,
        "reads a part of p before it is set");
    row("in a device function",
        fileOf("out[t] = f(t);", "__device__ int f(int t) { int r; if (t) r = t; return r; }"),
        Kind::Uninitialised, 1, "reads r before it is set");
    row("through a reference",
        fileOf("int v; get(v, t);\nout[t] = v + 1;",
               "__device__ void get(int& v, int t) { if (t != 9) v = t; }"),
        Kind::Uninitialised, 3, "Thread 9 of block 0 reads v before it is set");
    row("quotient", fileOf("\nout[t] = n / (in[t] - 5);"), Kind::Other, 3,
        "Thread 5 of block 0 divides an integer by zero");
    row("division that the optimiser gives another line",
        fileOf("unsigned char d = in[t] * 4 + 4;\nout[t] = (unsigned short)n / d;"), Kind::Other, 3,
        "Thread 63 of block 0 divides");
    row("long remainder", fileOf("\nout[t] = (1LL << 40) % in[t];"), Kind::Other, 3, "by zero");
    row("zero that the optimiser sees", fileOf("int zero = 0;\nout[t] = in[t] / zero;"),
        Kind::Other, 3, "by zero");
    row("literal zero", fileOf("\nout[t] = in[t] % 0;"), Kind::Other, 3, "by zero");
    row("mask that names lanes which go round the shuffle",
        fileOf("int v = in[t];\nif (t % 32 < 16) v += __shfl_xor_sync(~0u, v, 1);\nout[t] = v;"),
        Kind::Barrier, 3, "with the mask 0xffffffff, but lane 16 does not");
    row("for the newest targets", unsetSum_ + "\n//> options -arch=sm_100", Kind::Uninitialised, 3,
        "reads sum before it is set");
    row("race on shared memory that nothing reads",
        "//> launch k<<<1,32>>>()\n__global__ void k(){ __shared__ int s; s = threadIdx.x; }",
        Kind::Race, 2, "the compiler removes");
    row("stray read that nothing uses", fileOf("int v = in[t + 1];\nif (t < 63) out[t] = v;"),
        Kind::OutOfBounds, 2, "reads in[64]");
  }
  void warns() {
    if (QTest::currentDataTag() == QString("for the newest targets") &&
        lab_.compile(unsetSum_).compilerVersion < 12080)
      QSKIP("This NVRTC has no sm_100.");
    checkOnlyFault(true);
  }

  void findsAnError_data() {
    addColumns();
    row("one array into the next",
        fileOf("int a[4], b[4] = {};\nfor (int j = 0; j <= n; ++j) a[j] = in[j];\n"
               "out[t] = a[t % 4] + b[t % n];"),
        Kind::OutOfBounds, 3, "writes a[4], but the local array a has 4 elements.");
    row("overrun that the optimiser unrolls away",
        fileOf("float a[4], b[4] = {};\nfor (int j = 0; j <= 4; ++j) a[j] = in[j];\n"
               "out[t] = a[0] + b[0];"),
        Kind::OutOfBounds, 3, "writes a[4]");
    row("constant index",
        fileOf("int a[4] = {t}, b[4] = {n};\na[5] = 1;\nout[t] = a[t % 4] + b[t % n];"),
        Kind::OutOfBounds, 3, "writes a[5]");
    row("extent as an index",
        fileOf("float a[N] = {1}, b[N] = {2};\nout[t] = a[N] + b[1];", "constexpr int N = 3;"),
        Kind::OutOfBounds, 3, "reads a[3]");
    row("barrier skipped by threads that only read",
        fileOf("__shared__ int s[64]; s[t] = in[t];\nif (t >= 32) __syncthreads();\n"
               "int v = s[63 - t];\nif (t >= 32) out[t] = v; else if (v == -5) out[0] = 1;"),
        Kind::Barrier, 3, "goes round it");
    row("before the start",
        fileOf("int a[4] = {t}, b[4] = {n};\nout[t] = a[t % n] + b[t % n - 1];"), Kind::OutOfBounds,
        3, "reads b[-1]");
    row("in a function that it is passed to",
        fileOf("short a[2][3], b[8] = {}; fill(&a[0][0], 7); out[t] = a[1][t % 3] + b[t % n];",
               "__device__ void fill(short* p, int n) { for (int j = 0; j < n; ++j) p[j] = j; }"),
        Kind::OutOfBounds, 1, "writes a[6], but the local array a has 6 elements.");
    row("array of an inlined function",
        fileOf("int b[4] = {t}; out[t] = f(n) + b[t % n];",
               "__device__ __forceinline__ int f(int n) { int a[4] = {}; return a[n]; }"),
        Kind::OutOfBounds, 1, "reads a[4]");
    row("an extent that is a product",
        fileOf("constexpr int R = 2; int v[4] = {}, w[2 * R] = {}, u[4] = {};\n"
               "w[2 * R] = t; out[t] = v[t % n] + w[t % n] + u[t % n];"),
        Kind::OutOfBounds, 3, "w[4], but the local array w has 4");
    row("beside a scalar", fileOf("int v = t, w[4] = {};\n(&v)[n - 3] = 1; out[t] = v + w[t % n];"),
        Kind::OutOfBounds, 3, "at byte 4 of the local variable v, which has 4 bytes");
    row("after its function has returned",
        fileOf("\nout[t] = *f(t);",
               "__device__ int* f(int t) { int a[2] = {t}, *p = a; return p; }"),
        Kind::OutOfBounds, 3, "reads the local variable a after its function has returned");
    row("null store",
        "//> launch k<<<1,4>>>()\n__global__ void k(){ int* p = nullptr; p[threadIdx.x] = 1; }",
        Kind::OutOfBounds, 2, "writes through a null pointer");
    row("null store on one path", fileOf("int* p = nullptr;\nif (t == n) *p = 1;\nout[t] = 1;"),
        Kind::OutOfBounds, 3, "Thread 4 of block 0 writes through a null pointer");
    row("write to constant memory",
        "//> launch k<<<1,4>>>()\n__constant__ int table[4];\n"
        "__global__ void k(){ table[threadIdx.x] = 1; }",
        Kind::OutOfBounds, 3, "a kernel cannot write __constant__ memory");
    row("atomic on constant memory", fileOf("\natomicAdd(&c, t);", "__constant__ int c;"),
        Kind::OutOfBounds, 3, "a kernel cannot write __constant__ memory");
    row("a trap that is meant", fileOf("\nif (t == n) __trap();"), Kind::Other, 3, "trap");
  }
  void findsAnError() { checkOnlyFault(false); }

  void raisesNothingForCorrectCode_data() {
    QTest::addColumn<QString>("text");
    const auto add = [](const char* name, const char* body, const char* functions = "") {
      QTest::newRow(name) << fileOf(body, functions);
    };
    add("set where it is used",
        "int v; if (t < n) v = in[t]; __syncthreads(); if (t < n) out[t] = v;");
    add("broadcast", "int v; if (t % 32 == 0) v = in[t]; out[t] = __shfl_sync(~0u, v, 0);");
    add("carried round a loop",
        "int last; for (int j = 0; j < n; ++j) { if (j > 0) out[t] += last; last = in[j]; }");
    add("guarded division", "out[t] = in[t] ? n / in[t] : 0;");
    add("division in a branch that an instance lacks", "out[t] = f<0>(t) + f<2>(t);",
        "template <int N> __device__ int f(int t) {\nif (N != 0) t /= N;\nreturn t; }");
    add("pointer to the end",
        "int a[4] = {t}, *end = a + 4; for (int* p = a; p != end; ++p) out[t] += *p; out[t] += "
        "end[-n];");
    add("neighbouring arrays",
        "int a[2] = {t}, b[2] = {n};\nint *p = b, *end = &a[2]; a[1] = p[0]; out[t] = end[-1];");
    add("lanes that leave before a shuffle",
        "if (t >= 40) { out[t] = 0; return; }\nout[t] = __shfl_sync(~0u, t, 0);");
    add("either of two arrays",
        "int a[2] = {t}, b[6] = {n}; int* p = t % 2 ? a : b; out[t] = p[t % 2 ? 1 : 5];");
    add("vector load into a local array",
        "int one[1] = {n}, r[4]; *(int4*)r = ((int4*)in)[t % 16]; out[t] = r[0] + r[3] + one[0];");
    add("struct with padding",
        "P p; p.c = t; p.v = n; P q = twice(p); if (t < 32) ((P*)out)[t] = q;",
        "struct P { char c; int v; }; __device__ P twice(P p) { p.v *= 2; return p; }");
    add("printing a local string", R"(char s[3] = {char('a' + t % 4), 'b'}; printf("%s", s);)");
    add("recursion with an array", "int a[2] = {t, n}; out[t] = f(a, n);",
        "__device__ int f(int* p, int n) { int a[2] = {p[1], p[0]}; return n ? f(a, n - 1) + p[0] "
        ": 0; }");
    add("maths library",
        "float s, c; sincosf(t * 1e9f, &s, &c); int e; out[t] = s + c + frexp(tgamma(t + 0.5), &e) "
        "+ pow(1.0 * t, 0.3) + cos(t * 1e200);");
    add("halves",
        "half2 h; h.x = t; h.y = n; half2 r = __hfma2(h, h, __shfl_xor_sync(~0u, h, 1)); out[t] = "
        "__low2float(r) + float(hsqrt(r.y));",
        "#include <cuda_fp16.h>\n");
    add("cooperative groups",
        "auto block = cg::this_thread_block(); auto tile = cg::tiled_partition<8>(block); int v = "
        "cg::reduce(tile, in[t], cg::greater<int>()); block.sync(); out[t] = "
        "cg::inclusive_scan(tile, v);",
        "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\n#include "
        "<cooperative_groups/scan.h>\nnamespace cg = cooperative_groups;");
    add("CUB on a partial tile",
        "using Scan = cub::BlockScan<int, 64>; using Reduce = cub::BlockReduce<int, 64>;\n"
        "__shared__ Scan::TempStorage a; __shared__ Reduce::TempStorage b; int items[2], v;\n"
        "cub::LoadDirectBlocked(t, in, items, 37); Scan(a).InclusiveSum(items, items);\n"
        "cub::StoreDirectBlocked(t, out, items, 37); if (t < 37) v = in[t];\n"
        "int sum = Reduce(b).Sum(v, 37); if (t == 0) out[63] = sum;",
        "#include <cub/block/block_load.cuh>\n#include <cub/block/block_reduce.cuh>\n#include "
        "<cub/block/block_scan.cuh>\n#include <cub/block/block_store.cuh>\n");
  }
  void raisesNothingForCorrectCode() {
    QFETCH(QString, text);
    const VariantResult result = lab_.runOne(text, kPatient);
    QVERIFY2(result.faults.isEmpty(), qPrintable(describe(result)));
    QCOMPARE(result.notes.filter("did not finish"), QStringList());
  }

  void raisesNothingForTheCorpus_data() {
    QTest::addColumn<int>("index");
    for (int index = 0; index < corpus_.size(); ++index)
      QTest::newRow(corpus_[index].launch.symbol) << index;
  }
  void raisesNothingForTheCorpus() {
    QFETCH(int, index);
    const DirectOutcome outcome = runCorpusKernel(*makeSimulator(1), corpus_[index], true);
    VariantResult result;
    takeSecondPass(result, {.faults = outcome.observation.faults});
    QVERIFY2(result.faults.isEmpty() && outcome.observation.profile, qPrintable(outcome.faults()));
  }

  void comesAfterTheFirstResultAndLeavesItsFigures() {
    std::optional<VariantResult> first;
    const RunResult run =
        awaitRun(lab_.devices, lab_.device,
                 {.program = *lab_.compile(unsetSum_).program, .settings = kPatient},
                 [&](const RunResult& step) {
                   if (step.stage != RunStage::SecondPass) return;
                   first = step.variants.first();
                   QVERIFY(!lab_.devices.occupied());
                 });
    QVERIFY(first && first->faults.isEmpty());
    QVERIFY(run.variants.first().hasWarnings());
    QCOMPARE(run.variants.first().profile->total.count(Counter::Instructions),
             first->profile->total.count(Counter::Instructions));
  }

  void givesWayToTheNextRun() {
    const RunRequest faulty{.program = *lab_.compile(unsetSum_).program, .settings = kPatient};
    const RunRequest sound{.program = *lab_.compile(fileOf("out[t] = 1;")).program};
    const auto next = await<RunResult>([&](const auto& done) {
      lab_.devices.run(lab_.device, faulty, [&, done](const RunResult& step) {
        QVERIFY(step.busy());
        if (step.stage != RunStage::SecondPass) return;
        lab_.devices.run(lab_.device, sound, [done](const RunResult& result) {
          if (!result.busy()) done(result);
        });
      });
    });
    QVERIFY2(next.variants.first().faults.isEmpty(), qPrintable(describe(next.variants.first())));
  }

  void judgesEachVariantByItself() {
    const RunResult run = lab_.run(R"(//> buffer int x[1] = 4
//> variant unset
//> launch k<false><<<1, 1>>>(x)
//> variant set
//> launch k<true><<<1, 1>>>(x)
template <bool starts> __global__ void k(int* x) {
  int sum;
  if (starts) sum = 0;
  for (int j = 0; j < *x; ++j) sum += j;
  *x = sum;
})",
                                   kPatient);
    VERIFY_CONTAINS(describe(run.variants[0]), "reads sum before it is set");
    QVERIFY(!describe(run.variants[1]).contains("before it is set"));
  }

  void saysWhenItRanOutOfTime() {
    VariantResult variant{.verdict = Verdict::Correct};
    takeSecondPass(variant, {.faults = {{.message = "Late.", .timeout = true, .tooLarge = true}}});
    QCOMPARE(variant.verdict, Verdict::Correct);
    VERIFY_CONTAINS(variant.notes.join(' '), "did not finish. It needs a smaller size");
  }

  void saysWhenTheFileNeedsTheOptimiser() {
    const VariantResult result = lab_.runOne(
        "#ifdef __CUDACC_DEBUG__\n#error too slow\n#endif\n" + fileOf("out[t] = 1;"), kPatient);
    QVERIFY2(result.faults.isEmpty(), qPrintable(describe(result)));
    VERIFY_CONTAINS(result.notes.join(' '), "It does not compile with -G: Line 2");
  }
};

KERNELPAD_SUITE(SecondPassTest)

}  // namespace kernelpad::test

#include "second_pass_test.moc"
