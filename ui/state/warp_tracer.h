#pragma once

#include "core/ipc/compile_client.h"
#include "core/jobs/device_client.h"
#include "ui/kit/context.h"

namespace kernelpad::ui {

class ShownResult;

/// The current document's result as the simulator has it. A result from a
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
  /// The same, if there never will be one.
  QString refusal() const;
  void want();
 signals:
  /// run() or state() has changed.
  void runChanged();

 private:
  void followResult();
  const RunResult* finishedResult() const;

  const ShownResult& shown_;
  /// The id of the document's run that all here is about, or 0.
  quint64 source_ = 0;
  bool wanted_ = false;
  std::optional<RunResult> run_;
  QString failure_;
  CompileClient compiler_;
  DeviceClient simulator_;
};

}  // namespace kernelpad::ui
