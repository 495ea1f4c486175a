#include <QTest>

#include "core/base/files.h"
#include "core/jobs/permission.h"
#include "core/jobs/python_interpreters.h"
#include "core/jobs/simulated_rerun.h"
#include "core/source/experiment.h"
#include "core/storage/reference_cache.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"

namespace kernelpad {
namespace {

constexpr const char* kDoubling = R"(//> let n = 3
//> let factor = 2
//> buffer float a[n][4] = uniform(0, 1)
//> buffer float c[n][4]
//> launch k<<<n, 4>>>(a, c, factor)
//> expect c = python("FOLDER/ref.py:f", a)
__global__ void k(float* a, float* c, int factor) {
  int i = blockIdx.x * 4 + threadIdx.x;
  c[i] = factor * a[i];
}
)";

constexpr const char* kEveryType = R"(#include <cuda_bf16.h>
#include <cuda_fp16.h>
struct Body { char tag; double mass; };
__constant__ float filter[2][3];
//> fill filter = i
//> buffer __nv_bfloat16 b[1][5] = i * 0.5f
//> buffer __half h[1][1][2] = i
//> buffer float4 v[3] = make_float4(i, 1, 2, 3)
//> buffer Body s[2] = {char(i), 2.5}
//> buffer unsigned long long big[1] = ~0ull
//> buffer bool flags[3] = i == 1
//> launch k<<<1, 1>>>()
//> expect b = python("ref.py:brain", b, h, filter)
//> expect v = python("ref.py:vectors", v)
//> expect s = python("ref.py:records", s)
//> expect big = python("ref.py:number", big)
//> expect flags = python("ref.py:truth")
__global__ void k() {}
)";

constexpr const char* kEveryTypeInPython = R"(
def form(x): return x.shape, x.dtype.name
def brain(b, h, filter):
    assert [*map(form, (b, h, filter))] == [((1, 5), "float32"), ((1, 1, 2), "float16"), ((2, 3), "float32")]
    assert b[0, 3] == 1.5 and filter[1, 2] == 5
    return [[0, 0.5, 1, 1.5, 2]]
def vectors(v):
    assert form(v) == ((3, 4), "float32")
    return v.T.copy().T.astype(">f8")
def records(s):
    assert s["mass"][1] == 2.5 and s["tag"][1] == 1
    return s
def number(big): return int(big[0])
def truth(): return [False, True, False]
)";

/// It leaves the ids of itself, a child, and an orphan that has a session of its own.
constexpr const char* kSpawner = R"(import os, subprocess, time
def f(a):
    child = subprocess.Popen(["sleep", "60"])
    orphan = subprocess.run(["sh", "-c", "sleep 60 >&- & echo $!"], start_new_session=True,
                            stdout=subprocess.PIPE, text=True).stdout
    open("ids.part", "w").write(f"{os.getpid()} {child.pid} {orphan}")
    os.rename("ids.part", "ids")
    ENDING
)";

constexpr RunSettings kWithHostCode{.hostCode = true};

}  // namespace

/// expect NAME = python(...), with a real Python.
class PythonTest : public QObject {
  Q_OBJECT

  test::Folder folder_;
  test::Folder cache_;
  test::ScopedVariable cacheHome_{"XDG_CACHE_HOME", cache_.path()};
  std::optional<test::ScopedVariable> python_;
  test::Lab lab_{"sim"};
  QString text_ = QString(kDoubling).replace("FOLDER", folder_.path());
  Program program_;

  static Finding surveyPython() {
    PythonSurvey survey;
    return await<Finding>([&](const auto& done) { survey.start(done); });
  }

  /// The function adds a character to the file "calls" each time.
  void define(const QByteArray& body) const {
    folder_.put("ref.py",
                "import numpy as np, os, sys\ndef f(a):\n"
                "    open('calls', 'a').write('.')\n    " +
                    body + '\n');
  }
  qsizetype calls() const {
    return readFile(folder_.filePath("calls"), 1000).value_or(QByteArray()).size();
  }

  RunResult run(const RunSettings& settings = kWithHostCode,
                const DeviceClient::Listener& watch = {}) {
    // As in a sweep, where the worker may keep the wanted values of the run before.
    return awaitRun(
        lab_.devices, lab_.device,
        {.program = program_, .settings = settings, .reusesContents = true, .secondPass = false},
        watch);
  }
  VariantResult runOne(const RunSettings& settings = kWithHostCode) {
    return run(settings).variants.value(0);
  }

