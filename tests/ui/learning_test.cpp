
#include <QTest>
#include <QTextBlock>
#include <QTextBrowser>

#include "tests/support/property.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/kit/settings_writer.h"
#include "ui/views/formula.h"
#include "ui/views/text_insets.h"

namespace kernelpad::test {
namespace {

constexpr const char* kLecturersLesson = R"(// Copyright 2026. All rights reserved.

/*
# <b>Mine</b>
<!-- open: variant good, pane Counts -->

It costs $5 or $6, and `$a$` is <i>code</i>. The sum $y_i = \sum_{j \le i} x_j^2$ is
$\frac{a}{b}$ of $\sqrt{n + 1}$, but $\unknown{x}$ is not set.

$$\left( \frac{e^{x_i - m}}{\sum_{j=0}^{n-1} e^{x_j - m}} \right) \approx \lceil \log_2 n \rceil$$

A __shared__ tile, in a `__global__` function.

![A box](box.svg)

![Lost](../../outside.svg)

- [ ] **Make** `offset` 0, and run. These words are enough to need a second line in the pane.
  <!-- done: changed offset and ran -->
- [ ] Think.

## Hint 1
First secret.
## Hint 2
Second secret.
*/
#include "shared.h"
)";

QByteArray svgOf(const QByteArray& contents) {
  return R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
         R"(viewBox="0 0 90 30">)" +
         contents + "</svg>";
}

}  // namespace

class LearningTest : public QObject {
  Q_OBJECT

  Folder folder_;

  static QString textOf(const WindowDriver& driver) {
    return driver.named<QTextBrowser>("Text of the lesson").toPlainText();
  }

