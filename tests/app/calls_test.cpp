#include <QJsonDocument>
#include <QTest>

#include "core/base/files.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

/// `call` lines, on a GPU if there is one and else in the simulator. A build takes seconds, so each
/// file has many variants.
class CallsTest : public QObject {
  Q_OBJECT

  test::Folder folder_;
  test::Folder cache_;
  test::ScopedVariable cacheVariable_{"XDG_CACHE_HOME", cache_.path()};
  bool hasGpu_ = false;

  QString file(const QString& name) const {
    return folder_.put(name, resource("data/calls/" + name));
  }

  /// By their names.
  static QJsonObject variantsOf(const QStringList& arguments) {
    QJsonObject variants;
    const QJsonValue run = test::kpad(QStringList{"run", "--host", "--json"} + arguments).json();
    for (const QJsonValue variant : run["variants"].toArray())
      variants[variant["name"].toString()] = variant;
    if (variants.isEmpty()) qWarning().noquote() << QJsonDocument(run.toObject()).toJson();
    return variants;
  }

  static QByteArray textOf(const QJsonValue& variant) {
    return QJsonDocument(variant.toObject()).toJson();
  }

 private slots:
  void initTestCase() {
    const test::KpadOutcome built = test::kpad({"compile", "--json", file("forms.cu")});
    if (built.out.contains("was not found")) QSKIP("There is no nvcc.");
    QVERIFY2(built.exitCode == 0 && built.json()["diagnostics"].toArray().isEmpty(),
             qPrintable(built.out));
    hasGpu_ = test::kpad({"devices", "--json"}).json()["devices"][0]["simulated"] == false;
  }

  void everyFormIsCorrectOverALink() {
    const QJsonObject variants = variantsOf({file("forms.cu"), "--via", "env", "--why"});
    QCOMPARE(variants.size(), 7);
    for (const QJsonValue variant : variants) {
      if (variant["name"] == "library" && !hasGpu_) continue;
      QVERIFY2(variant["verdict"] == "correct" && variant["warnings"].toArray().isEmpty(),
               textOf(variant));
      VERIFY_CONTAINS(textOf(variant), "It passed with n = 33");
    }
    QCOMPARE(variants["texture"]["output"], "fetching 96\n");
    VERIFY_CONTAINS(variants["loop"]["why"]["notes"][0].toString(), "No counters or causes");
    if (!hasGpu_)
      VERIFY_CONTAINS(variants["library"]["faults"][0]["message"].toString(),
                      "needs a GPU: it calls cuMemcpyDtoD");
  }

  void everyMishapIsToldOnItsLine() {
    const QJsonObject variants = variantsOf({file("mishaps.cu"), "--timeout", "1"});
    for (const auto& [name, line, words] :
         {std::tuple{"crash", 4, "crashed"},
          {"overflow", 6, "stack"},
          {"exit", 8, "exit(3), and never returned. Its last output was \"no luck\""},
          {"assert", 10, "aborted"},
          {"throw", 12, "threw an exception: too hard"},
          {"hang", 14, "time limit"},
          {"left", 16, "left a CUDA error behind"},
          {"returned", 18, "cudaErrorInvalidDevice"},
          {"overrun", hasGpu_ ? 20 : 33, "y[32]"},
          {"reset", 22, "would free the buffers"}}) {
      const QJsonValue variant = variants[name];
      QVERIFY2(variant["failed"] == true && variant["faults"][0]["line"] == line, textOf(variant));
      VERIFY_CONTAINS(variant["faults"][0]["message"].toString(), words);
    }
    QCOMPARE(variants["good"]["verdict"], "correct");
  }

  void tooManyLaunchesAreTooLargeForTheSimulator() {
    const QString path = folder_.put("many.cu", R"(//> buffer int x[4096] = 0
      //> call f(x)
      __global__ void k(int* x) { for (int n = 0; n < 99; ++n) atomicAdd(x + blockIdx.x, 1); }
      void f(int* x) { while (cudaGetLastError() == cudaSuccess) k<<<8, 256>>>(x); })");
    const test::KpadOutcome outcome =
        test::kpad({"run", path, "--host", "--device", "sim", "--timeout", "1"});
    VERIFY_CONTAINS(outcome.out, "too large for the simulator");
  }

