#include <QStatusBar>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"

namespace kernelpad::test {

/// Opening, saving and closing, none of which may lose text.
class FilesTest : public QObject {
  Q_OBJECT

  Folder folder_;

 private slots:
  void savesInTheFilesOwnForm() {
    WindowDriver driver({folder_.put("a & b.cu", "\xEF\xBB\xBF// é\r\n")});
    driver.press(Qt::Key_End, Qt::ControlModifier);
    driver.type("// more");
    driver.press(Qt::Key_Return);
    QCOMPARE(driver.window.tabs().tabText(0), "a && b.cu •");
    driver.press(Qt::Key_S, Qt::ControlModifier);
    QCOMPARE(folder_.get("a & b.cu"), "\xEF\xBB\xBF// é\r\n// more\r\n");
    QCOMPARE(driver.window.tabs().tabText(0), "a && b.cu");
  }

  void savesANewFileWhereTheUserSays() {
    WindowDriver driver;
    driver.press(Qt::Key_N, Qt::ControlModifier);
    driver.type("// new");
    WindowDriver::chooseNextFile(folder_.filePath("new"));
    driver.press(Qt::Key_S, Qt::ControlModifier);
    QCOMPARE(folder_.get("new.cu"), "// new");
    QCOMPARE(driver.document().title(), "new.cu");
  }

  void opensAFileOnce() {
    const QString path = folder_.put("once.cu", "");
    const WindowDriver driver({path, folder_.path() + "/./once.cu"});
    QCOMPARE(driver.window.tabs().count(), 1);
  }

  void asksBeforeClosingUnsavedText() {
    WindowDriver driver({folder_.put("c.cu", "")});
    driver.type("// mine");
    driver.answerNextQuestion(QMessageBox::Cancel);
    QVERIFY(!driver.window.close());
    QCOMPARE(driver.asked, "Save the changes to c.cu?");
    driver.answerNextQuestion(QMessageBox::Save);
    driver.press(Qt::Key_W, Qt::ControlModifier);
    QCOMPARE(folder_.get("c.cu"), "// mine");
    QCOMPARE(driver.document().title(), "untitled.cu");
  }

  void keepsTheTextWhenASaveFails() {
    WindowDriver driver({folder_.put("gone/d.cu", "")});
    QVERIFY(QDir(folder_.filePath("gone")).removeRecursively());
    driver.type("// mine");
    driver.answerNextQuestion(QMessageBox::Ok);
    driver.press(Qt::Key_S, Qt::ControlModifier);
    VERIFY_CONTAINS(driver.asked, "Cannot write");
    QVERIFY(driver.document().isModified());
  }

  void asksBeforeOverwritingBytesThatItCouldNotRead() {
    WindowDriver driver({folder_.put("latin.cu", "// caf\xE9\n")});
    driver.type(" ");
    driver.answerNextQuestion(QMessageBox::Cancel);
    driver.press(Qt::Key_S, Qt::ControlModifier);
    VERIFY_CONTAINS(driver.asked, "not UTF-8");
    QCOMPARE(folder_.get("latin.cu"), "// caf\xE9\n");
  }

  void reopensTheFilesOfTheLastWindow() {
    const QStringList paths{folder_.put("1.cu", "// 1"), folder_.put("2.cu", "// 2"),
                            folder_.put("3.cu", "// 3")};
    {
      WindowDriver driver(paths);
      driver.window.tabs().setCurrentIndex(0);
      QVERIFY(driver.window.close());
    }
    QVERIFY(QFile::remove(paths[1]));
    const WindowDriver restarted({}, WindowDriver::Past::Recover);
    QCOMPARE(restarted.window.tabs().count(), 2);
    QCOMPARE(restarted.document().name(), paths[0]);
    VERIFY_CONTAINS(restarted.window.statusBar()->currentMessage(), "2.cu");
  }

  void aRunThatIsCutShortIsNotCalledCorrect() {
    const QByteArray variants = "//> variant first\n//> launch good<<<1, 1>>>(x)\n";
    WindowDriver driver({folder_.put("cut.cu", variants + kEndlessThenGood)});
    driver.choose("Device", "Simulator");
    driver.showPane("History");
    driver.press(Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(WindowDriver::waitFor([&] {
      return driver.document().run() && driver.document().run()->currentVariant == "endless";
    }));
    driver.press(Qt::Key_Escape);
    const QString missing = "The run ended with no result for endless, good.";
    QCOMPARE(driver.label("Verdict"), "Incomplete");
    VERIFY_CONTAINS(driver.visibleText(), "first: Correct. " + missing);
    QTRY_COMPARE(driver.rows("Runs").size(), 1);
    VERIFY_CONTAINS(driver.table("Runs").model()->index(0, 0).data(Qt::ToolTipRole).toString(),
                    missing);
    driver.takePicture("cut-short");
  }

  void closesATabWhileItRuns() {
    WindowDriver driver({folder_.put("endless.cu", kEndlessThenGood)});
    driver.press(Qt::Key_Return, Qt::ControlModifier);
    driver.press(Qt::Key_W, Qt::ControlModifier);
    driver.state<ui::Documents>().openExample("hello.cu");
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Unchecked");
  }
};

KERNELPAD_SUITE(FilesTest)

}  // namespace kernelpad::test

#include "files_test.moc"
