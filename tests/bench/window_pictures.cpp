// window_pictures FOLDER FILE [SECONDS] runs the file in the window, measures the GPU if there is
// one, monitors it for that long, and saves each page in each theme as FOLDER/PAGE-light.png and
// PAGE-dark.png. The pictures in docs/ are made this way.

#include <QLineEdit>
#include <QTest>

#include "tests/ui/window_driver.h"

namespace kernelpad::test {
namespace {

void takePictures(const QString& folder, const QString& file, int seconds) {
  const ScopedVariable pictures("KERNELPAD_PICTURES", folder);
  WindowDriver driver({file});

  driver.runAndWait();
  // The result says how near the limit it is once the card has been measured.
  WindowDriver::waitFor([&] { return !driver.state<DeviceLease>().ceilings().measuring(); });
  driver.showPane("Occupancy");
  QTest::qWait(500);
  driver.takePicture("playground");
  driver.command("showDevices").trigger();
  driver.named<QLineEdit>("Search the properties").setText("memory");
  if (driver.command("measure").isEnabled()) {
    driver.command("measure").trigger();
    WindowDriver::waitFor([&] { return driver.command("measure").isEnabled(); });
  }
  driver.takePicture("devices");
  driver.command("showArchitectures").trigger();
  driver.takePicture("architectures");
  driver.showPane("Occupancy calculator");
  driver.takePicture("calculator");
  for (int half = 0; half < 2; ++half) {
    if (half == 1) driver.runAndWait();
    driver.command("showMonitor").trigger();
    QTest::qWait(seconds * 500);
  }
  driver.takePicture("monitor");
}

}  // namespace
}  // namespace kernelpad::test

int main(int argc, char** argv) {
  const kernelpad::test::TestApplication application(argc, argv);
  const QStringList arguments = QApplication::arguments();
  if (arguments.size() < 3) return 2;
  kernelpad::test::takePictures(arguments[1], arguments[2], arguments.value(3).toInt());
  return 0;
}
