#include <QProcess>
#include <QStandardPaths>
#include <QTest>

#include "core/jobs/await.h"
#include "tests/app/compiling_suite.h"
#include "tests/support/lab.h"
#include "tests/support/processes.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"

namespace kernelpad::test {
namespace {

/// NVRTC refuses this call even in a function that nothing calls, and nvcc does not.
constexpr const char* kForNvccOnly =
    "const float loss = 0.5f;\n__device__ inline void explain() { cudaGetDeviceCount({}); }\n"
    "__global__ void k(float* o) { *o = loss; }\n";

}  // namespace

/// The two routes from a file to its code: NVRTC, and nvcc where that fails.
class CompilersTest : public QObject, CompilingSuite {
  Q_OBJECT

  std::optional<ScopedVariable> bothCompilers_;
  bool hasNvcc_ = false;

  /// Waits until a descendant of this process is preprocessing, and gives them all.
  static QList<qint64> processesOfHungNvcc() {
    QList<qint64> all;
    const bool hung = QTest::qWaitFor(
        [&] {
          all = descendantsOf(QCoreApplication::applicationPid());
          return std::ranges::any_of(
              all, [](qint64 id) { return commandLineOf(id).contains("kernelpad-unit.cu -o /"); });
        },
        60'000);
    return hung ? all : QList<qint64>();
  }

 private slots:
  void initTestCase() {
    bothCompilers_.emplace("KERNELPAD_COMPILER", "auto");
    CompileClient client;
    const CompilerSurvey survey = awaitSurvey(client).value_or(CompilerSurvey());
    hasNvcc_ = !survey.nvccs.isEmpty() && !survey.hostCompiler.isEmpty();
  }

  void cleanupTestCase() { bothCompilers_.reset(); }

  void init() const {
    if (!hasNvcc_ && QByteArray(QTest::currentTestFunction()).startsWith("nvcc"))
      QSKIP("nvcc is not installed.");
  }

  void nvccCompilesWhatTheSourcePassBreaks() {
    const KpadOutcome compiled = compile(folder_.put("breaks.cu", R"(#include <cstdlib>
const int kSize = 4, kDrawn = rand();
int fallback();
struct Options { int level = fallback(); };
#ifdef WIDE
typedef double real;
__global__ void k(real* o, Options options) {
#else
typedef float real;
__global__ void k(real* o, Options options) {
#endif
  *o = kSize + options.level;
})"));
    QVERIFY2(compiled.exitCode == 0, qPrintable(compiled.out));
    QCOMPARE(compiled.json()["compiler"], "nvcc");
    QCOMPARE(compiled.json()["kernels"][0]["name"], "k");
    QVERIFY(compiled.json()["kernels"][0]["registers"].toInt() > 0);
  }

  void nvccRuns_data() {
    QTest::addColumn<QString>("name");
    for (const char* name : {"thrust_complex", "thrust_seq"}) QTest::newRow(name) << name;
  }

  void nvccRuns() {
    QFETCH(QString, name);
    const VariantResult ran = simulateOnce(resource("data/compiling/" + name + ".cu"));
    VERIFY_VERDICT(ran, Verdict::Correct);
  }

  void nvccTakesOverFromACrash() {
    const VariantResult ran = simulateOnce(resource("data/compiling/constant_named_smem.cu"));
    VERIFY_VERDICT(ran, Verdict::Unchecked);
  }

  void nvccSettlesWhatWasSetAsideAndMayMatter() {
    const KpadOutcome member = compile(folder_.put("member.cu", R"(#include <vector>
struct Grid { std::vector<int> onHost; int* cells; };
__global__ void k(Grid* grid) { *grid->cells = 1000 + sizeof(Grid); })"),
                                       {"--emit", "ptx"});
    VERIFY_CONTAINS(member.json()["ptx"].toString(), ", 1032;");

    const KpadOutcome marked = compile(folder_.put("marked.cu", R"(#define KERNEL __global__
template <class T> KERNEL void fill(T* to) {}
__global__ void plain() {}
void launch(int* to) { fill<<<1, 1>>>(to); })"));
    QCOMPARE(marked.json()["kernels"][0]["name"], "fill<int>");

    const KpadOutcome refused = compile(folder_.put("method.cu", R"(struct Guard { ~Guard(); };
struct Cell { void operator=(const Cell&); };
__global__ void k(Cell* cells) { Guard guard; cells[0] = cells[1]; }
void launch() { auto step = [] __device__(int) { return oops; }; })"));
    QCOMPARE(refused.exitCode, 0);
    QStringList said;
    for (const QJsonValue each : refused.json()["diagnostics"].toArray())
      said.append(QString::number(each["line"].toInt()) + ' ' + each["message"].toString());
    for (const char* words : {"1 this host method is set aside", "2 this host method is set aside",
                              "4 nvcc refuses this: identifier \"oops\" is undefined"})
      VERIFY_CONTAINS(said.join('\n'), words);
  }

  void nvccFindsAKernelThatNvrtcSkips() {
    const KpadOutcome compiled = kpad(
        {"compile", "--arch", "sm_90",
         folder_.put("hidden.cu", "#ifndef __CUDACC_RTC__\n__global__ void k() {}\n#endif\n")});
    VERIFY_CONTAINS(compiled.out, "1 kernel for sm_90, by nvcc 1");
  }

  void nvccBindsEveryKindOfNameAndRunsNoHostCode() {
    const QString trace = folder_.filePath("host-code-ran");
    const QString path = folder_.put("names.cu", R"(#include <fstream>
//> options --use_fast_math -maxrregcount=32
//> tune STEP = 3
//> fill table = i
//> fill base = 100
//> buffer uint8_t small[4] = 1
//> buffer int o[4]
//> launch ops::add<<<1, 4>>>(o, small)
//> launch twice<<<1, 4>>>(o)
//> expect o = 2 * (101 + 3 * i)
#define STEP 1
struct Early { Early() { std::ofstream(")" + trace.toUtf8() +
                                                     R"(") << 1; } } early;
__constant__ int table[4];
static __device__ int base;
namespace ops {
template <class T, class U> __global__ void add(T* o, U* u, int none = 0) {
  o[threadIdx.x] = base + STEP * table[threadIdx.x] + u[threadIdx.x] + none;
}
}
namespace { __global__ void twice(int* o) { o[threadIdx.x] *= 2; } }
int main() {}
)");
    const KpadOutcome ran = simulate(path, {"--compiler", "nvcc"});
    QCOMPARE(verdictOf(ran), "correct by nvcc");
    QCOMPARE(ran.json()["kernels"].toArray().size(), 2);
    QVERIFY(!QFile::exists(trace));
  }

  void nvccCodeHasItsFaultsOnTheirLines() {
    // Only the second pass, with -G, finds this one.
    const KpadOutcome ran = simulate(folder_.put("fault.cu", QByteArray(kForNvccOnly) + R"(
//> buffer float o[4]
//> launch j<<<1, 4>>>(o)
__global__ void j(float* o) {
  float sum;
  sum += loss;
  o[threadIdx.x] = sum;
})"));
    QCOMPARE(ran.json()["compiler"], "nvcc");
    const QJsonValue variant = ran.json()["variants"][0];
    const QJsonArray found = variant["warnings"].toArray() + variant["faults"][0];
    QVERIFY2(found[0]["line"] == 9 || found[0]["line"] == 10, qPrintable(ran.out));
    VERIFY_CONTAINS(found[0]["message"].toString(), "sum");
  }

  void nvccDecidesWhichErrorsStand() {
    const QString path = folder_.put(
        "typo.cu", QByteArray(kForNvccOnly) + "__global__ void j(int* o) {   *o = oops; }\n");
    const QStringList typo{"4:36 identifier \"oops\" is undefined"};
    QCOMPARE(errorsOf(compile(path)), typo);
    QCOMPARE(errorsOf(compile(path, {"--compiler", "nvcc"})), typo);
    const KpadOutcome alone = compile(path, {"--compiler", "nvrtc"});
    QCOMPARE(alone.json()["compiler"], "nvrtc");
    QCOMPARE(errorsOf(alone).size(), 2);
    // NVRTC's prelude has uint8_t, so a typo must not bring errors about that.
    QCOMPARE(errorsOf(compile(folder_.put(
                 "lax.cu", "__global__ void k(uint8_t* o) {}\n__global__ void j() { oops; }"))),
             QStringList{"2:23 identifier \"oops\" is undefined"});
  }

  void nvccKeepsThePlainWordsAndThePlacesOfErrors() {
    QCOMPARE(errorsOf(compile(folder_.put("host.cu", "int h();\n__global__ void k() { h(); }"))),
             QStringList{"2:23 \"h\" is a host function, which device code cannot call"});
    const QString hinted = folder_.put("hinted.cu", "__global__ void k() { syncthreads(); }");
    const QJsonValue alone = compile(hinted, {"--compiler", "nvrtc"}).json()["diagnostics"];
    QVERIFY(!alone[0]["hint"].toString().isEmpty());
    QCOMPARE(compile(hinted).json()["diagnostics"], alone);
    const QString path = folder_.put("asm.cu", "__global__ void k() {\nasm(\"bogus;\"); }");
    QCOMPARE(errorsOf(compile(path, {"--compiler", "nvcc"})),
             QStringList{"2:0 Not a name of any known instruction: 'bogus'"});
  }

  void nvccDoesWithoutAHeaderThatOnlyTheHostNeeds() {
    const KpadOutcome compiled =
        compile(folder_.put("absent.cu", "#include <no/such.h>\n" + QByteArray(kForNvccOnly) +
                                             "int main() { such::call(); }\n"));
    QVERIFY2(compiled.exitCode == 0, qPrintable(compiled.out));
    VERIFY_CONTAINS(compiled.out, "was not found, and is taken as empty");
  }

  void nvccGivesNoShellAUsersWords() {
    // A shell would turn each of these into something else, and the result would be wrong.
    const QString odd = QString("a $HOME `echo b` $(echo c); 'd', ") + '"' + "e" + '"' + " \\f";
    folder_.put(odd + "/include/value.h", "#pragma once\nconstexpr int kValue = 5;\n");
    folder_.put(odd + "/named.h", "constexpr int kNamed = 2;\n");
    folder_.put(odd + "/time.h", "#error this is not the C library's\n");
    const QString path = folder_.put(odd + '/' + odd + ".cu", R"(#include <value.h>
#define NAMED "named.h"
#include NAMED
//> tune WORD = "$(echo a) ", "`b`"
//> buffer int o[1]
//> launch k<<<1, 1>>>(o)
//> expect o = 7 + 16 + 11
#ifdef INJECTED
#error an option came from the environment
#endif
__global__ void k(int* o) { *o = kValue + kNamed + sizeof(TEXT) + sizeof(WORD); })");
    const QString temporary = folder_.filePath("tmp $HOME");
    QVERIFY(QDir().mkpath(temporary));
    const ScopedVariable where("TMPDIR", temporary);
    const ScopedVariable injected("NVCC_APPEND_FLAGS", "-DINJECTED");
    const ScopedVariable pasted("NVVM_FLAGS", "; exit 1;");
    QCOMPARE(verdictOf(simulate(path, {"--compiler", "nvcc", "-D", "TEXT=\"$(echo a) `b` c\"", "-I",
                                       folder_.filePath(odd + "/include")})),
             "correct by nvcc");
    folder_.put(odd + "/gcc", "");
    QFile::setPermissions(folder_.filePath(odd + "/gcc"), QFile::ReadOwner | QFile::ExeOwner);
    VERIFY_CONTAINS(compile(folder_.put("plain.cu", "__global__ void k() {}"),
                            {"--compiler", "nvcc"}, {"NVCC_CCBIN=" + folder_.filePath(odd)})
                        .out,
                    "would let a shell read");
    VERIFY_CONTAINS(
        compile(folder_.put("option.cu", "//> options -Xcompiler -v\n"), {"--compiler", "nvcc"})
            .out,
        "--compiler-options cannot take");
    VERIFY_CONTAINS(
        compile(folder_.put("option.cu", "//> options -ccbin sh\n"), {"--compiler", "nvcc"}).out,
        "is not among the options");
  }

  void nvccLooksBesideTheFileWhereItsProjectDoes() {
    folder_.put("project/lib/config.h", "#define PLATFORM <lib/linux.h>\n#include PLATFORM\n");
    folder_.put("project/lib/linux.h", "constexpr int kValue = 5;\n");
    const QString path = folder_.put(
        "project/a.cu", "#include <lib/config.h>\n__global__ void k(int* o) { *o = kValue; }");
    QCOMPARE(errorsOf(compile(path, {"--compiler", "nvcc"})), QStringList());
  }

  void nvccSeesAChangedHeaderAndAnUnsavedOne() {
    CompileClient client;
    const QString header = folder_.put("own/value.h", "#define VALUE 1234\n");
    CompileRequest request{
        .name = folder_.filePath("own/a.cu"),
        .text = "#include \"value.h\"\n__global__ void k(int* o) { *o = VALUE; }",
        .target = "compute_90",
        .compiler = CompilerChoice::Nvcc};
    VERIFY_CONTAINS(awaitCompile(client, request).ptx, ", 1234;");
    folder_.put("own/value.h", "#define VALUE 2345\n");
    VERIFY_CONTAINS(awaitCompile(client, request).ptx, ", 2345;");
    request.headers = {{header, "#define VALUE 3456\n"}};
    VERIFY_CONTAINS(awaitCompile(client, request).ptx, ", 3456;");
  }

  void nvccFollowsTheFirstMarksAndIsRemembered() {
    CompileClient client;
    QList<Compilation> early;
    const auto edit = [&](const QString& text) {
      early.clear();
      return await<Compilation>([&](const auto& done) {
        client.compile({.name = "edited.cu", .text = text, .target = "sm_90"}, done,
                       [&](const Compilation& first) { early.append(first); });
      });
    };
    QCOMPARE(edit(kForNvccOnly).compiler(), CompilerChoice::Nvcc);
    QVERIFY(early.size() == 1 && early[0].needsNvcc && !early[0].ok());

    // What nvcc overruled is not marked again, and a new mistake is.
    QVERIFY(edit(QString(kForNvccOnly) + ' ').ok());
    QVERIFY(early.isEmpty());
    bool stale = false;
    const auto marked = await<Compilation>([&](const auto& done) {
      client.compile(
          {.name = "edited.cu",
           .text = kForNvccOnly + QString("__global__ void j() { oops; }"),
           .target = "sm_90"},
          [&](const Compilation& /*verdict*/) { stale = true; }, done);
    });
    QCOMPARE(marked.diagnostics.size(), 1);
    VERIFY_CONTAINS(marked.diagnostics[0].message, "oops");

    QCOMPARE(edit("__global__ void k() {}").compiler(), CompilerChoice::Nvrtc);
    QVERIFY(!stale);
  }

  void nvccIsNotAskedAboutValuesThatTheFileRefuses() {
    CompileClient client;
    CompileRequest request{
        .name = "swept.cu",
        .text = "//> tune N = 1, 2\nstatic_assert(N == 1);\n__global__ void k() {}",
        .target = "compute_90"};
    QVERIFY(awaitCompile(client, request).ok());
    request.assignments = {"N=2"};
    const Compilation refused = awaitCompile(client, request);
    QVERIFY(!refused.ok() && !refused.needsNvcc && refused.compiler() == CompilerChoice::Nvrtc);
  }

  void nvccLeavesNothingBehind_data() {
    QTest::addColumn<QString>("ending");
    for (const char* ending : {"stopped", "replaced", "timed out"}) QTest::newRow(ending) << ending;
  }

  void nvccLeavesNothingBehind() {
    QFETCH(QString, ending);
    const Folder temporary;
    const ScopedVariable where("TMPDIR", temporary.path());
    CompileClient client(std::chrono::milliseconds(ending == "timed out" ? 600 : 60'000));
    std::optional<Compilation> answer;
    const auto keep = [&](const Compilation& compilation) { answer = compilation; };
    client.compile({.name = "hangs.cu",
                    .text = folder_.hangingSource(),
                    .target = "sm_90",
                    .compiler = CompilerChoice::Nvcc},
                   keep);
    const QList<qint64> started = processesOfHungNvcc();
    QVERIFY(!started.isEmpty() && !namesIn(temporary.path()).isEmpty());
    if (ending == "stopped") client.stop();
    if (ending == "replaced")
      client.compile({.name = "a.cu", .text = "__global__ void k() {}", .target = "sm_90"}, keep);
    QTRY_VERIFY_WITH_TIMEOUT(std::ranges::none_of(started, isAlive), 60'000);
    QCOMPARE(namesIn(temporary.path()), QStringList());
    if (ending == "stopped") return;
    QTRY_VERIFY_WITH_TIMEOUT(answer.has_value(), 60'000);
    QCOMPARE(answer.value_or(Compilation()).ok(), ending == "replaced");
  }

  void nvccThatCannotWorkLeavesNvrtcsErrorsAndAHint() {
    const QString path = folder_.put("needs.cu", kForNvccOnly);
    const QStringList errors = errorsOf(compile(path, {"--compiler", "nvrtc"}));
    const QString noCompiler = "PATH=" + folder_.filePath("nothing");
    const KpadOutcome without = compile(path, {}, {noCompiler});
    QCOMPARE(without.exitCode, 1);
    QCOMPARE(errorsOf(without), errors);
    VERIFY_CONTAINS(without.out, "only NVRTC has judged this file");
    QCOMPARE(compile(path, {"--compiler", "nvcc"}, {noCompiler}).exitCode, 3);
    VERIFY_CONTAINS(kpad({"doctor"}, {noCompiler}).out, "Install g++");

    const KpadOutcome full = underSizeLimit(100'000, [&] { return compile(path); });
    QCOMPARE(errorsOf(full), errors);
    VERIFY_CONTAINS(full.out, "nvcc does not work");
  }

  void saysHowToGetNvcc() {
    const QString onlyNvrtc = "KERNELPAD_CUDA_PATH=" + QCoreApplication::applicationDirPath() +
                              "/../test-compilers/13.0.88";
    if (!QFile::exists(onlyNvrtc.section('=', 1))) QSKIP("installer/bootstrap test installs it.");
    const KpadOutcome compiled = compile(folder_.put("needs.cu", kForNvccOnly), {}, {onlyNvrtc});
    QCOMPARE(compiled.exitCode, 1);
    VERIFY_CONTAINS(compiled.out, "nvcc was not found");
    VERIFY_CONTAINS(kpad({"doctor"}, {onlyNvrtc}).out, "nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==");
  }

  void nvccBuildsAnExportForOneArchitecture() {
    if (QStandardPaths::findExecutable("nvcc").isEmpty()) QSKIP("nvcc is not on the PATH.");
    const QString exported = folder_.filePath("exported.cu");
    QCOMPARE(kpad({"export", caseFile("export_for_90a"), "-o", exported}).exitCode, 0);
    const QString flags =
        QString(folder_.get("exported.cu")).section("//   nvcc ", 1).section(" THIS_FILE", 0, 0);
    const KpadOutcome built = runProgram(
        "nvcc", flags.split(' ') << "--fatbin" << exported << "-o" << folder_.filePath("exported"));
    QVERIFY2(built.exitCode == 0, qPrintable(built.err));
  }

  void nvccTakesPyTorchsOwnHeadersOnlyForWhatTheStandInLacks() {
    folder_.put("installed/ATen/ATen.h", R"(namespace at {
constexpr int kRare = 1234;
template <class> struct DefaultPtrTraits;
template <class> struct RestrictPtrTraits;
template <class T, size_t N, template <class> class, class Index> class Packed {
  T* data; Index sizes[N], strides[N];
 public:
  Packed(T*, const Index*, const Index*);
  __device__ T& at(int row) { return data[row * strides[0] + sizes[1] - 1]; }
};
template <class T, size_t N, template <class> class P = DefaultPtrTraits>
using PackedTensorAccessor32 = Packed<T, N, P, int>;
template <class T, size_t N, template <class> class P = DefaultPtrTraits>
using PackedTensorAccessor64 = Packed<T, N, P, long>;
})");
    const QStringList flags{"-I", folder_.filePath("installed"), "--compiler", "nvcc"};
    const QByteArray head = "#include <ATen/ATen.h>\n__global__ void k(float* o) { *o = ";
    const QString half = folder_.put("half.cu", head + "std::numeric_limits<at::Half>::max(); }");
    QCOMPARE(errorsOf(compile(half, flags)), QStringList());
    const QString rare = folder_.put("rare.cu", head + R"(at::kRare; }
//> buffer int x[2][3] = 0
//> launch j<<<1, 2>>>(x)
//> expect x = col == 2
template <class T> __global__ void j(at::PackedTensorAccessor64<T, 2> x) { x.at(threadIdx.x) = 1; })");
    QCOMPARE(verdictOf(simulate(rare, flags)), "correct by nvcc");
    VERIFY_CONTAINS(compile(rare, {"--compiler", "nvrtc"}).out, "only part of PyTorch");
  }
};

KERNELPAD_SUITE(CompilersTest)

}  // namespace kernelpad::test

#include "compilers_test.moc"
