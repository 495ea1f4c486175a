#include <QAbstractTextDocumentLayout>
#include <QClipboard>
#include <QLineEdit>
#include <QScrollBar>
#include <QTest>
#include <QTextBlock>

#include "core/source/directives.h"
#include "tests/app/kpad_process.h"
#include "tests/support/suite.h"
#include "tests/ui/tutorial.h"
#include "ui/pages/help/manual.h"
#include "ui/pages/help/manual_view.h"

namespace kernelpad::test {

/// The manual, as the Help page shows it.
class HelpTest : public QObject {
  Q_OBJECT

  static ui::ManualView& viewOf(const WindowDriver& driver) {
    return driver.named<ui::ManualView>("Manual");
  }

  static QString titleOf(const WindowDriver& driver) {
    return viewOf(driver).document()->firstBlock().text();
  }

  static QList<QTextCharFormat> formatsOf(const QTextDocument& document) {
    QList<QTextCharFormat> formats;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
      for (const QTextLayout::FormatRange& range : block.textFormats())
        formats.append(range.format);
    }
    return formats;
  }

  static void click(ui::ManualView& view, const QString& words) {
    view.moveCursor(QTextCursor::Start);
    QVERIFY2(view.find(words), qPrintable(words));
    QTextCursor within = view.textCursor();
    within.setPosition(within.selectionStart() + 2);
    view.setTextCursor(within);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.cursorRect().center());
  }

 private slots:
  void listsEveryPage() {
    QStringList listed;
    for (const ui::manual::Topic& topic : ui::manual::topics().mid(1))
      listed.append(QFileInfo(topic.page).fileName());
    listed.sort();
    QCOMPARE(listed, QDir(":/manual/docs").entryList({"*.md"}));
  }

  void theReferenceHasEveryKindOfLine() {
    const QString reference = ui::manual::markdownOf("docs/kernel-files.md");
    for (const Directive& directive : directives())
      VERIFY_CONTAINS(
          reference,
          QString(directive.standsAlone() ? "\n| `%1`" : "\n| `%1 ").arg(directive.word));
  }

  void everyLinkAndImageLeadsSomewhere() {
    ui::ManualView view;
    QStringList broken;
    QMultiMap<QString, QString> headingsByPage;
    for (const ui::manual::Topic& topic : ui::manual::topics()) {
      view.showPage(topic.page, ui::manual::markdownOf(topic.page));
      QVERIFY2(!view.toPlainText().contains("\\|"), qPrintable(topic.page));
      for (const QTextCharFormat& format : formatsOf(*view.document())) {
        if (format.isImageFormat() && format.toImageFormat().width() == 0)
          broken.append(topic.page + ": " + format.toImageFormat().name());
        const QUrl target = QUrl(topic.page).resolved(format.anchorHref());
        if (format.isAnchor() && target.isRelative())
          headingsByPage.insert(target.path(), target.fragment());
      }
    }
    QVERIFY(headingsByPage.size() > 50);
    for (const QString& page : headingsByPage.uniqueKeys()) {
      view.showPage(page, ui::manual::markdownOf(page));
      for (const QString& heading : headingsByPage.values(page)) {
        if (view.document()->isEmpty() || !(heading.isEmpty() || view.scrollToHeading(heading)))
          broken.append(page + '#' + heading);
      }
    }
    QVERIFY2(broken.isEmpty(), qPrintable(broken.join(", ")));
  }

  void followsALinkByKeys() {
    WindowDriver driver;
    driver.command("showLineReference").trigger();
    for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Left, Qt::Key_Return})
      driver.press(key);
    QCOMPARE(titleOf(driver), "Tutorial");
    driver.press(Qt::Key_Tab);
    QVERIFY(!viewOf(driver).hasFocus());
  }

  void followsALinkToItsHeadingAndComesBack() {
    WindowDriver driver;
    driver.press(Qt::Key_F1);
    QCOMPARE(titleOf(driver), "Kernelpad");
    driver.takePicture("help");
    driver.command("showLineReference").trigger();
    QCOMPARE(titleOf(driver), "Kernel files");
    driver.takePicture("help-lines");
    ui::ManualView& view = viewOf(driver);
    click(view, "roofline");
    QCOMPARE(titleOf(driver), "Tuning");
    QCOMPARE(view.textCursor().block().text(), "The limit");
    QVERIFY(view.viewport()->rect().contains(view.cursorRect()));
    const int scrolled = view.verticalScrollBar()->value();
    emit ui::Theme::instance().changed();
    QCOMPARE(view.verticalScrollBar()->value(), scrolled);
    driver.takePicture("help-anchor");
    driver.press(Qt::Key_Left, Qt::AltModifier);
    QCOMPARE(titleOf(driver), "Kernel files");
    QVERIFY(view.verticalScrollBar()->value() > 0);
    emit view.anchorClicked(QUrl("file:checks.md"));
    QCOMPARE(titleOf(driver), "Kernel files");
  }

  void fitsTheSmallestWindow() {
    WindowDriver driver;
    driver.command("showManual").trigger();
    driver.window.resize(driver.window.minimumSize());
    for (int row = 0; row < driver.rows("Topics").size(); ++row) {
      driver.table("Topics").selectRow(row);
      QTest::qWait(1);
      QVERIFY2(viewOf(driver).horizontalScrollBar()->maximum() == 0, qPrintable(titleOf(driver)));
    }
    driver.command("showTutorial").trigger();
    driver.takePicture("help-least");
    emit viewOf(driver).anchorClicked(QUrl("architecture.md#a-run-from-key-to-result"));
    const QTextBlock widest = viewOf(driver).document()->find("core/engine/gpu, sim").block();
    QCOMPARE(widest.layout()->lineCount(), 1);
    driver.takePicture("help-diagram");
  }

  void listsTheKeysOfTheMenus() {
    WindowDriver driver;
    driver.command("run").setShortcut({"Ctrl+F12"});
    driver.command("showKeys").trigger();
    VERIFY_CONTAINS(viewOf(driver).toPlainText(), "Run\nCtrl+F12");
    VERIFY_CONTAINS(viewOf(driver).toPlainText(), "Zoom In\nCtrl++ or Ctrl+=");
    driver.takePicture("help-keys");
  }

  void searchesEveryPage() {
    WindowDriver driver;
    driver.command("showGlossary").trigger();
    auto& search = driver.named<QLineEdit>("Search the manual");
    QTest::keyClicks(&search, "SECOND  pass");
    QCOMPARE(viewOf(driver).document()->firstBlock().next().text(), "Simulator: The second pass");
    driver.takePicture("help-search");
    QTest::keyClicks(&search, " <b>[(*");
    VERIFY_CONTAINS(viewOf(driver).toPlainText(), "No section has all");
    search.selectAll();
    QTest::keyClick(&search, Qt::Key_Delete);
    QCOMPARE(titleOf(driver), "Glossary");
  }

  void theTutorialCanBeFollowed() {
    WindowDriver driver;
    driver.command("showTutorial").trigger();
    ui::ManualView& view = viewOf(driver);
    driver.takePicture("help-tutorial");
    QTextCursor code = view.document()->find("//> let n");
    code.setPosition(code.selectionStart());
    code.setPosition(view.document()->find("}", code).position(), QTextCursor::KeepAnchor);
    view.setTextCursor(code);
    driver.press(Qt::Key_C, Qt::ControlModifier);
    driver.press(Qt::Key_N, Qt::ControlModifier);
    driver.choose("Device", "Simulator");
    driver.press(Qt::Key_V, Qt::ControlModifier);
    QCOMPARE(driver.document().text() + '\n', tutorialBlock("cpp", 0));
    const auto verdict = [&] { return driver.runAndWait() ? driver.label("Verdict") : QString(); };
    QCOMPARE(verdict(), "Correct");

    driver.select("y[i] = x[i] *");
    driver.type("y[i] = x[i] +");
    QCOMPARE(verdict(), "Wrong");
    driver.takePicture("tutorial-wrong");
    driver.select("y[i] = x[i] +");
    driver.type("y[i] = x[i] *");

    driver.select("if (i < n)");
    driver.press(Qt::Key_Delete);
    QCOMPARE(verdict(), "Fault");
    VERIFY_CONTAINS(driver.rows("Problems").join(' '), tutorialBlock("text", 0).trimmed());
    driver.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(verdict(), "Correct");

    driver.document().setText(tutorialBlock("cpp", 1));
    QCOMPARE(verdict(), "Correct");
    VERIFY_CONTAINS(driver.rows("Variants")[0], "250");
    VERIFY_CONTAINS(driver.rows("Variants")[1], "2,000");
    driver.takePicture("tutorial-variants");
    for (const auto& [row, sectors] : {std::pair{1, "x: 32 sectors"}, {0, "x: 4 sectors"}}) {
      driver.table("Variants").selectRow(row);
      driver.command("showWarps").trigger();
      VERIFY_CONTAINS(stepToCaption(driver, "Loads x"), sectors);
      driver.takePicture(QString("tutorial-warp-%1").arg(row));
    }

    const Folder folder;
    const QString path = folder.filePath("square.cu");
    QVERIFY(ui::Documents::save(driver.document(), path));
    VERIFY_CONTAINS(kpad({"run", path, "--device", "sim"}).out.simplified(),
                    "eight_each correct 2,000");
    QTRY_COMPARE(kpad({"history", path, "--json"}).json()["runs"].toArray().size(), 5);
  }
};

KERNELPAD_SUITE(HelpTest)

}  // namespace kernelpad::test

#include "help_test.moc"
