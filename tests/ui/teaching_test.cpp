#include <QClipboard>
#include <QComboBox>
#include <QMimeData>
#include <QSlider>
#include <QSvgRenderer>
#include <QTest>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/cost_margin.h"
#include "ui/kit/pictures.h"
#include "ui/panes/buffers/table_view.h"
#include "ui/panes/warps/warps_pane.h"
#include "ui/state/shown_result.h"

namespace kernelpad::test {

class TeachingTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static void openLesson(WindowDriver& driver, const QString& title) {
    driver.chooseLesson(title);
    driver.press(Qt::Key_Return);
    driver.choose("Device", "Simulator");
    driver.runAndWait();
    driver.showPane("Warps");
  }

  static const ui::WarpPicture::Scene& sceneOf(WindowDriver& driver) {
    WindowDriver::waitFor([&] { return !driver.named<ui::WarpsPane>("Warps").busy(); });
    return driver.named<ui::WarpPicture>("Warp").scene();
  }

  /// With F10, up to the first step for which `holds`.
  static WarpStep stepUntil(WindowDriver& driver,
                            const std::function<bool(const WarpStep&)>& holds) {
    for (int step = 0; step < 200 && !holds(sceneOf(driver).step); ++step)
      driver.press(Qt::Key_F10);
    return sceneOf(driver).step;
  }

  static WarpAccess accessOn(WindowDriver& driver, int variant, int line) {
    driver.state<ui::ShownResult>().choose(driver.document().result()->variants.at(variant).name);
    return stepUntil(driver,
                     [line](const WarpStep& step) { return step.line == line && step.access; })
        .access.value();
  }

  static int lineOf(const WindowDriver& driver, const QString& text) {
    const QString whole = driver.document().text();
    return static_cast<int>(whole.first(whole.lastIndexOf(text)).count('\n')) + 1;
  }

 private slots:
  void showsTheSectorsOfTheCoalescingLesson() {
    WindowDriver driver;
    driver.chooseLesson("Coalescing");
    driver.takePicture("lessons");
    openLesson(driver, "Coalescing");
    QVERIFY(!driver.document().hasFile());
    const int line = lineOf(driver, "far = x[i]");
    const QList<TouchedSector> strided = sectorsOf(accessOn(driver, 0, line));
    QVERIFY(strided.size() == 32 && strided[31].index == 31 && strided[31].used == 0xF);
    VERIFY_CONTAINS(sceneOf(driver).caption, "Loads x: 32 sectors, 128 of 1,024 bytes used");
    VERIFY_CONTAINS(driver.named<ui::WarpPicture>("Warp").readingOf(3), " from x[24].");
    QCOMPARE(driver.editor().stepLine(), line);
    QCOMPARE(driver.editor().costs().textAt(line), "32 sectors");
    driver.takePicture("warp-strided");
    const QList<TouchedSector> coalesced =
        sectorsOf(accessOn(driver, 1, lineOf(driver, "near = x[i]")));
    QVERIFY(coalesced.size() == 4 && coalesced[3].used == ~0U);
    driver.takePicture("warp-coalesced");
    const QString place = driver.label("Place of the warp");
    driver.press(Qt::Key_F9);
    QVERIFY(!sceneOf(driver).step.access && driver.label("Place of the warp") != place);

    QVERIFY(ui::writePicture(*ui::likeliestPicture(driver.window), folder_.filePath("w.svg")));
    QVERIFY(QSvgRenderer(folder_.get("w.svg")).isValid() &&
            folder_.get("w.svg").contains("lanes active"));
    driver.command("copyPicture").trigger();
    QCOMPARE(QApplication::clipboard()->image().width(),
             2 * driver.named<ui::WarpPicture>("Warp").width());
  }

  void showsTheBanksOfTheTransposeLesson() {
    WindowDriver driver;
    openLesson(driver, "Transpose");
    const int line = lineOf(driver, "value = tile[tx]");
    const QList<QList<BankWord>> stacked = banksOf(accessOn(driver, 1, line));
    QVERIFY(stacked[0].size() == 32 && stacked[0][5].lanes == QList{5} && stacked[1].isEmpty());
    VERIFY_CONTAINS(sceneOf(driver).caption, "32 wavefronts where 1 would do");
    QCOMPARE(driver.editor().costs().textAt(line), "31 conflicts");
    driver.takePicture("warp-conflict");
    const QList<QList<BankWord>> spread = banksOf(accessOn(driver, 2, line));
    for (int bank = 0; bank < 32; ++bank)
      QVERIFY(spread[bank].size() == 1 && spread[bank][0].lanes == QList{bank});
    driver.command("restartWarp").trigger();
    driver.command("runToBarrier").trigger();
    QVERIFY(sceneOf(driver).step.barrier);
    driver.takePicture("warp-barrier");
    driver.document().moveCaretTo({line + 1});
    driver.press(Qt::Key_F10, Qt::ControlModifier);
    QCOMPARE(sceneOf(driver).step.line, line + 1);
  }

