#include "core/engine/compile/compiler.h"

#include "core/engine/compile/translation_units.h"
#include "core/report/phrases.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class CompilerTest : public QObject {
  Q_OBJECT

  Compilation compile(const QString& text, const QString& name = "a.cu") {
    return compiler_.compile({.name = name, .text = text, .target = "sm_80"});
  }

  static QString firstProblem(const Compilation& compilation) {
    if (compilation.problem) return compilation.problem->message;
    return compilation.diagnostics.isEmpty() ? ""
                                             : phrases::diagnostic(compilation.diagnostics.first());
  }

  Compiler compiler_;

 private slots:
  void precompilesHeadersAndUsesThem() {
    QList<SkippedLibrary> skipped;
    const cuda::Nvrtc nvrtc = cuda::Nvrtc::findAll(skipped).first();
    if (nvrtc.info().library.version < 12080) QSKIP("This NVRTC has no precompiled headers.");
    const cuda::NvrtcInput unit{"__global__ void k(int* x) { *x = EARLY + __LINE__; }", "a.cu"};
    const auto headers = PrecompiledHeaders::make(
        nvrtc, PrecompiledHeaders::preambleOf(unit, "#define EARLY 4200\n"));
    QVERIFY(headers);
    // The unit alone, which is the fallback, does not have the macro.
    VERIFY_CONTAINS(headers->compile(nvrtc, unit).ptx, "4201");
  }

  void precompilesHeadersForAnOldTarget() {
    const test::ScopedVariable path("KERNELPAD_CUDA_PATH", QCoreApplication::applicationDirPath() +
                                                               "/../test-compilers/12.9.86");
    QList<SkippedLibrary> skipped;
    const QList<cuda::Nvrtc> found = cuda::Nvrtc::findAll(skipped);
    if (found.isEmpty()) QSKIP("installer/bootstrap test installs the compiler for this.");
    const cuda::NvrtcInput unit{
        "__global__ void k(int* x) { *x = EARLY; }", "a.cu", {"-arch=sm_61"}};
    const auto headers = PrecompiledHeaders::make(
        found.first(), PrecompiledHeaders::preambleOf(unit, "#define EARLY 4200\n"));
    QVERIFY(headers);
    VERIFY_CONTAINS(headers->compile(found.first(), unit).ptx, "4200");
  }

  void precompilesItsOwnHeadersWithLibcu() {
    QList<SkippedLibrary> skipped;
    const cuda::Nvrtc nvrtc = cuda::Nvrtc::findAll(skipped).first();
    if (nvrtc.info().library.version < 12080) QSKIP("This NVRTC has no precompiled headers.");
    const SourceSet sources({"a.cu", "#include <cuda/std/limits>\n#include <cuda/std/cstdint>\n"},
                            {{}, nvrtc.info().includeFolders});
    const Experiment experiment;
    const DeviceCode code = extractDeviceCode(sources, experiment);
    const SourceRewrite rewrite("a.cu", code, experiment);
    const Target target{80};
    const UnitBuilder units{sources, experiment, code, rewrite, nvrtc.info(), target, false};
    QVERIFY(PrecompiledHeaders::make(
        nvrtc, PrecompiledHeaders::preambleOf(units.harness().input, code.leadingIncludes)));
  }

  void givesTheSameWithPrecompiledHeaders() {
    const test::Folder folder;
    const auto compileWith = [&](Compiler& compiler, int value) {
      folder.put("own.h", "#define VALUE " + QByteArray::number(value));
      return compiler.compile({.name = folder.filePath("a.cu"),
                               .text = "#include <cuda_fp16.h>\n#include \"own.h\"\n"
                                       "__global__ void k(half* x) { int unused; *x = VALUE; }",
                               .target = "sm_80",
                               .goal = CompileGoal::Diagnostics});
    };
    Compiler warm;
    Compiler fresh;
    compileWith(warm, 1);
    const Compilation later = compileWith(warm, 77);
    const Compilation plain = compileWith(fresh, 77);
    QVERIFY(later.ptx.contains("77"));
    QCOMPARE(later.diagnostics.size(), 1);
    QCOMPARE(later.diagnostics, plain.diagnostics);
    QCOMPARE(later.kernels.first().line, 3);
    QCOMPARE(later.kernels.first().resources->registers,
             plain.kernels.first().resources->registers);
  }

  void listsKernelsWithParametersAndResources() {
    const Compilation compilation = compile(R"(
      namespace ns { __global__ void first(const float* in, size_t n) {
        __shared__ float tile[256];
        tile[threadIdx.x] = in[n]; __syncthreads(); printf("%f", tile[0]);
      } }
      extern "C" __global__ void second(float4* __restrict__ out, unsigned) {})");
    QCOMPARE(firstProblem(compilation), "");
    QCOMPARE(phrases::signature(compilation.kernels[0]),
             "ns::first(const float* in, unsigned long n)");
    QCOMPARE(phrases::signature(compilation.kernels[1]),
             "second(float4* __restrict__ out, unsigned)");
    QCOMPARE(compilation.kernels[1].line, 6);
    QCOMPARE(compilation.kernels[0].resources->staticSharedBytes, 1024);
    QCOMPARE(compilation.kernels[0].resources->stackBytes, 8);
    QVERIFY(compilation.kernels[0].resources->registers > 0);
  }

  void reportsSpills() {
    const QString kernel = R"(
      __global__ void k(float* x) {
        float v[48];
        #pragma unroll
        for (int j = 0; j < 48; ++j) v[j] = x[j * 99 + threadIdx.x];
        __syncthreads();
        #pragma unroll
        for (int j = 0; j < 48; ++j) x[j] = v[j];
      })";
    QCOMPARE(compile(kernel).kernels[0].resources->spillStoreBytes, 0);
    QVERIFY(compile("//> options -maxrregcount=24" + kernel).kernels[0].resources->spillStoreBytes >
            0);
  }

  void knowsNoResourcesForPtx() {
    const Compilation compilation = compiler_.compile(
        {.name = "a.cu", .text = "__global__ void k() {}", .target = "compute_80"});
    QVERIFY(compilation.ok() && !compilation.kernels[0].resources && compilation.cubin.isEmpty());
  }

  void placesDiagnostics_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("start");
    QTest::newRow("after a tab, CJK and emoji")
        << "__global__ void k() {\n\t/* é漢😀 */ oops = 1;\n}"
        << "a.cu:2:12: error: identifier \"oops\"";
    QTest::newRow("warning") << "__global__ void k() { int unused; }"
                             << "a.cu:1:27: warning: variable \"unused\"";
    QTest::newRow("at the end") << "//> launch k<<<1, 1>>>()\n__global__ void k() {\n"
                                << "a.cu:2:21: error: expected a \"}\"";
    QTest::newRow("in a template that a launch instantiates")
        << "//> launch k<<<1, 1>>>(1)\ntemplate <class T> __global__ void k(T x) { x.y; }"
        << "a.cu:2:45: error: expression must have class type";
    QTest::newRow("ptxas on a kernel")
        << "\n__global__ void big(float* x) { __shared__ float s[99999]; s[threadIdx.x] = 1; "
           "__syncthreads(); *x = s[3]; }"
        << "a.cu:2:17: error: Entry function 'big' uses too much shared data (399,996 bytes, ";
    QTest::newRow("ptxas on a line") << "__global__ void k() {\n\n  asm(\"nonsense;\");\n}"
                                     << "a.cu:3: error: Not a name of any known instruction";
    QTest::newRow("ptxas warning") << "__global__ void __launch_bounds__(1024, 8) k() {}"
                                   << "a.cu:1:44: warning: Value of threads per SM for entry k";
    QTest::newRow("undefined function")
        << "__device__ int f();\n__global__ void k(int* x) { *x = f(); }"
        << "a.cu:1:16: error: Unresolved extern function 'f'";
    QTest::newRow("too much constant memory")
        << "__constant__ float w[99999];\n__global__ void k(float* x) { *x = w[threadIdx.x]; }"
        << "a.cu: error: File uses too much global constant data";
  }

  void placesDiagnostics() {
    QFETCH(QString, text);
    QFETCH(QString, start);
    const Compilation compilation = compile(text);
    QCOMPARE(firstProblem(compilation).left(start.size()), start);
    QCOMPARE(compilation.ok(), start.contains("warning"));
  }

  void tuneOverridesTheFilesOwnDefine() {
    const Compilation compilation = compile(
        "//> tune N = simulated ? 1 : 64, 2\n#define N \\\n 8\n"
        "__global__ void k(int* x) { __shared__ int s[N]; s[*x] = 1; __syncthreads(); *x = s[0]; "
        "}");
    QCOMPARE(firstProblem(compilation), "");
    QCOMPARE(compilation.kernels[0].resources->staticSharedBytes, 256);
    QCOMPARE(compilation.kernels[0].line, 4);
  }

  void usersMacrosDoNotReachGeneratedCode() {
    QCOMPARE(firstProblem(compile("//> tune T = float\n//> options -DA=1 -Dvalue=2 -DKernel=3 "
                                  "-Dcount=4\n//> buffer T x[4] = uniform(0, 1)\n"
                                  "//> launch k<<<1, 1>>>(x)\n//> expect x = 0\n#define row "
                                  "5\n#define ceil_div(a, b) a\n__global__ void k(T*) {}")),
             "");
  }

  void seesAHeaderChange() {
    const test::Folder folder;
    const QString text = "#include \"a.h\"\n//> buffer Cell x[4]\n__global__ void k() {}";
    folder.put("a.h", "#include \"sub/b.h\"\n");
    folder.put("sub/b.h", "using Cell = int;\n");
    QCOMPARE(firstProblem(compile(text, folder.filePath("a.cu"))), "");
    folder.put("sub/b.h", "using Other = int;\n");
    VERIFY_CONTAINS(firstProblem(compile(text, folder.filePath("a.cu"))),
                    "a.cu:2:12: error: identifier \"Cell\"");
    folder.put("sub/b.h", "\n  __device__ oops x;\n");
    VERIFY_CONTAINS(firstProblem(compile(text, folder.filePath("a.cu"))), "b.h:2:14: error");
  }

  void compilesWithToolkitHeaders() {
    if (compiler_.survey().compilers.first().includeFolders.isEmpty())
      QSKIP("This machine has no CUDA headers.");
    QCOMPARE(firstProblem(compile("#include <cuda_fp16.h>\n#include <cuda/std/cmath>\n#include "
                                  "<cub/warp/warp_reduce.cuh>\n"
                                  "//> buffer half2 x[4] = __floats2half2_rn(i, INFINITY)\n//> "
                                  "launch k<<<1, 1>>>(x)\n__global__ void k(half2*) {}")),
             "");
  }

  void compilesTextureCode() {
    QCOMPARE(firstProblem(compile("__global__ void k(cudaTextureObject_t t, float* x) { *x = "
                                  "tex1Dfetch<float>(t, 0); }")),
             "");
  }
};

KERNELPAD_SUITE(CompilerTest)

}  // namespace kernelpad

#include "compiler_test.moc"
