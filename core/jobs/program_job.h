#pragma once

#include "core/ipc/compile_client.h"

namespace kernelpad {

struct ProgramOrder {
  /// Its device is the one that the program runs on.
  BuildRequest build;
  ProgramSettings settings;
  /// Nothing is built: the arguments are a command, to be watched on a GPU. The build then has at
  /// most one file, with the source of the kernel to capture.
  bool isCommand = false;
  /// As in a ProgramRun.
  bool seesAllGpus = false;
  /// It is stopped once it is probably too large, if an edit is offered.
  bool stopsForEdit = false;
};

/// Builds whole programs in a worker, on this machine. Only the newest request is answered.
class ProgramBuilds {
 public:
  void build(BuildRequest request, const std::function<void(const ProgramBuild&)>& done);
  void stop() { worker_.stop(); }

 private:
  WorkerProcess worker_{{"compile"}};
};

/// Builds a whole program and runs it, or runs a command. Starting one is the user's asking for its
/// host code to run.
class ProgramJob {
 public:
  /// The update is what has just been added to the execution, and is empty where only the stage
  /// has changed.
  using Listener = std::function<void(const Execution&, const ProgramUpdate&)>;

  /// Ends any earlier run, whose listener hears no more.
  void start(const ProgramOrder& order, Listener listener);
  /// It may be called before the program runs. No bytes end the input.
  void sendInput(const QByteArray& bytes);
  void stop();

  const Execution& execution() const { return execution_; }
  const ProgramOrder& order() const { return order_; }

 private:
  void prepareCommand();
  void run(const ProgramBuild& built);
  void finish(const Outcome<requests::Nothing>& outcome);
  void enter(Execution::Stage stage);
  std::chrono::milliseconds patience() const;

  ProgramOrder order_;
  Listener listener_;
  Execution execution_{Execution::Stage::Stopped};
  QByteArrayList earlyInput_;
  ProgramBuilds builds_;
  CompileClient compiler_;
  WorkerProcess device_{{"device"}};
};

/// Makes the edit in the request's files, or in a copy of the header that it is for.
Result<void> applyEdit(const FileEdit& edit, BuildRequest& request);

/// Writes a captured launch into `folder`, which is made if need be, and gives the path of the
/// kernel file. It replaces no file.
Result<QString> saveExperiment(const Execution& execution, const BuildRequest& program,
                               const QString& folder);

}  // namespace kernelpad
