#include <QLineEdit>
#include <QSettings>
#include <QTest>
#include <QToolButton>
#include <Qsci/qscilexer.h>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/assistant.h"
#include "ui/kit/preferences.h"

namespace kernelpad::test {

class EditingCommandsTest : public QObject {
  Q_OBJECT

  Folder folder_;

 private slots:
  void findsAndReplaces() {
    WindowDriver driver({folder_.put("a.cu", "// 😀 ab1 AB2\n// xab3\n")});
    driver.press(Qt::Key_H, Qt::ControlModifier);
    driver.type("ab");
    QCOMPARE(driver.label("Matches"), "1 of 3");
    driver.press(Qt::Key_Return);
    QCOMPARE(driver.editor().selectedText(), "AB");
    driver.named<QToolButton>("Regular expression").click();
    driver.type("(");
    VERIFY_CONTAINS(driver.label("Matches"), "parenthesis");
    driver.type("\\d)");
    driver.named<QToolButton>("Whole words").click();
    driver.named<QLineEdit>("Replace with").setText("\\1é");
    driver.named<QToolButton>("Replace all").click();
    QCOMPARE(driver.document().text(), "// 😀 1é 2é\n// xab3\n");
    driver.press(Qt::Key_Escape);
    driver.press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(!driver.document().isModified());
  }

  void togglesCommentsOnCodeAndDirectives() {
    const QString text = "  //> let n = 1\n\n    a;\n";
    WindowDriver driver({folder_.put("b.cu", text.toUtf8())});
    driver.press(Qt::Key_A, Qt::ControlModifier);
    const int revision = driver.document().revision();
    driver.press(Qt::Key_Slash, Qt::ControlModifier);
    QCOMPARE(driver.document().revision(), revision + 2);  // one removal and one insertion
    QCOMPARE(driver.document().text(), "  // //> let n = 1\n\n  //   a;\n");
    driver.press(Qt::Key_Slash, Qt::ControlModifier);
    QCOMPARE(driver.document().text(), text);
  }

  void indentsAndFolds() {
    WindowDriver driver({folder_.put("c.cu", "")});
    for (const char* line : {"void f() {", "if (a) b;", "c;", "}"}) {
      driver.type(line);
      driver.press(Qt::Key_Return);
    }
    QCOMPARE(driver.document().text(), "void f() {\n  if (a) b;\n  c;\n}\n");
    driver.editor().recolor();
    driver.document().moveCaretTo({2});
    driver.press(Qt::Key_M, Qt::ControlModifier);
    QCOMPARE(driver.editor().contractedFolds(), QList{0});
    driver.press(Qt::Key_G, Qt::ControlModifier);
    driver.type("2:3");
    driver.press(Qt::Key_Return);
    QCOMPARE(driver.document().caret(), (ui::TextPosition{2, 3}));
    QVERIFY(driver.editor().contractedFolds().isEmpty());
  }

  void completesAndExplains() {
    WindowDriver driver(
        {folder_.put("d.cu", "// Halves it.\n__device__ int shrink(int value, int by);\n")});
    const ui::Assistant& assistant = driver.editor().assistant();
    driver.press(Qt::Key_End, Qt::ControlModifier);
    driver.type("a = __shfl_d");
    QVERIFY(driver.editor().isListActive());
    driver.press(Qt::Key_Tab);
    driver.type("(shri");
    QCOMPARE(assistant.completions(), QStringList{"shrink"});
    driver.type("nk(");
    QCOMPARE(assistant.callTip(), "__device__ int shrink(int value, int by)\nHalves it.");
    driver.press(Qt::Key_Escape);
    QCOMPARE(assistant.callTip(), "");
    QCOMPARE(driver.editor().text(2), "a = __shfl_down_sync(shrink())");
    VERIFY_CONTAINS(assistant.helpAt(driver.editor().byteAt({3, 8})), "lane delta above");
    driver.type(")); // thre");
    QVERIFY(!driver.editor().isListActive());
    driver.press(Qt::Key_Return);
    driver.type("//> b");
    QCOMPARE(assistant.completions(), QStringList{"buffer"});
    driver.type("uffer ");
    VERIFY_CONTAINS(assistant.callTip(), "buffer TYPE NAME");
    driver.type("int x[1] = ra");
    QCOMPARE(assistant.completions(), QStringList{"randint"});
  }

  void typesThroughListsAndTipsPastTheScreensEdge() {
    WindowDriver driver({folder_.put("typed.cu", "")});
    const QString line =
        QString("x[threadIdx.x] = fmaxf(x[n], __shfl_down_sync(1, a)); ").repeated(3);
    for (const QChar key : line) {
      driver.type(key);
      QTest::qWait(5);
    }
    QCOMPARE(driver.document().text(), line);
  }

  void fixesPastedCharactersInOneStep() {
    WindowDriver driver({folder_.put("e.cu", "/*😀*/__global__\u00A0void k() { printf(“é”); }")});
    driver.press(Qt::Key_Period, Qt::ControlModifier);
    QCOMPARE(driver.document().text(), "/*😀*/__global__ void k() { printf(\"é\"); }");
    driver.press(Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(!driver.document().isModified());
  }

  void runsCommandsFromThePalette() {
    WindowDriver driver;
    const int size = ui::preferences().fontSize;
    const auto shown = [&] { return driver.editor().lexer()->font(0).pointSize(); };
    for (int step = 0; step < 3; ++step) {
      driver.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
      driver.type("zoom in");
      driver.press(Qt::Key_Return);
    }
    QVERIFY(driver.editor().hasFocus() && shown() == size + 3);
    QCOMPARE(QSettings().value("editor/fontSize").toInt(), size + 3);
    driver.press(Qt::Key_0, Qt::ControlModifier);
    QCOMPARE(shown(), size);
  }
};

KERNELPAD_SUITE(EditingCommandsTest)

}  // namespace kernelpad::test

#include "editing_commands_test.moc"
