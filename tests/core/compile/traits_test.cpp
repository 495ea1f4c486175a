#include "core/base/files.h"
#include "core/engine/compile/trait_finder.h"
#include "core/report/assessment.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// What is read from a kernel's PTX: where its pointers come from, and its kind of arithmetic.
class TraitsTest : public QObject {
  Q_OBJECT

  test::Lab lab_{"sim"};

  static QString textOf(const PointerSources& sources) {
    QStringList words;
    for (const qint64 position : sources.parameters) words << QString(QChar('a' + int(position)));
    for (const QByteArray& symbol : sources.variables) words << symbol;
    return sources.anyUntraced() ? "anywhere" : words.join(' ');
  }

  static KernelTraits traitsOfPtx(const QByteArray& body) {
    Program program{.variants = {{"v", {{.symbol = "k"}}}}};
    findTraits(program, ".version 8.0\n.entry k(.param .u64 a) {\n" + body + "\n}");
    return program.variants[0].launches[0].traits;
  }

  /// If the file's work ran at half of the FP32 rate, which is the FP64 rate.
  QString limitOf(const QString& text, double flops) {
    const Compilation compilation = lab_.compile(text);
    if (!compilation.program) return compilation.diagnostics.value(0).message;
    RunResult run;
    run.request.program = *compilation.program;
    run.variants = {{.name = "default", .timing = Timing{{flops / 3e7}}, .workFlops = flops}};
    return assess(run, occupanciesOf(compilation, lab_.device),
                  Ceilings{
                      .fp32 = 6e13, .fp64 = 3e13, .fp16 = 12e13, .int32 = 4e13, .tensorFp16 = 1e15})
        .first()
        .limit;
  }

