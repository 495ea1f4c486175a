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
    QCOMPARE(
        parseSanitizerLog(resource("data/sanitizer.log").replace("bugs.cu", "/tmp/cl/303/251s.cu"),
                          "/tmp/clés.cu", {})
            .first()
            .line,
        9);
    QVERIFY(!parseSanitizerLog(resource("data/sanitizer.log"), "gs.cu", {}).first().line);
  }

  void findsTheHeaderOfAFinding() {
    const test::Folder folder;
    const QString header = folder.put("a in b/bugs.cu", "");
    folder.put("cuda/include/cuda_runtime.h", "");
    const QList<Fault> faults =
        parseSanitizerLog(QString(R"(========= Invalid __global__ atomic of size 4 bytes
=========     at atomicAdd(int *, int)+0x50 in %2:107
=========     by thread (1,0,0) in block (0,0,0)
=========         Device Frame: bump(int *)+0x50 in %1:3
=========         Device Frame: k(int *)+0x20 in /home/bugs.cu:9
========= Error: Race reported between Write access at put(int *)+0xc0 in %1:5
=========     and Read access at k(int *)+0xd0 in /home/bugs.cu:13 [256 hazards]
)")
                              .arg(header, folder.put("cuda/include/atomics.hpp", "")),
                          "/home/bugs.cu", {});
    QCOMPARE(faults.size(), 2);
    QVERIFY((faults[0].inHeader == PlaceInHeader{header, 3} && faults[0].line == 9));
    QVERIFY((faults[1].inHeader == PlaceInHeader{header, 5} && !faults[1].line));
    VERIFY_CONTAINS(faults[1].message, "and a read on line 13 of bugs.cu.");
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
