#include "core/data/npy.h"
#include "core/ipc/local_stream.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Everything that kpad writes: on a full disk, into a pipe, and over its own inputs.
class OutputsTest : public QObject {
  Q_OBJECT

  Folder folder_;
  const QByteArray header_ = "constexpr int kStep = 1;\n";
  const QByteArray data_ =
      npy::headerFor({{layout::Scalar::Float, 4, 1, 4}, {1, {64}}}) + QByteArray(256, '\0');
  const QByteArray text_ = R"(#include "step.h"
//> tune BLOCK = 32, 64
//> buffer float x[64] = load("zeros.npy")
//> launch k<<<64 / BLOCK, BLOCK>>>(x)
//> expect x = 1
__global__ void k(float* x) { x[blockIdx.x * BLOCK + threadIdx.x] += kStep; }
)";

  /// `command` has FILE for the source, and OUT for the output.
  QStringList wordsOf(const QString& command, const QString& out) const {
    QStringList words = command.split(' ');
    for (QString& word : words) {
      if (word == "FILE") word = folder_.filePath("a.cu");
      if (word.endsWith("OUT")) word = word.chopped(3) + out;
    }
    return words;
  }

  /// In `script`, "$@" is kpad with these arguments.
  static KpadOutcome inShell(const QString& script, const QStringList& arguments) {
    return runProgram("bash", QStringList{"-c", script, "bash", kpadPath()} + arguments);
  }

  static void addWriters() {
    QTest::addColumn<QString>("command");
    for (const char* command :
         {"run FILE --device sim --csv OUT", "run FILE --device sim --html OUT",
          "run FILE --device sim --save x=OUT", "sweep FILE --device sim --csv OUT",
          "compile FILE --arch sm_80 --emit ptx -o OUT",
          "compile FILE --arch sm_80 --emit cubin -o OUT", "export FILE -o OUT"})
      QTest::newRow(command) << command;
  }

 private slots:
  void initTestCase() {
    folder_.put("a.cu", text_);
    folder_.put("step.h", header_);
    folder_.put("zeros.npy", data_);
  }

  void leavesTheOldFileOnAFullDisk_data() { addWriters(); }

  void leavesTheOldFileOnAFullDisk() {
    QFETCH(QString, command);
    const Folder out;
    const QStringList words = wordsOf(command, out.filePath("out.npy"));
    QCOMPARE(kpad(words).exitCode, 0);
    const qint64 size = out.get("out.npy").size();
    QVERIFY(size > 100);
    out.put("out.npy", "kept");
    // A report may have a time in it, whose length varies.
    for (const qint64 limit : limitsBelow(size - 16)) {
      const KpadOutcome cut = underSizeLimit(limit, [&] { return kpad(words); });
      QCOMPARE(cut.exitCode, 2);
      VERIFY_CONTAINS(cut.err, QString("out.npy: ") + kTooLarge);
      QCOMPARE(out.get("out.npy"), "kept");
      QCOMPARE(namesIn(out.path()), QStringList{"out.npy"});
    }
  }

  void writesIntoAPipe_data() { addWriters(); }

  void writesIntoAPipe() {
    QFETCH(QString, command);
    const Folder out;
    Pipe pipe(out.filePath("out.npy"));
    pipe.listen();
    QCOMPARE(kpad(wordsOf(command, pipe.path())).exitCode, 0);
    QVERIFY(pipe.take().size() > 100 && pipe.isStillAPipe());
  }

  void refusesAnEmptyPath_data() {
    addWriters();
    for (const char* command : {"run FILE --profile OUT", "monitor --count 1 --csv OUT"})
      QTest::newRow(command) << command;
  }

  void refusesAnEmptyPath() {
    QFETCH(QString, command);
    const KpadOutcome refused = kpad(wordsOf(command, ""));
    QCOMPARE(refused.exitCode, 2);
    VERIFY_CONTAINS(refused.err, command.contains("--save") ? "OUT.npy" : "the path is empty");
  }

  void replacesNoInput_data() { addWriters(); }

  void replacesNoInput() {
    QFETCH(QString, command);
    const Folder links;
    for (const auto& [name, role] : {std::pair{"a.cu", "the source file"},
                                     {"step.h", "a header of a.cu"},
                                     {"zeros.npy", "data that a.cu loads"}}) {
      const QString alias = links.filePath(QString(name) + ".npy");
      QVERIFY(QFile::link(folder_.filePath(name), alias));
      const KpadOutcome refused = kpad(wordsOf(command, alias));
      QCOMPARE(refused.exitCode, 2);
      VERIFY_CONTAINS(refused.err, role);
    }
    QCOMPARE(folder_.get("a.cu") + folder_.get("step.h") + folder_.get("zeros.npy"),
             text_ + header_ + data_);
  }

  void replacesNoOtherOutputAndNoStoredRun() {
    const QString out = folder_.filePath("twice");
    VERIFY_CONTAINS(kpad(wordsOf("run FILE --csv OUT --html OUT", out)).err, "another output");
    const QByteArray old = kpad(wordsOf("run FILE --device sim --json", {})).out.toUtf8();
    for (const char* flag : {"--csv", "--html", "--profile"}) {
      const QString command = QString("run FILE --against OUT %1 OUT").arg(flag);
      VERIFY_CONTAINS(kpad(wordsOf(command, folder_.put("old.json", old))).err, "--against names");
    }
    QCOMPARE(folder_.get("old.json"), old);
  }

  void reportsAFailedWriteToStandardOutput_data() {
    QTest::addColumn<QString>("command");
    for (const char* command : {"--help", "arch", "devices --json", "export FILE",
                                "run FILE --device sim --json", "monitor --interval 1"})
      QTest::newRow(command) << command;
  }

  void reportsAFailedWriteToStandardOutput() {
    QFETCH(QString, command);
    const StandIns libraries;
    const ScopedVariable out("OUT", folder_.filePath("printed"));
    for (const qint64 limit : {0, 300}) {
      const KpadOutcome cut = underSizeLimit(
          limit, [&] { return inShell(R"(exec "$@" >"$OUT")", wordsOf(command, {})); });
      QCOMPARE(cut.exitCode, 2);
      VERIFY_CONTAINS(cut.err, QString("standard output: ") + kTooLarge);
    }
    QCOMPARE(inShell(R"(exec "$@" >&-)", wordsOf(command, {})).exitCode, 2);
  }

  void theMonitorEndsWithItsReader() {
    const StandIns libraries;
    const KpadOutcome piped =
        inShell(R"(set -o pipefail; "$@" | head -n 1)", {"monitor", "--interval", "5"});
    QCOMPARE(piped.exitCode, 2);
    QVERIFY(piped.out.startsWith("GPU 0") && piped.err.isEmpty());
  }

  void theMonitorStopsAtAFullDisk() {
    const StandIns libraries;
    for (const qint64 limit : {0, 700, 4096}) {
      const QString path = folder_.put("gpus.csv", "kept\n");
      const KpadOutcome cut = underSizeLimit(
          limit, [&] { return kpad({"monitor", "--interval", "1", "--csv", path}); });
      QCOMPARE(cut.exitCode, 2);
      VERIFY_CONTAINS(cut.err, kTooLarge);
      QVERIFY(folder_.get("gpus.csv").endsWith('\n'));
      QCOMPARE(folder_.get("gpus.csv") == "kept\n", limit < 4096);
    }
  }

  void namesAHeaderOrDataThatIsAPipe() {
    const Pipe pipe(folder_.filePath("pipe.h"));
    for (const char* text : {"#include \"pipe.h\"\n__global__ void k() {}",
                             "//> buffer int x[1] = load(\"pipe.h\")"}) {
      const KpadOutcome refused = kpad({"compile", "--arch=sm_80", folder_.put("piped.cu", text)});
      QCOMPARE(refused.exitCode, 1);
      VERIFY_CONTAINS(refused.err, "a pipe or a device");
    }
  }
};

KERNELPAD_SUITE(OutputsTest)

}  // namespace kernelpad::test

#include "outputs_test.moc"
