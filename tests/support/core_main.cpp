#include <QCoreApplication>
#include <QTemporaryDir>

#include "tests/support/suite.h"

int main(int argc, char** argv) {
  const QCoreApplication application(argc, argv);
  const QTemporaryDir data;
  qputenv("XDG_DATA_HOME", data.path().toUtf8());
  return kernelpad::test::runSuites(QCoreApplication::arguments());
}