  void showsTheLanesOfTheDivergenceLesson() {
    WindowDriver driver;
    openLesson(driver, "Divergence");
    const WarpStep split =
        stepUntil(driver, [](const WarpStep& step) { return step.branching != 0; });
    QVERIFY(split.branching == 0x55555555 || split.branching == 0xAAAAAAAA);
    const WarpStep even = stepUntil(driver, [&](const WarpStep& step) {
      return step.line == lineOf(driver, "money *= ") && step.active != ~0U;
    });
    QCOMPARE(even.active, 0x55555555U);
    QCOMPARE(even.live, ~0U);
    QCOMPARE(even.waitingAt[1], lineOf(driver, "money += "));
    VERIFY_CONTAINS(driver.named<ui::WarpPicture>("Warp").readingOf(1), "waits at line");
    driver.takePicture("warp-divergent");
    driver.document().moveCaretTo({lineOf(driver, "after[i] = money")});
    driver.press(Qt::Key_F10, Qt::ControlModifier);
    VERIFY_CONTAINS(sceneOf(driver).caption, "The lanes reconverge");
  }

  void opensAnExercisesFaultAtItsStep() {
    WindowDriver driver;
    driver.chooseLesson("Find the overrun");
    driver.press(Qt::Key_Return);
    QVERIFY(driver.runAndWait());
    driver.command("showFault").trigger();
    const Fault fault = driver.document().result()->variants.first().faults.first();
    QCOMPARE(sceneOf(driver).remark, fault.message);
    QCOMPARE(driver.editor().stepLine(), fault.line);
    driver.takePicture("warp-fault");
  }

  void namesTheWriterOfAClickedElement() {
    WindowDriver driver({folder_.put("a.cu", kBuggyGrid)});
    driver.showPane("Buffers");
    QVERIFY(driver.runAndWait());
    auto& table = driver.named<ui::TableView>("Buffer as a table");
    QTRY_COMPARE(table.textAt(0, 0), "0");
    const QFontMetrics metrics = table.fontMetrics();
    QTest::mouseClick(&table, Qt::LeftButton, {},
                      {5 * metrics.horizontalAdvance('0'), 7 * (metrics.height() + 4) / 2});
    QVERIFY(WindowDriver::waitFor(
        [&] { return driver.label("Value under the pointer").contains("written by"); }));
    QCOMPARE(driver.label("Value under the pointer"),
             "y[2][0] was last written by thread 0 of block 2, on line 10.");

    for (const QString view : {"Table", "Heat map"}) {
      driver.showPane("Buffers");
      driver.choose("View", view);
      driver.named<QWidget>("Buffer as a " + view.toLower()).setFocus(Qt::TabFocusReason);
      for (const Qt::Key key : {Qt::Key_End, Qt::Key_Left, Qt::Key_Left}) driver.press(key);
      QTRY_COMPARE(driver.label("Value under the pointer"), "y[3][3] = 21, wanted 21");
      driver.takePicture("marker-" + view);
      driver.press(Qt::Key_Return);
      QTRY_COMPARE(driver.label("Value under the pointer"),
                   "y[3][3] was last written by thread 3 of block 3, on line 10.");
    }
  }

