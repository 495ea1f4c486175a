#include "core/data/exif.h"

#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

class ExifTest : public QObject {
  Q_OBJECT

  /// A phone held upright: the tag is 6, and follows another.
  const QByteArray bigEndian_ = QByteArray::fromHex(
      "4d4d002a00000008 0002 010000030000000100090000 011200030000000100060000");
  const QByteArray littleEndian_ = QByteArray::fromHex(
      "49492a0008000000 0200 000103000100000009000000 120103000100000006000000");
  const ImageOrientation turned_{.transposed = true, .rowsReversed = true};

  static QByteArray jpegWith(const QByteArray& exif) {
    return QByteArray::fromHex("ffd8 ffe000040000 ffe10005584d50 ff ffe100") +
           static_cast<char>(exif.size() + 8) + QByteArray("Exif\0\0", 6) + exif;
  }

 private slots:
  void readsEitherByteOrderBehindOtherSegments() {
    QCOMPARE(exifOrientationOf(jpegWith(bigEndian_)), turned_);
    QCOMPARE(exifOrientationOf(jpegWith(littleEndian_)), turned_);
    QCOMPARE(exifOrientationOf(jpegWith(QByteArray(bigEndian_).replace('\6', '\11'))),
             ImageOrientation());
  }

  void aFileThatIsCutShortIsUprightOrRight() {
    const QByteArray whole = jpegWith(bigEndian_);
    for (qsizetype size = 0; size < whole.size(); ++size)
      QCOMPARE(exifOrientationOf(whole.left(size)),
               size < whole.size() - 2 ? ImageOrientation() : turned_);
  }

  void whatFollowsTheDataChangesNothing() {
    const QByteArray png = "\x89PNG\r\n\x1a\n";
    QCOMPARE(checkOnJoinedTexts(
                 {"\xff", "\xff\xe1", QByteArray(2, '\0'), "eXIf", "MM", "\x08", bigEndian_},
                 [&](const QByteArray& bytes) {
                   // Any answer will do for these, if it reads nothing outside them.
                   exifOrientationOf(jpegWith(bytes.left(200)));
                   exifOrientationOf(QByteArray(png + bytes));
                   return exifOrientationOf(QByteArray(jpegWith(bigEndian_) + bytes)) == turned_;
                 }),
             "");
  }
};

KERNELPAD_SUITE(ExifTest)

}  // namespace kernelpad::test

#include "exif_test.moc"
