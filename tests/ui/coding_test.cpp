#include <QLineEdit>
#include <QStatusBar>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/assistant.h"
#include "ui/editor/language_service.h"
#include "ui/state/breakpoints.h"

namespace kernelpad::test {

/// Writing code in the window, with the real clangd and clang-format, and without clangd.
class CodingTest : public QObject {
  Q_OBJECT

  static void typeLines(WindowDriver& driver, const QString& text) {
    for (const QChar key : text) {
      if (key == '\n') {
        driver.press(Qt::Key_Return);
      } else {
        driver.type(key);
      }
    }
  }

  static void putCaretOn(WindowDriver& driver, const QString& text) {
    driver.editor().moveCaretTo(
        driver.editor().positionAt(driver.editor().utf8().indexOf(text.toUtf8())));
  }

  static bool says(WindowDriver& driver, const QString& words) {
    return WindowDriver::waitFor(
        [&] { return driver.window.statusBar()->currentMessage().contains(words); });
  }

 private slots:
  void codeTypedInFullComesOutAsTyped() {
    WindowDriver driver;
    driver.command("newFile").trigger();
    typeLines(driver, "void k(int a[2]) {\nif (f(\")\")) {\na[0] = 1;  // :-(\n}\n}");
    QCOMPARE(driver.document().text(),
             "void k(int a[2]) {\n  if (f(\")\")) {\n    a[0] = 1;  // :-(\n  }\n}");
    for (const char* line :
         {"f(')', '(', 1.5f, \"(\\\")\");", "f(/* ) */ a[0x1f]);", "#define F(x) (x)[1]",
          "//> buffer int x[4] = load(\"a (1).npy\")", "k<<<(n + 1) / 2, 4>>>({1, {2}});"}) {
      driver.command("newFile").trigger();
      typeLines(driver, line);
      QCOMPARE(driver.document().text(), line);
    }
    driver.command("newFile").trigger();
    typeLines(driver, "void k() {\nif (a) { b;\nc;\n}\nd;");
    QCOMPARE(driver.document().text(), "void k() {\n  if (a) { b;\n    c;\n  }\n  d;\n}");
    driver.command("newFile").trigger();
    typeLines(driver, "void k() {\nf(a[");
    QCOMPARE(driver.document().text(), "void k() {\n  f(a[])\n}");
    driver.press(Qt::Key_Backspace);
    QCOMPARE(driver.document().text(), "void k() {\n  f(a)\n}");
    driver.document().setText("f)");
    putCaretOn(driver, ")");
    driver.type("(");
    QCOMPARE(driver.document().text(), "f()");
  }

  void aNoticeThatDoesNotFitIsShownWhole() {
    WindowDriver driver;
    const QString notice = QString("<b>word</b> ").repeated(40) + "last.";
    driver.state<ui::Workbench>().notify(notice);
    QVERIFY(says(driver, notice));
    QCOMPARE(driver.label("Whole notice"), notice);
    driver.window.resize(1000, 600);
    const auto& whole = driver.named<QLabel>("Whole notice");
    QTRY_COMPARE(whole.geometry().bottomRight(), driver.window.rect().bottomRight());
    QCOMPARE(whole.height(), whole.heightForWidth(whole.width()));
    driver.takePicture("long-notice");
    driver.state<ui::Workbench>().notify("Short.");
    QVERIFY(says(driver, "Short."));
    QCOMPARE(driver.label("Whole notice"), "");
  }

  void withoutClangdBuiltInMembersCompleteAndRenameSaysWhatItTakes() {
    WindowDriver driver;
    driver.command("newFile").trigger();
    driver.type("__global__ void k() { int i = blockIdx.");
    QVERIFY(driver.editor().isListActive());
    QCOMPARE(driver.editor().assistant().completions().join(' '), "x y z");
    driver.press(Qt::Key_Down);
    driver.press(Qt::Key_Return);
    VERIFY_CONTAINS(driver.document().text(), "blockIdx.y}");
    putCaretOn(driver, "i =");
    driver.press(Qt::Key_U, Qt::ControlModifier);
    QVERIFY(says(driver, "apt-get install clangd-19"));
  }

