#include "core/base/files.h"
#include "core/report/phrases.h"
#include "resources/device/host_check.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// Which errors pass, and which pass only with a warning. It is the same on every device.
class ToleranceChecks : public QObject {
  Q_OBJECT

 public:
  explicit ToleranceChecks(const QString& deviceId) : lab_(deviceId) {}

 private:
  /// `got` and `wanted` give y[i] from `x`, an element of the inputs `a`, or from `a` and `b`.
  static QString elementwise(const QString& type, const QString& input, const QString& got,
                             const QString& wanted) {
    static const QRegularExpression element(R"(\bx\b)");
    const QString header = type == "half" ? "#include <cuda_fp16.h>" : "#include <cuda_bf16.h>";
    const QString wide = type == "double" ? "double" : "float";
    return QString(R"(%1
      //> buffer %2 a[1024] = %3
      //> buffer %2 b[1024] = %3
      //> buffer %2 y[1024]
      //> launch k<<<4, 256>>>(a, b, y)
      //> expect y = %5
      template <class Sum, class T> __device__ Sum dot(const T* a, const T* b, int i, int n) {
        Sum sum = 0;
        for (int k = 0; k < n; ++k) sum += Sum(a[(i + k) % 1024]) * Sum(b[k]);
        return sum;
      }
      __global__ void k(const %2* a, const %2* b, %2* y) {
        int i = blockIdx.x * 256 + threadIdx.x;
        y[i] = %4;
      })")
        .arg(type.contains("half") || type.contains("bfloat") ? header : QString(), type, input,
             QString(got).replace(element, wide + "(a[i])"),
             QString(wanted).replace(element, wide + "(a[i])"));
  }

  /// As elementwise(), for a kernel with no inputs.
  static QString ofIndex(const QString& got, const QString& wanted) {
    return QString(R"(
      //> buffer float y[512]
      //> launch k<<<1, 512>>>(y)
      //> expect y = %2
      __global__ void k(float* y) { int i = threadIdx.x; y[i] = %1; })")
        .arg(got, wanted);
  }

  static QString caseText(const char* name) { return resource(QString("data/checks/") + name); }

