#include <QProcess>
#include <QStandardPaths>
#include <QTest>

#include "core/jobs/await.h"
#include "tests/app/kpad_process.h"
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
class CompilersTest : public QObject {
  Q_OBJECT

  Folder folder_;
  std::optional<ScopedVariable> bothCompilers_;
  bool hasNvcc_ = false;

  QString caseFile(const QString& name) const {
    return folder_.put(name + ".cu", resource("data/compiling/" + name + ".cu"));
  }

  static KpadOutcome compile(const QString& path, const QStringList& flags = {},
                             const QStringList& variables = {}) {
    return kpad(QStringList{"compile", path, "--arch", "sm_90", "--json"} + flags, variables);
  }

  static KpadOutcome simulate(const QString& path, const QStringList& flags = {}) {
    return kpad(QStringList{"run", path, "--device", "sim", "--json"} + flags);
  }

  /// Without the second pass, which would compile a heavy header twice more.
  static VariantResult simulateOnce(const QString& text) {
    Lab lab("sim");
    const Compilation compiled = lab.compile(text);
    if (!compiled.program) return {.faults = {{.message = whyNoProgram(compiled).message}}};
    return awaitRun(lab.devices, lab.device, {.program = *compiled.program, .secondPass = false})
        .variants.value(0);
  }

  static QString verdictOf(const KpadOutcome& ran) {
    const QJsonValue json = ran.json();
    if (ran.exitCode != 0) return ran.out + ran.err;
    return json["variants"][0]["verdict"].toString() + " by " + json["compiler"].toString();
  }

  /// Each as "LINE:COLUMN MESSAGE".
  static QStringList errorsOf(const KpadOutcome& outcome) {
    QStringList errors;
    for (const QJsonValue each : outcome.json()["diagnostics"].toArray()) {
      if (each["severity"] != "error") continue;
      errors.append(QString("%1:%2 %3")
                        .arg(each["line"].toInt())
                        .arg(each["column"].toInt())
                        .arg(each["message"].toString()));
    }
    return errors;
  }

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
