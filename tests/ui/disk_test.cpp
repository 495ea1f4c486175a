#include <QMimeData>
#include <QPushButton>
#include <QTest>

#include "core/storage/data_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"

namespace kernelpad::test {

/// The window beside other programs, and after a crash.
class DiskTest : public QObject {
  Q_OBJECT

  static QStringList drafts() { return QDir(dataFolder("drafts")).entryList({"*.json"}); }

  Folder folder_;

 private slots:
  void reloadsAFileThatOnlyAnotherProgramChanged() {
    WindowDriver driver({folder_.put("a.cu", "// one\n// two\n")});
    driver.document().moveCaretTo({2, 4});
    folder_.put("a.cu", "// first\r\n// two\r\n");
    QVERIFY(driver.waitFor([&] { return driver.document().text() == "// first\n// two\n"; }));
    QVERIFY(!driver.document().hasUnsavedText());
    QCOMPARE(driver.document().caret(), (ui::TextPosition{2, 4}));
    QCOMPARE(driver.document().form().lineEnd, "\r\n");
  }

  void asksWhenBothChanged() {
    WindowDriver driver({folder_.put("b.cu", "")});
    driver.type("// mine");
    folder_.put("b.cu", "// theirs");
    driver.answerNextQuestion(QMessageBox::Cancel);
    driver.press(Qt::Key_S, Qt::ControlModifier);
    VERIFY_CONTAINS(driver.asked, "changed by another program");
    VERIFY_CONTAINS(driver.label("Conflict"), "changed both here and");
    QCOMPARE(folder_.get("b.cu"), "// theirs");

    driver.named<QPushButton>("Reload").click();
    QCOMPARE(driver.document().text(), "// theirs");
    driver.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(driver.document().text(), "// mine");

    folder_.put("b.cu", "// theirs again");
    QVERIFY(driver.waitFor([&] { return !driver.label("Conflict").isEmpty(); }));
    driver.named<QPushButton>("Keep mine").click();
    driver.press(Qt::Key_S, Qt::ControlModifier);
    QCOMPARE(folder_.get("b.cu"), "// mine");
  }

  void countsADeletedFileAsUnsaved() {
    WindowDriver driver({folder_.put("c.cu", "// only copy")});
    QVERIFY(QFile::remove(folder_.filePath("c.cu")));
    driver.answerNextQuestion(QMessageBox::Save);
    driver.press(Qt::Key_W, Qt::ControlModifier);
    QCOMPARE(folder_.get("c.cu"), "// only copy");
  }

  void compilesAgainWhenAHeaderAppearsOrChanges() {
    WindowDriver driver(
        {folder_.put("d.cu", "#include \"d.h\"\n__global__ void k(int* x) { *x = VALUE; }")});
    for (const char* value : {"4321", "8765"}) {
      folder_.put("d.h", QByteArray("#define VALUE ") + value);
      QVERIFY(driver.waitFor([&] { return driver.document().compilation()->ptx.contains(value); }));
    }
  }

  void bringsBackUnsavedTabs() {
    const QString path = folder_.put("e.cu", "\xEF\xBB\xBF// saved\r\n");
    {
      WindowDriver lost({path});
      lost.type("/*x*/");
      lost.press(Qt::Key_N, Qt::ControlModifier);
      lost.type("// new");
      QVERIFY(lost.waitFor([] { return drafts().size() == 2; }));
      const WindowDriver beside({}, WindowDriver::Past::Recover);
      QCOMPARE(beside.document().title(), "vector_add.cu");
    }
    WindowDriver driver({path}, WindowDriver::Past::Recover);
    QCOMPARE(driver.window.tabs().count(), 2);
    driver.press(Qt::Key_S, Qt::ControlModifier);
    QCOMPARE(folder_.get("e.cu"), "\xEF\xBB\xBF/*x*/// saved\r\n");
    driver.answerNextQuestion(QMessageBox::Discard);
    QVERIFY(driver.window.close());
    QCOMPARE(driver.document().text(), "// new");
    QTRY_VERIFY(drafts().isEmpty());
  }

  void aRecoveredLessonStillFindsItsCoursesHeaders() {
    const QString header = folder_.put("course/common.h", "constexpr int kSize = 4;");
    {
      WindowDriver lost;
      lost.document().setCourseFolder(QFileInfo(header).path());
      lost.document().setText("#include \"common.h\"\n__global__ void k(int* x) { *x = kSize; }");
    }
    const WindowDriver driver({}, WindowDriver::Past::Recover);
    QCOMPARE(driver.document().compilation()->kernels.size(), 1);
    QVERIFY(driver.document().compilation()->ok());
  }

  void readsFormatOneAndLeavesALaterOne() {
    QDir(dataFolder("drafts")).removeRecursively();
    const QString later = dataFolder("drafts") + "/later.json";
    QVERIFY(writeFile(later, R"({"format": 2})"));
    QVERIFY(writeFile(
        dataFolder("drafts") + "/one.json",
        R"({"format": 1, "name": "untitled.cu", "text": "é", "encoding": "UTF-16LE", "byte_order_mark": true, "line_end": "\r", "damaged": false, "saved_sha1": ""})"));
    // As a window that was killed leaves it: no process has this number.
    QVERIFY(writeFile(dataFolder("drafts") + "/one.json.lock",
                      "2000000000\nkernelpad\n" + QSysInfo::machineHostName().toUtf8() + '\n'));
    const WindowDriver driver({}, WindowDriver::Past::Recover);
    QCOMPARE(driver.document().text(), "é");
    QVERIFY(driver.document().hasUnsavedText() &&
            driver.document().form().encoding == QStringConverter::Utf16LE);
    QVERIFY(QFile::exists(later));
  }

  void opensDroppedFilesAndRemembersThem() {
    WindowDriver driver;
    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(folder_.put("dropped é.cu", ""))});
    QDragEnterEvent enter({500, 200}, Qt::CopyAction, &files, {}, {});
    QDropEvent drop({500, 200}, Qt::CopyAction, &files, {}, {});
    QApplication::sendEvent(driver.window.windowHandle(), &enter);
    QApplication::sendEvent(driver.window.windowHandle(), &drop);
    QTRY_COMPARE(driver.document().title(), "dropped é.cu");
    QCOMPARE(ui::Documents::recentFiles().first(), folder_.filePath("dropped é.cu"));
  }
};

KERNELPAD_SUITE(DiskTest)

}  // namespace kernelpad::test

#include "disk_test.moc"
