#include "tests/support/suite.h"

#include <QMap>

namespace kernelpad::test {
namespace {

QMap<QString, SuiteFactory>& suites() {
  static QMap<QString, SuiteFactory> registered;
  return registered;
}

}  // namespace

bool registerSuite(const char* name, SuiteFactory factory) {
  suites().insert(name, factory);
  return true;
}

int runSuites(QStringList arguments) {
  QStringList chosen = suites().keys();
  if (arguments.size() > 1 && !arguments[1].startsWith('-')) {
    if (!chosen.contains(arguments[1])) {
      qCritical("The suites are: %s", qPrintable(chosen.join(", ")));
      return 2;
    }
    chosen = {arguments.takeAt(1)};
  }
  // Or each test of an error would wait a second for nvcc to agree. Tests of that route undo it.
  qputenv("KERNELPAD_COMPILER", "nvrtc");
  int failures = 0;
  for (const QString& name : chosen) failures += QTest::qExec(suites()[name]().get(), arguments);
  return failures == 0 ? 0 : 1;
}

}  // namespace kernelpad::test
