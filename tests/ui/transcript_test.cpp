#include "ui/state/transcript.h"

#include "core/model/execution.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

class TranscriptTest : public QObject {
  Q_OBJECT

  using Voice = ui::Transcript::Voice;

  static QByteArray shownInPiecesOf(qsizetype size, const QByteArray& bytes) {
    ui::Transcript transcript;
    for (qsizetype at = 0; at < bytes.size(); at += size)
      transcript.add(Voice::Output, bytes.mid(at, size));
    transcript.finish();
    return transcript.text();
  }

 private slots:
  void showsEveryByteAsText() {
    QCOMPARE(shownInPiecesOf(1, QByteArray("é😀\0\x1b[1m\xff\r\n50%\r99%\t\xc3", 23)),
             QByteArray("é😀␀␛[1m�\n50%\n99%\t�"));
  }

  void doesNotDependOnWhereUpdatesEnd() {
    QCOMPARE(checkOnJoinedTexts({"é", "€", "😀", "\xef\xbb\xbf", "\r", "\n", "\xf0\x9f", "\x80"},
                                [](const QByteArray& bytes) {
                                  const QByteArray whole = shownInPiecesOf(1 << 20, bytes);
                                  return whole.isValidUtf8() &&
                                         whole == shownInPiecesOf(1, bytes) &&
                                         whole == shownInPiecesOf(3, bytes);
                                }),
             QString());
  }

  void givesErrorOutputItsOwnLines() {
    ui::Transcript transcript;
    transcript.add(Voice::Output, "a\xc3");
    transcript.add(Voice::Errors, "b");
    transcript.add(Voice::Output, "\xa9?");
    transcript.add(Voice::Input, "c\n");
    QCOMPARE(transcript.text(), QByteArray("a\nb\né?c\n"));
    QCOMPARE(transcript.voices(), QByteArray("\0\0\1\1\0\0\0\2\2", 9));
  }

  void breaksEndlessLinesAndKeepsToTheLimit() {
    const QByteArray shown =
        shownInPiecesOf(100'000, QByteArray(Execution::kMostOutputBytes + 200'000, 'x'));
    QCOMPARE(shown.count('x'), Execution::kMostOutputBytes);
    QCOMPARE(shown.indexOf('\n'), ui::Transcript::kMostLineCharacters);
  }
};

KERNELPAD_SUITE(TranscriptTest)

}  // namespace kernelpad::test

#include "transcript_test.moc"
