#include "core/language/clang_tools.h"
#include "core/language/name_search.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// With the real clangd. A "|" in a text marks the place that is asked about.
class ClangdTest : public QObject {
  Q_OBJECT

  static CodeQuestion at(QString text, const QString& name = "a.cu") {
    const QString before = text.section('|', 0, 0);
    return {{name, text.remove('|').toUtf8()},
            static_cast<int>(before.count('\n')) + 1,
            static_cast<int>(before.section('\n', -1).toUcs4().size()) + 1};
  }

  Result<Completions> completions(const CodeQuestion& question) {
    return await<Result<Completions>>([&](const auto& done) { client_.complete(question, done); });
  }

  static QString inWords(const Result<FoundName>& found) {
    if (!found) return found.error().message;
    QStringList places;
    for (const NamePlace& place : found->places)
      places << QString("%1:%2:%3")
                    .arg(QFileInfo(place.file).fileName())
                    .arg(place.line)
                    .arg(place.column);
    return (places << found->caveat).join(' ').trimmed();
  }

  QString uses(const CodeQuestion& question, const QString& newName = {}) {
    return inWords(await<Result<FoundName>>(
        [&](const auto& done) { findUses(client_, question, newName, done); }));
  }

  QString definitions(const CodeQuestion& question) {
    return inWords(await<Result<FoundName>>(
        [&](const auto& done) { findDefinitions(client_, question, done); }));
  }

  LanguageClient client_;
  QStringList cuda_;

 private slots:
  void initTestCase() {
    CompileClient compiler;
    cuda_ = awaitSurvey(compiler)->compilers.value(0).includeFolders;
    client_.setCudaFolders(cuda_);
  }

  void completesMembers() {
    const QString groups =
        "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n__global__ void k() "
        "{\n";
    CodeQuestion tile =
        at(groups + "auto t = cg::tiled_partition<32>(cg::this_thread_block()); /*😀*/ t.| }",
           "groups.cu");
    tile.file.target = "sm_120";
    const QStringList names = completions(tile).value().names;
    QVERIFY2(names.contains("shfl_down") && names.contains("meta_group_rank"),
             qPrintable(names.join(' ')));
    tile = at(groups + "cg::this_cluster().| }", "groups.cu");
    tile.file.target = "sm_120";
    QVERIFY(completions(tile)->names.contains("map_shared_rank"));
    QStringList axes = completions(at("__global__ void k() { blockIdx.| }"))->names;
    axes.sort();
    QCOMPARE(axes.join(' '), "x y z");
  }

  void givesOverloadsAndTypes() {
    const auto overloads = await<Result<QList<Overload>>>([&](const auto& done) {
      client_.overloads(at("__global__ void k(float* x) { atomicAdd(x, | }"), done);
    });
    const Overload first = overloads->value(0);
    QCOMPARE(first.form.mid(first.argumentStart, first.argumentEnd - first.argumentStart),
             "float val");
    const auto text = await<Result<QString>>([&](const auto& done) {
      client_.hover(
          at("//> tune N = 8, 16\n__global__ void k(float* x) { constexpr auto |m = N * 2u; }"),
          done);
    });
    VERIFY_CONTAINS(text.value(), "Type: const unsigned int\nValue = 16");
  }

  void followsANameThroughCodeAndLines() {
    const QString text =
        "//> buffer int x[4]\n//> launch add<<<1, 4>>>(x)\n__global__ void add(int* x) { /*é😀*/ "
        "*x = 1; }\n"
        "__global__ void b(int* x) { int add = *x; }\nint main() { add<<<1, 1>>>(0); }";
    const auto marked = [&](const char* place, int skipped) {
      return at(QString(text).insert(text.indexOf(place) + skipped, '|'));
    };
    const QString kernel = "a.cu:2:12 a.cu:3:17 a.cu:5:14";
    QCOMPARE(uses(marked("void add", 6), "sum"), kernel);
    QCOMPARE(uses(marked("launch add", 10)), kernel);
    QCOMPARE(uses(marked("int add", 4), "sum"), "a.cu:4:33");
    QCOMPARE(uses(marked("*x = 1", 1), "y"), "a.cu:3:26 a.cu:3:39");
    QCOMPARE(uses(marked("(x)", 1), "y"), "a.cu:1:16 a.cu:2:26");
    QCOMPARE(definitions(marked("add<<<1, 1", 0)), "a.cu:3:17");
    QCOMPARE(definitions(marked("launch add", 8)), "a.cu:3:17");
    VERIFY_CONTAINS(uses(marked("int add", 4), "x"), "conflict");
    VERIFY_CONTAINS(uses(marked("int add", 4), "int"), "keyword");
    VERIFY_CONTAINS(uses(marked("int add", 4), "a b"), "only letters");
    VERIFY_CONTAINS(uses(at("__global__ void k(int* x) { |atomicAdd(x, 1); }"), "f"),
                    "a library's");
    VERIFY_CONTAINS(uses(at("__global__ void k(int* |x) {\n#if TILE > 1\n*x = 1;\n#endif\n}"), "y"),
                    "leaves out line 3");
  }

