#pragma once

#include "core/ipc/compile_client.h"
#include "core/jobs/device_client.h"
#include "ui/kit/context.h"

namespace kernelpad::ui {

class ShownResult;

/// The current document's result as the simulator has it, and traces of its warps. A result from a
/// GPU is run again here, at the simulator's size.
class WarpTracer : public QObject {
  Q_OBJECT

 public:
  explicit WarpTracer(Context& context);

  /// Null while there is none. From a GPU there is one only after want().
  const RunResult* run() const;
  /// The shown variant in that run, or null.
  const VariantResult* variant() const;
  /// Why there is none, in a sentence; or empty, if nothing was tried.
  QString state() const;
  void want();
  /// Only the newest is answered, and none once the result is another.
  void trace(const TraceQuery& query, const std::function<void(const Result<WarpTrace>&)>& done);

  /// `done` hears who last wrote the element in the shown variant, or why nobody did.
  void findWriter(const BufferInfo& buffer, qint64 element,
                  const std::function<void(const QString&)>& done);

 signals:
  /// run() or state() has changed.
  void runChanged();
  /// The trace is at the write.
  void writerFound(const kernelpad::WarpTrace& trace, const QString& sentence);
  /// The search for a writer has taken the place of any trace that was asked for.
  void traceDropped();

 private:
  void followResult();
  const RunResult* finishedResult() const;

  const ShownResult& shown_;
  /// The id of the document's run that all here is about, or 0.
  quint64 source_ = 0;
  bool wanted_ = false;
  std::optional<RunResult> run_;
  QString failure_;
  /// It waits for the simulator's run.
  std::function<void()> postponed_;
  CompileClient compiler_;
  DeviceClient simulator_;
};

}  // namespace kernelpad::ui
