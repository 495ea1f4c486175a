#include <QSettings>
#include <QStatusBar>

#include "core/storage/data_folder.h"
#include "tests/app/experiments.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/pictures.h"
#include "ui/kit/settings_writer.h"
#include "ui/panes/buffers/picture_view.h"
#include "ui/shell/hand_offs.h"
#include "ui/state/history_keeper.h"

namespace kernelpad::test {

/// Everything that the window writes: on a full disk, into a pipe, and over files in use.
class WritingTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static QStringList draftFiles() { return QDir(dataFolder("drafts")).entryList({"*.json"}); }

  static ui::HandOffs& handOffsOf(const WindowDriver& driver) {
    return *static_cast<ui::HandOffs*>(driver.window.findChild<QObject*>("hand-offs"));
  }

  /// `write` gives what the user is told, which is empty after a success.
  static void checkOnAFullDisk(const QString& name,
                               const std::function<QString(const QString&)>& write) {
    const Folder out;
    const QString path = out.filePath(name);
    QCOMPARE(write(path), QString());
    const qint64 size = out.get(name).size();
    QVERIFY2(size > 20, qPrintable(name));
    out.put(name, "kept");
    for (const qint64 limit : limitsBelow(size * 3 / 4)) {
      const QString told = underSizeLimit(limit, [&] { return write(path); });
      VERIFY_CONTAINS(told, name + ": " + kTooLarge);
      QCOMPARE(out.get(name), "kept");
      QCOMPARE(namesIn(out.path()), QStringList{name});
    }
  }

  static QString messageOf(const Result<void>& outcome) {
    return outcome ? QString() : outcome.error().message;
  }

  /// For a writer that ends later, with a new file or with a message box.
  static QString outcomeOf(WindowDriver& driver, const QString& path,
                           const std::function<void()>& start) {
    const bool fresh = !QFile::exists(path);
    driver.asked.clear();
    if (!fresh) driver.answerNextQuestion(QMessageBox::Ok);
    start();
    WindowDriver::waitFor([&] { return fresh ? QFile::exists(path) : !driver.asked.isEmpty(); });
    return driver.asked;
  }

 private slots:
  void aSaveThatFailsKeepsTheFileTheTextAndTheDraft() {
    const QByteArray saved = QByteArray("// Forty characters, with the line end.\n").repeated(100);
    WindowDriver driver({folder_.put("a.cu", saved)});
    driver.type("/*x*/");
    QVERIFY(WindowDriver::waitFor([] { return draftFiles().size() == 1; }));
    QVERIFY(driver.waitUntilIdle());
    for (const qint64 limit : limitsBelow(saved.size() + 5) + QList<qint64>{1024}) {
      driver.answerNextQuestion(QMessageBox::Ok);
      underSizeLimit(limit, [&] { driver.press(Qt::Key_S, Qt::ControlModifier); });
      VERIFY_CONTAINS(driver.asked, kTooLarge);
      driver.document().checkDisk();
      QCOMPARE(folder_.get("a.cu"), saved);
      QCOMPARE(driver.document().text(), "/*x*/" + saved);
      QVERIFY(driver.document().hasUnsavedText());
      QCOMPARE(draftFiles().size(), 1);
    }
    driver.press(Qt::Key_S, Qt::ControlModifier);
    QCOMPARE(folder_.get("a.cu"), "/*x*/" + saved);
  }

  void everyExportLeavesTheOldFile() {
    WindowDriver driver({folder_.put("b.cu", QByteArray("//> tune T = 1, 2\n") + kBuggyGrid)});
    driver.choose("Device", "Simulator");
    driver.showPane("Buffers");
    QVERIFY(driver.runAndWait());
    for (const QString format : {"json", "csv", "html"}) {
      checkOnAFullDisk("result." + format, [&](const QString& path) {
        return messageOf(handOffsOf(driver).exportResultTo(path, format));
      });
    }
    checkOnAFullDisk("program.cu", [&](const QString& path) {
      return outcomeOf(driver, path, [&] { handOffsOf(driver).exportProgramTo(path); });
    });
    auto& buffers = driver.named<QWidget>("Buffers");
    for (const char* name : {"y.npy", "y.csv", "y.png"}) {
      if (QString(name).endsWith("png")) {
        driver.choose("View", "Heat map");
        QTRY_VERIFY(driver.named<ui::PictureView>("Buffer as a heat map").colours() != nullptr);
      }
      checkOnAFullDisk(name, [&](const QString& path) {
        const QObject listener;
        QString notice = "Saving";
        connect(&driver.state<ui::Workbench>(), &ui::Workbench::notified, &listener,
                [&](const QString& text) { notice = text; });
        WindowDriver::chooseNextFile(path);
        driver.command("Buffer." + QFileInfo(path).suffix()).trigger();
        WindowDriver::waitFor([&] { return !notice.startsWith("Saving"); });
        return notice.startsWith("Saved") ? QString() : notice;
      });
    }
    for (const char* name : {"picture.png", "picture.svg"}) {
      checkOnAFullDisk(
          name, [&](const QString& path) { return messageOf(ui::writePicture(buffers, path)); });
    }
    driver.press(Qt::Key_F6);
    QVERIFY(WindowDriver::waitFor([&] { return !driver.state<ui::CurrentRun>().deviceBusy(); }));
    driver.command("showDevices").trigger();
    // With no GPU there are no properties, but their headings make a file all the same.
    driver.command("exportProperties").setEnabled(true);
    for (const QString id : {"exportSweep", "exportProperties"}) {
      for (const char* suffix : {".csv", ".json"}) {
        checkOnAFullDisk(id + suffix, [&](const QString& path) {
          WindowDriver::chooseNextFile(path);
          return outcomeOf(driver, path, [&] { driver.command(id).trigger(); });
        });
      }
    }
  }