  static void clickLastBox(const WindowDriver& driver) {
    auto& view = driver.named<QTextBrowser>("Text of the lesson");
    QTextCursor cursor = view.document()->find("Think.");
    cursor.movePosition(QTextCursor::StartOfBlock);
    view.setTextCursor(cursor);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                      view.cursorRect().center() + QPoint(6, 0));
  }

 private slots:
  void initTestCase() {
    folder_.put("course/1_start/shared.h", "constexpr int kAnswer = 42;");
    folder_.put("course/1_start/1.cu", QByteArray(kLecturersLesson) + kBuggyGrid);
    folder_.put("course/1_start/box.svg",
                svgOf(R"(<path d="M1 1h88v28H1z" fill="currentColor"/>)"));
    folder_.put("outside.svg", svgOf(""));
    folder_.put("course/2_more/1.cu", "/*\n# Second\n*/\n");
    folder_.put("course/2_more/2.cu", "/*\n# Third\n*/\n");
  }
  void cleanup() { ui::removeSetting("lessons"); }

  void followsALecturersCourseAndKeepsProgress() {
    const QString saved = folder_.filePath("mine.cu");
    {
      WindowDriver driver;
      driver.choose("Device", "Simulator");
      WindowDriver::chooseNextFile(folder_.filePath("course"));
      driver.command("addCourse").trigger();
      QCOMPARE(driver.rows("Lessons").first(4),
               (QStringList{"course|0/3", "1. Start|", "    <b>Mine</b>|", "2. More|"}));
      driver.takePicture("own-course");
      driver.chooseLesson("Mine");
      driver.press(Qt::Key_Return);
      QVERIFY(driver.waitUntilIdle() && driver.document().problems().isEmpty());
      QCOMPARE(driver.label("Verdict"), "Correct");
      driver.table("Variants").selectRow(1);
      QCOMPARE(driver.label("First failure"), "5 of the 24 elements of y are wrong.");
      QTRY_VERIFY(driver.state<ui::Workbench>().panesInSight().contains("Counts"));
      for (const char* kept :
           {"$5 or $6, and $a$ is <i>code</i>", "$\\unknown{x}$", "A box",
            "A __shared__ tile, in a __global__ function.", "has no figure ../../outside.svg"})
        VERIFY_CONTAINS(textOf(driver), kept);
      QCOMPARE(textOf(driver).count(QChar::ObjectReplacementCharacter), 7);
      const QTextDocument& shown = *driver.named<QTextBrowser>("Text of the lesson").document();
      const QTextBlock figure = shown.find("A box").block().previous();
      QCOMPARE(figure.layout()->lineAt(0).naturalTextWidth(), 90);

      QVERIFY(!(textOf(driver) + driver.document().text()).contains("secret"));
      driver.command("showHint").trigger();
      QVERIFY(textOf(driver).contains("First secret") && !textOf(driver).contains("Second"));
      driver.takePicture("hint");
      driver.command("showHint").trigger();
      QVERIFY(textOf(driver).contains("Second secret") && !driver.command("showHint").isEnabled());

      driver.select("100");
      driver.type("0");
      QVERIFY(driver.waitUntilIdle());
      QCOMPARE(driver.label("Progress in the lesson"), "0 of 2 done");
      QVERIFY(driver.runAndWait());
      QTRY_COMPARE(driver.label("Progress in the lesson"), "1 of 2 done");
      QVERIFY(ui::Documents::save(driver.document(), saved));
    }
    WindowDriver driver({saved}, WindowDriver::Past::Recover);
    driver.command("layoutLearn").trigger();
    QVERIFY(driver.document().problems().isEmpty());
    QTRY_COMPARE(driver.label("Progress in the lesson"), "1 of 2 done");
    clickLastBox(driver);
    QCOMPARE(driver.label("Progress in the lesson"), "2 of 2 done");
    driver.takePicture("tasks-done");
    driver.command("restartLesson").trigger();
    VERIFY_CONTAINS(driver.document().text(), "offset = 100");
    driver.editor().undo();
    VERIFY_CONTAINS(driver.document().text(), "offset = 0");

    for (const char* title : {"Second", "Third"}) {
      driver.command("nextLesson").trigger();
      QCOMPARE(textOf(driver), title);
      QCOMPARE(driver.state<ui::Documents>().all().size(), 2);
    }
    driver.command("nextLesson").trigger();
    QCOMPARE(driver.rows("Lessons").first(), "course|3/3");
    driver.chooseLesson("course");
    driver.answerNextQuestion(QMessageBox::Yes);
    driver.command("forgetProgress").trigger();
    QCOMPARE(driver.rows("Lessons").first(), "course|0/3");
    driver.chooseLesson("course");
    driver.command("removeCourse").trigger();
    QVERIFY(driver.rows("Lessons").first().startsWith("Lessons|"));
  }

  void opensAtTheCodeAfterALongExplanationInLineComments() {
    const Folder course;
    course.put("1.cu", "// # Long\n" + QByteArray("// More words.\n").repeated(80) + kBuggyGrid);
    WindowDriver driver;
    WindowDriver::chooseNextFile(course.path());
    driver.command("addCourse").trigger();
    driver.press(Qt::Key_Return);
    QVERIFY(driver.waitUntilIdle());
    VERIFY_CONTAINS(textOf(driver), "More words.");
    const auto [first, last] = driver.editor().linesShown();
    QVERIFY(driver.document().caret().line > 81);
    QVERIFY(first < driver.document().caret().line && driver.document().caret().line + 3 < last);
  }

  void marksRecordedTimesAsTheOriginalsAfterAnEdit() {
    WindowDriver driver;
    driver.choose("Device", "Simulator");
    driver.chooseLesson("Divergence");
    driver.takePicture("lessons");
    driver.press(Qt::Key_Return);
    QVERIFY(driver.runAndWait());
    VERIFY_CONTAINS(driver.label("Recorded on"), "on a real GPU");
    const QStringList times = driver.rows("Variants");
    VERIFY_CONTAINS(times.first(), "s|1.00x");
    driver.document().setText(driver.document().text() + "constexpr int kMore = 1;\n");
    VERIFY_CONTAINS(driver.label("Recorded on"), "the original's");
    QVERIFY(driver.runAndWait());
    VERIFY_CONTAINS(driver.label("Recorded on"), "the original's");
    QCOMPARE(driver.rows("Variants"), times);
    driver.takePicture("original-times");
  }

  void refusesFiguresThatReachFurther() {
    const auto refusal = [](const QString& name, const QByteArray& bytes) {
      const Result<ui::Inset> inset = ui::figureInset(name, bytes);
      return inset ? QString() : inset.error().message;
    };
    const QByteArray outside = folder_.filePath("outside.svg").toUtf8();
    const QByteArray image = svgOf("<image width='1' height='1' xlink:href='" + outside + "'/>");
    QCOMPARE(refusal("a.svg", svgOf("<g id='a'/><use xlink:href='#a'/>")), "");
    VERIFY_CONTAINS(refusal("a.svg", image), "another file");
    VERIFY_CONTAINS(refusal("a.png", image), "no image");
    VERIFY_CONTAINS(refusal("a.svg", "<?xml-stylesheet href='" + outside + "'?>" + svgOf("")),
                    "another file");
    VERIFY_CONTAINS(refusal("a.svg", svgOf("<g id='a'><use xlink:href='#a'/></g>")), "nested");
    VERIFY_CONTAINS(refusal("a.svg", svgOf(QByteArray("<g>").repeated(9999))), "nested");
    VERIFY_CONTAINS(refusal("a.svg", "words"), "no SVG");
  }

  void setsFormulasWholeOrNotAtAll() {
    const QFont font = ui::textFont(ui::TextSize::Body);
    const ui::Formula scripts = ui::Formula::set(R"(x_i^2 \le \frac{a}{b})", font, true).value();
    QString letters;
    for (const ui::Formula::Glyphs& each : scripts.glyphs) letters += each.text;
    QCOMPARE(letters, "x2i≤ab");
    QVERIFY(scripts.glyphs[1].at.y() < 0 && scripts.glyphs[2].at.y() > 0);
    QVERIFY(scripts.glyphs[4].at.y() < scripts.rules[0].y1() && scripts.glyphs[5].at.y() > 0);
    for (const char* bad : {"x^", "{x", "x}", "\\left(x", "x^1^2", "a & b", "\\sqrt[3]{x}", "\\"})
      QVERIFY2(!ui::Formula::set(bad, font, false), bad);
    QCOMPARE(checkOnJoinedTexts({"x", "^", "_", "{", "}", "\\frac", "\\sqrt", "\\left(", "\\right)",
                                 "\\sum", "\\text{", " ", "\\"},
                                [&](const QByteArray& tex) {
                                  const auto set = ui::Formula::set(tex, font, true);
                                  return !set || (set->width >= 0 && set->ascent < 1e5);
                                }),
             QString());
  }
};

KERNELPAD_SUITE(LearningTest)

}  // namespace kernelpad::test

#include "learning_test.moc"
