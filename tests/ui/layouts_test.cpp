#include <QSettings>
#include <QSplitter>
#include <QTest>
#include <QTextBrowser>
#include <QToolButton>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/settings_writer.h"

namespace kernelpad::test {

/// Panes that dock, float and close, and the ready layouts.
class LayoutsTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static constexpr Qt::KeyboardModifiers kControlShift = Qt::ControlModifier | Qt::ShiftModifier;
  static constexpr Qt::KeyboardModifiers kControlAlt = Qt::ControlModifier | Qt::AltModifier;

  static ui::DockArea& areaOf(const WindowDriver& driver) {
    return *driver.window.findChild<ui::DockArea*>();
  }

  /// The panes in sight, each with where it is.
  static QString inSight(const WindowDriver& driver) {
    QStringList places;
    for (ui::Dock* dock : areaOf(driver).docks()) {
      if (!dock->inFront()) continue;
      const bool beside = areaOf(driver).dockWidgetArea(dock) == Qt::RightDockWidgetArea;
      const QString docked = beside ? " beside" : " below";
      places << dock->objectName() + (dock->isFloating() ? " floating" : docked);
    }
    return places.join(", ");
  }

  static void drag(QWidget& widget, QPoint from, QPoint by) {
    QTest::mouseMove(&widget, from);
    QTest::mousePress(&widget, Qt::LeftButton, {}, from);
    QTest::mouseMove(&widget, from + by);
    QTest::qWait(50);
    QTest::mouseRelease(&widget, Qt::LeftButton, {}, from + by);
  }

 private slots:
  void eachReadyLayoutHasItsPanes() {
    WindowDriver driver;
    QCOMPARE(inSight(driver), "Result beside");
    driver.press(Qt::Key_2, kControlAlt);
    QCOMPARE(inSight(driver), "Buffers below, Warps beside, Variables beside");
    driver.press(Qt::Key_3, kControlAlt);
    QCOMPARE(inSight(driver), "Result beside, Causes beside, History below");
    driver.choose("Layout", "Learn");
    QCOMPARE(inSight(driver), "Result below, Buffers beside, Lesson beside");
    QVERIFY(driver.editor().hasFocus());
  }

  // Stored layouts name the panes by these titles.
  void thePanesKeepTheirTitles() {
    const WindowDriver driver;
    for (const char* title : {"Result", "Problems", "Output", "Launch", "Buffers", "Warps", "Sweep",
                              "History", "Assembly", "Counts", "Occupancy", "Targets", "Lesson",
                              "Causes", "Traffic", "Figures", "Program", "Timeline", "Variables"})
      QVERIFY2(areaOf(driver).find(title) != nullptr, title);
  }

  void theLessonPaneFollowsTheTabAtOnce() {
    WindowDriver driver;
    driver.showPane("Lesson");
    driver.state<ui::Documents>().openCopy("a.cu", "/* # Second tab */\n");
    VERIFY_CONTAINS(driver.named<QTextBrowser>("Text of the lesson").toPlainText(), "Second tab");
  }

  void aNarrowWindowGivesItsWidthToThePaneBelow() {
    WindowDriver driver({examplePath("transpose.cu")});
    QVERIFY(driver.runAndWait());
    driver.window.resize(driver.window.minimumSize());
    driver.showPane("Buffers");
    QTRY_COMPARE(areaOf(driver).get("Buffers").width(), areaOf(driver).width());
    QTRY_VERIFY(driver.named<QWidget>("Buffer as a heat map").height() > 100);
    QVERIFY(driver.table("Kernels").isColumnHidden(4));
    driver.window.resize(1320, 720);
    QTRY_VERIFY(areaOf(driver).get("Buffers").width() < areaOf(driver).width());
    QTRY_VERIFY(!driver.table("Kernels").isColumnHidden(4));
  }

  void aPaneWithATabHasNoNameInItsBar() {
    WindowDriver driver;
    const auto barOf = [&](const char* title) {
      driver.showPane(title);
      ui::Dock& dock = areaOf(driver).get(title);
      return dock.grab({0, 0, 100, dock.widget()->y()}).toImage();
    };
    const QImage alone = barOf("Sweep");
    const QImage tabbed = barOf("Buffers");
    QCOMPARE(barOf("Sweep"), tabbed);
    QVERIFY(alone != tabbed);
  }

