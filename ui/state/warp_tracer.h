#pragma once

#include "ui/state/session.h"

namespace kernelpad::ui {

/// The current document's result as the simulator has it, and traces of its warps. A result from a
/// GPU is run again here, at the simulator's size.
class WarpTracer : public QObject {
  Q_OBJECT

 public:
  explicit WarpTracer(const Session& session);

  /// Null while there is none. From a GPU there is one only after want().
  const RunResult* run() const;
  /// Why there is none, in a sentence.
  QString state() const;
  void want();
  /// Only the newest is answered, and none once the result is another.
  void trace(const TraceQuery& query, const std::function<void(const Result<WarpTrace>&)>& done);

 signals:
  /// run() or state() has.
  void changed();

 private:
  void followSession();
  const RunResult* finishedResult() const;

  const Session& session_;
  /// The id of the document's run that all here is about, or 0.
  quint64 source_ = 0;
  bool wanted_ = false;
  std::optional<RunResult> run_;
  QString failure_;
  CompileClient compiler_;
  DeviceClient simulator_;
};

}  // namespace kernelpad::ui
