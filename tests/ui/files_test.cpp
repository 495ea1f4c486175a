#include <QFileDialog>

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
    QTimer::singleShot(0, [&] {
      auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
      dialog->selectFile(folder_.filePath("new"));
      static_cast<QDialog*>(dialog)->accept();
    });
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

  void closesATabWhileItRuns() {
    WindowDriver driver({folder_.put("endless.cu", kEndlessThenGood)});
    driver.press(Qt::Key_Return, Qt::ControlModifier);
    driver.press(Qt::Key_W, Qt::ControlModifier);
    driver.window.tabs().openExample("hello.cu");
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.label("Verdict"), "Unchecked");
  }
};

KERNELPAD_SUITE(FilesTest)

}  // namespace kernelpad::test

#include "files_test.moc"
