#include "core/run/sanitizer_log.h"

#include <QTest>

#include "core/base/files.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class SanitizerLogTest : public QObject {
  Q_OBJECT

 private slots:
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
