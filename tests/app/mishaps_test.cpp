#include <unistd.h>

#include <QProcess>

#include "core/base/compiled_name.h"
#include "core/base/files.h"
#include "core/ipc/local_stream.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/sanitizers.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Odd names and numbers, and machines that fail, none of which is the kernel's fault.
class MishapsTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static double processorSecondsOf(qint64 id) {
    const QByteArray status = readFile(QString("/proc/%1/stat").arg(id), 4096).value_or("");
    return status.mid(status.lastIndexOf(')')).split(' ').value(12).toDouble() /
           static_cast<double>(sysconf(_SC_CLK_TCK));
  }

  /// Runs kpad, and kills up to `most` of its workers of this role, each once it has worked so
  /// long.
  static KpadOutcome killingWorkers(const QStringList& arguments, const QByteArray& role,
                                    double seconds, qsizetype most = 100) {
    QProcess process;
    process.start(kpadPath(), arguments);
    QSet<qint64> killed;
    while (process.state() != QProcess::NotRunning && !process.waitForFinished(5)) {
      for (const qint64 id : descendantsOf(process.processId())) {
        if (killed.size() == most || !commandLineOf(id).endsWith("worker " + role) ||
            processorSecondsOf(id) < seconds)
          continue;
        killProcess(id);
        killed.insert(id);
      }
    }
    return {killed.isEmpty() ? -1 : process.exitCode(), process.readAllStandardOutput(),
            process.readAllStandardError()};
  }

 private slots:
  void runsAFileOfAnyName_data() {
    QTest::addColumn<QString>("name");
    QTest::newRow("quote") << "my \"fast\" kernel";
    QTest::newRow("backslash") << R"(a\"b\)";
    QTest::newRow("line end") << "a\nb\tc";
    QTest::newRow("spelt") << "é(U+0022)%1";
  }

  void runsAFileOfAnyName() {
    QFETCH(QString, name);
    folder_.put(name + "/own.h", "__device__ inline int one() { int spare; return 1; }\n");
    const QString path = folder_.put(name + '/' + name + ".cu", R"(#include "own.h"
//> buffer int x[4] = 0
//> launch k<<<1, 5>>>(x)
__global__ void k(int* x) {
  int unused;
  x[threadIdx.x] = one();
})");
    // From its own folder, whose name the compiler sees too.
    const QJsonValue run = runProgram("env", {"-C", QFileInfo(path).path(), kpadPath(), "run",
                                              name + ".cu", "--device", "sim", "--json"})
                               .json();
    QCOMPARE(run["diagnostics"].toArray().size(), 2);
    QCOMPARE(run["diagnostics"][0]["file"], folder_.filePath(name + "/own.h"));
    QCOMPARE(run["diagnostics"][1]["file"], name + ".cu");
    QCOMPARE(run["diagnostics"][1]["column"], 7);
    QCOMPARE(run["kernels"][0]["line"], 4);
    QCOMPARE(run["variants"][0]["faults"][0]["line"], 6);
    VERIFY_CONTAINS(kpad({"export", path}).out, "int main(");
  }

  void anyPathComesBackFromItsCompiledName() {
    QCOMPARE(checkOnJoinedTexts({"\"", "\\", "(", "U+00", "22", "28", ")", "\n", "é"},
                                [](const QByteArray& bytes) {
                                  const QString name = compiledNameOf(bytes);
                                  return pathOfCompiledName(name) == QString(bytes) &&
                                         !name.contains('"') && !name.contains('\n');
                                }),
             "");
  }

  void refusesACommaInANumber() {
    const QString path = folder_.put("n.cu", R"(//> let n = 1
//> tune T = int
//> buffer int x[1]
//> launch k<<<1, 1>>>(x, n)
//> expect x = 1024
template <int A, int B> struct Pair {};
__global__ void k(int* x, int n) { *x = n; })");
    for (const char* words :
         {"run --set n=1,024", "run --set n=65,536", "run --set n=0,5", "run --set n=1<<3,2",
          "run -D T=1,024", "run -D N=1,024", "run -D N=(2*1,024)", "run -D N=1,234,000",
          "sweep --over n=512,1,024"}) {
      const KpadOutcome refused = kpad(QString(words).split(' ') << path << "--device=sim");
      QCOMPARE(refused.exitCode, 2);
      VERIFY_CONTAINS(refused.err, "with no commas, as 1024");
    }
    QCOMPARE(kpad({"run", path, "--device=sim", "--set", "n=max(1,1024)", "--set", "T=Pair<1,2>"})
                 .exitCode,
             0);
    VERIFY_CONTAINS(kpad({"compile", folder_.put("t.cu", "//> tune B = 512, 1,024")}).err,
                    "1:19: error: write a number with no commas");
  }

  void aKilledDeviceWorkerIsTheMachinesFault() {
    const QString path = folder_.put("endless.cu", QByteArray("//> tune T = 1") + kEndlessThenGood);
    const QStringList flags{path, "--device=sim", "--timeout=100", "--json"};
    const KpadOutcome run = killingWorkers(QStringList{"run"} + flags, "device", 2, 1);
    QCOMPARE(run.exitCode, 3);
    VERIFY_CONTAINS(run.json()["error"]["message"].toString(), "The machine could not finish");
    QCOMPARE(run.json()["variants"][1]["verdict"], "correct");
    QCOMPARE(
        killingWorkers(QStringList{"sweep", "--variant=endless"} + flags, "device", 2).exitCode, 3);
  }

  void aLackOfHostMemoryIsTheMachinesFault() {
    const auto within = [](int megabytes, const QStringList& arguments) {
      return runProgram(
          "sh", QStringList{"-c", QString("ulimit -v %1; exec \"$@\"").arg(megabytes << 10), "sh",
                            kpadPath()} +
                    arguments);
    };
    if (test::runsUnderSanitizer())
      QSKIP("A sanitizer cannot start under a limit on address space.");
    const QString large = folder_.put(
        "large.cu",
        "//> buffer char a[1500 << 20]\n//> launch k<<<1, 1>>>()\n__global__ void k() {}");
    const KpadOutcome run = within(1500, {"run", large, "--device=sim"});
    QCOMPARE(run.exitCode, 3);
    VERIFY_CONTAINS(run.out, "too little free memory");
    // Each line doubles the array's initialiser.
    QByteArray text = "#define M0 1,\n";
    for (int level = 1; level <= 24; ++level)
      text += QString("#define M%1 M%2 M%2\n").arg(level).arg(level - 1).toUtf8();
    const QString greedy = folder_.put("greedy.cu", text + "__device__ int table[] = {M24};");
    const KpadOutcome compiled = within(400, {"compile", greedy, "--arch=sm_80"});
    QCOMPARE(compiled.exitCode, 3);
    VERIFY_CONTAINS(compiled.err, "memory");
  }

  void aKilledCompilerIsTheMachinesFault() {
    const QString hanging = folder_.put(
        "hang.cu", "//> tune T = 1\n//> launch k<<<1, 1>>>()\n" + folder_.hangingSource().toUtf8());
    for (const char* command : {"compile", "run", "export", "sweep"}) {
      const KpadOutcome outcome = killingWorkers({command, hanging, "--arch=sm_80"}, "compile", 0);
      QCOMPARE(outcome.exitCode, 3);
      VERIFY_CONTAINS(outcome.out + outcome.err, "crashed or was killed");
    }
    const QString sound = folder_.put("grid.cu", QByteArray("//> tune T = 1, 2\n") + kBuggyGrid);
    QCOMPARE(killingWorkers({"sweep", sound, "--device=sim", "--variant=good"}, "compile", 0, 1)
                 .exitCode,
             0);
  }
};

KERNELPAD_SUITE(MishapsTest)

}  // namespace kernelpad::test

#include "mishaps_test.moc"
