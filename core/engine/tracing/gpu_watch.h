#pragma once

#include <list>

#include "core/engine/tracing/call_checks.h"
#include "core/engine/tracing/gpu_capture.h"

namespace kernelpad::tracing {

/// Has the tracer loaded into a program on a GPU, and listens to each of its processes.
class GpuWatch : public runtime::ProgramDevice {
 public:
  explicit GpuWatch(runtime::ProgramSurroundings around) : around_(std::move(around)) {}

  Result<void> prepare(runtime::ProcessOrder& order) override;
  int descriptor() const override { return ready_.number(); }
  void serve() override;
  void completeUpdate(bool last) override;
  bool explainedEnding() const override { return checks_.explainedEnding(); }
  void reportAtExit(int exitCode) override;

 private:
  struct Process {
    RecordStream stream;
    /// They count from 0 as they connect.
    int number;
    /// It has begun timing, and has not said that it has sent all.
    bool owesRecords = false;
  };

  /// Each gives the name by which the program reaches it.
  Result<QString> listen();
  Result<QString> offerLibrary();
  void admit();
  void drain(Process& process);
  void take(const TracerRecord& record, Process& process);
  void noteTrouble(const QString& clause);
  void noteEnd(const records::Ended& end);
  /// The sentence says which of the GPU's work is missing.
  void noteGap(const QString& sentence);
  /// Otherwise it is a command, and only what the GPU does is watched.
  bool isBuilt() const { return !around_.run.executable.path.isEmpty(); }

  runtime::ProgramSurroundings around_;
  Descriptor library_;
  Descriptor listener_;
  /// An epoll of the listener and the processes.
  Descriptor ready_;
  std::list<Process> processes_;
  int admitted_ = 0;
  bool hasGap_ = false;
  GpuTimeline timeline_;
  CallChecks checks_{around_.run, around_.log, timeline_};
  GpuCapture capture_{around_};
  QDeadlineTimer nextTimeline_;
};

}  // namespace kernelpad::tracing
