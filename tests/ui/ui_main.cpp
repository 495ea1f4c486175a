#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"

int main(int argc, char** argv) {
  const kernelpad::test::TestApplication application(argc, argv);
  return kernelpad::test::runSuites(QApplication::arguments());
}