  void nothingRunsWithoutLeave() {
    const QString marker = folder_.filePath("ran");
    const QString path = folder_.put("marks.cu", R"(//> tune N = 1, 2
      //> call f()
      #include <stdio.h>
      FILE* marker = fopen(")" + marker.toUtf8() + R"(", "w");
      void f() {})");
    for (const char* command : {"run", "sweep"}) {
      const test::KpadOutcome refused = test::kpad({command, path});
      QCOMPARE(refused.exitCode, 2);
      VERIFY_CONTAINS(refused.err, "Line 2 calls f, which is host code");
    }
    QCOMPARE(test::kpad({"compile", path}).exitCode, 0);
    QCOMPARE(test::kpad({"export", path, "-o", folder_.filePath("exported.cu")}).exitCode, 0);
    QVERIFY(!QFile::exists(marker));

    // As for a question about a run, which no client checks again.
    test::Lab lab("");
    RunResult run{
        .device = lab.device,
        .request = {.program = lab.compile(folder_.get("marks.cu")).program.value_or(Program()),
                    .deviceId = lab.device.id}};
    const auto examine = [&] {
      return await<Result<BufferAnswer>>([&](const auto& done) {
        lab.devices.examine(BufferPurpose::View, run, {"default", "x"}, done);
      });
    };
    VERIFY_CONTAINS(examine().error().message, "needs --host or a trusted folder");
    QVERIFY(!QFile::exists(marker));
    run.request.settings.hostCode = true;
    run.request.id = 1;
    VERIFY_CONTAINS(examine().error().message, "no buffer named x");
    QVERIFY(QFile::exists(marker));
  }

  void wrongArgumentsAreErrorsOnTheLine() {
    const QJsonValue compiled =
        test::kpad({"compile", "--json", folder_.put("wrong.cu", R"(//> buffer int k[1]
      //> call f(nullptr)
      //> call f(k, 1)
      //> call g(k)
      //> call kernel(k)
      void f(float*, int) {}
      __global__ void kernel(int*) {})")})
            .json();
    int line = 2;
    for (const char* words : {"too few arguments", R"("int *" is incompatible)",
                              R"(declares no "g")", "must be configured"}) {
      VERIFY_CONTAINS(compiled["diagnostics"][line - 2]["message"].toString(), words);
      QCOMPARE(compiled["diagnostics"][line - 2]["line"], line);
      ++line;
    }
  }

  void aMissingLibraryStopsOnlyTheCalls() {
    const QJsonObject variants = variantsOf({folder_.put("lacking.cu", R"(//> buffer int y[1]
      //> variant rival
      //> call f()
      //> variant own
      //> launch k<<<1, 1>>>(y)
      //> expect y = 1
      #include <cublas_v99.h>
      void f() {}
      __global__ void k(int* y) { *y = 1; })")});
    VERIFY_CONTAINS(variants["rival"]["faults"][0]["message"].toString(),
                    "needs cuBLAS, and nvcc finds no cublas_v99.h");
    QCOMPARE(variants["own"]["verdict"], "correct");
  }

  void launchesLinkIntoALibraryForAGpu() {
    const test::StandIns twoGpus;
    const test::KpadOutcome built = test::kpad({"compile", folder_.put("linked.cu", R"(//> call f()
      __global__ void k() {}
      void f() { k<<<1, 1>>>(); })")});
    QVERIFY2(
        built.exitCode == 0 && built.out.contains("sm_90") && !built.err.contains("cannot run"),
        qPrintable(built.out + built.err));
  }

  void aManagedVariableCanBeFilled() {
    const QJsonObject variants =
        variantsOf({"--device", "sim", folder_.put("managed.cu", R"(//> fill m = i + 1
      //> buffer int y[4]
      //> launch k<<<1, 4>>>(y)
      //> expect y = i + 1
      __managed__ int m[4];
      __global__ void k(int* y) { y[threadIdx.x] = m[threadIdx.x]; })")});
    QCOMPARE(variants["default"]["verdict"], "correct");
  }

  /// The kernels wait by the GPU's own clock, so this checks what is counted, and not a speed.
  void aGpusTimeHasEveryKernelAndNoSetUp() {
    if (!hasGpu_) QSKIP("There is no GPU.");
    for (const char* timer : {"cupti", "events"}) {
      const QJsonObject variants = variantsOf({file("times.cu"), "--timer", timer});
      for (const auto& [name, milliseconds] :
           {std::pair{"one", 1}, {"two", 2}, {"overlapping", 1}, {"setUp", 1}, {"mixed", 3}})
        QVERIFY2(qRound(variants[name]["time_us"]["median"].toDouble() / 1000) == milliseconds,
                 textOf(variants[name]));
      QCOMPARE(qRound(10 * variants["two"]["rival"]["share"].toDouble()), 5);
      QCOMPARE(variants["lazy"]["verdict"], "wrong");
    }
  }

  void theExamplesPassOnAGpu() const {
    if (!hasGpu_) QSKIP("There is no GPU.");
    for (const char* name : {"rivals/cublas_product.cu", "rivals/cub_scan.cu"}) {
      const test::KpadOutcome ran = test::kpad({"run", "--host", test::examplePath(name)});
      if (ran.out.contains("nvcc finds no")) QSKIP("There is no cuBLAS.");
      QVERIFY2(ran.exitCode == 0 && ran.out.contains("% of cub"), qPrintable(ran.out + ran.err));
    }
  }
};

KERNELPAD_SUITE(CallsTest)

}  // namespace kernelpad

#include "calls_test.moc"
