#include <QListWidget>
#include <QPushButton>
#include <QTest>

#include "core/jobs/python_interpreters.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/panes/buffers/table_view.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::test {

constexpr const char* kCheckedInPython = R"(//> tune BLOCK = 6, 8
//> buffer float x[4][6] = i
//> buffer float y[4][6]
//> launch square<<<4, BLOCK>>>(x, y)
//> expect y = python("reference.py:square", x)
//> show y as table

__global__ void square(const float* x, float* y) {
  int i = blockIdx.x * 6 + threadIdx.x;
  if (threadIdx.x < 6) y[i] = i == 8 ? 0 : x[i] * x[i];
}
)";

/// Host code in the window.
class TrustTest : public QObject {
  Q_OBJECT

  Folder folder_;
  Folder cache_;
  ScopedVariable cacheHome_{"XDG_CACHE_HOME", cache_.path()};
  QString file_ = folder_.put("square.cu", kCheckedInPython);

  void define(const QByteArray& body) const {
    folder_.put("reference.py",
                "open('ran', 'w')\nimport time\ndef square(x):\n    " + body + '\n');
  }
  bool hasRun() const { return QFile::exists(folder_.filePath("ran")); }
  static bool comesToShow(const WindowDriver& driver, const QString& text) {
    return WindowDriver::waitFor([&] { return driver.visibleText().contains(text); });
  }

 private slots:
  void initTestCase() {
    PythonSurvey survey;
    if (await<Finding>([&](const auto& done) { survey.start(done); }).state !=
        Finding::State::Found)
      QSKIP("No Python here has NumPy.");
  }

  void cleanup() { ui::TrustedFolders::instance().withdraw(ui::TrustedFolders::folderOf(file_)); }

  void trustIsForOneFolder() {
    QVERIFY(QDir(folder_.path()).mkdir("below"));
    QVERIFY(QFile::link(folder_.path(), cache_.filePath("link")));
    ui::TrustedFolders::instance().trustFolderOf("untitled.cu");
    QVERIFY(ui::TrustedFolders::paths().isEmpty());
    ui::TrustedFolders::instance().trustFolderOf(file_);
    QVERIFY(ui::TrustedFolders::trusts(cache_.filePath("link/other.cu")));
    QVERIFY(!ui::TrustedFolders::trusts(folder_.filePath("below/other.cu")));
    QVERIFY(!ui::TrustedFolders::trusts("square.cu"));
  }

  void runsPythonOnlyWhileTheFolderIsTrusted() {
    define("return x * x");
    WindowDriver driver({file_});
    const QString request = "waits until you trust " + ui::TrustedFolders::folderOf(file_);
    driver.command("live").trigger();
    QVERIFY(comesToShow(driver, request));
    driver.type(" ");
    QVERIFY(driver.waitUntilIdle() && comesToShow(driver, request));
    driver.command("live").trigger();
    driver.command("sweep").trigger();
    QVERIFY(WindowDriver::waitFor([&] {
      return driver.visibleText().contains(request) && driver.command("sweep").isEnabled();
    }));
    driver.runAndWait();
    QCOMPARE(driver.visibleText().count(request), 2);
    QVERIFY(!hasRun() && QApplication::activeModalWidget() == nullptr);
    driver.takePicture("trust-wanted");

    driver.command("trustFolder").trigger();
    QVERIFY(driver.waitUntilIdle());
    QCOMPARE(driver.label("Verdict"), "Wrong");
    driver.showPane("Buffers");
    driver.choose("Layer", "Wanted");
    const auto& table = driver.named<ui::TableView>("Buffer as a table");
    QTRY_COMPARE(table.textAt(1, 2).right(2), "64");
    driver.takePicture("trust-result");

    driver.command("settings").trigger();
    QCOMPARE(driver.named<QListWidget>("Trusted folders").count(), 1);
    auto& withdraw = driver.named<QPushButton>("Withdraw trust");
    if (const QString pictures = qEnvironmentVariable("KERNELPAD_PICTURES"); !pictures.isEmpty())
      withdraw.window()->grab().save(pictures + "/trust-settings.png");
    withdraw.click();
    withdraw.window()->close();
    QFile::remove(folder_.filePath("ran"));
    define("return x");
    driver.runAndWait();
    VERIFY_CONTAINS(driver.label("State of the run"), request);
    QVERIFY(!hasRun());
    driver.takePicture("trust-withdrawn");
  }

  void showsProgressAndTracebacks() {
    ui::TrustedFolders::instance().trustFolderOf(file_);
    define("time.sleep(60)");
    WindowDriver driver({file_});
    driver.command("run").trigger();
    QVERIFY(comesToShow(driver, "Running reference.py:square"));
    driver.takePicture("python-running");
    driver.command("stop").trigger();
    QVERIFY(comesToShow(driver, "Stopped."));

    define("print('<b>shape</b>', x.shape)\n    return x @ x");
    driver.runAndWait();
    VERIFY_CONTAINS(driver.visibleText(), "failed on line 5 of reference.py: ValueError");
    QCOMPARE(driver.document().problems().value(0).line, 5);
    driver.takePicture("python-traceback");

    driver.state<ui::Workbench>().show("Doctor");
    QVERIFY(comesToShow(driver, "Runs references on this machine"));
    driver.takePicture("python-doctor");
  }
};

KERNELPAD_SUITE(TrustTest)

}  // namespace kernelpad::test

#include "trust_test.moc"