  test::KpadOutcome kpad(const QString& command, const QString& text,
                         const QStringList& more) const {
    return test::kpad(QStringList{command, folder_.put("k.cu", text.toUtf8()), "--device", "sim"} +
                      more);
  }

  bool spawnedHaveEnded() const {
    const QByteArrayList ids = folder_.get("ids").simplified().split(' ');
    return ids.size() == 3 && std::ranges::none_of(ids, [](const QByteArray& id) {
             return test::isAlive(id.toLongLong());
           });
  }

 private slots:
  void initTestCase() {
    const Finding python = surveyPython();
    if (python.state != Finding::State::Found) QSKIP("No Python here has NumPy.");
    python_.emplace("KERNELPAD_PYTHON", python.path);
    define("return 2 * a");
    program_ = lab_.compile(text_).program.value();
  }

  void init() {
    for (const char* name : {"calls", "ids"}) QFile::remove(folder_.filePath(name));
    QDir(reference_cache::folder()).removeRecursively();
  }

  void refusesMisspeltLines() {
    for (const auto& [line, message] : QList<std::pair<QByteArray, QString>>{
             {R"(expect c = python("ref.py", a))", "expected a file and its function"},
             {R"(expect c = python('ref.py:f', a))", "expected a file and its function"},
             {R"(expect c = python("ref.py:2f"))", "expected a file and its function"},
             {R"(expect c = 2 * python("ref.py:f", a))", "must be the whole expression"},
             {R"(expect c = python("ref.py:f", a)[i])", "must be the whole expression"},
             {R"(expect c = python("ref.py:f", a,))", "expected a buffer's name"},
             {R"(expect c = python("ref.py:f", a + 1))", "no buffer is named \"a + 1\""},
             {R"(expect c = python("ref.py:f", c))", "c has no values before the launches"},
             {R"(buffer int d[1] = python("ref.py:f"))", "only for expect lines"},
             {R"(expect c = python("a:b/ref.py:f", a) rtol 1e-3)", ""},
             {R"(expect c = python(a[i]))", ""}}) {
      QList<Diagnostic> found;
      parseExperiment(
          SourceFile("k.cu", "//> buffer int a[1] = 1\n//> buffer int c[1]\n//> " + line), found);
      QCOMPARE(found.size(), message.isEmpty() ? 0 : 1);
      VERIFY_CONTAINS(found.value(0).message, message);
    }
    VERIFY_CONTAINS(
        lab_.compile(QString(text_).replace("ref.py", "gone.py")).diagnostics.value(0).message,
        "there is no file " + folder_.filePath("gone.py"));
  }

  void runsNothingUnasked() {
    define("return 2 * a");
    for (const char* command : {"run", "sweep"}) {
      const test::KpadOutcome refused = kpad(command, "//> tune T = 1, 2\n" + text_, {});
      QCOMPARE(refused.exitCode, 2);
      VERIFY_CONTAINS(refused.err, "Line 7 runs ref.py:f, which is host code");
      VERIFY_CONTAINS(refused.err, "--host");
    }
    const test::KpadOutcome exported = test::kpad({"export", folder_.filePath("k.cu")});
    QCOMPARE(exported.exitCode, 1);
    VERIFY_CONTAINS(exported.err, "python(\"ref.py:f\")");
    QVERIFY(run({}).problem.value_or(Problem()).lacksPermission);
    const auto rerun = await<Result<RunResult>>([&](const auto& done) {
      rerunInSimulator(
          lab_.compiler, lab_.devices,
          {.name = "k.cu", .text = text_, .goal = CompileGoal::Program}, kWithHostCode,
          [] { return true; }, done);
    });
    VERIFY_VERDICT(rerun.value().variants.value(0), Verdict::Unchecked);
    QCOMPARE(calls(), 0);

    VERIFY_VERDICT(runOne(), Verdict::Correct);
    QVERIFY2(run({}).problem, "A result in the cache is no permission.");
    const test::KpadOutcome spared =
        kpad("run", text_, {"--host", "--csv", folder_.filePath("ref.py")});
    QCOMPARE(spared.exitCode, 2);
    VERIFY_CONTAINS(spared.err, "a reference of k.cu");
  }

  void passesAndTakesEveryType() {
    folder_.put("ref.py", kEveryTypeInPython);
    const test::KpadOutcome ran = kpad("run", kEveryType, {"--host", "--via", "env"});
    VERIFY_CONTAINS(ran.out + ran.err, "default: correct");
    QCOMPARE(ran.out.count("The wanted values of"), 5);
  }

