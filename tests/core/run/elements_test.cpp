#include <QTest>

#include "core/report/phrases.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {
namespace {

/// Variant N makes mistake N.
QString withMistakes(const QString& text, const QString& launch, int count) {
  QString lines;
  for (int mistake = 0; mistake <= count; ++mistake)
    lines += QString("//> variant v%1\n//> launch " + launch + '\n').arg(mistake);
  return lines + text;
}

constexpr const char* kStructKernels = R"(#include <cuda_fp16.h>
#include <cuda_fp8.h>
struct Point { float x, y; __device__ Point() {} __device__ Point(float x, float y) : x(x), y(y) {} };
struct Named { int id; };
struct Body : Named { Point ends[2]; double mass; char tag; };
struct Block { union { struct { half d, low; }; half2 both; }; signed char q[12]; __nv_fp8_e5m2 e; };
#pragma pack(push, 1)
struct Packed { char c; float3 f; };
#pragma pack(pop)
//> buffer Body b[2][4]
//> buffer Block k[8]
//> buffer Packed p[8] = {1, {uniform(1, 2), 2, 3}}
//> expect b = body(i)
//> expect k = {{{0.5f, 1.0f}}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 127}, __nv_fp8_e5m2(3.0f)}
//> expect p = {2, {p[i].f.x * 3, 2, 3}} rtol 0.6
__device__ Body body(int i) {
  Body b;
  b.id = 1000000 + i; b.ends[0] = {1.0f * i, 2}; b.ends[1] = {3, 4}; b.mass = i + 0.5; b.tag = 'a';
  return b;
}
__global__ void fill(Body* b, Block* k, Packed* p, int mistake) {
  const int i = threadIdx.x;
  memset(b + i, i, sizeof(Body));
  const Body own = body(i);
  b[i].id = own.id + (mistake == 1 && i == 5);
  b[i].ends[0] = own.ends[0];
  b[i].ends[1] = {3.000001f, mistake == 1 && i == 3 ? 5.0f : 4.0f};
  b[i].mass = own.mass * (mistake == 1 && i == 3 ? 1 + 1e-9 : 1);
  b[i].tag = own.tag;
  k[i].both = {0.5f, 1.0f};
  for (int at = 0; at < 11; ++at) k[i].q[at] = at + (mistake == 1 && at == 10);
  if (mistake != 2) k[i].q[11] = 127;
  k[i].e = __nv_fp8_e5m2(3.0f);
  p[i].c += mistake != 2;
  p[i].f.x *= 3;
})";

constexpr const char* kFp8Kernels = R"(#include <cuda_fp8.h>
//> buffer float x[512] = normal(0, 30)
//> buffer __nv_fp8_e4m3 a[512]
//> buffer __nv_fp8x2_e5m2 b[512]
//> buffer __nv_fp8_e4m3 all[512]
//> expect a = x[i]
//> expect b = float2{x[i], 1e6f}
//> expect all = ofBits(i)
__device__ __nv_fp8_e4m3 ofBits(int bits) { __nv_fp8_e4m3 v; v.__x = bits; return v; }
__global__ void narrow(const float* x, __nv_fp8_e4m3* a, __nv_fp8x2_e5m2* b, __nv_fp8_e4m3* all, int mistake) {
  const int i = threadIdx.x;
  const float scales[] = {1.001f, 1.02f, i == 7 ? 1.3f : 1, 1};
  a[i] = __nv_fp8_e4m3(x[i] * scales[mistake]);
  auto* bytes = reinterpret_cast<unsigned char*>(b + i);
  bytes[0] = __nv_fp8_e5m2(x[i]).__x;
  if (mistake != 3 || i != 9) bytes[1] = 0x7B;
  if (mistake != 3 || i != 0x7F) all[i] = ofBits(i);
})";

}  // namespace

/// Buffers of structs and of fp8, on a GPU if there is one.
class ElementsTest : public QObject {
  Q_OBJECT

  test::Lab lab_{{}};

  BufferAnswer ask(const RunResult& run, const BufferQuery& query) {
    return await<Result<BufferAnswer>>([&](const auto& done) {
             lab_.devices.examine(BufferPurpose::View, run, query, done);
           })
        .value_or(BufferAnswer());
  }

