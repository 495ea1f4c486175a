#include "tests/support/gpu_users.h"

#include <QCoreApplication>

#include "core/base/files.h"

namespace kernelpad::test {

GpuUser::GpuUser(const QString& script, const QStringList& arguments,
                 const QStringList& variables) {
  // A sanitizer's build of the stand-in is loaded into a program that has none.
  setEnvironment(QStringList{"LD_PRELOAD=" + QCoreApplication::applicationDirPath() +
                                 "/../fakes/driver/libcuda.so.1",
                             "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"} +
                 variables);
  // A test that runs in the background would hand its deafness to Ctrl+C on.
  setChildProcessModifier([] { std::signal(SIGINT, SIG_DFL); });
  start("/bin/bash", QStringList{"--norc", "-c", "echo; " + script} + arguments);
  if (!waitForReadyRead()) qFatal("bash did not start.");
}

GpuUser::~GpuUser() {
  kill();
  waitForFinished();
}

QByteArray GpuUser::on(int gpu, int mebibytes, int percent) const {
  return QString("%1 %2 %3 %4\n").arg(gpu).arg(processId()).arg(mebibytes).arg(percent).toUtf8();
}

// Each is replaced whole, since a worker may be reading it.
void ScriptedGpus::list(const QByteArray& lines) const {
  if (!writeFile(folder_.filePath("processes"), lines)) qFatal("The processes were not written.");
}

void ScriptedGpus::play(const QByteArray& words) const {
  if (!writeFile(folder_.filePath("words"), words)) qFatal("The words were not written.");
}

}  // namespace kernelpad::test
