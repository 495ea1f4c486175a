#include "core/base/output_file.h"

#include "core/base/protected_files.h"
#include "tests/support/lab.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// The one way that a file is written, and the files that it may not replace.
class OutputFileTest : public QObject {
  Q_OBJECT

 private slots:
  void replacesAFileWholeOrNotAtAll_data() {
    QTest::addColumn<qint64>("size");
    // Around the sizes of a page and of the usual buffers.
    for (const qint64 size : {2, 1025, 4096, 16'383, 16'385, 70'000, 900'000})
      QTest::addRow("%lld", size) << size;
  }

  void replacesAFileWholeOrNotAtAll() {
    QFETCH(qint64, size);
    const Folder folder;
    const QString old = folder.put("old", "kept");
    const QByteArray bytes(size, 'x');
    for (const qint64 limit : limitsBelow(size)) {
      for (const QString& path : {old, folder.filePath("new")}) {
        const Result<void> written = underSizeLimit(limit, [&] { return writeFile(path, bytes); });
        QVERIFY(!written);
        QCOMPARE(written.error().message, "Cannot write " + path + ": " + kTooLarge + '.');
      }
      QCOMPARE(folder.get("old"), "kept");
      QCOMPARE(namesIn(folder.path()), QStringList{"old"});
    }
    QVERIFY(underSizeLimit(size, [&] { return writeFile(old, bytes); }));
    QCOMPARE(folder.get("old"), bytes);
  }

  void neverCommitsAfterAFailedPiece() {
    const Folder folder;
    Result<OutputFile> file = OutputFile::create(folder.put("a", "kept"));
    QVERIFY(file->write("one"));
    QVERIFY(!underSizeLimit(4, [&] { return file->write("two"); }));
    QVERIFY(!file->write("three") && !file->commit());
    QCOMPARE(folder.get("a"), "kept");
  }

  void keepsLinksAndPermissions() {
    const Folder folder;
    const auto privately = QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner;
    QVERIFY(QFile::setPermissions(folder.put("real/a", "old"), privately));
    const auto before = QFile::permissions(folder.filePath("real/a"));
    QVERIFY(QFile::link("real/a", folder.filePath("link")));
    QVERIFY(QFile::link("real/b", folder.filePath("dangling")));
    for (const char* name : {"link", "dangling"}) {
      QVERIFY(writeFile(folder.filePath(name), name));
      QVERIFY(QFileInfo(folder.filePath(name)).isSymLink());
    }
    QCOMPARE(folder.get("real/a") + folder.get("real/b"), "linkdangling");
    QCOMPARE(QFile::permissions(folder.filePath("real/a")), before);
  }

  void writesAnyNameThatTheSystemAllows() {
    const Folder folder;
    for (const QString& name : {QString(255, 'n'), QString("\"a\" %1 é\n")}) {
      QVERIFY(writeFile(folder.filePath(name), "new"));
      QCOMPARE(folder.get(name), "new");
    }
    VERIFY_CONTAINS(writeFile(folder.path(), "x").error().message, "Is a directory");
    VERIFY_CONTAINS(writeFile(folder.filePath("no/a"), "x").error().message, "No such file");
  }

  void writesIntoAPipeAndNeverWaitsLongForIt() {
    const Folder folder;
    Pipe pipe(folder.filePath("pipe"));
    VERIFY_CONTAINS(writeFile(pipe.path(), "x").error().message, "no program is reading");
    VERIFY_CONTAINS(readFile(pipe.path(), 100).error().message, "a pipe or a device");
    pipe.listen();
    QVERIFY(writeFile(pipe.path(), "through"));
    QCOMPARE(pipe.take(), "through");
    VERIFY_CONTAINS(writeFile(pipe.path(), QByteArray(4 << 20, 'x')).error().message, "stalled");
    QVERIFY(pipe.isStillAPipe());
  }

  void leavesAPipeThatAppearedMeanwhile() {
    const Folder folder;
    Result<OutputFile> file = OutputFile::create(folder.put("a", "old"));
    const Pipe pipe(folder.filePath("a"));
    QVERIFY(file->write("new") && !file->commit());
    QVERIFY(pipe.isStillAPipe());
  }

  void knowsAProtectedFileByAnyName() {
    const Folder folder;
    const QString source = folder.put("in/a.cu", "");
    QVERIFY(QFile::link(source, folder.filePath("soft")));
    QVERIFY(QFile::link("in", folder.filePath("other")));
    QCOMPARE(link(qPrintable(source), qPrintable(folder.filePath("hard"))), 0);
    ProtectedFiles files;
    files.add(source, "the source file");
    for (const char* name : {"in/a.cu", "in/../in/a.cu", "soft", "hard", "other/a.cu"})
      VERIFY_CONTAINS(files.addOutput(folder.filePath(name)).error().message, "the source file");
    QVERIFY(files.addOutput(folder.filePath("in/new")));
    VERIFY_CONTAINS(files.addOutput(folder.filePath("other/new")).error().message,
                    "another output");
  }
};

KERNELPAD_SUITE(OutputFileTest)

}  // namespace kernelpad::test

#include "output_file_test.moc"
