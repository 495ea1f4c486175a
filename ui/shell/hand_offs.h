#pragma once

#include "core/jobs/tool_job.h"
#include "ui/kit/commands.h"
#include "ui/kit/workbench.h"

namespace kernelpad::ui {

class CurrentCompile;
class ShownResult;

/// The commands that take an experiment elsewhere: to NVIDIA's tools, to nvcc, and into reports.
class HandOffs : public QObject {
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

  Workbench& workbench_;
  CurrentCompile& compile_;
  ShownResult& shown_;
  DeviceLease& lease_;
  QWidget* window_;
  ToolJob tools_;
  CompileClient compiler_;
};

}  // namespace kernelpad::ui
