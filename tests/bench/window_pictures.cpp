// window_pictures FOLDER FILE [SECONDS] runs the file in the window, measures the GPU if there is
// one, monitors it for that long, and saves each page in each theme as FOLDER/PAGE-light.png and
// PAGE-dark.png. The pictures in docs/ are made this way.

#include <QLineEdit>
#include <QTest>

#include "tests/ui/window_driver.h"

namespace kernelpad::test {
namespace {

void save(WindowDriver& driver, const QString& stem) {
  for (const auto& [choice, suffix] : {std::pair{ui::Theme::Choice::Light, "-light.png"},
                                       {ui::Theme::Choice::Dark, "-dark.png"}}) {
    ui::Theme::instance().choose(choice);
    QTest::qWait(200);
    if (!driver.window.grab().save(stem + suffix)) qFatal("%s cannot be written", qPrintable(stem));
  }
}

void takePictures(const QString& folder, const QString& file, int seconds) {
  WindowDriver driver({file});
  const ui::Actions& commands = driver.window.commands();
  driver.runAndWait();
  driver.showPane("Occupancy");
  QTest::qWait(500);
  save(driver, folder + "/playground");
  commands.showDevices->trigger();
  driver.named<QLineEdit>("Search the properties").setText("memory");
  if (commands.measure->isEnabled()) {
    commands.measure->trigger();
    WindowDriver::waitFor([&] { return commands.measure->isEnabled(); });
  }
  save(driver, folder + "/devices");
  commands.showArchitectures->trigger();
  save(driver, folder + "/architectures");
  driver.showPane("Occupancy calculator");
  save(driver, folder + "/calculator");
  for (int half = 0; half < 2; ++half) {
    if (half == 1) driver.runAndWait();
    commands.showMonitor->trigger();
    QTest::qWait(seconds * 500);
  }
  save(driver, folder + "/monitor");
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
