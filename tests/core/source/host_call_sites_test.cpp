#include "core/source/host_call_sites.h"

#include "core/model/execution.h"
#include "core/source/host_warnings.h"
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
    row("const int log = 28; int n = 1 << log; k<<<n / 64, 64>>>(a, 0);", "28");
    row("long n = argc > 1 ? std::atol(argv[1]) : 1L << 30; k<<<n, 64>>>(a, 0);", "1L << 30");
    row("long n = 90000; std::cin >> m >> n; k<<<n, 64>>>(a, 0);", "");
    row("for (int n = 64; n <= 1 << 26; n *= 2) k<<<n, 64>>>(a, 0);", "1 << 26");
    row("int all[] = {100, 80000}; for (int n : all) k<<<n, 64>>>(a, 0);", "80000");
    row("std::vector<int> u(70000); k<<<u.size(), 64>>>(a, 0);", "70000");
    row("std::vector<int> u(70000), v(70000); k<<<u.size(), 64>>>(a, 0);", "");
    row("int w = 90000; cudaMalloc(&a, w * sizeof(int)); k<<<80, 64>>>(a, 0);", "90000");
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

  void findsSizesInKernelsAndForThrust() {
    const QByteArray kernel =
        "__global__ void k() { for (int i = 0; i < 256; ++i) for (int j = 0; j < 100000; ++j) {} }";
    const QList<SizeConstant> ofKernel =
        sitesIn(kernel + "int main() { k<<<1, 1>>>(); }").last().sizes;
    QVERIFY(ofKernel.size() == 1 && ofKernel[0].value == 100000);
    const HostCallSite site =
        sitesIn(
            "int main() { int seed = 999999999, w = 80000; thrust::host_vector<int> h(w);\n"
            "thrust::device_vector<int> d = h;\n"
            "for (int i = 0; i < 7; ++i) thrust::fill(d.begin(), d.end(), seed); }")
            .last();
    QVERIFY(site.function == "library" && site.rounds == 7 && site.sizes.size() == 1 &&
            site.sizes[0].name == "w");
  }

  void putsAnArgumentInPlaceOfItsDefault() {
    const auto sizesWith = [](const QByteArray& code, const QStringList& arguments) {
      QList<HostCallSite> sites{siteOf("launch", code + " k<<<n, 64>>>(a, 0);")};
      applyArguments(sites, arguments);
      QStringList all;
      for (const SizeConstant& size : sites[0].sizes)
        all << QString("%1 %2 %3").arg(enumName(size.origin)).arg(size.argument).arg(size.value);
      return all.join('|');
    };
    const QByteArray second = "int n = 5000; if (argc > 2) n = atoi(argv[2]);";
    QCOMPARE(sizesWith(second, {"x"}), "Source 0 5000");
    QCOMPARE(sizesWith(second, {"x", "70000"}), "Argument 2 70000");
    QCOMPARE(sizesWith("int n = 1 << atoi(argv[1]);", {"20"}), "Argument 1 1048576");
    QCOMPARE(sizesWith("int n; sscanf(argv[1], \"%d\", &n);", {"900"}), "Argument 1 900");
    QCOMPARE(sizesWith("int n = 5000; n = atoi(optarg);", {"-v"}), "Source 0 5000");
    QCOMPARE(sizesWith("int n = 5000; n = atoi(optarg);", {"-n70000"}), "Argument 0 0");
    QCOMPARE(sizesWith("int n = 5000; scanf(\"%d\", &n);", {}), "Input 0 0");
  }

  void warnsOfWhatNvccAccepts() {
    const auto warningsOn = [](const QByteArray& body) {
      QStringList messages;
      for (const Diagnostic& each : warningsOnProgram(SourceSet(
               {"/no such folder/a.cu", "int main() { float *p, *d, all[9];\n" + body + "}"}, {})))
        messages << each.message.section(' ', 0, 3);
      return messages.join('|');
    };
    QCOMPARE(warningsOn("cudaMemcpy(d, p, sizeof(p), k); cudaMalloc((void**)&d, sizeof(d));"),
             "sizeof(p) is the size|sizeof(d) is the size");
    QCOMPARE(warningsOn("cudaMemcpy(d, all, sizeof(all), k); cudaMemcpy(d, &p, sizeof(p), k); "
                        "cudaMalloc(&d, sizeof(p));"),
             "");
    QCOMPARE(warningsOn("puts(\"\xef\xbf\xbd\");"), "this text has bytes");
    QCOMPARE(warningsOn("puts(\"é\"); /* \xef\xbf\xbd */"), "");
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
    row("int n = 100; if (slow) n = 10; for (int i = 0; i != n; ++i) K", 10);
    row("int n = 100; scanf(\"%d\", &n); for (int i = 0; i < n; ++i) K", 1);
    row("int n = 100; for (int i = 0; i < n; ++i) { K n--; }", 1);
    row("for (int i = 99; i >= 0; i -= 2) K", 50);
    row("for (int i = 0; i < 9; ++i) for (int j = i; j < 9; ++j) K", 1);
    row("while (more) for (int i = 0; i < 7; ++i) K", 7);
  }
  void countsOnlyRoundsThatAreSure() {
    QFETCH(QByteArray, code);
    QTEST(siteOf("launch", code).rounds, "rounds");
  }

  void namesTheBoundOfALoopThatMayEndEarly() {
    const HostCallSite site = siteOf("launch",
                                     "const int most = 5000; if (quiet) return 0;\n"
                                     "while (error > 1e-6 && round < most) k<<<1, 1>>>(a, 0);");
    QVERIFY(site.rounds == 1 && site.roundCounts.value(0).name == "most");
    const HostCallSite pieces =
        siteOf("launch",
               "int all = 1 << 28, piece = 8192; cudaMalloc(&a, all);\n"
               "for (int at = 0; at < all; at += piece) k<<<piece, 1>>>(a, 0);");
    QVERIFY(pieces.roundCounts.isEmpty() && pieces.sizes.value(0).name == "all");
    QVERIFY(!siteOf("launch", "if (quiet) return 0; k<<<1, 1>>>(a, 0);").unconditional);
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
            "|switch(n)|cudaMalloc(&a,|malloc(|sizeof|é|\n|.x|while(|<|++|--|&n|?|:|[]={|1<<n|atoi("
            "argv[1])|thrust::device_vector<int> "
            "n(|cin>>|pow(2,|n.resize(|cudaMemset(a,0,sizeof(a))")
            .split('|');
    QCOMPARE(test::checkOnJoinedTexts(pieces,
                                      [](const QByteArray& bytes) {
                                        const QString text = QString::fromUtf8(bytes);
                                        for (const HostCallSite& site : sitesIn(text.toUtf8())) {
                                          for (const SizeConstant& constant :
                                               site.sizes + site.roundCounts)
                                            if (constant.origin == SizeConstant::Origin::Source &&
                                                !withEdit(text, constant.edit))
                                              return false;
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
