#include <QClipboard>
#include <QSignalSpy>

#include <cmath>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/editor/diagnostic_marks.h"

namespace kernelpad::ui {

class EditorTest : public QObject {
  Q_OBJECT

  static QString underlinedText(CodeEditor& editor) {
    const int indicator = DiagnosticMarks::indicatorOf(Diagnostic::Severity::Error);
    const QByteArray text = editor.text().toUtf8();
    QByteArray underlined;
    for (long byte = 0; byte < text.size(); ++byte) {
      if (editor.SendScintilla(QsciScintilla::SCI_INDICATORVALUEAT, indicator, byte) != 0)
        underlined += text.at(byte);
    }
    return underlined;
  }

  /// As WCAG 2 defines it.
  static double contrast(const QColor& a, const QColor& b) {
    const auto linear = [](double c) {
      return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4);
    };
    const auto light = [&](const QColor& c) {
      return 0.2126 * linear(c.redF()) + 0.7152 * linear(c.greenF()) + 0.0722 * linear(c.blueF()) +
             0.05;
    };
    return std::max(light(a) / light(b), light(b) / light(a));
  }

 private slots:
  void convertsAndClampsPositions() {
    const CodeEditor editor("a\n\té漢😀x\n");
    QCOMPARE(editor.byteAt({2, 5}), 12);
    QCOMPARE(editor.positionAt(12), (TextPosition{2, 5}));
    QCOMPARE(editor.byteAt({2, 99}), 13);
    QCOMPARE(editor.byteAt({-1, -1}), 0);
    QCOMPARE(editor.byteAt({99, 1}), 14);
  }

  void underlinesTheRightCharactersAndFollowsEdits() {
    CodeEditor editor("a\n\té漢😀 oops;\n  whole line\nend");
    editor.setDiagnostics({{.message = "m", .line = 2, .column = 6, .length = 4},
                           {.line = 3},
                           {.line = 4, .column = 4}});
    QCOMPARE(underlinedText(editor), "oopswhole lined");
    editor.insertAt("new\n", 0, 0);
    QCOMPARE(editor.marks().messagesOn(3), QStringList{"m"});
    editor.setDiagnostics({});
    QCOMPARE(underlinedText(editor), "");
  }

  void keepsTheSteppedLineInSightAsItShrinks() {
    CodeEditor editor(QString("line\n").repeated(200));
    editor.resize(400, 600);
    editor.show();
    QVERIFY(QTest::qWaitForWindowExposed(&editor));
    editor.markStep(20);
    QCOMPARE(editor.linesShown().first, 0);
    editor.resize(400, 200);
    QTRY_VERIFY(editor.linesShown().first > 0);
    QVERIFY(editor.linesShown().first < 20 && editor.linesShown().second >= 20);
  }

  void highlightsCudaEvenUnderAnUnknownMacro() {
    CodeEditor editor("#ifdef __CUDA_ARCH__\n__shared__ threadIdx name\n#endif");
    editor.recolor();
    const auto inkAt = [&](int column) {
      const long style =
          editor.SendScintilla(QsciScintilla::SCI_GETSTYLEAT, editor.byteAt({2, column}));
      const long bgr = editor.SendScintilla(QsciScintilla::SCI_STYLEGETFORE, style);
      return QColor(qBlue(static_cast<QRgb>(bgr)), qGreen(static_cast<QRgb>(bgr)),
                    qRed(static_cast<QRgb>(bgr)));
    };
    QCOMPARE(inkAt(1), colour(Colour::Keyword));
    QCOMPARE(inkAt(12), colour(Colour::Builtin));
    QCOMPARE(inkAt(22), colour(Colour::Text));
  }

  void pastesPlainLineEndsAndRefusesEndlessLines() {
    CodeEditor editor("");
    QApplication::clipboard()->setText("a\r\nb\rc");
    editor.paste();
    QCOMPARE(editor.text(), "a\nb\nc");
    const QSignalSpy refused(&editor, &CodeEditor::pasteRefused);
    QApplication::clipboard()->setText(QString(kMaxLineCharacters + 1, 'x'));
    editor.selectAll();
    editor.paste();
    QCOMPARE(refused.size(), 1);
    QCOMPARE(editor.text(), "a\nb\nc");
  }

  void everyTextColourIsLegibleInBothThemes() {
    for (const Theme::Choice choice : {Theme::Choice::Dark, Theme::Choice::Light}) {
      Theme::instance().choose(choice);
      QVERIFY(contrast(colour(Colour::OnAccent), colour(Colour::Accent)) >= 4.5);
      for (int ink = static_cast<int>(Colour::Text); ink <= static_cast<int>(Colour::Directive);
           ++ink) {
        if (static_cast<Colour>(ink) == Colour::OnAccent) continue;
        for (const Colour ground : {Colour::Window, Colour::Surface, Colour::Hover,
                                    Colour::Selection, Colour::CurrentLine}) {
          const QColor text = colour(static_cast<Colour>(ink));
          QVERIFY2(contrast(text, colour(ground)) >= 4.5,
                   qPrintable(text.name() + " on " + colour(ground).name()));
        }
      }
    }
  }
};

KERNELPAD_SUITE(EditorTest)

}  // namespace kernelpad::ui

#include "editor_test.moc"
