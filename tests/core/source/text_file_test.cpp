#include "core/source/text_file.h"

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class TextFileTest : public QObject {
  Q_OBJECT

 private slots:
  void readsAndKeepsEachForm_data() {
    QTest::addColumn<QByteArray>("bytes");
    QTest::newRow("plain") << QByteArray("\xC3\xA9\nb\n");
    QTest::newRow("byte-order mark") << QByteArray("\xEF\xBB\xBF\xC3\xA9\nb\n");
    QTest::newRow("CRLF") << QByteArray("\xC3\xA9\r\nb\r\n");
    QTest::newRow("lone CR") << QByteArray("\xC3\xA9\rb\r");
    QTest::newRow("UTF-16 LE") << QByteArray::fromHex("fffe e900 0d00 0a00 6200 0d00 0a00");
    QTest::newRow("UTF-16 BE") << QByteArray::fromHex("feff 00e9 000a 0062 000a");
  }

  void readsAndKeepsEachForm() {
    QFETCH(QByteArray, bytes);
    const test::Folder folder;
    const Result<TextFile> file = readTextFile(folder.put("in.cu", bytes));
    QCOMPARE(file->text, "é\nb\n");
    QVERIFY(!file->form.damaged);
    QVERIFY(writeTextFile(folder.filePath("out.cu"), *file));
    QCOMPARE(folder.get("out.cu"), bytes);
  }

  void notesBytesThatAreNotUtf8() {
    const test::Folder folder;
    QVERIFY(readTextFile(folder.put("a.cu", "// caf\xE9\n"))->form.damaged);
    QVERIFY(readTextFile(folder.put("b.cu", "// caf\xE9"))->form.damaged);
  }

  void refusesWhatIsPastALimit() {
    const test::Folder folder;
    const auto refusal = [&](const QByteArray& bytes) {
      return readTextFile(folder.put("a.cu", bytes)).error().message;
    };
    VERIFY_CONTAINS(refusal(QByteArray(kMaxSourceBytes + 1, '\n')), "4.00 MiB");
    VERIFY_CONTAINS(refusal("\n" + QByteArray(kMaxLineCharacters + 1, 'x')), "line 2");
    VERIFY_CONTAINS(refusal(QByteArray("a\0b", 3)), "NUL");
    VERIFY_CONTAINS(readTextFile(folder.path()).error().message, "Cannot read");
  }
};

KERNELPAD_SUITE(TextFileTest)

}  // namespace kernelpad

#include "text_file_test.moc"