  void aPaneBehindATabDoesNoWork() {
    WindowDriver driver;
    driver.showPane("Sweep");
    driver.showPane("Buffers");
    QVERIFY(!driver.named<QWidget>("Sweep").isVisible());
    driver.showPane("Sweep");
    QVERIFY(driver.named<QWidget>("Sweep").isVisible() &&
            !driver.named<QWidget>("Buffers").isVisible());
  }

  void problemsAndOutputAreClosedWhileEmpty() {
    WindowDriver driver({examplePath("hello.cu")});
    QVERIFY(driver.runAndWait());
    QCOMPARE(inSight(driver), "Result beside, Output below");
    driver.type("oops");
    QCOMPARE(inSight(driver), "Result beside, Output below");
    QVERIFY(driver.runAndWait());
    QCOMPARE(inSight(driver), "Result beside, Problems below");
    QVERIFY(driver.editor().hasFocus());
    driver.state<ui::Documents>().openExample("vector_add.cu");
    QTRY_COMPARE(inSight(driver), "Result beside");

    driver.press(Qt::Key_2, Qt::AltModifier);
    driver.state<ui::Documents>().openExample("hello.cu");
    QVERIFY(driver.runAndWait());
    driver.press(Qt::Key_N, Qt::ControlModifier);
    QCOMPARE(inSight(driver), "Result beside, Output below");
  }

  void theVerdictIsSeenWithoutTheResult() {
    WindowDriver driver;
    const auto& brief = driver.named<QToolButton>("Verdict in brief");
    QVERIFY(driver.runAndWait() && !brief.isVisible());
    driver.command("layoutDebug").trigger();
    QTRY_VERIFY(brief.isVisible() && brief.text().startsWith("Correct"));
    driver.type(" ");
    QCOMPARE(brief.text(), "Result is old");
  }

  void twoKeysReachEveryPane() {
    WindowDriver driver;
    for (const auto& [info, make] : ui::registry<ui::PaneInfo>()) {
      const ui::Dock& dock = *areaOf(driver).find(ui::withoutMnemonic(info.title));
      driver.press(Qt::Key_P, Qt::AltModifier);
      QTRY_VERIFY(QApplication::activePopupWidget() != nullptr);
      QTest::keyClick(QApplication::activePopupWidget(),
                      QKeySequence::mnemonic(info.title)[0].key());
      QVERIFY2(dock.inFront() && dock.isAncestorOf(driver.window.focusWidget()), info.title);
      driver.press(Qt::Key_W, kControlShift);
      QVERIFY2(dock.isHidden(), info.title);
      QTRY_VERIFY2(driver.editor().hasFocus(), info.title);
    }
  }

  void layoutsAreRememberedAndReset() {
    int width = 0;
    {
      WindowDriver driver;
      driver.press(Qt::Key_4, Qt::AltModifier);
      driver.press(Qt::Key_M, kControlShift);
      QCOMPARE(inSight(driver), "Result beside, Buffers beside");
      const QWidget& result = *areaOf(driver).find("Result");
      width = result.width() + 100;
      drag(areaOf(driver), {result.x() - 1, 100}, {-100, 0});
      QCOMPARE(result.width(), width);
      driver.press(Qt::Key_3, kControlAlt);
      driver.press(Qt::Key_8, Qt::AltModifier);
      driver.press(Qt::Key_7, Qt::AltModifier);
      driver.press(Qt::Key_F, kControlShift);
      QVERIFY(driver.window.close());
    }
    WindowDriver driver({}, WindowDriver::Past::Recover);
    const QString tuning = "Result beside, Sweep below, History floating, Assembly beside";
    QCOMPARE(inSight(driver), tuning);
    driver.press(Qt::Key_F11);
    QCOMPARE(inSight(driver), "Assembly beside");
    driver.press(Qt::Key_F11);
    QCOMPARE(inSight(driver), tuning);
    driver.window.resize(1320, 720);
    driver.press(Qt::Key_1, kControlAlt);
    QCOMPARE(inSight(driver), "Result beside, Buffers beside");
    QTRY_COMPARE(areaOf(driver).find("Result")->width(), width);
    driver.command("resetLayout").trigger();
    QCOMPARE(inSight(driver), "Result beside");
    QVERIFY(areaOf(driver).find("Result")->width() < width);
  }

