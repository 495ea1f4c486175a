#include "core/analysis/sanitizer_log.h"

#include <QTest>

#include "core/base/files.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class SanitizerLogTest : public QObject {
  Q_OBJECT

 private slots:
  void readsTheLogsOfARealRun() {
    const QList<Fault> faults = parseSanitizerLog(resource("data/sanitizer.log"), "/home/bugs.cu",
                                                  {{"y", {100}, {}, 1, 4, 0x7fa9f8c00000}});
    QCOMPARE(faults.size(), 3);
    QVERIFY(faults[0].kind == Fault::Kind::OutOfBounds && faults[0].line == 9);
    VERIFY_CONTAINS(faults[0].message,
                    "by thread (100,0,0) in block (0,0,0): out of bounds. That is at y[100]");
    QVERIFY(faults[1].kind == Fault::Kind::Race && faults[1].line == 12 &&
            faults[1].otherLine == 13);
    QCOMPARE(faults[2].line, 17);
    QCOMPARE(parseSanitizerLog(resource("data/sanitizer.log").replace("bugs.cu", "251s.cu"),
                               "/tmp/clés.cu", {})
                 .first()
                 .line,
             9);
    QVERIFY(!parseSanitizerLog(resource("data/sanitizer.log"), "gs.cu", {}).first().line);
  }

  void survivesAnyLog() {
    QCOMPARE(test::checkOnJoinedTexts(
                 {"\n========= ", "    at k in a.cu:", "7", "Invalid __global__ write",
                  "Race reported between ", "Address 0x", "ffffffffffffffff", " is out of bounds"},
                 [](const QByteArray& log) {
                   return std::ranges::none_of(
                       parseSanitizerLog(log, "a.cu", {{"x", {4}, {}, 1, 4, 256}}),
                       &QString::isEmpty, &Fault::message);
                 }),
             QString());
  }
};

KERNELPAD_SUITE(SanitizerLogTest)

}  // namespace kernelpad

#include "sanitizer_log_test.moc"