 private slots:
  void judgesAStructMemberByMember() {
    const RunResult run = lab_.run(withMistakes(kStructKernels, "fill<<<1, 8>>>(b, k, p, %1)", 2));
    QVERIFY2(run.variants.size() == 3, qPrintable(run.problem.value_or(Problem()).message));
    VERIFY_VERDICT(run.variants[0], Verdict::Correct);

    const QList<BufferCheck>& wrong = run.variants[1].checks;
    QCOMPARE(wrong[0].wrongCount, 2);
    QCOMPARE(phrases::wrongElement(wrong[0], wrong[0].firstWrong[0]), "b[0][3] (ends[1].y, mass)");
    QCOMPARE(phrases::wrongElement(wrong[0], wrong[0].firstWrong[1]), "b[1][1].id");
    QCOMPARE(wrong[1].firstWrong[0].got, "{q[10] = 11, …}");
    VERIFY_CONTAINS(phrases::largestError(wrong[1]), "at k[0].q[10]: got 11, wanted 10");
    BufferCheck far = wrong[1];
    far.largestError->absolute = 19'312;
    VERIFY_CONTAINS(phrases::largestError(far), "The largest error is 19,312, at");

    // The poison that is left in q[11] is the wanted value, and rtol is not for the integer.
    const QList<BufferCheck>& missing = run.variants[2].checks;
    QVERIFY(missing[0].passed && !missing[1].passed);
    VERIFY_CONTAINS(phrases::unwritten(missing[1]), "Nothing wrote k[0].q[11].");
    QCOMPARE(missing[2].firstWrong.value(0).members, QStringList{"c"});

    BufferQuery query{.variant = "v1", .buffer = "b", .region = {3, 8, 1, 3}, .channel = 4};
    const BufferAnswer texts = ask(run, query);
    QCOMPARE(texts.got + texts.difference, (QStringList{"5", "4", "4", "1", "0", "0"}));
    QCOMPARE(texts.marks.toHex(), "020002");
    query = {.variant = "v1", .buffer = "p", .form = BufferQuery::Form::Csv};
    QVERIFY(ask(run, query).bytes.startsWith("c,f.x,f.y,f.z\n2,"));
  }

  void comparesStructsBetweenVariants() {
    const RunResult run = lab_.run(withMistakes(R"(//> buffer Pair p[1]
      struct Pair { char tag; float sum; };
      __global__ void k(Pair* p, int m) {
        memset(p, m, sizeof *p); p->tag = 1; p->sum = m == 2 ? 1.01f : 1 + m * 2e-7f; })",
                                                "k<<<1, 1>>>(p, %1)", 2));
    QCOMPARE(run.variants.size(), 3);
    VERIFY_VERDICT(run.variants[1], Verdict::Correct);
    VERIFY_VERDICT(run.variants[2], Verdict::Wrong);
  }

  void saysWhyAStructCannotBeCompared() {
    const Compilation compilation = lab_.compile(R"(struct A { struct { int* next; } link; };
      struct B { unsigned flag : 1; }; struct C { union { int i; float f; }; };
      struct D { struct { char c; float f; } many[200]; };
      //> buffer A a[1]
      //> buffer B b[1]
      //> buffer C c[1]
      //> buffer D d[1]
      //> expect a = {}
      //> expect b = {}
      //> expect c = {}
      //> expect d = {}
      //> launch k<<<1, 1>>>()
      __global__ void k() {})");
    const QStringList causes{"its member link.next is a pointer", "its member flag is a bit-field",
                             "a union of different types", "more than 256 members"};
    QCOMPARE(compilation.diagnostics.size(), causes.size());
    for (int at = 0; at < causes.size(); ++at) {
      VERIFY_CONTAINS(compilation.diagnostics[at].message, causes[at]);
      QCOMPARE(compilation.diagnostics[at].line, 8 + at);
    }
  }

  void warnsOfOneFp8RowWithAWrongScale() {
    const RunResult run = lab_.run(withMistakes(R"(#include <cuda_fp8.h>
      //> buffer float x[2][2][2][2][2][64] = normal(0, 30)
      //> buffer __nv_fp8_e4m3 q[2][2][2][2][2][64]
      //> expect q = x[i]
      __global__ void k(const float* x, __nv_fp8_e4m3* q, int m) {
        const int i = blockIdx.x * 64 + threadIdx.x;
        q[i] = __nv_fp8_e4m3(x[i] * (m == 1 && blockIdx.x == 9 ? 1.05f : 1)); })",
                                                "k<<<32, 64>>>(x, q, %1)", 1));
    QCOMPARE(run.variants.size(), 2);
    QVERIFY(run.variants[0].faults.isEmpty());
    VERIFY_CONTAINS(run.variants[1].faults.value(0).message, "lean one way");
  }

  void letsFewFp8ValuesBeAStepOff() {
    const RunResult run =
        lab_.run(withMistakes(kFp8Kernels, "narrow<<<1, 512>>>(x, a, b, all, %1)", 3));
    QVERIFY2(run.variants.size() == 4, qPrintable(run.problem.value_or(Problem()).message));
    VERIFY_VERDICT(run.variants[0], Verdict::Correct);
    QVERIFY(run.variants[0].checks[0].largestError.value_or(LargestError()).absolute > 0);
    VERIFY_VERDICT(run.variants[1], Verdict::Wrong);
    VERIFY_CONTAINS(run.variants[1].notes.join(' '), "off by more than one step");
    QCOMPARE(run.variants[2].checks[0].wrongCount, 1);
    QCOMPARE(run.variants[3].checks[1].unwrittenMembers, QStringList{".y"});
    // The first poison there is the NaN that is wanted.
    QCOMPARE(run.variants[3].checks[2].firstUnwritten, QList<qint64>{0x7F});
    const BufferQuery query{.variant = "v0", .buffer = "all", .region = {0x7E, 512, 1, 4}};
    QCOMPARE(ask(run, query).got, (QStringList{"448", "nan", "-0", "-0.001953125"}));
  }
};

KERNELPAD_SUITE(ElementsTest)

}  // namespace kernelpad

#include "elements_test.moc"