  void takesTheSplittersOfTheLastRelease() {
    QSplitter across;
    for (int half = 0; half < 2; ++half) across.addWidget(new QWidget);
    across.resize(1001, 100);
    across.setSizes({400, 600});
    ui::storeSetting("playground/layout", QVariantList{across.saveState(), QByteArray(), true});
    const WindowDriver driver;
    ui::removeSetting("playground/layout");
    QCOMPARE(inSight(driver), "Result beside, Assembly beside");
    QTRY_COMPARE(qRound(100.0 * areaOf(driver).find("Result")->width() / areaOf(driver).width()),
                 60);
  }

  void aStoredLayoutGainsThePanesThatItLacks() {
    {
      ui::DockArea earlier(new QWidget);
      for (const auto& pane : ui::registry<ui::PaneInfo>()) {
        if (!QStringList{"Causes", "Traffic", "Figures"}.contains(
                ui::withoutMnemonic(pane.info.title)))
          earlier.add(pane.info, new QWidget);
      }
      earlier.resize(1200, 640);
      earlier.show();
      earlier.arrange({{"Result"}, {"Assembly"}}, {"Sweep", "History"});
      earlier.open(earlier.get("Buffers"));
      ui::storeSetting("layouts/current", "Tune");
      ui::storeSetting("layouts/Tune", QVariantList{earlier.saveState(), 0, 0});
    }
    WindowDriver driver({}, WindowDriver::Past::Recover);
    driver.takePicture("stored-layout");
    VERIFY_CONTAINS(inSight(driver), "Result beside");
    VERIFY_CONTAINS(inSight(driver), "Buffers below");
    driver.showPane("Figures");
    QCOMPARE(inSight(driver), "Result beside, Causes beside, Figures below, Assembly beside");
  }

  void damagedSettingsGiveTheReadyLayout() {
    ui::storeSetting("layouts/current", "Nonsense");
    ui::storeSetting("layouts/Write",
                     QVariantList{QByteArray("\0\0\0\xff\0\0\0\0\xfd junk", 14), 7, -1});
    const WindowDriver driver({}, WindowDriver::Past::Recover);
    QCOMPARE(inSight(driver), "Result beside");
    QVERIFY(driver.editor().width() > 600);
  }

  void aFloatingPaneRunsAndProtectsOpenFiles() {
    folder_.put("kept.npy", "// in use");
    WindowDriver driver({folder_.filePath("kept.npy"), folder_.put("a.cu", kBuggyGrid)});
    driver.press(Qt::Key_4, Qt::AltModifier);
    driver.press(Qt::Key_F, kControlShift);
    QWidget* floating = areaOf(driver).find("Buffers");
    QVERIFY(QTest::qWaitForWindowActive(floating));
    QTest::keyClick(floating, Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(driver.waitUntilIdle() && driver.document().resultIsCurrent());
    WindowDriver::chooseNextFile(folder_.filePath("kept.npy"));
    driver.answerNextQuestion(QMessageBox::Ok);
    driver.command("Buffer.npy").trigger();
    VERIFY_CONTAINS(driver.asked, "open in another tab");
  }

  void nothingIsOutOfReachInTheSmallestWindow() {
    WindowDriver driver({examplePath("transpose.cu")});
    QVERIFY(driver.runAndWait());
    driver.window.resize(driver.window.minimumSize());
    QList<QAction*> views = driver.command("layoutWrite").actionGroup()->actions();
    std::ranges::reverse(views);
    for (const auto& pane : ui::registry<ui::PaneInfo>())
      views << &driver.command("show" + ui::withoutMnemonic(pane.info.title));
    for (QAction* view : std::as_const(views)) {
      view->trigger();
      QTest::qWait(200);
      driver.takePicture("least-" + view->iconText());
      QCOMPARE(driver.window.size(), driver.window.minimumSize());
      QVERIFY2(driver.editor().SendScintilla(QsciScintilla::SCI_LINESONSCREEN) >= 8,
               qPrintable(view->text()));
      for (const QAbstractButton* button : driver.window.findChildren<QAbstractButton*>()) {
        if (!button->isVisible() || button->text().isEmpty()) continue;
        const bool whole = button->width() >= button->sizeHint().width() &&
                           button->geometry().right() < button->parentWidget()->width();
        QVERIFY2(whole, qPrintable(view->text() + ": " + button->text()));
      }
    }
  }
};

KERNELPAD_SUITE(LayoutsTest)

}  // namespace kernelpad::test

#include "layouts_test.moc"
