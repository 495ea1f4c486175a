#include <QApplication>
#include <QCommandLineParser>

#include "core/base/descriptor.h"
#include "core/base/version.h"
#include "ui/shell/main_window.h"

int main(int argc, char** argv) {
  kernelpad::ignoreWriteSignals();
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("kernelpad");
  QApplication::setApplicationName("kernelpad");
  QApplication::setApplicationVersion(kernelpad::kVersion);

  QCommandLineParser parser;
  parser.setApplicationDescription(
      "An editor whose CUDA kernels compile as you type, then run, checked and timed.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("FILE", "The .cu files to open.", "[FILE...]");
  parser.process(application);

  kernelpad::ui::MainWindow window;
  window.start(parser.positionalArguments());
  return QApplication::exec();
}
