#include <QTest>

#include "tests/support/lab.h"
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