  static void addColumns() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<Verdict>("verdict");
    QTest::addColumn<QString>("warning");
  }

  static void row(const char* name, const QString& text, Verdict verdict,
                  const char* warning = "") {
    QTest::newRow(name) << text << verdict << QString(warning);
  }

  void judge() {
    QFETCH(QString, text);
    QFETCH(Verdict, verdict);
    QFETCH(QString, warning);
    const VariantResult result = lab_.runOne(text);
    VERIFY_VERDICT(result, verdict);
    QVERIFY2(result.faults.size() == (warning.isEmpty() ? 0 : 1),
             qPrintable(test::describe(result)));
    VERIFY_CONTAINS(result.faults.value(0).message, warning);
    QVERIFY(result.checks.first().largestError.has_value());
  }

  test::Lab lab_;

 private slots:
  void initTestCase() {
    if (!lab_.available()) QSKIP("This machine has no GPU.");
  }

  void hugeValuesHideNoError_data() {
    addColumns();
    const auto wrong = [](const char* name, const QString& text) {
      row(name, text, Verdict::Wrong);
    };
    wrong("masked scores", caseText("masked_scores.cu"));
    wrong("tail of exp", caseText("tol_exp_tail.cu"));
    for (const char* mask : {"-1e9f", "-FLT_MAX", "-1e4f", "-1000.f"}) {
      wrong(mask, elementwise("float", "normal(0, 1)", QString("i % 2 ? %1 : x * 0.126f").arg(mask),
                              QString("i % 2 ? %1 : x * 0.125f").arg(mask)));
    }
    row("indices kept in floats", R"(//> buffer float at[256] = 2048 + 2 * i
      //> buffer float table[4096] = uniform(1, 2) * (i % 2 ? -1 : 1)
      //> buffer float y[256]
      //> launch k<<<1, 256>>>(at, table, y)
      //> expect y = i % 2 ? -1e9f : table[int(at[i])]
      __global__ void k(const float* at, const float* table, float* y) {
        int i = threadIdx.x;
        y[i] = i % 2 ? -1e9f : 1.1f * table[int(at[i])];
      })",
        Verdict::Correct, "at holds whole numbers");
    wrong("one left unmasked",
          elementwise("float", "normal(0, 1)", "i ? -1e9f : -x", "i ? -1e9f : x"));
    wrong("a mask that differs by a rounding",
          elementwise("float", "uniform(1, 2)", "i % 200 ? nextafterf(-1e9f, 0) : -x",
                      "i % 200 ? -1e9f : x"));
    wrong("a tenth off beside such a mask",
          elementwise("float", "uniform(1, 2)", "i ? nextafterf(-1e9f, 0) : 1.1f * x",
                      "i ? -1e9f : x"));
    wrong("1 for 0 among large values that differ",
          elementwise("float", "uniform(1e6, 2e6)", "i % 32 ? nextafterf(x, 0) : 1",
                      "i % 32 ? x : 0"));
    wrong("such a mask with no inputs",
          ofIndex("i % 64 ? nextafterf(-1e9f, 0) : 1", "i % 64 ? -1e9f : -1"));
    wrong("the tail of exp with no inputs",
          ofIndex("i < 24 ? 0 : expf(i * 0.05f)", "exp(i * 0.05)"));
    wrong("a dropped term, with inputs of many sizes",
          elementwise("float", "powf(10, uniform(0, 8))", "x * 0.7f", "x * 0.7 + 0.01"));
    wrong("mask of zeros", elementwise("float", "1", "i % 2 ? -1e9f : 1", "i % 2 ? -1e9f : 0"));
    wrong("mask of integers",
          elementwise("float", "1", "i % 2 ? -1e9f : i * 0.01f", "i % 2 ? -1e9f : i * -0.01f"));
    wrong("half mask", elementwise("half", "normal(0, 1)", "i % 2 ? -65504.f : 1.1f * x",
                                   "i % 2 ? -65504.f : x"));
    wrong("bfloat mask", elementwise("__nv_bfloat16", "normal(0, 1)", "i % 2 ? -1e9f : 1.1f * x",
                                     "i % 2 ? -1e9f : x"));
    wrong("double mask",
          elementwise("double", "normal(0, 1)", "i % 2 ? -1e300 : x + 1e-9", "i % 2 ? -1e300 : x"));
    wrong("one outlier", elementwise("float", "uniform(1, 2)", "i == 9 ? 1e12f : 1.001f * x",
                                     "i == 9 ? 1e12f : x"));
    wrong("tiny beside an ordinary one", elementwise("float", "uniform(1e-7, 2e-7)",
                                                     "i == 9 ? 900.f : 0.f", "i == 9 ? 900.f : x"));
    wrong("half peak",
          elementwise("half", "uniform(1e-4, 2e-4)", "i == 9 ? 0.9f : 0.f", "i == 9 ? 0.9f : x"));
    wrong("large values differ too",
          elementwise("float", "uniform(0, 25)", "x < 1 ? 1 + x : exp2f(x * 1.442695f)",
                      "exp(double(x))"));
    wrong("a flag that a perturbed run flips",
          elementwise("float", "i % 2 + 2", "x == 2 ? 5.f : -1e9f", "x == 2 ? 7.f : -1e9f"));
    wrong("a gather by integers, which a perturbed run must not move", R"(
      //> buffer short at[256] = 2048 + 2 * i
      //> buffer float table[4096] = uniform(1, 2) * (i % 2 ? -1 : 1)
      //> buffer float y[256]
      //> launch k<<<1, 256>>>(at, table, y)
      //> expect y = i % 2 ? -1e9f : table[at[i]]
      __global__ void k(const short* at, const float* table, float* y) {
        int i = threadIdx.x;
        y[i] = i % 2 ? -1e9f : 1.1f * table[at[i]];
      })");
    wrong("an index that a perturbed run moves",
          elementwise("float", "i % 64 + 2", "i % 2 ? -1e9f : int(x) + 1.f", "i % 2 ? -1e9f : x"));
  }

  void hugeValuesHideNoError() { judge(); }

  void honestRoundingPasses_data() {
    addColumns();
    const auto correct = [](const char* name, const QString& text) {
      row(name, text, Verdict::Correct);
    };
    correct("spectrum", caseText("spectrum.cu"));
    correct("constant filter", caseText("constant_filter.cu"));
    correct("masked scores",
            caseText("masked_scores.cu").replace("-s[r * 64 + c]", "s[r * 64 + c] / 8.000001f"));
    correct("long sums", elementwise("float", "uniform(0, 1)", "dot<float>(a, b, i, 1024)",
                                     "dot<double>(a, b, i, 1024)"));
    correct("products that cancel",
            elementwise("float", "normal(0, 100)", "dot<float>(a, b, i, 256)",
                        "dot<double>(a, b, i, 256)"));
    correct("large products that cancel",
            elementwise("float", "normal(0, 1e4)", "dot<float>(a, b, i, 1024)",
                        "dot<double>(a, b, i, 1024)"));
    correct("a cast that wraps",
            elementwise("unsigned char", "200", "a[i] + b[i]", "(unsigned char)(a[i] + b[i])"));
    correct("the ends of a type",
            elementwise("signed char", "1", "i % 2 ? 127 : -128", "i % 2 ? 127.9 : -128.9"));
    correct("a value that cannot be copied",
            ofIndex("7",
                    "[] { struct Q { Q() = default; Q(Q&&) = delete; __device__ operator float() "
                    "&& { return 7; } }; return Q(); }()"));
    correct("a truth value", elementwise("bool", "1", "i != 0", "i"));
    correct("infinities that are meant",
            elementwise("float", "1", "-INFINITY", "-INFINITY ulps 0"));
    correct("half products", elementwise("half", "normal(0, 1)", "dot<half>(a, b, i, 16)",
                                         "dot<float>(a, b, i, 16)"));
    correct("half sums", elementwise("half", "uniform(0, 1)", "dot<float>(a, b, i, 256)",
                                     "dot<double>(a, b, i, 256)"));
    correct("differences of near values",
            elementwise("float", "uniform(1e4, 2e4)", "i % 8 ? __fmul_rn(x, 0.1f) - x / 10 : x",
                        "i % 8 ? double(x) * 0.1f - x / 10.0 : x"));
    correct("1 - cos", elementwise("float", "uniform(0, 1)", "1 - cosf(x)", "1 - cos(double(x))"));
    correct("slope of tanh", elementwise("float", "uniform(-10, 10)", "1 - tanhf(x) * tanhf(x)",
                                         "1 / (cosh(double(x)) * cosh(double(x)))"));
    correct("gelu", elementwise("float", "normal(-2, 3)", "0.5f * x * (1 + erff(x * 0.70710678f))",
                                "0.5 * x * erfc(x * -M_SQRT1_2)"));
    correct("twiddles",
            elementwise("float", "1", "sinf(float(M_PI) * (i % 8) / 2)", "sinpi(i % 8 / 2.0)"));
    correct("fast exp", elementwise("float", "uniform(0, 10)", "__expf(x)", "exp(double(x))"));
    correct("a rounded constant",
            elementwise("half", "uniform(1, 2)", "a[i] * half(0.1f)", "x * 0.1f"));
    correct("one sum for all",
            elementwise("float", "uniform(0, 1)", "x / dot<float>(a, b, 0, 1024)",
                        "x / dot<double>(a, b, 0, 1024)"));
  }

  void honestRoundingPasses() { judge(); }

  void warnsOfWhatAPassHides_data() {
    addColumns();
    const auto warned = [](const char* name, const QString& text, const char* words) {
      row(name, text, Verdict::Correct, words);
    };
    const QString offByOne = caseText("tol_half_off_by_one.cu");
    warned("a missing term", offByOne, "too low");
    warned("a missing term in bfloat",
           elementwise("__nv_bfloat16", "uniform(0, 1)", "dot<float>(a, b, i, 127)",
                       "dot<float>(a, b, i, 128) within 2e-2"),
           "too low");
    warned("a wrong constant", elementwise("float", "normal(0, 1)", "x * 1.000008f", "x"),
           "too far from 0");
    warned("a lean under rtol", elementwise("float", "uniform(1, 2)", "x * 1.004f", "x rtol 1e-2"),
           "too high");
    warned("within and a mask",
           caseText("masked_scores.cu").replace("0.125f\n", "0.125f within 1e-3\n"),
           "hides errors");
    warned("within 1", elementwise("float", "uniform(1, 2)", "x", "x within 1"), "too loose");
    warned("a large atol", elementwise("float", "uniform(0, 1e-3)", "0", "x atol 1e-2"),
           "too loose");
    warned("all NaN", elementwise("float", "-1", "sqrtf(x)", "sqrt(x)"), "NaN or infinite");
    warned("all NaN under rtol", elementwise("float", "-1", "sqrtf(x)", "sqrt(x) rtol 1e-3"),
           "NaN or infinite");
    warned("a large wave with no inputs",
           ofIndex("1e6f * cosf(i * float(M_PI) / 256)", "1e6 * cos(i * M_PI / 256)"),
           "hides errors");
    warned("an int that overflows",
           elementwise("int", "i", "unsigned(a[i]) * 4000000u", "a[i] * 4000000LL"), "y[537]");
    warned("a byte that overflows",
           elementwise("unsigned char", "150", "a[i] + b[i]", "a[i] + b[i]"), "does not fit");
    warned("a half that overflows", elementwise("half", "i", "x * 100", "x * 100"), "y[656]");
    warned("a step too small to tell",
           "//> buffer float w[256] = uniform(1, 2)\n//> launch k<<<1, 256>>>(w)\n"
           "//> expect w = w[i] - 1e-6f\n__global__ void k(float* w) {}",
           "left it as it starts");
    row("within and terms that cancel",
        caseText("spectrum.cu").replace("exact(x, i)", "exact(x, i) within 1e-5"),
        Verdict::Correct);
  }

  void warnsOfWhatAPassHides() { judge(); }

  void followsNumPy_data() {
    addColumns();
    const auto both = [](const char* type, const char* input, const char* passing,
                         const char* failing, const char* wanted) {
      const QByteArray name = QByteArray(type) + ' ' + wanted;
      const auto once = [&](const char* got) {
        return elementwise(type, input, QString("i == 7 ? decltype(+a[0])(%1) : a[i]").arg(got),
                           wanted);
      };
      row(name + " passes", once(passing), Verdict::Correct);
      row(name + " fails", once(failing), Verdict::Wrong);
    };
    both("float", "8", "9", "9.001f", "x rtol 0.125");
    both("float", "8", "7.5f", "7.499f", "x atol 0.5");
    both("float", "-8", "-9.5f", "-9.501f", "x atol 0.5 rtol 0.125");
    both("float", "0", "-0.0f", "1e-30f", "x rtol 0.125");
    both("float", "8", "8", "NAN", "x rtol=1e-3, atol=1e-3");
    both("float", "1", "1 - 0x2p-24f", "1 + 0x3p-23f", "x ulps 2");
    both("double", "0x1p-1074", "-0x1p-1074", "-0x2p-1074", "x ulps 2");
    both("half", "1", "1 + 0x1p-10f", "1 + 0x2p-10f", "x ulps 1");
    both("unsigned char", "255", "254", "0", "a[i] atol 1");
    both("long long", "-(1LL << 60)", "a[i] - 2", "a[i] + 3", "a[i] ulps 2");
    const QString sum = caseText("cancelling_sum_small.cu");
    row("a sum that cancels", QString(sum).replace("0 within 1", "0 atol 1e-3"), Verdict::Correct);
  }

  void followsNumPy() { judge(); }

  void saysWhenRoundingMayExplainAWrongResult() {
    const auto notes = [&](const char* got) {
      const VariantResult result = lab_.runOne(elementwise("float", "uniform(1, 2)", got, "x"));
      return result.verdict == Verdict::Wrong ? result.notes.join(' ') : QString("not wrong");
    };
    VERIFY_CONTAINS(notes("x * 1.0001f"), "very long sum");
    QCOMPARE(notes("x * 1.1f"), QString());
  }

  void namesAnOutputThatAVariantDrops() {
    const RunResult run = lab_.run(R"(
      //> buffer int low[32]
      //> buffer int high[32]
      //> variant both
      //> launch k<<<1, 32>>>(low, high)
      //> variant one
      //> launch k<<<1, 32>>>(low, nullptr)
      __global__ void k(int* low, int* high) {
        low[threadIdx.x] = 1;
        if (high) high[threadIdx.x] = 2;
      })");
    VERIFY_CONTAINS(run.variants.value(1).notes.join(' '), "Variant both also writes high");
  }

  void refusesANegativeTolerance() {
    const VariantResult result = lab_.runOne(elementwise("float", "1", "x", "x atol -1"));
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message, "The tolerance is -1");
  }

  void givesTheLargestError() {
    const auto largest = [&](const char* type, const char* got, const char* wanted) {
      return lab_.runOne(elementwise(type, "i", got, wanted))
          .checks.value(0)
          .largestError.value_or(LargestError{-1});
    };
    QCOMPARE(largest("float", "x + (i == 800 || i == 900 ? 2 : i == 3)", "x atol 2").fields(),
             LargestError(800, "802", "800", 2, 0.0025).fields());
    QCOMPARE(largest("float", "x", "x").fields(), LargestError(0, "0", "0", 0, 0).fields());
    QCOMPARE(largest("int", "i ? i : -4", "i").fields(), LargestError(0, "-4", "0", 4).fields());
    QCOMPARE(largest("float", "i == 5 ? NAN : 2 * x", "x").fields(),
             LargestError(5, "nan", "5").fields());
  }

  void leavesTheBuffersAsTheUnperturbedRunDid() {
    const QString text = caseText("spectrum.cu");
    const auto contents = [&](const RunResult& run, const char* buffer) {
      return await<Result<BufferAnswer>>([&](const auto& done) {
               lab_.devices.examine(BufferPurpose::View, run,
                                    {"default",
                                     buffer,
                                     BufferQuery::Form::Texts,
                                     Layer::Got,
                                     {.stride = 128, .columns = 128}},
                                    done);
             })
          .value();
    };
    const RunResult plain = lab_.run(QString(text).replace("exact(x, i)", "exact(x, i) atol 1"));
    const QStringList wanted = contents(plain, "x").got + contents(plain, "re").got;
    const RunResult perturbed = lab_.run(text);
    QVERIFY(perturbed.variants.value(0).checks.value(0).cancellingCount > 0);
    QCOMPARE(contents(perturbed, "x").got + contents(perturbed, "re").got, wanted);
    QCOMPARE(contents(perturbed, "re").marks, QByteArray(128, '\0'));
  }

  void blamesNoFaultOfAPerturbedRunOnTheVariant() {
    const VariantResult result = lab_.runOne(
        elementwise("float", "3", "(assert(x == 3), i % 2 ? -1e9f : x)", "i % 2 ? -1e9f : -x"));
    VERIFY_VERDICT(result, Verdict::Wrong);
    VERIFY_CONTAINS(result.notes.join(' '), "slightly changed inputs");
  }
};

class SimulatedToleranceTest : public ToleranceChecks {
  Q_OBJECT

 public:
  SimulatedToleranceTest() : ToleranceChecks("sim") {}

 private slots:
  void anExportedProgramWarnsOfAStepTooSmallToTell() {
    const auto one = [](float value) {
      layout::Bytes bytes(sizeof value);
      std::memcpy(bytes.data(), &value, sizeof value);
      return bytes;
    };
    const layout::Bytes want = one(1);
    const layout::HostCheck check({layout::Scalar::Float, 4, 1, 4}, want, want, {});
    VERIFY_CONTAINS(QString(check.warning(one(1.000001F))), "left it as it starts");
    for (const layout::Bytes& start : {one(2), want, layout::Bytes()})
      QVERIFY(check.warning(start) == nullptr);
  }
};

class GpuToleranceTest : public ToleranceChecks {
  Q_OBJECT

 public:
  GpuToleranceTest() : ToleranceChecks("0") {}
};

KERNELPAD_SUITE(SimulatedToleranceTest)
KERNELPAD_SUITE(GpuToleranceTest)

}  // namespace kernelpad

#include "tolerance_test.moc"