  void aRenameNeverChangesWhatTheCodeMeans() {
    const QString text = R"(//> let n = 4
//> buffer Body all[n]
//> expect all.mass = all[i].mass + gain + a::f(1) + b::f(1) + all[i].x
#define TILE 4
#define HEAVY(q) ((q).mass > limit)
struct Body { float mass, x; };
constexpr float gain = 2, limit = 9;
namespace a { __device__ int f(int v) { return v; } }
namespace b { __device__ int f(int v) { return -v; } }
__global__ void k(Body* all) { float acc = all->mass; if (HEAVY(*all)) all->x = acc + gain; }
__global__ void other(int sum) {})";
    const auto renamed = [&](const char* place, const char* name) {
      return uses(at(QString(text).insert(text.indexOf(place), '|')), name);
    };
    QCOMPARE(renamed("acc =", "gain"), "gain is in use already, on line 10 of a.cu.");
    QCOMPARE(renamed("acc =", "limit"), "limit is in use already, on line 10 of a.cu.");
    QCOMPARE(renamed("acc =", "TILE"), "TILE is a macro.");
    QCOMPARE(renamed("acc =", "threadIdx"), "threadIdx is one of CUDA's own names.");
    QCOMPARE(renamed("n = 4", "TILE"), "TILE is a macro.");
    QCOMPARE(renamed("gain = 2", "i"), "i has a meaning of its own in //> lines.");
    QCOMPARE(renamed("gain = 2", "n"), "n is in use already, on line 1 of a.cu.");
    VERIFY_CONTAINS(renamed("f(int v)", "g"), "Several things are named f");
    VERIFY_CONTAINS(renamed("x; }", "place"), "Several things are named x");
    for (const char* harmless : {"sum", "q", "x"})
      QCOMPARE(renamed("acc =", harmless), "a.cu:10:38 a.cu:10:81");
    QCOMPARE(renamed("mass, x", "weight"),
             "a.cu:3:16 a.cu:3:30 a.cu:6:21 a.cu:10:49 The macro on line 5 of a.cu has the name "
             "too, and was left out.");
  }

  void renamesAcrossHeadersButNotInAnUnrelatedFile() {
    const Folder folder;
    folder.put(
        "my lib/h.cuh",
        "#pragma once\n__device__ int f(int a) { return a; }\n__device__ int g() { return f(1); }");
    const QString user = "#include \"my lib/h.cuh\"\n__global__ void k(int* x) { *x = |f(2); }";
    CodeQuestion question = at(user, folder.put("a.cu", {}));
    const CodeQuestion stranger =
        at("\n\n__device__ int |f(int a) { return f(a); }", folder.put("c.cu", {}));
    question.others = {at(user, folder.put("b.cu", {})).file, stranger.file};
    QCOMPARE(uses(stranger), "c.cu:3:16 c.cu:3:34");
    QCOMPARE(uses(question, "same").section(" Files", 0, 0),
             "a.cu:2:34 h.cuh:2:16 h.cuh:3:29 b.cu:2:34");
    QCOMPARE(definitions(question), "h.cuh:2:16");
    QCOMPARE(QDir(folder.path())
                 .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)
                 .size(),
             4);
  }

  void startsAgainAfterACrashButNotForEver() {
    QString complaint;
    client_.onGivenUp = [&](const Problem& problem) { complaint = problem.message; };
    const CodeQuestion question =
        at("struct S { int member; }; __device__ int f(S s) { return s.| }");
    for (int crash = 0; crash < 3; ++crash) {
      QVERIFY(completions(question)->names.contains("member") && complaint.isEmpty());
      const auto lost = await<Result<Completions>>([&](const auto& done) {
        killProcess(client_.processId());
        client_.complete(question, done);
      });
      QVERIFY(!lost);
    }
    VERIFY_CONTAINS(complaint, "failed 3 times");
    QVERIFY(!completions(question) && client_.processId() == 0);
    client_.onGivenUp = {};
  }

  void withoutItMacrosAndLinesAreStillKnown_data() {
    QTest::addColumn<QByteArray>("script");
    QTest::addColumn<QString>("reason");
    QTest::newRow("missing") << QByteArray() << "which is not a program";
    QTest::newRow("babbling") << QByteArray(R"(printf 'hello\r\n\r\n'; exec cat >&2)")
                              << "malformed";
    const QByteArray old = framedRpc(
        {{"id", 1},
         {"result",
          QJsonObject{{"serverInfo", QJsonObject{{"version", "clangd version 14.0.6"}}}}}});
    QTest::newRow("old") << "printf %s '" + old + "'; exec cat >&2" << "clangd 14.0.6 is too old";
  }

  void withoutItMacrosAndLinesAreStillKnown() {
    QFETCH(QByteArray, script);
    QFETCH(QString, reason);
    const Folder folder;
    if (!script.isEmpty())
      QFile::setPermissions(folder.put("clangd", "#!/bin/sh\n" + script),
                            QFile::ReadOwner | QFile::ExeOwner);
    const ScopedVariable path("KERNELPAD_CLANGD", folder.filePath("clangd"));
    client_.setCudaFolders(cuda_);
    VERIFY_CONTAINS(uses(at("__global__ void |k() {}")), reason);
    const QString tuned =
        "//> tune T = 1, 2\n//> launch k<<<1, T>>>()\n__global__ void k() { int U[|T]; }";
    QCOMPARE(uses(at(tuned), "TILE"), "a.cu:1:10 a.cu:2:19 a.cu:3:29");
    QCOMPARE(uses(at(tuned), "U"), "U is in use already.");
    QCOMPARE(definitions(at("__device__ void f() {}\n__global__ void k() { |f(); }")), "a.cu:1:17");
  }

  void theDoctorNamesBoth() {
    const auto survey = [this] {
      return await<QList<Finding>>([&](const auto& done) { surveyClangTools(*this, done); });
    };
    QVERIFY(survey()[0].version.toInt() >= kOldestClangd &&
            survey()[1].state == Finding::State::Found);
    const ScopedVariable none("KERNELPAD_CLANGD", "true");
    VERIFY_CONTAINS(survey()[0].remedy, "apt-get install clangd-19");
  }
};

KERNELPAD_SUITE(ClangdTest)

}  // namespace kernelpad::test

#include "clangd_test.moc"