 private slots:
  void tracesPointers_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<QString>("read");
    QTest::addColumn<QString>("written");
    const auto row = [](const char* body, const char* read, const char* written) {
      QTest::newRow(body) << body << read << written;
    };
    row("for (size_t j = i; j < n; j += 32) b[j] = a[j] * weights[j % 4];", "a", "b");
    row("b[i] = a[c[i]];", "a c", "b");
    row("atomicAdd(b + int(a[i]), 1); atomicAdd(&count, 1);", "a b count", "b count");
    row("(n > 0 ? a : b)[i] = 1;", "", "a b");
    row("(n > 0 ? a : d[0])[i] = 1;", "d", "anywhere");
    row("*a = d[i][n];", "anywhere", "a");
    row("*(float*)((char*)d[0] + e.offset) = 1;", "d", "anywhere");
    row("e.values[i] = *a;", "a", "e");
    row("*(float*)__shfl_sync(~0u, size_t(a + i), 0) = 1;", "", "anywhere");
    row("*elementOf(b, i) = *a; printf(\"%d\", n); assert(n);", "a", "b");
    row("__shared__ float s[32]; float l[9]; s[i] = l[i] = *a; *b = s[n] + l[n];", "a", "b");
    row("*a = tex1Dfetch<float>(*c, i);", "anywhere", "a");
    row("((void (*)(float*))*c)(a);", "anywhere", "anywhere");
  }

  void tracesPointers() {
    QFETCH(QString, body);
    const Compilation compilation =
        lab_.compile(R"(//> launch k<<<1, 1>>>(nullptr, nullptr, nullptr, nullptr, View{}, 1)
      struct View { float* values; size_t offset; };
      __constant__ float weights[4];
      __device__ int count;
      __noinline__ __device__ float* elementOf(float* x, int i) { return x + i; }
      __global__ void k(float* a, float* b, long long* c, float** d, View e, int n) {
        int i = threadIdx.x;)" +
                     body + "}");
    QVERIFY2(compilation.program, qPrintable(compilation.diagnostics.value(0).message));
    const KernelTraits traits = compilation.program->variants[0].launches[0].traits;
    QTEST(textOf(traits.reads), "read");
    QTEST(textOf(traits.writes), "written");
  }

  void listsOnlyTheVariablesThatCodeCanChange() {
    const Compilation compilation = lab_.compile(R"(//> launch k<<<1, 1>>>()
      __device__ int count, count2, unused, pointedAt;
      __device__ int* pointer = &pointedAt;
      __global__ void k() { *pointer = ++count2; })");
    QVERIFY(compilation.program && compilation.ptx.contains("unused"));
    QCOMPARE(compilation.program->variables, QByteArrayList({"count2", "pointedAt", "pointer"}));
  }

  void tellsTheEndsOfACopyApart() {
    const QByteArray start = ".shared .b8 s[64]; ld.param.u64 %rd1, [a];";
    const auto use = [&](const char* statement) {
      const KernelTraits traits = traitsOfPtx(start + statement);
      return textOf(traits.reads) + '>' + textOf(traits.writes);
    };
    QCOMPARE(use("cp.async.ca.shared.global [s], [%rd1], 16;"), "a>");
    QCOMPARE(use("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [%rd1], "
                 "16, [%r1];"),
             "a>");
    QCOMPARE(use("cp.async.bulk.global.shared::cta.bulk_group [%rd1], [s], 16;"), ">a");
    QCOMPARE(use("cp.reduce.async.bulk.global.shared::cta.add.u32 [%rd1], [s], 16;"), "a>a");
    QCOMPARE(use("wmma.store.d.sync.aligned.row.m16n16k16.global.f32 [%rd1], {%f1}, 16;"), ">a");
    QCOMPARE(use("{"), "anywhere>anywhere");
  }

  void namesTheCeilingOfTheArithmeticThatDoesTheWork_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<QString>("said");
    const auto row = [](const char* body, const char* said) {
      QTest::newRow(body) << body << said;
    };
    row("d = pow(d, 0.3); LOOP f = f * float(d) + 1;", "50 % of this card's measured FP32");
    row("LOOP f = sinf(f);", "FP32 rate");
    row("LOOP { d = exp(d); LOOP f = f * float(d) + 1; }", "FP32 rate");
    row("d = exp(d); LOOP f = step(f, d);", "FP32 rate");
    row("f = expf(f) * logf(f); LOOP d = d * f + 1;", "FP64 rate");
    row("LOOP d = exp(d); LOOP f = f * f + 1;", "does not show which precision");
    row("LOOP d += f = f * f + 1;", "does not show which precision");
    row("LOOP n ^= k * k; f = n;", "75 % of this card's measured INT32 rate of 40.0 TOP/s");
    row("LOOP n = __dp4a(n, k, n); f = n;", "does not show which precision");
    row("auto h = size_t(y); LOOP h = (h ^ h >> 29) * h; f = h;", "does not show which precision");
    row("LOOP atomicAdd(x + k, f);", "FP32 rate");
    row(R"(LOOP asm("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(n)); f = n;)",
        "25 % of this card's measured FP16 rate");
    row("LOOP f = product(f);", "3.0 % of this card's measured FP16 tensor rate");
  }

  void namesTheCeilingOfTheArithmeticThatDoesTheWork() {
    QFETCH(QString, body);
    QFETCH(QString, said);
    VERIFY_CONTAINS(limitOf(R"(//> launch kernel<<<1, 32>>>(nullptr, nullptr, 4096)
      #define LOOP for (int k = 0; k < n; ++k)
      __noinline__ __device__ float step(float x, float y) { return x * y + 1; }
      __noinline__ __device__ float product(float x) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%0,%0,%0}, {%1,%1}, {%1}, {%0,%0,%0,%0};"
            : "+f"(x) : "r"(1));
        return x;
      }
      __global__ void kernel(float* x, double* y, int n) {
        float f = *x;
        double d = *y;)" + body +
                                "*x = f; *y = d; }",
                            32 * 2 * 4096),
                    said);
  }

  void tellsMatrixProductsApartByTheirInputs() {
    using enum Arithmetic;
    const auto kindOf = [](const QByteArray& opcodes, const QByteArray& target = "sm_90a") {
      Program program{.variants = {{"v", {{.symbol = "k"}}}}};
      findTraits(program, ".version 8.0\n.target " + target + "\n.entry k() {" + opcodes + " %r;}");
      return program.variants[0].launches[0].traits.inLoops;
    };
    const QByteArray mma = "mma.sync.aligned.m16n8k16.row.col.";
    QCOMPARE(kindOf(mma + "f32.bf16.bf16.f32"), TensorBf16);
    QCOMPARE(kindOf(mma + "f32.tf32.tf32.f32"), TensorTf32);
    QCOMPARE(kindOf(mma + "satfinite.s32.u8.s8.s32"), TensorInt8);
    QCOMPARE(kindOf(mma + "rn.f64.f64.f64.f64"), TensorFp64);
    QCOMPARE(kindOf("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32"), TensorFp16);
    QCOMPARE(kindOf("wmma.mma.sync.aligned.row.col.m16n16k16.f32.bf16.bf16.f32"), TensorBf16);
    QCOMPARE(kindOf("wgmma.mma_async.sync.aligned.m64n8k32.f32.e5m2.e4m3"), TensorFp8);
    QCOMPARE(kindOf(mma + "f16.f16.f16.f16"), TensorFp16);

    QCOMPARE(kindOf(mma + "f16.f16.f16.f16", "sm_89"), Tensor);
    QCOMPARE(kindOf(mma + "s32.s4.s4.s32"), Tensor);
    QCOMPARE(kindOf(mma + "f32.f16.f16.f32 %r; " + mma + "f32.tf32.tf32.f32"), Tensor);
    QCOMPARE(kindOf("mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32"),
             Tensor);
    QCOMPARE(kindOf("tcgen05.mma.cta_group::1.kind::f16"), Tensor);
  }

  void aSetUpInDoublesDoesNotMakeALoopDouble() {
    const QString text = resource("data/timing/double_set_up.cu");
    QCOMPARE(limitOf(text, 2.0 * 256 * 4096),
             "50 % of this card's measured FP32 rate of 60.0 TFLOP/s.");
    // With so few rounds the set-up may be most of the work.
    VERIFY_CONTAINS(limitOf(text, 2.0 * 256 * 4), "does not show which precision");
  }

  void aBranchBackwardsIsNotAlwaysALoop() {
    const KernelTraits traits = traitsOfPtx(
        "bra B; A: mul.f64 %d, %d, %d; L: mul.f32 %f, %f, %f; @%p bra L; ret; B: bra A;");
    QCOMPARE(traits.inLoops, Arithmetic::Single);
    QCOMPARE(traits.outsideLoops, Arithmetic::Double);
  }

  void anyPtxGivesTraits() {
    const QByteArrayList pieces =
        QByteArray(
            "A:|B:|@%p |bra A;|bra B;|bra;|T: .branchtargets A, B;|brx.idx %r, T;|ret;|{|}|"
            "call k;|call (a), k, (a);|call;|ld.param.u64 %rd, [a];|ld.param.u64;|mov.b64 |"
            "st.u32 [%rd], 1;|mad.f64 %rd, %rd, |shl.b64 %rd, |{%rd, a}|%rd;|;")
            .split('|');
    QCOMPARE(test::checkOnJoinedTexts(pieces,
                                      [](const QByteArray& text) {
                                        return traitsOfPtx(text).reads.parameters.size() <= 1;
                                      }),
             "");
  }
};

KERNELPAD_SUITE(TraitsTest)

}  // namespace kernelpad

#include "traits_test.moc"
