#include <QTest>

#include "core/base/files.h"
#include "tests/app/kpad_process.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class DataFilesTest : public QObject {
  Q_OBJECT

  test::Folder folder_;

  QString failureOf(const QByteArray& line) const {
    const test::KpadOutcome run = test::kpad(
        {"run", "--device", "sim",
         folder_.put("bad.cu", line + "\n//> launch k<<<1, 1>>>()\n__global__ void k() {}")});
    return run.exitCode == 1 ? run.out + run.err : QString();
  }

 private slots:
  void exchangesFilesWithNumpy() {
    QStringList pythons{"python3", "/usr/bin/python3"};
    pythons.removeIf([](const QString& python) {
      return test::runProgram(python, {"-c", "import numpy, PIL"}).exitCode != 0;
    });
    if (pythons.isEmpty()) QSKIP("No Python here has NumPy and Pillow.");
    const QString script = folder_.put("numpy_files.py", resource("app/numpy_files.py"));
    const test::KpadOutcome written =
        test::runProgram(pythons.first(), {script, "write", folder_.path()});
    QVERIFY2(written.exitCode == 0, qPrintable(written.err));
    QStringList arguments{"run", folder_.filePath("load.cu")};
    for (const QString& name : written.out.trimmed().split(' '))
      arguments << "--save" << name + '=' + folder_.filePath("out_" + name + ".npy");
    const test::KpadOutcome run = test::kpad(arguments);
    VERIFY_CONTAINS(run.out + run.err, "default: correct");
    QCOMPARE(run.out.count("was turned upright"), 8);
    QCOMPARE(run.out.count("deep.png has 16 bits a sample, and was cut to 8."), 1);
    VERIFY_CONTAINS(failureOf("//> buffer float x[8][16] = load(\"turned6.jpg\")"),
                    "16 rows and 8 columns once it is upright");
    const test::KpadOutcome checked =
        test::runProgram(pythons.first(), {script, "check", folder_.path()});
    QCOMPARE(checked.out + checked.err, "same\n");
    VERIFY_CONTAINS(failureOf("//> buffer float x[16][8] = load(\"grey.png\")"),
                    "grey.png is an image of 8 rows and 16 columns");
    VERIFY_CONTAINS(failureOf("//> buffer int x[24] = load(\"big.npy\")"),
                    "bad.cu:1: error: Filling x: big.npy holds float64");
    VERIFY_CONTAINS(run.out, "big.npy was rounded from float64 to float32.");
    VERIFY_CONTAINS(failureOf("//> buffer int x[24] = load(\"both.npz\")"),
                    "both.npz has no array named x. It has deep6, layer.0/bodies.");
  }

  void namesTheCause() {
    folder_.put("notes.npy", "1, 2, 3");
    folder_.put("cut.png", "\x89PNG\r\n\x1a\n");
    VERIFY_CONTAINS(failureOf("//> buffer float x[3] = load(\"notes.npy\")"),
                    "is not a .npy, .npz, safetensors, PNG or JPEG file");
    VERIFY_CONTAINS(failureOf("//> buffer float x[3] = load(\"cut.png\")"), "cannot be decoded");
    VERIFY_CONTAINS(failureOf("//> buffer float x[3] = load(\"gone.npy\")"),
                    "1:25: error: there is no file");
    VERIFY_CONTAINS(failureOf("//> buffer float x[3] = 2 * load(\"notes.npy\")"),
                    "must be the whole expression");
    VERIFY_CONTAINS(failureOf("//> show x"), "no buffer is named");
    VERIFY_CONTAINS(failureOf("//> buffer int x[1]\n//> show x as pie"), "the name of a view");
    VERIFY_CONTAINS(failureOf("//> where nothing > 1"), "1:11: error");
  }

  void refusesToSaveOverTheSource() {
    const QString path = folder_.put("grid.cu", test::kBuggyGrid);
    for (const QString& save :
         {"y=" + path, "z=" + path + ".npy", QString("y"), QString("y=/no such folder/y.npy")})
      QCOMPARE(test::kpad({"run", path, "--save", save}).exitCode, 2);
    VERIFY_CONTAINS(test::kpad({"run", path, "--save", "y=" + folder_.filePath("y.png")}).err,
                    "NumPy");
    QCOMPARE(folder_.get("grid.cu"), test::kBuggyGrid);
  }
};

KERNELPAD_SUITE(DataFilesTest)

}  // namespace kernelpad

#include "data_files_test.moc"
