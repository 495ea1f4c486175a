#pragma once

#include <QProcessEnvironment>

#include "core/base/descriptor.h"
#include "core/base/problem.h"

namespace kernelpad::runtime {

struct ProcessOrder {
  QString path;
  /// The first is its name.
  QStringList arguments;
  QString folder;
  QProcessEnvironment environment;
  /// Each is a descriptor of this process's, and the number that it has in the program.
  QList<std::pair<int, int>> descriptors;
};

/// A program's process, under a keeper. The keeper ends it, and all that it has started, when it
/// ends by itself, when this object goes, and when this process is killed.
class ProgramProcess {
 public:
  struct Ending {
    int exitCode = 0;
    /// 0 unless one ended it.
    int signal = 0;
  };

  ProgramProcess() = default;
  Q_DISABLE_COPY_MOVE(ProgramProcess)
  ~ProgramProcess();

  Result<void> start(const ProcessOrder& order);
  /// To the program itself, if it still runs.
  void sendSignal(int number) const;
  /// Becomes readable once the program and its children have all gone.
  int endingDescriptor() const { return keeperSocket_.number(); }
  /// Waits for that.
  Ending takeEnding() const;

  /// This process's ends of the program's standard streams. None of them blocks.
  Descriptor input;
  Descriptor output;
  Descriptor errorOutput;

 private:
  Descriptor keeperSocket_;
  pid_t keeper_ = 0;
};

}  // namespace kernelpad::runtime
