#include "core/storage/recording.h"

#include <QBuffer>

#include "core/base/csv.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// Readings written to CSV and read back.
class RecordingTest : public QObject {
  Q_OBJECT

  Folder folder_;

  /// A file of format 1, which every release must go on reading.
  const QByteArray stored_ =
      "format,time,interval_ms,gpu,uuid,name,power_w,fan_percent,xids,run,missing\n"
      "1,2026-12-25T10:00:00.000Z,1000,0,GPU-1,Card,70.5,,,,fan_percent=unsupported\n"
      "1,2026-12-25T10:00:01.000Z,1000,0,GPU-1,Card,71.25,,79,a.cu,fan_percent=unsupported\n";

  Result<History> read(const QByteArray& bytes) const {
    return readRecording(folder_.put("a.csv", bytes));
  }

 private slots:
  void givesBackWhatWasWritten() {
    GpuSample gpu{3, "GPU-3", "=cmd(), \"x\"", true};
    gpu.set(Metric::MemoryTotal, 150'754'820'096.0);
    gpu.set(Metric::Utilisation, Absence::UnderMig);
    gpu.xids = {13, 31};
    const QString path = folder_.filePath("written.csv");
    QVERIFY(RecordingWriter::create(path).value()->add(
        {1'800'000'000'123, 500, {gpu, {.uuid = "GPU-0"}}}));
    VERIFY_CONTAINS(folder_.get("written.csv"), "\"'=cmd()");
    const History history = readRecording(path).value();
    QCOMPARE(history.span().end, 1'800'000'000'123);
    QCOMPARE(history.gpus().size(), 2);
    const GpuSample& again = history.gpus()[0].latest();
    QVERIFY(again.name == gpu.name && again.index == 3 && again.sharesHostMemory);
    QCOMPARE(again.readings, gpu.readings);
    QCOMPARE(again.xids, gpu.xids);
  }

  void tellsMachinesApart() {
    // Containers on one host see the same UUID, and a GPU that never answered has only its index.
    const QList<GpuSample> gpus{
        {.uuid = "GPU-0"}, {.uuid = "GPU-0", .machine = "=lab, 7"}, {.machine = "lab8"}};
    const QString path = folder_.filePath("machines.csv");
    const auto writer = RecordingWriter::create(path).value();
    QVERIFY(writer->add({1000, 1000, gpus}));
    QVERIFY(writer->add({2000, 1000, {gpus[1]}}));
    VERIFY_CONTAINS(folder_.get("machines.csv"), ",\"'=lab, 7\"\n");
    const History history = readRecording(path).value();
    QCOMPARE(history.gpus().size(), 3);
    for (qsizetype at = 0; at < gpus.size(); ++at) {
      const GpuSample& latest = history.gpus()[at].latest();
      QCOMPARE(latest.machine, gpus[at].machine);
      QCOMPARE(latest.reading(Metric::Power).absence == Absence::Failed, at != 1);
    }
    QCOMPARE(read(stored_).value().gpus()[0].latest().machine, "");
  }

  void outlivesAClockThatIsSetBack() {
    const QString path = folder_.filePath("back.csv");
    const auto writer = RecordingWriter::create(path).value();
    for (const qint64 time : {5000, 1000, 9000})
      QVERIFY(writer->add({time, 1000, {{.uuid = "GPU-0"}}}));
    QCOMPARE(readRecording(path).value().span().length(), 4000);
  }

  void readsFilesAsSpreadsheetsSaveThem_data() {
    QTest::addColumn<QByteArray>("bytes");
    QTest::newRow("as written") << stored_;
    QTest::newRow("marked, with CRLF")
        << "\xEF\xBB\xBF" + QByteArray(stored_).replace("\n", "\r\n");
    QTest::newRow("decimal commas")
        << QByteArray(stored_).replace(',', ';').replace("71.25", "71,25");
    QTest::newRow("tabs") << QByteArray(stored_).replace(',', '\t');
    QTest::newRow("CR alone") << QByteArray(stored_).replace('\n', '\r');
    QTest::newRow("under a title") << "Monday's run;;\n\n" + stored_;
    QTest::newRow("Excel's separator line") << "sep=|\r\n" + QByteArray(stored_).replace(',', '|');
    QTest::newRow("quoted decimal commas") << QByteArray(stored_).replace("71.25", "\"71,25\"");
    QTest::newRow("pandas, with its index and times") << QByteArray(',' + stored_.chopped(1))
                                                             .replace("\n1,", "\n0,1,")
                                                             .replace("25T", "25 ")
                                                             .replace(".000Z", ".000000+00:00")
                                                             .replace(",,79,", ",NaN,79.0,");
    QTest::newRow("empty rows") << stored_ + ",,,,\n\n";
    QTest::newRow("cut short") << stored_ + "1,2026-12-25T10:00:02.000Z,1000,0,GPU-1,Card,7";
  }

  void readsFilesAsSpreadsheetsSaveThem() {
    QFETCH(QByteArray, bytes);
    const History history = read(bytes).value();
    QCOMPARE(history.span().length(), 1000);
    QCOMPARE(history.gpus()[0].latest().reading(Metric::Power).value, 71.25);
    QCOMPARE(history.gpus()[0].latest().reading(Metric::Fan).absence, Absence::Unsupported);
    QCOMPARE(history.gpus()[0].events().size(), 2U);
  }

  void readsRealRecordingsThatWereSavedAgain() {
    for (const QString name : {"cr", "decimal_comma", "sep_line"}) {
      const History history = readRecording(":/data/recording_" + name + ".csv").value();
      QCOMPARE(history.span().length(), 2069);
      const GpuSample& last = history.gpus()[0].latest();
      QCOMPARE(last.reading(Metric::Power).value, 126.14);
      QCOMPARE(last.reading(Metric::PcieToHost).value, 9'757'890.43);
      QCOMPARE(last.reading(Metric::MemoryTotal).value, 150'754'820'096.0);
    }
    const History history = readRecording(":/data/recording_pandas_xid.csv").value();
    QCOMPARE(history.span().length(), 5069);
    QCOMPARE(history.gpus()[0].recentXid(), 31);
  }

  void takesNaNForAnEmptyLabel() {
    QByteArrayList lines = resource("data/recording_pandas_xid.csv").trimmed().split('\n');
    for (QByteArray& line : lines) line += line.startsWith("format") ? ",machine" : ",NaN";
    const QTemporaryDir folder;
    QVERIFY(writeFile(folder.filePath("a.csv"), lines.join('\n') + '\n'));
    QCOMPARE(readRecording(folder.filePath("a.csv")).value().gpus()[0].latest().machine, QString());
  }

  void readsANumberOneWayOrNotAtAll() {
    for (const QChar separator : {u',', u';', u'\t'}) {
      for (const char* cell :
           {"1234567.5", "1234567,5", "1,234,567.5", "1.234.567,50", "1 234 567,5",
            "1\u00A0234\u00A0567,5", "1'234'567.5", "1,2345675E+06"})
        QCOMPARE(csv::number(cell, separator), 1'234'567.5);
      QCOMPARE(csv::number("1.234.567", separator), 1'234'567);
      QCOMPARE(csv::number("0,125", separator), 0.125);
      for (const char* cell : {"1,2,3", "1.234.5", "12,34.5", "1 2", ""})
        QCOMPARE(csv::number(cell, separator), std::nullopt);
    }
    QVERIFY(csv::number("1.980", ',') == 1.98 && csv::number("1,980", ';') == 1.98);
    QVERIFY(!csv::number("1,980", ',') && !csv::number("1.980", ';'));
  }

  void anyLineEndsGiveTheSameLines() {
    const auto survives = [](const QByteArray& text) {
      return std::ranges::all_of(QByteArrayList{"\n", "\r", "\r\n"}, [&](const QByteArray& end) {
        QByteArray ended = QByteArray(text).replace('\n', end);
        QBuffer file(&ended);
        file.open(QIODevice::ReadOnly);
        QString again;
        for (csv::LineReader lines(file); !lines.atEnd();) again += lines.next() + '\n';
        return again == text;
      });
    };
    QCOMPARE(checkOnJoinedTexts({"a", "\n"},
                                [&](const QByteArray& bytes) {
                                  return survives(bytes.toPercentEncoding("\n") + ".\n");
                                }),
             "");
    // With one start or the other, a CR LF lies across the end of what is read at once.
    for (const char* start : {"", "a"}) QVERIFY(survives(start + QByteArray(40'000, '\n')));
  }

  void namesWhatIsWrong() {
    const auto why = [&](const char* from, const char* to) {
      return read(QByteArray(stored_).replace(from, to)).error().message;
    };
    VERIFY_CONTAINS(why("70.5", "hot"), "line 2: power_w is \"hot\"");
    VERIFY_CONTAINS(why("2026-12-25T10:00:01.000Z", "25/12/2026"), "line 3: time is");
    VERIFY_CONTAINS(why("T10:00:01", "T09:00:01"), "sort the lines");
    VERIFY_CONTAINS(why("\n1,", "\n2,"), "a format that this release reads");
    VERIFY_CONTAINS(why("\n1,", "\nMean,"), "\"Mean\", so it is no line of readings");
    VERIFY_CONTAINS(why("70.5", "\"1,200\""), "\"1,200\", which may have three decimals or none");
    VERIFY_CONTAINS(why(",79,", ",7.9,"), "line 3: xids is");
    VERIFY_CONTAINS(why("interval_ms", "x"), "not a recording");
  }

  void anyTextIsReadOrRefused() {
    const QString path = folder_.filePath("any.csv");
    QCOMPARE(
        checkOnJoinedTexts(stored_.split(',') + QByteArrayList{stored_.mid(stored_.indexOf('\n')),
                                                               ",", ",", "\"", "\n", "-1", "1e99"},
                           [&](const QByteArray& text) {
                             QFile file(path);
                             if (!file.open(QIODevice::WriteOnly) ||
                                 file.write(stored_ + text) < 0 || !file.flush())
                               return false;
                             const Result<History> history = readRecording(path);
                             return history ? history->span().length() >= 1000
                                            : history.error().message.contains(", line ");
                           }),
        "");
  }

  void anyCellsSurviveTheirLine() {
    QCOMPARE(checkOnJoinedTexts({",", "\"", ";", "'", "=", "a", "|"},
                                [](const QByteArray& text) {
                                  const QStringList cells =
                                      QString(text).remove('\n').remove('\r').split('|');
                                  return csv::split(csv::line(cells).chopped(1)) == cells &&
                                         csv::unguarded(csv::guarded(cells[0])) == cells[0];
                                }),
             "");
  }
};

KERNELPAD_SUITE(RecordingTest)

}  // namespace kernelpad::test

#include "recording_test.moc"