  void clangdCompletesExplainsFindsAndRenames() {
    const ScopedVariable real("KERNELPAD_CLANGD", "");
    const Folder folder;
    folder.put(
        "h.cuh",
        "struct Body { float mass, speed; };\n__device__ float pull(Body b) { return b.mass; }\n"
        "__device__ float pull(Body a, Body b) { return pull(a) * pull(b); }\n");
    WindowDriver driver(
        {folder.put("a.cu",
                    "#include \"h.cuh\"\n//> buffer Body all[1]\n//> launch k<<<1, 1>>>(all)\n"
                    "__global__ void k(Body* all) {\n  auto own = *all;\n  \n}\n")});
    ui::Document& kernel = driver.document();
    ui::Assistant& assistant = driver.editor().assistant();
    kernel.moveCaretTo({6, 3});
    driver.type("all->");
    QVERIFY(WindowDriver::waitFor([&] { return driver.editor().isListActive(); }));
    QVERIFY(assistant.completions().contains("speed"));
    driver.type("sp");
    driver.press(Qt::Key_Return);
    driver.type(" = pull(");
    QVERIFY(WindowDriver::waitFor([&] { return assistant.callTip().count("pull(") == 2; }));
    driver.type("own);");
    VERIFY_CONTAINS(kernel.text(), "\n  all->speed = pull(own);\n");
    QString help;
    assistant.askForHelpAt(kernel.utf8().indexOf("own)"),
                           [&](const QString& text) { help = text; });
    QTRY_VERIFY_WITH_TIMEOUT(help.contains("Type: Body"), 60'000);

    putCaretOn(driver, "pull(");
    driver.press(Qt::Key_U, Qt::ControlModifier);
    QVERIFY(WindowDriver::waitFor(
        [&] { return driver.label("Name bar") == "pull is used in 4 places"; }));
    driver.takePicture("references");
    driver.press(Qt::Key_Escape);
    driver.press(Qt::Key_F2);
    QVERIFY(WindowDriver::waitFor([&] { return driver.document().title() == "h.cuh"; }));
    QCOMPARE(driver.document().caret(), (ui::TextPosition{2, 18}));
    driver.press(Qt::Key_F2, Qt::ShiftModifier);
    QCOMPARE(&driver.document(), &kernel);

    putCaretOn(driver, "Body* all");
    driver.press(Qt::Key_R, Qt::ControlModifier | Qt::ShiftModifier);
    driver.type("Star");
    driver.press(Qt::Key_Return);
    QVERIFY(says(driver, "Renamed in 6 places, in 2 files."));
    QVERIFY(!kernel.text().contains("Body") && driver.runAndWait() && kernel.compilation()->ok());
    driver.press(Qt::Key_S, Qt::ControlModifier | Qt::AltModifier);
    QCOMPARE(folder.get("h.cuh").count("Star") + folder.get("a.cu").count("Star"), 6);

    const LanguageClient& client = driver.state<ui::LanguageService>().client();
    const qint64 killed = client.processId();
    killProcess(killed);
    QTRY_VERIFY(client.processId() != killed);
    putCaretOn(driver, "speed");
    assistant.complete();
    QVERIFY(WindowDriver::waitFor([&] { return assistant.completions().contains("mass"); }));
  }

  void formattingIsOneStepAndKeepsTheCaretAndBreakpoints() {
    const Folder folder;
    const QByteArray text = "//>buffer   int x[2]\n__global__ void k(int*x){x[0]=1;\nx[1]=2;\n}\n";
    WindowDriver driver({folder.put("a.cu", text)});
    driver.state<ui::Breakpoints>().toggle(driver.document(), 3);
    putCaretOn(driver, "2;");
    driver.press(Qt::Key_I, Qt::ControlModifier | Qt::ShiftModifier);
    QTRY_COMPARE_WITH_TIMEOUT(
        driver.document().text(),
        "//>buffer   int x[2]\n__global__ void k(int* x) {\n  x[0] = 1;\n  x[1] = 2;\n}\n", 60'000);
    QCOMPARE(driver.editor().caret(), (ui::TextPosition{4, 10}));
    QCOMPARE(driver.state<ui::Breakpoints>().of(driver.document()).keys(), QList{4});
    driver.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(driver.document().utf8(), text);
  }

  void aSecondViewEditsAHeaderOfWhatRuns() {
    const Folder folder;
    WindowDriver driver(
        {folder.put("h.cuh", "constexpr int kValue = 1;"),
         folder.put("a.cu",
                    "#include \"h.cuh\"\n//> buffer int x[1]\n//> launch k<<<1, 1>>>(x)\n"
                    "//> expect x = 12\n__global__ void k(int* x) { *x = kValue; }\n")});
    QVERIFY(driver.runAndWait() && !driver.document().run()->ok());
    driver.press(Qt::Key_Backslash, Qt::ControlModifier);
    driver.type("// a");
    driver.press(Qt::Key_Return);
    QVERIFY(driver.editor().text().startsWith("// a\n#include") && driver.document().isModified());
    QVERIFY(driver.runAndWait());
    driver.choose("File in the second view", "h.cuh");
    driver.press(Qt::Key_G, Qt::ControlModifier);
    driver.type("1:25");
    driver.press(Qt::Key_Return);
    QTRY_VERIFY(driver.visibleText().contains("Ln 1, Col 25"));
    driver.type("2");
    QVERIFY(driver.document().title() == "a.cu" && !driver.document().resultIsCurrent());
    QVERIFY(driver.runAndWait() && driver.document().run()->ok());
    driver.takePicture("split");
    driver.press(Qt::Key_S, Qt::ControlModifier);
    QCOMPARE(folder.get("h.cuh"), "constexpr int kValue = 12;");
    QVERIFY(driver.document().isModified());
    driver.press(Qt::Key_W, Qt::ControlModifier);
    QVERIFY(!driver.command("splitView").isChecked() && driver.window.tabs().count() == 2);
    driver.press(Qt::Key_Backslash, Qt::ControlModifier);
    driver.choose("File in the second view", "h.cuh");
    QVERIFY(driver.window.tabs().closeDocument(*driver.state<ui::Documents>().all().first()));
    QVERIFY(!driver.command("splitView").isChecked() && driver.editor().hasFocus());
  }

  void theOutlineFollowsTheTextAndLeadsToIt() {
    WindowDriver driver;
    driver.press(Qt::Key_O, Qt::ControlModifier | Qt::ShiftModifier);
    driver.document().setText("__global__ void a() {}\n\n__global__ void b(int n) {}");
    QTRY_COMPARE(driver.rows("Outline"), (QStringList{"1|kernel|a()", "3|kernel|b(int n)"}));
    driver.takePicture("outline");
    emit driver.table("Outline").rowChosen(1);
    QCOMPARE(driver.editor().caret(), (ui::TextPosition{3, 17}));
  }

  void tabGoesFromFindToReplaceAndCtrlTabWorksWhilePresenting() {
    WindowDriver driver({examplePath("vector_add.cu"), examplePath("transpose.cu")});
    driver.press(Qt::Key_H, Qt::ControlModifier);
    driver.press(Qt::Key_Tab);
    QVERIFY(driver.named<QLineEdit>("Replace with").hasFocus());
    driver.press(Qt::Key_Backtab, Qt::ShiftModifier);
    QVERIFY(driver.named<QLineEdit>("Find").hasFocus());
    driver.press(Qt::Key_Escape);
    driver.press(Qt::Key_F11);
    driver.press(Qt::Key_Tab, Qt::ControlModifier);
    QCOMPARE(driver.document().title(), "vector_add.cu");
    driver.press(Qt::Key_Backtab, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(driver.document().title(), "transpose.cu");
  }
};

KERNELPAD_SUITE(CodingTest)

}  // namespace kernelpad::test

#include "coding_test.moc"
