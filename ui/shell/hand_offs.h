#pragma once

#include "core/jobs/tool_job.h"
#include "ui/kit/window_part.h"
#include "ui/state/current_compile.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {

/// The commands that take an experiment elsewhere: to NVIDIA's tools, to nvcc, and into reports.
class HandOffs : public QObject, private WindowPart {
 public:
  /// `parent` owns it, and has its dialogs.
  HandOffs(Context& context, QWidget* parent);

  void sanitize();
  void profileTo(const QString& path);
  void exportProgramTo(const QString& path);
  /// `format` is json, csv or html.
  Result<void> exportResultTo(const QString& path, const QString& format) const;

 private:
  /// Empty if the user cancels, or names a file that is in use.
  QString choosePath(const QString& title, const QString& ending) const;
  void conclude(const Result<void>& outcome, const QString& path);

  CurrentCompile& compile_ = context_.get<CurrentCompile>();
  ShownResult& shown_ = context_.get<ShownResult>();
  DeviceLease& lease_ = context_.get<DeviceLease>();
  QWidget* window_;
  ToolJob tools_{lease_};
  CompileClient compiler_;
};

}  // namespace kernelpad::ui
