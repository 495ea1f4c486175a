#include <QTest>

#include "tests/app/compiling_suite.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Files written for nvcc that NVRTC must take too, though nvcc is there to fall back on.
class FastPathTest : public QObject, CompilingSuite {
  Q_OBJECT

  std::optional<ScopedVariable> bothCompilers_;

 private slots:
  void initTestCase() { bothCompilers_.emplace("KERNELPAD_COMPILER", "auto"); }
  void cleanupTestCase() { bothCompilers_.reset(); }

  void staysOnTheFastPath_data() {
    QTest::addColumn<QString>("name");
    for (const char* name : {"const_float_from_const", "cub_name_reused", "device_error_string",
                             "gnu_extension", "host_template_by_name", "nvcc_macro_hides_kernel",
                             "std_traits", "torch_accessor", "variable_template"})
      QTest::newRow(name) << name;
  }

  void staysOnTheFastPath() {
    QFETCH(QString, name);
    const KpadOutcome compiled = compile(caseFile(name), {"--compiler", "nvrtc"});
    QVERIFY2(compiled.exitCode == 0, qPrintable(compiled.out));
    QCOMPARE(compiled.json()["kernels"].toArray().size(), 1);
  }

  void keepsTheHabitsOfNvccsUsersOnTheFastPath() {
    QCOMPARE(verdictOf(simulate(folder_.put("habits.cu", R"(//> buffer float o[1] = 3
//> launch k<<<1, 1>>>(o)
//> expect o = 4 + 0.5 + 20 + 100
#define LARGER(a, b) ({ __typeof__(a) x = (a); __typeof__(b) y = (b); x > y ? x : y; })
template <int> void onHost();
#define CASE(n) template void onHost<n>();
#define DECLARE(n) extern CASE(n)
DECLARE(1);
#define REGISTER(f) struct f##_entry { f##_entry() { f(); } }; static f##_entry f##_object;
void launchIt();
REGISTER(launchIt);
namespace unit { const float two = 2, half = 1 / two; }
namespace outer { namespace inner { constexpr int twenty = 20; } }
namespace used { enum { hundred = 100 }; }
namespace alias = outer::inner;
using namespace used;
__device__ inline void waitForThePredecessor() { cudaGridDependencySynchronize(); }
__global__ void k(float* o) { *o = LARGER(*o, 4) + unit::half + alias::twenty + hundred; })"))),
             "correct by nvrtc");
  }

  void keepsTheHabitsOfGccsUsersOnTheFastPath() {
    const ScopedVariable only("KERNELPAD_COMPILER", "nvrtc");
    const VariantResult ran = simulateOnce(R"(//> buffer float o[1] = 4
//> launch k<<<1, 1>>>(o)
//> expect o = 8 + 2 + 16 + 30 + 128 + 1000
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || BYTE_ORDER == BIG_ENDIAN || __WORDSIZE != 64
#error not as under nvcc
#endif
void multiply(int rows,
#ifdef OTHER
              other::Algorithm algorithm = other::kFirst);
#else
              cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT);
#endif
void onHost() { for (unsigned threadIdx = 0; threadIdx < 4; ++threadIdx) multiply(threadIdx); }
#define HASHED(T) template <> struct hash<T> {}
#define KIND(name, number) struct name { enum { value = number }; }
namespace tables { template <class T> struct hash : std::hash<T> {}; HASHED(int); }
namespace kinds { KIND(Large, 1000); }
__device__ uint_fast8_t hash(__const__ int = 0) { return UINT8_C(3); }
__global__ void k(float* o) {
  typeof(*o) sum;
  __asm__ __volatile__("mov.f32 %0, 30.0;" : "=f"(sum));
  static_assert(sizeof(pow(*o, 2)) == 4 && sizeof(pow(*o, 0.5)) == 8, "");
  *o = pow(2, hash()) + pow(*o, 0.5) + pow(*o, 2) + sum + FLT_MAX_EXP + kinds::Large::value;
})");
    VERIFY_VERDICT(ran, Verdict::Correct);
  }

  void suppliesTheTensorMapThatCudasBarrierDeclares() {
    const QString path = folder_.put("map.cu", R"(#include <cuda.h>
#include <cuda/barrier>
__global__ void k(const __grid_constant__ CUtensorMap map) { static_assert(sizeof(map) == 128); })");
    QCOMPARE(errorsOf(compile(path, {"--compiler", "nvrtc"})), QStringList());
  }

  void readsAHeaderWithLinesTooLongToEdit() {
    folder_.put("table.inc",
                "__device__ const char kTable[] = {" + QByteArray("1, ").repeated(9000) + "};\n");
    const QString path =
        folder_.put("table.cu", "#include \"table.inc\"\nstatic_assert(sizeof(kTable) == 9000);");
    QCOMPARE(errorsOf(compile(path, {"--compiler", "nvrtc"})), QStringList());
  }

  void saysThatOnlyKernelsGiveCode() {
    VERIFY_CONTAINS(compile(caseFile("device_fn_only")).out, "a file with no kernel gives no code");
  }

  void leavesALibrarysHeadersAsTheyAre() {
    folder_.put("library/cutlass/cutlass.h", "#define CUTE_HOST_DEVICE __host__ __device__\n");
    // Taken for the user's, this function would be set aside as the host's.
    const QByteArray header =
        "#include <cutlass/cutlass.h>\nnamespace cute { inline int size() { return 1234; } }\n";
    folder_.put("library/cute/tensor.hpp", header);
    CompileClient client;
    const CompileRequest request{
        .name = folder_.filePath("cute.cu"),
        .text =
            "//> options -Ilibrary\n#include <cute/tensor.hpp>\nusing namespace cute;\n"
            "CUTE_HOST_DEVICE int own() { return size(); }\n"
            "__global__ void k(int* o) { *o = own(); }",
        .target = "compute_90",
        .goal = CompileGoal::Diagnostics,
        .compiler = CompilerChoice::Nvrtc};
    VERIFY_CONTAINS(awaitCompile(client, request).ptx, ", 1234;");
    // By now it is being precompiled, which must not hide a change.
    folder_.put("library/cute/tensor.hpp", QByteArray(header).replace("1234", "56789"));
    VERIFY_CONTAINS(awaitCompile(client, request).ptx, ", 56789;");
  }

  void tunesAMacroWhereTheFileDefinesIt() {
    const VariantResult afterCub =
        simulateOnce(resource("data/compiling/tune_define_after_include.cu")
                         .replace("= 64, 128", "= 128")
                         .replace("o = BLOCK_THREADS", "o = 128"));
    VERIFY_VERDICT(afterCub, Verdict::Correct);
    folder_.put("above.h", "template <int LATE> constexpr int kTwice = 2 * LATE;\n");
    folder_.put("asks.h",
                "#ifndef ASKED\n#define ASKED 0\n#endif\nconstexpr int kAsked = ASKED;\n");
    QCOMPARE(verdictOf(simulate(folder_.put("tunes.cu", R"(#include "above.h"
#include "asks.h"
//> tune LATE = 1
//> tune ASKED = 20
//> tune EARLY = 300
//> tune HIDDEN = 4000
//> buffer int o[1]
//> launch k<<<1, 1>>>(o)
//> expect o = 54322
constexpr int kEarly = EARLY;
#ifndef LATE
#define LATE 0
#endif
#define ASKED 0
#define EARLY 0
#ifdef NEVER
#define HIDDEN 0
#endif
#if LATE == 1
__global__ void k(int* o) { *o = 50000 + kTwice<LATE> + kAsked + kEarly + HIDDEN; }
#endif)"))),
             "correct by nvrtc");
  }

  void deducesTheTemplateOfAHeadersKernel() {
    folder_.put(
        "scale.cuh",
        "#pragma once\nnamespace ops { template <class T> __global__ void scale(T* x, int by "
        "= 3) { x[threadIdx.x] *= by; } }\n");
    const QString path =
        folder_.put("deduces.cu",
                    "#include \"scale.cuh\"\n//> buffer short x[4] = i\n//> launch "
                    "ops::scale<<<1, 4>>>(x)\n//> expect x = 3 * i\n");
    QCOMPARE(verdictOf(simulate(path)), "correct by nvrtc");
  }

  void givesAFaultInAHeaderItsPlace() {
    const QString header = folder_.put("clés.cuh", "\n__device__ void put(int* x) { x[1] = 1; }\n");
    const QString path = folder_.put("overruns.cu", R"(#include "clés.cuh"
//> buffer int x[1]
//> launch k<<<1, 1>>>(x)
__global__ void k(int* x) { put(x); })");
    const QJsonValue fault = simulate(path).json()["variants"][0]["faults"][0];
    QCOMPARE(fault["header"], QJsonObject({{"file", header}, {"line", 2}}));
    QCOMPARE(fault["line"], 4);
    const QString text = kpad({"run", path, "--device", "sim"}).out;
    VERIFY_CONTAINS(text, header + ":2: error: ");
    VERIFY_CONTAINS(text, path + ":4: note: line 2 of clés.cuh is reached from here");
  }

  void runsThePyTorchKernelsWithoutPyTorch() {
    QCOMPARE(verdictOf(simulate(caseFile("torch_bf16"))), "unchecked by nvrtc");
    // An installed PyTorch changes nothing.
    folder_.put("torch/torch/extension.h", "#error this is for the host\n");
    const QString path = folder_.put("sums.cu", resource("data/compiling/torch_accessor.cu") + R"(
//> options -Itorch
//> buffer at::Half x[3][4] = row + col
//> buffer at::Half sums[4] = 1
//> buffer at::BFloat16 most[3] = -1
//> buffer int8_t counts[4] = i
//> buffer double product[1] = 1
//> launch colsum<<<1, 4>>>(x, sums)
//> launch others<<<1, 4>>>(x, most, counts, product)
//> expect sums = 4 + 3 * i
//> expect most = 2 * (i + 3) + 1
//> expect counts = i < 3 ? i + 4 : i
//> expect product = 16
//> buffer at::Half lanes[4] = i
//> launch helpers<<<1, 4>>>(lanes, at::PhiloxCudaState(7, 5))
//> expect lanes = i == 3 ? -65504 : (i ^ 1) + 5
#include <limits>
#define CUDA_KERNEL_ASSERT(ignored)
using namespace torch;
__device__ void atomicAdd(at::Half* to, at::Half value) { *to += value; }
__global__ void helpers(Half* lanes, at::PhiloxCudaState random) {
  const int offset = std::get<1>(at::cuda::philox::unpack(random));
  const at::cuda::detail::TensorInfo<at::Half, int> transposed{lanes, {2, 3}, {1, 2}, 2};
  at::Half& own = lanes[threadIdx.x];
  own = WARP_SHFL_XOR(own, 1, 32, 0xF);
  atomicAdd(&own, at::cuda::detail::IndexToOffset<at::Half, int, -1>::get(offset, transposed));
  if (threadIdx.x == 3) own = std::numeric_limits<at::Half>::lowest();
}
__global__ void others(at::PackedTensorAccessor64<at::Half, 2> x, c10::BFloat16* most,
                       int8_t* counts, double* product) {
  CUDA_KERNEL_LOOP(at, x.size(0) * x.stride(0)) {
    const at::Half value = x[at / 4][at % 4] * 2 + at::Half(1);
    if (value > 0) gpuAtomicMax(most + at / 4, float(value));
    gpuAtomicAdd(counts + at / 4, 1);
  }
  gpuAtomicMul(product, 2);
})");
    QCOMPARE(verdictOf(simulate(path)), "correct by nvrtc");
  }
};

KERNELPAD_SUITE(FastPathTest)

}  // namespace kernelpad::test

#include "fast_path_test.moc"
