#include "core/source/host_call_sites.h"

#include "core/model/execution.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class HostCallSitesTest : public QObject {
  Q_OBJECT

  static QList<HostCallSite> sitesIn(const QByteArray& text) {
    const SourceSet set({"/no such folder/a.cu", text}, {});
    return findHostCallSites({&set});
  }

  static HostCallSite siteOf(const QString& function, const QByteArray& body) {
    for (const HostCallSite& site :
         sitesIn("__global__ void k(float*, int) {}\nint main() {\n" + body + "\n}"))
      if (site.function == function) return site;
    return {};
  }

 private slots:
  void findsTheSizeOfALaunch_data() {
    QTest::addColumn<QByteArray>("code");
    QTest::addColumn<QString>("old");
    const auto row = [](const char* code, const char* old) {
      QTest::newRow(code) << QByteArray(code) << old;
    };
    row("const int n = 1 << 24; int blocks = (n + 255) / 256; k<<<blocks, 256>>>(a, 0);",
        "1 << 24");
    row("#define N (4096 * 4096)\ndim3 grid(N / 32); k<<<grid, 32>>>(a, 0);", "(4096 * 4096)");
    row("size_t n = 1e8; dim3 grid; grid.x = n / 64; k<<<grid, 64>>>(a, 0);", "1e8");
    row("int parts = 64; size_t n = 1024ULL * 1024 * parts; k<<<80, 64>>>(a, n);",
        "1024ULL * 1024");
    row("int block = 512, n = 100; k<<<n / block, block>>>(a, n);", "100");
    row("int seed = 123456789; float x = 5000.0; k<<<80, 64>>>(a, x);", "");
    row("int width = 70000, mod = 1000000007; k<<<width / 256, 256>>>(a, mod);", "70000");
    row("int seed = 123456789; k<<<80, 64>>>(a, seed);", "");
    row("int w{1'000'000}; cudaMalloc(&a, w * sizeof(int)); k<<<80, 64>>>(a, w);", "1'000'000");
    row("auto n = static_cast<size_t>(1) << 30; k<<<n, 64>>>(a, 0);",
        "static_cast<size_t>(1) << 30");
  }
  void findsTheSizeOfALaunch() {
    QFETCH(QByteArray, code);
    QTEST(siteOf("launch", code).sizes.value(0).edit.old, "old");
  }

  void followsASizeThroughACall() {
    const HostCallSite site = sitesIn(
                                  "void run(int count) { k<<<count, 1>>>(); }\n"
                                  "int main() { const int n = 70000; run(n); }")
                                  .last();
    QVERIFY(site.sizes.value(0).name == "n" && site.sizes[0].value == 70000 &&
            site.sizes[0].edit.replacement.line == 2);
  }

  void countsOnlyRoundsThatAreSure_data() {
    QTest::addColumn<QByteArray>("code");
    QTest::addColumn<qint64>("rounds");
    const auto row = [](const char* code, qint64 rounds) {
      QTest::newRow(code) << QByteArray(code).replace("K", "k<<<1, 1>>>(a, 0);") << rounds;
    };
    row("for (int i = 0; i < 100; ++i) K", 100);
    row("const int n = 5; for (int i = 1; i <= n; i++) { for (int j = 0; j < 2 * n; j++) K }", 50);
    row("for (int i = 0; i < 100; ++i) {} K", 1);
    row("for (int i = 0; i < 100; ++i) { K if (done) break; }", 1);
    row("for (int i = 0; i < 100; ++i) if (i % 10 == 0) K", 1);
    row("for (int i = 0; i < 100; i += 30) K", 4);
    row("for (int i = 0; i < 9; ++i) { K if (cudaGetLastError()) return 1; }", 9);
    row("int n = 100; n = argc; for (int i = 0; i < n; ++i) K", 1);
    row("while (more) for (int i = 0; i < 7; ++i) K", 7);
  }
  void countsOnlyRoundsThatAreSure() {
    QFETCH(QByteArray, code);
    QTEST(siteOf("launch", code).rounds, "rounds");
  }

  void suspectsASizeOnlyWithoutASizeof() {
    const HostCallSite count = siteOf(
        "cudaMalloc", "double* d; int n = 9; cudaMalloc((void**)&d, n); f(sizeof(double) * n);");
    QVERIFY(count.arguments[0] == "d" && count.elementBytes == 8 &&
            count.sizeWithoutSizeof == "n" && count.sizeIsCount);
    for (const char* sound :
         {"float* d; size_t b = n * sizeof(float); cudaMalloc(&d, b);",
          "float* d; size_t b = n; b *= sizeof(float); cudaMalloc(&d, b);",
          "float* d; cudaMalloc(&d, 4 * n);", "unsigned char* d; cudaMalloc(&d, n);"})
      QVERIFY2(siteOf("cudaMalloc", sound).sizeWithoutSizeof.isEmpty(), sound);
    QVERIFY(!siteOf("cudaMalloc", "int* d; cudaMalloc(&d, 4); f(4 * sizeof(int));").sizeIsCount);
  }

  void findsThePointersOwnType() {
    for (const auto& [code, type] : {std::pair("{ double* d; } float* d;", "float"),
                                     {"float *h = (float*)f(1, 2), *d;", "float"},
                                     {"unsigned int n, *d; x = y * d;", "unsigned int"},
                                     {"int** d;", "int*"},
                                     {"{ int* d; }", ""}})
      QCOMPARE(siteOf("cudaMalloc", QByteArray(code) + " cudaMalloc(&d, n);").elementType, type);
  }

  void offersOnlyEditsThatFitTheText() {
    const QByteArrayList pieces =
        QByteArray(
            "int main(){|void f(int n){|}|k<<<n,n>>>(a,n);|k<<<|>>>|f(n);|int n=|dim3 n(|\n#define "
            "n |9999|1<<20|*|"
            "/|0|(|)|;|,|=|n|for(int i=0;i<n;++i)|for(|if(|else "
            "|switch(n)|cudaMalloc(&a,|malloc(|sizeof|é|\n|.x")
            .split('|');
    QCOMPARE(test::checkOnJoinedTexts(pieces,
                                      [](const QByteArray& bytes) {
                                        const QString text = QString::fromUtf8(bytes);
                                        for (const HostCallSite& site : sitesIn(text.toUtf8())) {
                                          for (const SizeConstant& constant :
                                               site.sizes + site.roundCounts)
                                            if (!withEdit(text, constant.edit)) return false;
                                          if (site.rounds < 1) return false;
                                        }
                                        return true;
                                      }),
             "");
  }
};

KERNELPAD_SUITE(HostCallSitesTest)

}  // namespace kernelpad

#include "host_call_sites_test.moc"
