#pragma once

#include <QProcess>

#include "tests/support/lab.h"

namespace kernelpad::test {

/// A real process that has loaded the stand-in driver, and so passes for one that uses a GPU. It
/// ends by itself after ten minutes, should the test fail to end it.
class GpuUser : public QProcess {
 public:
  /// `script` is for bash, and must start no other process. `arguments` only show in its command.
  explicit GpuUser(const QString& script = "read -t 600", const QStringList& arguments = {},
                   const QStringList& variables = {});
  ~GpuUser() override;

  /// Its line for the stand-in NVML.
  QByteArray on(int gpu, int mebibytes, int percent) const;
};

/// The stand-in NVML, with processes and words that can be changed while it runs.
class ScriptedGpus {
 public:
  explicit ScriptedGpus(const QString& scenario = {}) : libraries_(scenario) { list({}); }

  void list(const QByteArray& lines) const;
  void play(const QByteArray& words) const;

 private:
  Folder folder_;
  StandIns libraries_;
  ScopedVariable processes_{"FAKE_PROCESSES", folder_.filePath("processes")};
  ScopedVariable words_{"FAKE_NVML_WORDS", folder_.filePath("words")};
};

}  // namespace kernelpad::test