  void presentsVariantsAndHidesTheirResults() {
    WindowDriver driver;
    openLesson(driver, "Transpose");
    driver.showPane("Counts");
    const double size = driver.table("Variants").font().pointSizeF();
    driver.press(Qt::Key_F11);
    QVERIFY(driver.window.isFullScreen());
    QTRY_COMPARE(driver.window.size(), driver.window.screen()->size());
    driver.window.resize(1280, 720);
    QTRY_VERIFY(driver.table("Presented variants").font().pointSizeF() > 1.3 * size);
    QVERIFY(!driver.table("Variants").isVisible());
    QTRY_VERIFY(driver.editor().width() > 550);
    driver.press(Qt::Key_H);
    driver.press(Qt::Key_Right);
    QCOMPARE(driver.label("Presented variant") + '|' + driver.label("Presented verdict"),
             "2 of 3: tiled|Your guess?");
    VERIFY_CONTAINS(driver.label("Presented details"), "faster or slower than naive");
    for (int line = lineOf(driver, "let n"); line < driver.editor().lines(); ++line)
      QTRY_COMPARE(driver.editor().SendScintilla(QsciScintilla::SCI_WRAPCOUNT, line), 1);
    auto& views = driver.named<QComboBox>("Presented view");
    views.showPopup();
    QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Escape);
    QVERIFY(driver.command("present").isChecked() && QApplication::activePopupWidget() == nullptr);
    QCOMPARE(driver.rows("Presented variants").size(), 1);
    QCOMPARE(driver.document().caret().line, lineOf(driver, "void tiled("));
    driver.takePicture("presenting-guess");
    driver.press(Qt::Key_Space);
    QCOMPARE(driver.label("Presented verdict"), "Correct");
    QCOMPARE(driver.rows("Presented variants").size(), 2);
    driver.takePicture("presenting-result");
    driver.press(Qt::Key_V);
    driver.press(Qt::Key_Down);
    const int line = lineOf(driver, "value = tile[tx]");
    QCOMPARE(
        stepUntil(driver, [line](const WarpStep& step) { return step.line == line && step.access; })
            .line,
        line);
    driver.takePicture("presenting-warp");
    driver.press(Qt::Key_Escape);
    QVERIFY(!driver.window.isFullScreen() && driver.table("Variants").isVisible());
    QTRY_COMPARE(driver.table("Variants").font().pointSizeF(), size);
  }

  void presentsAPictureAboveItsSliders() {
    WindowDriver driver;
    openLesson(driver, "Loops of uneven length");
    driver.showPane("Buffers");
    driver.press(Qt::Key_F11);
    QTRY_COMPARE(driver.window.size(), driver.window.screen()->size());
    driver.window.resize(1280, 720);
    QTRY_VERIFY(driver.editor().width() > 550);
    const auto& pane = driver.named<QWidget>("Buffers");
    const auto isWhole = [](const QWidget* control) {
      return !control->isVisible() || (control->visibleRegion().boundingRect() == control->rect() &&
                                       control->width() >= control->sizeHint().width());
    };
    QVERIFY(pane.isVisible());
    QTRY_VERIFY(pane.findChild<QSlider*>() != nullptr &&
                pane.findChild<QSlider*>()->width() > pane.width() / 2);
    QTRY_VERIFY(std::ranges::all_of(pane.findChildren<QSlider*>(), isWhole));
    QTRY_VERIFY(std::ranges::all_of(pane.findChildren<QComboBox*>(), isWhole));
    driver.takePicture("presenting-buffers");
  }

  void keepsTheKeysAndTheAnswerWhenALessonIsOpenedOnStage() {
    WindowDriver driver;
    driver.press(Qt::Key_F11);
    driver.press(Qt::Key_H);
    driver.chooseLesson("Find the race");
    driver.press(Qt::Key_Escape);
    QVERIFY(driver.window.isFullScreen() && driver.editor().isVisible());
    driver.chooseLesson("Find the race");
    driver.press(Qt::Key_Return);
    QVERIFY(driver.runAndWait() && !driver.editor().hasFocus());
    const int line = driver.document().problems().first().line.value();
    const int unmarked = static_cast<int>(driver.editor().markersAtLine(line - 1));
    driver.press(Qt::Key_Space);
    QCOMPARE(driver.label("Presented verdict"), "Fault");
    QVERIFY(unmarked == 0 && driver.editor().markersAtLine(line - 1) != 0);
  }

  void givesTheCostOfALinesWorstAccess() {
    WindowDriver driver({folder_.put(
        "b.cu",
        "//> buffer int a[256] = i\n//> buffer int b[32]\n//> launch k<<<1, 32>>>(a, b)\n"
        "__global__ void k(int* a, int* b) {\nb[threadIdx.x] = a[threadIdx.x * 7];\n}")});
    driver.choose("Device", "Simulator");
    QVERIFY(driver.runAndWait());
    QCOMPARE(driver.editor().costs().textAt(5), "28 sectors");
  }

  void followsAWarpBesideAGpusTime() {
    WindowDriver driver({examplePath("transpose.cu")});
    if (driver.device().simulated) QSKIP("This machine has no GPU.");
    QVERIFY(driver.runAndWait());
    driver.showPane("Warps");
    QVERIFY(WindowDriver::waitFor(
        [&] { return driver.label("Place of the warp").contains(" took "); }));
    QVERIFY(stepUntil(driver, [](const WarpStep& step) { return step.access.has_value(); }).access);
    driver.takePicture("warp-on-gpu");
  }
};

KERNELPAD_SUITE(TeachingTest)

}  // namespace kernelpad::test

#include "teaching_test.moc"
