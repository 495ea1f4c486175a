// window_pictures FOLDER FILE... runs each file in the window, and saves a picture of it in each
// theme as FOLDER/NAME-light.png and NAME-dark.png. The pictures in docs/ are made this way.

#include <QTest>

#include "tests/ui/window_driver.h"

int main(int argc, char** argv) {
  using namespace kernelpad;
  const test::TestApplication application(argc, argv);
  const QStringList arguments = QApplication::arguments();
  for (const QString& path : arguments.mid(2)) {
    test::WindowDriver driver({path});
    driver.runAndWait();
    for (const auto& [choice, suffix] : {std::pair{ui::Theme::Choice::Light, "-light.png"},
                                         {ui::Theme::Choice::Dark, "-dark.png"}}) {
      ui::Theme::instance().choose(choice);
      QTest::qWait(100);
      if (!driver.window.grab().save(arguments[1] + '/' + QFileInfo(path).baseName() + suffix))
        return 1;
    }
  }
  return arguments.size() > 2 ? 0 : 2;
}