  void checksCasesAndSweepsWithOneCallForEachSize() {
    define("print('{ noise'); return 2 * a + (len(a) == 5)");
    const QJsonValue ran = kpad("run", text_ + "//> cases n = 1, 5", {"--host", "--json"}).json();
    QCOMPARE(ran["variants"][0]["verdict"], "wrong");
    QCOMPARE(ran["variants"][0]["failed_case"], "n = 5");
    QCOMPARE(ran["variants"][0]["output"], "");
    QCOMPARE(calls(), 3);
    const QJsonValue swept =
        kpad("sweep", text_, {"--host", "--json", "--over", "factor=2,3", "--over", "n=3,7"})
            .json();
    QCOMPARE(swept["points"].toArray().size(), 4);
    for (const auto& each : swept["points"].toArray()) {
      const QJsonValue point = each;
      QCOMPARE(point["verdict"],
               point["values"]["factor"].toVariant().toInt() == 2 ? "correct" : "wrong");
    }
    QCOMPARE(calls(), 4);
  }

  void importsWithinAPackage() {
    QVERIFY(QDir(folder_.path()).mkpath("pack age/lib"));
    folder_.put("pack age/lib/__init__.py", "");
    folder_.put("pack age/lib/two.py", "K = 2");
    folder_.put("pack age/lib/ref.py",
                "from .two import K\nimport lib.two\ndef f(a): return K * a");
    VERIFY_VERDICT(
        lab_.runOne(QString(text_).replace("ref.py", "pack age/lib/ref.py"), kWithHostCode),
        Verdict::Correct);
  }

  void keepsAResultUntilAnInputChanges() {
    folder_.put("helper.py", "K = 2");
    folder_.put("offset.txt", "0");
    define(
        "import helper, inspect; inspect.stack()\n"
        "    try: import extra\n    except ImportError: extra = None\n"
        "    return helper.K * a + np.loadtxt('offset.txt') + bool(extra)");
    // A .pyc of the user's own, which Python takes for as long as the size and the second agree.
    const QString helper = folder_.filePath("helper.py");
    test::runProgram(qEnvironmentVariable("KERNELPAD_PYTHON"), {"-m", "py_compile", helper});
    const QDateTime compiled = QFileInfo(helper).lastModified();
    VERIFY_VERDICT(runOne(), Verdict::Correct);
    folder_.put("ref.py", folder_.get("ref.py"));
    const test::KpadOutcome again = kpad("run", text_, {"--host"});
    QCOMPARE(again.exitCode, 0);
    VERIFY_CONTAINS(again.out, "were kept from an earlier run");
    QCOMPARE(calls(), 1);

    QFile edited(folder_.put("helper.py", "K = 3"));
    QVERIFY(edited.open(QIODevice::ReadOnly) &&
            edited.setFileTime(compiled, QFile::FileModificationTime));
    VERIFY_VERDICT(runOne(), Verdict::Wrong);
    folder_.put("helper.py", "K = 2");
    VERIFY_VERDICT(runOne(), Verdict::Correct);
    folder_.put("offset.txt", "1");
    VERIFY_VERDICT(runOne(), Verdict::Wrong);
    folder_.put("offset.txt", "0");
    VERIFY_VERDICT(runOne({.seed = 1, .hostCode = true}), Verdict::Correct);
    folder_.put("extra.py", "");
    VERIFY_VERDICT(runOne({.seed = 1, .hostCode = true}), Verdict::Wrong);
    QCOMPARE(calls(), 6);

    define("return 2 * a");
    QVERIFY(QFile::resize(run().request.program.storage[1].wantedFile, 130));
    VERIFY_VERDICT(runOne(), Verdict::Correct);
  }

  void aNewWorkerShowsTheWantedValuesWithoutPython() {
    define("return np.full(a.shape, 7)");
    const RunResult ran = run();
    lab_.devices.stop();
    define("return np.full(a.shape, 8)");
    const auto answer = await<Result<BufferAnswer>>([&](const auto& done) {
      lab_.devices.examine(BufferPurpose::View, ran, {.variant = "default", .buffer = "c"}, done);
    });
    QCOMPARE(answer.value().wanted, QStringList{"7"});
    QCOMPARE(calls(), 1);
  }

