#include <QRandomGenerator>
#include <QSignalSpy>
#include <QTest>

#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"

namespace kernelpad::test {

/// A document by itself, and beside its editor.
class DocumentTest : public QObject {
  Q_OBJECT

  Folder folder_;

 private slots:
  void isEditedAndSavedWithNoEditor() {
    ui::Document document("a.cu", {"é😀 one\ntwo"});
    const QSignalSpy edits(&document, &ui::Document::edited);
    document.apply({{1, 4, 3, "1"}, {2, 99, 0, "!"}});
    QCOMPARE(document.text(), "é😀 1\ntwo!");
    QVERIFY(edits.size() == 1 && document.hasUnsavedText());
    QCOMPARE(document.positionAt(7), (ui::TextPosition{1, 4}));
    QVERIFY(document.saveAs(folder_.filePath("a.cu")) && !document.hasUnsavedText());
    folder_.put("a.cu", "theirs");
    document.checkDisk();
    QCOMPARE(document.text(), "theirs");
  }

  void neverDiffersFromItsEditor() {
    const QStringList pieces{"a", "\n", "é", "è", "😀", "😁", "漢", "\uFEFF", "\t"};
    QRandomGenerator random(1);
    const auto anyText = [&] {
      QString text;
      for (int left = random.bounded(6); left > 0; --left)
        text += pieces[random.bounded(pieces.size())];
      return text;
    };
    ui::Document document("a.cu", {"start"});
    ui::DocumentEditor editor(document);
    for (int round = 0; round < 2000; ++round) {
      const QByteArray before = document.utf8();
      const int kind = random.bounded(4);
      if (kind == 0) document.setText(anyText());
      if (kind == 1)
        document.apply({{random.bounded(4), random.bounded(5), random.bounded(3), anyText()}});
      if (kind == 2) editor.apply({{random.bounded(4), random.bounded(5), 0, anyText()}});
      if (kind == 3) document.moveCaretTo({random.bounded(4), random.bounded(5)});
      QCOMPARE(editor.utf8(), document.utf8());
      if (document.utf8() == before) continue;
      editor.undo();
      QCOMPARE(document.utf8(), before);
      editor.redo();
    }
  }

  void theCaretFollowsAnEdit() {
    ui::Document document("a.cu", {"x = threadIndex;\ny"});
    ui::DocumentEditor editor(document);
    document.moveCaretTo({1, 16});
    document.apply({{1, 5, 11, "threadIdx"}});
    QCOMPARE(document.caret(), (ui::TextPosition{1, 14}));
    document.moveCaretTo({2, 2});
    document.apply({{1, 1, 0, "// new\n"}});
    QCOMPARE(editor.caret(), (ui::TextPosition{3, 2}));
  }
};

KERNELPAD_SUITE(DocumentTest)

}  // namespace kernelpad::test

#include "document_test.moc"
