#pragma once

#include "core/engine/runtime/program_log.h"
#include "core/engine/runtime/program_process.h"

namespace kernelpad::runtime {

/// What a ProgramDevice is made of. All of it outlives the device.
struct ProgramSurroundings {
  const ProgramRun& run;
  ProgramLog& log;
  const QDeadlineTimer& deadline;
  /// To be called a few times a second during long work.
  std::function<void()> onProgress;
};

/// The worker's part in a program's use of CUDA: it simulates that, or it watches it on a GPU.
/// started() and serve() throw EndOfProgram if the program is to go no further.
class ProgramDevice {
 public:
  ProgramDevice() = default;
  Q_DISABLE_COPY_MOVE(ProgramDevice)
  virtual ~ProgramDevice() = default;

  /// Adds what the program's process needs in order to reach it.
  virtual Result<void> prepare(ProcessOrder& order) = 0;
  virtual void started() {}
  /// Readable when there is something to serve, or negative.
  virtual int descriptor() const = 0;
  virtual void serve() = 0;
  /// Before each update is sent. `last` is set once the program has gone.
  virtual void completeUpdate(bool /*last*/) {}

  /// When the time is up: whether the simulator is to blame, which is then reported.
  virtual bool blameLaunches() { return false; }
  /// Whether it was reported where the program crashed, or ran out of time.
  virtual bool explainedEnding() const = 0;
  /// When the program has ended by itself.
  virtual void reportAtExit(int exitCode) = 0;
};

}  // namespace kernelpad::runtime