  void saysWhatIsWrongWithAFunction_data() {
    QTest::addColumn<QString>("body");
    QTest::addColumn<QString>("words");
    const auto add = [](const char* body, const char* words) {
      QTest::newRow(body) << body << words;
    };
    add("return 1 // 0", "ref.py:f failed on line 4 of ref.py: ZeroDivisionError");
    add("return (", "on line 4 of ref.py: SyntaxError");
    add("pass", "returned None");
    add("pass\nf = 1", "ref.py:f is no function");
    add("return a.T", "has the shape (4, 3), and the buffer has (3, 4)");
    add("return a.sum()", "returned one number, and c has the shape (3, 4)");
    add("return {'c': a}", "returned a dict, and not numbers");
    add("return np.ma.masked_less(a, 2)", "masked elements");
    add("sys.exit(0)", "SystemExit");
    add("os._exit(0)", "ended Python with exit code 0");
    add("print('\\x1b[31mbye'); os.kill(os.getpid(), 9)", "(Killed).\nIt printed:\n    bye");
  }

  void saysWhatIsWrongWithAFunction() {
    QFETCH(QString, body);
    QFETCH(QString, words);
    define(body.toUtf8());
    const VariantResult result = runOne();
    VERIFY_VERDICT(result, Verdict::Fault);
    VERIFY_CONTAINS(result.faults.first().message, words);
    QCOMPARE(result.faults.first().line, 6);
    const qsizetype before = calls();
    QCOMPARE(runOne().faults.value(0).message, result.faults.first().message);
    QCOMPARE(calls(), before);
  }

  void noResultMakesAWrongKernelCorrect() {
    // Were the kernel to get these zeros, it would pass.
    define("a[:] = 0; return a");
    VERIFY_VERDICT(runOne(), Verdict::Wrong);
    define("return np.where(a > 0.5, np.nan, 2 * a)");
    VERIFY_VERDICT(runOne(), Verdict::Wrong);

    define("return a.astype('f8') * 1e300");
    const VariantResult overflowing =
        lab_.runOne(QString(text_).replace("factor * a[i]", "INFINITY"), kWithHostCode);
    VERIFY_CONTAINS(test::describe(overflowing), "does not fit the buffer's type");
    define("return a + 0.5");
    VERIFY_CONTAINS(
        test::describe(lab_.runOne(
            QString(text_).replace("float", "int").replace("uniform(0, 1)", "0"), kWithHostCode)),
        "returned float64, and c holds int32");

    define("return 2 * a");
    RunResult other = run();
    other.request.settings.seed = 5;
    other.request.id = 1;
    const auto answer = await<Result<BufferAnswer>>([&](const auto& done) {
      lab_.devices.examine(BufferPurpose::View, other, {.variant = "default", .buffer = "c"}, done);
    });
    QVERIFY(!answer);
    VERIFY_CONTAINS(answer.error().message, "a is not the same each time that it is filled");
  }

  void hasItsOwnLimitAndEndsAllThatItStarted() {
    folder_.put("ref.py", QByteArray(kSpawner).replace("ENDING", "time.sleep(1.2); return 2 * a"));
    qint64 seconds = 0;
    const RunResult slow =
        run({.timeLimitSeconds = 1, .hostCode = true}, [&](const RunResult& step) {
          if (step.stage == RunStage::Python) seconds = step.functionSeconds;
        });
    QVERIFY(slow.ok() && seconds >= 1 && spawnedHaveEnded());

    init();
    folder_.put("ref.py", QByteArray(kSpawner).replace("ENDING", "while True: 9 ** 9 ** 9"));
    RunStage stage = RunStage::Starting;
    lab_.devices.run(lab_.device, {.program = program_, .settings = kWithHostCode},
                     [&](const RunResult& step) { stage = step.stage; });
    QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(folder_.filePath("ids")), 60'000);
    lab_.devices.stop();
    QCOMPARE(stage, RunStage::Stopped);
    QTRY_VERIFY(spawnedHaveEnded());

    init();
    QProcess client;
    client.start(QCoreApplication::applicationDirPath() + "/kpad",
                 {"run", folder_.put("k.cu", text_.toUtf8()), "--host", "--device", "sim"});
    QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(folder_.filePath("ids")), 60'000);
    client.kill();
    client.waitForFinished();
    QTRY_VERIFY(spawnedHaveEnded() && test::namesIn(reference_cache::folder()).isEmpty());

    const test::ScopedVariable limit("KERNELPAD_PYTHON_SECONDS", "0.5");
    VERIFY_CONTAINS(test::describe(runOne()), "was still running at its time limit of 0.5 s");
  }

