#pragma once

#include <QHash>

#include "core/engine/runtime/failed_launches.h"
#include "core/engine/runtime/transfer_checks.h"
#include "core/engine/tracing/gpu_timeline.h"
#include "core/engine/tracing/suspect_launches.h"

namespace kernelpad::tracing {

/// Names the mistakes in the calls that a program has made on a GPU, and gives them to the
/// timeline.
class CallChecks {
 public:
  CallChecks(const ProgramRun& run, runtime::ProgramLog& log, GpuTimeline& timeline)
      : run_(run), log_(log), timeline_(timeline) {}

  /// A records::Called, from that stream.
  void take(const TracerRecord& record, const RecordStream& stream);
  /// The tracer reports no more launches.
  void stopWatching() { suspects_.afterWaitFor({}); }
  bool explainedEnding() const { return explainedEnding_; }
  /// Only if all the program's calls and work have been heard of.
  void reportAtExit(int exitCode);

 private:
  bool failed() const { return call_.error != 0; }
  /// Each returns whether any failure has been explained.
  bool dispatch(const RecordStream& stream);
  bool onAllocate(const wire::Allocate& request);
  bool onFree(const wire::Free& request);
  bool onCopy(const wire::Copy& request);
  bool onFill(const wire::Fill& request);
  bool onLaunch(const wire::Launch& request, const Signature& kernel);
  void onWait(const wire::Synchronise& request);

  void reportFailure();
  void addHostEvent(ProgramEvent event);
  void addCall(ProgramEvent event);

  const ProgramRun& run_;
  runtime::ProgramLog& log_;
  GpuTimeline& timeline_;
  GpuBuffers buffers_{log_, run_.executable};
  runtime::TransferChecks transfers_{log_, buffers_};
  runtime::FailedLaunches failedLaunches_{log_};
  SuspectLaunches suspects_{log_, buffers_};
  QHash<QString, qint64> launchCounts_;
  bool explainedEnding_ = false;

  // Those of the record at hand.
  records::Called call_{};
  Caller caller_;
  std::vector<records::Target> targets_;
  QString errorWords_;
};

}  // namespace kernelpad::tracing
