#include "core/source/proposal.h"

#include <QTest>

#include "core/source/experiment.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class ProposalTest : public QObject {
  Q_OBJECT

  Proposal propose(const QString& text, std::optional<int> line = {}) {
    return awaitCompile(lab_.compiler, {.name = "a.cu",
                                        .text = text,
                                        .device = lab_.device,
                                        .goal = CompileGoal::Program,
                                        .line = line})
        .proposal.value_or(Proposal());
  }

  test::Lab lab_{"sim"};

  /// With no compiler, so by the kernels as they are written.
  static QString proposalOfText(const QByteArray& text) {
    const SourceSet set({"a.cu", text}, {});
    const Source& source = set.sources()[0];
    QList<ProposalSubject> kernels;
    for (const ScannedKernel& kernel : source.kernels)
      kernels.append(
          {{&source, &kernel}, kernel.name, kernel.templateHead.isEmpty(), kernel.parameters});
    return proposeLines(set, kernels.at(0), kernels).join('\n');
  }

  static constexpr const char* kCopyKernel =
      "__global__ void k(const float* a, float* b, int n) { int i = blockIdx.x * blockDim.x + "
      "threadIdx.x; if (i < n) b[i] = a[i]; }\n";

 private slots:
  void runs_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("part");
    const QString index = "int i = blockIdx.x * blockDim.x + threadIdx.x;";
    const QString add = "__global__ void add(const float* a, float* c, int n) { " + index +
                        " if (i < n) c[i] = a[i]; }\n";
    const QString place =
        "int r = blockIdx.y * blockDim.y + threadIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;";
    QTest::newRow("bare") << add
                          << "float a[n] = uniform(0, 1)\n//> buffer float c[n] = 0\n//> launch "
                             "add<<<ceil_div(n, 256), 256>>>(a, c, n)";
    QTest::newRow("from its launch")
        << add +
               "int main() { int count = 1 << 22; size_t bytes = count * sizeof(float); float *x, "
               "*y; cudaMalloc(&x, bytes); cudaMalloc((void**)&y, bytes); int threads = 128; "
               "add<<<ceil(count / threads), threads>>>(x, y, count); }"
        << "n = simulated ? 4096 : 1 << 22";
    QTest::newRow("block from a call") << add +
                                              "void run(float* x, int n) { int t = 0; choose(&t); "
                                              "dim3 b(t); add<<<(n + t - 1) / t, b>>>(x, x, n); }"
                                       << "256>>>";
    QTest::newRow("product")
        << "__global__ void mm(int M, int N, int K, float alpha, const float* A, const float* B, "
           "float* C) { " +
               place +
               " if (r < M && c < N) { float s = 0; for (int k = 0; k < K; ++k) s += A[r * K + k] "
               "* B[k * N + c]; C[r * N + c] = alpha * s; } }"
        << "dim3(ceil_div(N, block.x), ceil_div(M, block.y))";
    QTest::newRow("a row for each block")
        << "__global__ void r(float* x, int N, int C) { for (int j = threadIdx.x; j < C; j += "
           "blockDim.x) x[blockIdx.x * C + j] = 1; }"
        << "r<<<N, 256>>>";
    QTest::newRow("axes by their bounds")
        << "__global__ void t(float* x, int cols, int rows) { " + place +
               " if (c < rows && r < cols) x[c * cols + r] = 1; }"
        << "dim3(ceil_div(rows, block.x), ceil_div(cols, block.y))";
    QTest::newRow("three channels") << "__global__ void g(const char* rgb, char* grey, int n) { " +
                                           index + " if (i < n) grey[i] = rgb[i * 3 + 2]; }"
                                    << "rgb[n * 3]";
    QTest::newRow("tile") << "#define T 8\n__global__ void t(float* in, float* out, int w) { "
                             "__shared__ float s[T][T + 1]; " +
                                 place +
                                 " s[threadIdx.y][threadIdx.x] = in[r * w + c]; __syncthreads(); "
                                 "out[r * w + c] = s[threadIdx.x][threadIdx.y]; }"
                          << "dim3(T, T)";
    QTest::newRow("dynamic shared") << "__global__ void d(int* x) { extern __shared__ int s[]; "
                                       "s[threadIdx.x] = x[threadIdx.x]; }"
                                    << "<<<1, 256, 16 << 10>>>";
    QTest::newRow("size in a macro")
        << "#define N 1000\n__global__ void m(int* n) { " + index + " if (i < N) n[i] = i; }"
        << "let n = N";
    QTest::newRow("template")
        << "template <class T, int B> __global__ void t(const T* a, T* b, size_t n) { " + index +
               " if (i < n) b[i] = a[i] * B; }"
        << "t<float, 16>";
    QTest::newRow("struct")
        << "typedef struct { int width; float* cells; } Matrix;\n__global__ void s(Matrix m) { " +
               place + " m.cells[r * m.width + c] += 1; }"
        << "Matrix{n, m_cells}";
    QTest::newRow("vectors")
        << "__global__ void v(const uchar4* in, float2* out, unsigned count) { " + index +
               " if (i < count) out[i].x = in[i].w; }"
        << "make_uchar4(randint";
    QTest::newRow("no parameters") << "__global__ void hello() { printf(\"%d\", threadIdx.x); "
                                      "}\nint main() { hello<<<2, 3>>>(); }"
                                   << "//> launch hello<<<2, 3>>>()";
  }

  void followsTheHost_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QStringList>("parts");
    const auto program = [](const QString& kernels, const QString& host) {
      return kCopyKernel + kernels +
             "\nint main() { int n = 1 << 20; float *x, *y; cudaMalloc(&x, n * sizeof(float)); "
             "cudaMalloc(&y, n * sizeof(float)); " +
             host + " }";
    };
    QTest::newRow("loops and swaps")
        << program(
               "__constant__ float scale; __global__ void last(float* a, int pass) { a[pass] = "
               "scale; }",
               R"(cudaMemcpyToSymbol(scale, &n, 4);
      for (int t = 0; t < 500; ++t) { k<<<(n + 255) / 256, 256>>>(x, y, n); std::swap(x, y); }
      for (int pass = 0; pass < 3; pass++) last<<<1, 1>>>(x, pass);)")
        << QStringList{"n = simulated ? 4004 : 1 << 20",
                       "repeat simulated ? 4 : 500\n//> launch k<<<(n + 255) / 256, 256>>>(x, y, "
                       "n)\n//> swap x, y\n//> end",
                       "repeat 3 with pass\n//> launch last<<<1, 1>>>(x, pass)",
                       "left out: a fill line for scale"};
    QTest::newRow("whole blocks") << program("#define B 192", "k<<<n / B, B>>>(x, y, n);")
                                  << QStringList{"simulated ? ceil_div(4096, B) * B :"};
    QTest::newRow("a size that no kernel is given")
        << program(
               "__global__ void each(float* a) { a[blockIdx.x * blockDim.x + threadIdx.x] = "
               "gridDim.x; }",
               "each<<<n / 512, 512>>>(x); each<<<1024, 4>>>(y);")
        << QStringList{"n = simulated ? 4096 : 1 << 20", "each<<<n / 512, 512>>>",
                       "each<<<simulated ? 8 : 1024, 4>>>"};
    QTest::newRow("instances")
        << R"(template <class T, int B> __global__ void t(T* a) { __shared__ T s[B]; s[threadIdx.x] = 1; a[threadIdx.x] = s[threadIdx.x]; }
      template <class T> void run(int block) { T* a; cudaMalloc(&a, 64 * sizeof(T)); clear(a, T(0));
        if (block == 16) t<T, 16><<<1, block>>>(a); else t<T, 64><<<1, block>>>(a); }
      int main() { run<int>(64); run<double>(16); })"
        << QStringList{"t<int, 64><<<1, 64>>>", "t<double, 16><<<1, 16>>>"};
    QTest::newRow("what only the host can make")
        << R"(struct Layer { int size; Layer(int s) : size(s) {} }; struct View { float* p; int sizes[2]; };
      __global__ void k(Layer* all, View view, int n) { if (threadIdx.x < n) all[threadIdx.x].size = 1; }
      int main() { Layer l = Layer(5); k<<<1, 32>>>(all, view(), l.size); })"
        << QStringList{"// give it values", "// fill in view"};
    QTest::newRow("cooperative") << R"(#include <cooperative_groups.h>
      __global__ void k(int* a, int n) { auto grid = cooperative_groups::this_grid();
        for (int i = grid.thread_rank(); i < n; i += grid.size()) a[i] = i; grid.sync(); }
      int main() { int n = 99; int* a; void* all[] = {&a, &n}; cudaLaunchCooperativeKernel((void*)k, 3, 64, all); })"
                                 << QStringList{"n = 99", "k<<<3, 64>>>(a, n) cooperative"};
    const QString clustered = R"(//> options -arch=sm_90
      #include <cooperative_groups.h>
      __global__ void k(int* a) { cooperative_groups::this_cluster().sync(); a[blockIdx.x * 32 + threadIdx.x] = 1; })";
    QTest::newRow("cluster")
        << clustered + R"(int main() { cudaLaunchConfig_t c = {}; c.gridDim = 8; c.blockDim = 32;
      cudaLaunchAttribute at[1]; at[0].id = cudaLaunchAttributeClusterDimension; at[0].val.clusterDim.x = 4;
      at[0].val.clusterDim.y = 1; c.attrs = at; c.numAttrs = 1; int* a; cudaLaunchKernelEx(&c, k, a); })"
        << QStringList{"k<<<8, 32>>>(a) cluster(4)"};
    QTest::newRow("cluster with no host")
        << clustered << QStringList{"cluster(2)  // the cluster's size is a guess"};
    QTest::newRow("texture and surface")
        << R"(__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out, int w, int h) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        float4 v = tex2D<float4>(in, x, y); if (x < w && y < h) surf2Dwrite(v, out, x * 16, y); }
      int main() { int w = 40, h = 24; cudaArray_t array; auto format = cudaCreateChannelDesc<uchar4>();
        cudaMallocArray(&array, &format, w, h); cudaResourceDesc r = {}; r.res.array.array = array;
        cudaTextureDesc d = {}; d.filterMode = cudaFilterModeLinear; d.readMode = cudaReadModeNormalizedFloat;
        d.addressMode[0] = cudaAddressModeBorder; cudaTextureObject_t t; cudaCreateTextureObject(&t, &r, &d, 0);
        k<<<dim3(5, 3), dim3(8, 8)>>>(t, surface(), w, h); })"
        << QStringList{"uchar4 in_data[h][w]", "texture in = in_data, linear, border, scaled\n",
                       "surface out = out_data  // a guess"};
    QTest::newRow("tensor map") << R"(#include <cuda.h>
      __global__ void k(const __grid_constant__ CUtensorMap map) {}
      int main() { CUtensorMap map; float* x; uint64_t sizes[] = {256, 96}, strides[] = {1024}; uint32_t box[] = {32, 8}, steps[] = {1, 1};
        encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, x, sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, 0, 0);
        k<<<1, 32>>>(map); })"
                                << QStringList{
                                       "float map_data[96][256]",
                                       "tensormap map = map_data, box(8, 32), swizzle(128)\n"};
  }

  void followsTheHost() {
    QFETCH(QString, text);
    QFETCH(QStringList, parts);
    const QString lines = propose(text).lines.join('\n');
    for (const QString& part : parts) VERIFY_CONTAINS(lines, part);
    const VariantResult result = lab_.runOne(text + '\n' + lines);
    VERIFY_VERDICT(result, Verdict::Unchecked);
  }

  void anyHostCodeGivesLinesThatParse() {
    const QByteArrayList pieces{"k<<<n / 64, 64>>>(x, y, n);",
                                "k<<<grid, t>>>(x + t, p[t % 2], n - t);",
                                "for (int t = 0; t < n; t++)",
                                "for (t = n; t > 1; t >>= 1)",
                                "while (n > 1)",
                                "do",
                                "if (t & 1)",
                                "else",
                                "switch (n) { case 1:",
                                "{",
                                "}",
                                "(",
                                ")",
                                ";",
                                ",",
                                "=",
                                "n",
                                "t",
                                "int n = 70000;",
                                "n = (n + 63) / 64;",
                                "dim3 grid(n, 2);",
                                "grid.y = n;",
                                "std::swap(x, y);",
                                "z = x; x = y; y = z;",
                                "cudaMalloc(&x, n * 4);",
                                "main();",
                                "f(n);",
                                "} void f(int n) {",
                                "void* all[] = {&x, &y, &n};",
                                "cudaLaunchKernel(k, grid, 32, all);",
                                "cudaLaunchKernelEx(&c, k, x, y, n);",
                                "c.gridDim = n;"};
    const auto parses = [](const QByteArray& host) {
      const SourceFile file("a.cu", QString(kCopyKernel + ("int main() {" + host) + '}').toUtf8());
      QList<Diagnostic> diagnostics;
      const Experiment experiment =
          parseExperiment({"a.cu", proposalOfText(file.text()).toUtf8()}, diagnostics);
      return diagnostics.isEmpty() && experiment.variants.size() == 1;
    };
    QCOMPARE(test::checkOnJoinedTexts(pieces, parses), "");
  }

  void endlessHostCodeComesToAnEnd_data() {
    QTest::addColumn<QByteArray>("host");
    const QByteArray launch = "k<<<1, 32>>>(x, y, n);";
    const auto inMain = [&](const QByteArray& code) {
      return "int main() {" + code + launch + '}';
    };
    QByteArray doubling = "void f0() {" + launch + '}';
    for (int at = 1; at < 60; ++at)
      doubling += QString("void f%1() { f%2(); f%2(); }").arg(at).arg(at - 1).toUtf8();
    QTest::newRow("calls that double") << doubling + inMain("f59();");
    QTest::newRow("nested loops") << inMain(
        QByteArray("for (int t = 0; t < n; ++t)").repeated(1500));
    QTest::newRow("loops") << inMain(("for (int t = 0; t < n; ++t)" + launch).repeated(1500));
    QTest::newRow("conditions") << inMain(
        ("if (n > 1) { n = n + n;" + launch + '}').repeated(1500));
    QTest::newRow("blocks") << inMain(QByteArray("{}").repeated(30'000));
    QTest::newRow("brackets") << inMain(QByteArray("f(").repeated(20'000) +
                                        QByteArray(20'000, ')') + ';');
    QTest::newRow("allocations") << inMain(QByteArray("cudaMalloc(&z, n);").repeated(1500) +
                                           launch.repeated(30));
    QTest::newRow("configurations")
        << inMain(QByteArray("cudaLaunchKernelEx(&c, k, x, y, n);").repeated(1500));
  }

  void endlessHostCodeComesToAnEnd() {
    QFETCH(QByteArray, host);
    const QString lines = proposalOfText(kCopyKernel + host);
    QVERIFY(lines.contains("//> launch k<<<") && lines.count('\n') < 200);
  }

  void runs() {
    QFETCH(QString, text);
    QFETCH(QString, part);
    const QString lines = propose(text).lines.join('\n');
    VERIFY_CONTAINS(lines, part);
    const VariantResult result = lab_.runOne(lines + '\n' + text);
    VERIFY_VERDICT(result, Verdict::Unchecked);
  }

  void choosesTheKernel() {
    const QString text =
        "__global__ void a() {}\ntemplate <int>\n__global__ void b() {\n}\n__global__ void c() "
        "{}\nint main() { c<<<1, 1>>>(); }";
    QCOMPARE(propose(text).kernel, "c");
    QCOMPARE(propose(text, 1).kernel, "a");
    QCOMPARE(propose(text, 4).line, 2);
    QVERIFY(propose("//> let n = 1\n" + text).lines.isEmpty());
  }
};

KERNELPAD_SUITE(ProposalTest)

}  // namespace kernelpad

#include "proposal_test.moc"