  void blamesTheMachineForWhatItLacks() {
    define("return 2 * a");
    const auto problem = [this] { return run().problem.value_or(Problem{Problem::Cause::Usage}); };
    const Problem full = test::underSizeLimit(150, problem);
    QCOMPARE(full.cause, Problem::Cause::Machine);
    VERIFY_CONTAINS(full.message, test::kTooLarge);

    const QString bare =
        folder_.put("bare", "#!/bin/sh\nexec " + qgetenv("KERNELPAD_PYTHON") + " -IS \"$@\"");
    QFile::setPermissions(bare, QFile::ReadOwner | QFile::ExeOwner);
    for (const auto& [name, words] :
         {std::pair{bare, "with NumPy"}, {folder_.filePath("none"), "is no program"}}) {
      const test::ScopedVariable named("KERNELPAD_PYTHON", name);
      const Problem lacking = problem();
      QCOMPARE(lacking.cause, Problem::Cause::Machine);
      VERIFY_CONTAINS(lacking.message, words);
      QCOMPARE(surveyPython().summary, lacking.message);
    }
  }

  void choosesTheInterpreter() {
    const test::Folder root;
    for (const QString folder : {"active/bin", ".venv/bin", "deep/down", "path"}) {
      QVERIFY(QDir(root.path()).mkpath(folder));
      for (const char* name : {"/python", "/python3"})
        QFile::setPermissions(root.put(folder + name, ""), QFile::ReadOwner | QFile::ExeOwner);
    }
    const auto chosen = [&](const QString& folder) {
      return findInterpreters(folder).value().paths.join(' ').remove(root.path());
    };
    const test::ScopedVariable unnamed("KERNELPAD_PYTHON", "");
    const test::ScopedVariable inactive("VIRTUAL_ENV", "");
    const test::ScopedVariable path("PATH", ".::" + root.filePath("path"));
    QCOMPARE(chosen({}), "/path/python3");
    QCOMPARE(chosen(root.filePath("deep/down")), "/.venv/bin/python");
    const test::ScopedVariable active("VIRTUAL_ENV", root.filePath("active"));
    QCOMPARE(chosen(root.path()), "/active/bin/python");
    const test::ScopedVariable named("KERNELPAD_PYTHON", root.filePath(".venv"));
    QCOMPARE(chosen({}), "/.venv/bin/python");
  }

  void dropsTheResultThatWasUsedLongestAgo() {
    QStringList paths;
    for (const char* key : {"a", "b", "c"}) {
      paths.append(reference_cache::add(key, {cache_.put("new", QByteArray(100, 'x'))},
                                        {{cache_.filePath("none"), "absent"}})
                       .value()
                       .path);
      QTest::qSleep(20);
    }
    QVERIFY(reference_cache::find("a"));
    reference_cache::trim({}, 250);
    QVERIFY(reference_cache::find("a") && !reference_cache::find("b") &&
            reference_cache::find("c"));
    reference_cache::trim({paths[0]}, 0);
    QVERIFY(reference_cache::find("a"));
    QCOMPARE(test::namesIn(reference_cache::folder()).size(), 2);
  }

  void checksAttentionAgainstPyTorch() {
    if (surveyPython().summary.contains("no PyTorch")) QSKIP("This Python has no PyTorch.");
    const QStringList arguments{"run", test::examplePath("with_data/attention.cu"), "--host"};
    VERIFY_CONTAINS(test::kpad(arguments).out, "default: correct");
    VERIFY_CONTAINS(test::kpad(arguments).out, "were kept from an earlier run");
    const QString unmasked =
        test::exampleText("with_data/attention.cu").replace("key <= query", "key < length");
    VERIFY_CONTAINS(kpad("run", unmasked, {"--host", "-I", test::examplePath("with_data")}).out,
                    "default: wrong");

    define("import torch; return (2 * torch.tensor(a, requires_grad=True)).bfloat16()");
    const VariantResult coarse = runOne();
    VERIFY_VERDICT(coarse, Verdict::Wrong);
    VERIFY_CONTAINS(coarse.notes.join(' '), "returned bfloat16, which is less exact");
    VERIFY_VERDICT(
        lab_.runOne(QString(text_).replace("f\", a)", "f\", a) rtol 0.004"), kWithHostCode),
        Verdict::Correct);
  }
};

KERNELPAD_SUITE(PythonTest)

}  // namespace kernelpad

#include "python_test.moc"
