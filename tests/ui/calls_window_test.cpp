#include <QTest>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::test {

constexpr const char* kWithACall = R"(//> buffer int y[32]
//> variant library
//> call viaLibrary(y, 32)
//> variant own
//> launch count<<<1, 32>>>(y)
//> expect y = i

__global__ void count(int* y) { y[threadIdx.x] = threadIdx.x; }
void viaLibrary(int* y, int n) { count<<<1, n>>>(y); }
)";

/// A `call` line in the window.
class CallsWindowTest : public QObject {
  Q_OBJECT

  Folder folder_;
  Folder cache_;
  ScopedVariable cacheHome_{"XDG_CACHE_HOME", cache_.path()};
  QString file_ = folder_.put("count.cu", kWithACall);

  static bool comesToShow(const WindowDriver& driver, const QString& text) {
    return WindowDriver::waitFor([&] { return driver.visibleText().contains(text); });
  }

 private slots:
  void cleanup() { ui::TrustedFolders::instance().withdraw(ui::TrustedFolders::folderOf(file_)); }

  void runsOnceTrustedAndSaysWhatItLacks() {
    const StandIns none({}, {});
    WindowDriver driver({file_});
    ui::Document& document = driver.document();
    driver.runAndWait();
    VERIFY_CONTAINS(driver.visibleText(), "Line 3 calls viaLibrary, which is host code");
    driver.command("trustFolder").trigger();
    QVERIFY(driver.waitUntilIdle());
    if (driver.visibleText().contains("was not found")) QSKIP("There is no nvcc.");
    QCOMPARE(driver.label("Verdict"), "Correct");
    RunResult run = document.result().value();
    VERIFY_VERDICT(run.variants[0], Verdict::Correct);

    driver.table("Variants").selectRow(0);
    driver.takePicture("call-simulated");
    for (const auto& [pane, words] : {std::pair{"Counts", "is not counted"},
                                      {"Causes", "No counters or causes"},
                                      {"Warps", "No warp can be followed"}}) {
      driver.showPane(pane);
      QVERIFY2(comesToShow(driver, words), pane);
    }

    driver.showPane("Result");
    run.device.simulated = false;
    run.variants[0].timing = Timing{{88}};
    run.variants[1].timing = Timing{{100}};
    run.variants[1].profile.reset();
    document.setRun(run, document.snapshot({.text = kWithACall}));
    driver.table("Variants").selectRow(1);
    QTRY_COMPARE(driver.label("Against the rival"), "88 % of library");
    driver.takePicture("call-rival");

    driver.editor().setFocus();
    driver.select("y, 32");
    driver.type("y");
    QVERIFY(WindowDriver::waitFor([&] {
      return document.compilation() &&
             document.compilation()->diagnostics.value(0).message == "too few arguments";
    }));
  }
};

KERNELPAD_SUITE(CallsWindowTest)

}  // namespace kernelpad::test

#include "calls_window_test.moc"