  void theSettingsStayWhole() {
    const WindowDriver driver;
    const QString old(3000, 'o');
    ui::storeSetting("test/long", old);
    for (const qint64 limit : limitsBelow(3000)) {
      driver.window.statusBar()->clearMessage();
      underSizeLimit(limit, [] { ui::storeSetting("test/long", QString(3000, 'n')); });
      QTRY_VERIFY(driver.window.statusBar()->currentMessage().contains("were not saved"));
      QCOMPARE(QSettings().value("test/long"), old);
    }
    ui::storeSetting("test/long", QString(3000, 'n'));
    QCOMPARE(QSettings().value("test/long"), QString(3000, 'n'));
    ui::removeSetting("test");
    QVERIFY(!QSettings().contains("test/long") && !QSettings().childGroups().contains("zzz"));
  }

  void carriesOnWhenAFileOrItsHeaderTurnsIntoAPipe() {
    const QByteArray text = "#include \"c.h\"\n__global__ void k() {}";
    folder_.put("c.h", "");
    WindowDriver driver({folder_.put("c.cu", text)});
    const Pipe header(folder_.filePath("c.h"));
    const Pipe source(folder_.filePath("c.cu"));
    QVERIFY(WindowDriver::waitFor([&] { return driver.document().hasUnsavedText(); }));
    QVERIFY(WindowDriver::waitFor([&] { return !driver.document().compilation()->ok(); }));
    driver.answerNextQuestion(QMessageBox::Ok);
    driver.press(Qt::Key_S, Qt::ControlModifier);
    VERIFY_CONTAINS(driver.asked, "no program is reading");
    QCOMPARE(driver.document().text(), text);
    QVERIFY(source.isStillAPipe() && driver.document().hasUnsavedText());
  }

  void refusesToWriteOverAFileInUse() {
    folder_.put("d.h", "// header");
    WindowDriver driver({folder_.put("other.cu", "// other"),
                         folder_.put("d.cu", "#include \"d.h\"\n__global__ void k() {}")});
    for (const auto& [name, role] :
         {std::pair{"d.h", "a header of d.cu"}, {"other.cu", "open in another tab"}}) {
      const QByteArray before = folder_.get(name);
      WindowDriver::chooseNextFile(folder_.filePath(name));
      driver.answerNextQuestion(QMessageBox::Ok);
      QVERIFY(!driver.window.tabs().saveAs(driver.document()));
      VERIFY_CONTAINS(driver.asked, role);
      QCOMPARE(folder_.get(name), before);
    }
  }

  void aNewTabHasNoRunsOfADiscardedOne() {
    WindowDriver driver;
    const ui::HistoryKeeper& history = driver.state<ui::HistoryKeeper>();
    const auto runInANewTab = [&] {
      driver.press(Qt::Key_N, Qt::ControlModifier);
      driver.document().setText(kBuggyGrid);
      return driver.document().title() == "untitled.cu" && driver.runAndWait() &&
             WindowDriver::waitFor([&] { return !history.runs().isEmpty(); });
    };
    QVERIFY(runInANewTab());
    driver.command("pin").trigger();
    QTRY_VERIFY(history.pinnedRun());
    const qint64 discarded = history.runs().first().id;
    driver.answerNextQuestion(QMessageBox::Discard);
    driver.press(Qt::Key_W, Qt::ControlModifier);
    QVERIFY(runInANewTab());
    QVERIFY(history.runs().first().id > discarded && !history.pinnedRun());

    // Its runs go with it into its file.
    QVERIFY(driver.document().saveAs(folder_.filePath("named.cu")));
    QVERIFY(driver.runAndWait());
    QTRY_COMPARE(history.runs().size(), 2);
  }
};

KERNELPAD_SUITE(WritingTest)

}  // namespace kernelpad::test

#include "writing_test.moc"
