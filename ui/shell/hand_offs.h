#pragma once

#include "core/jobs/tool_client.h"
#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

/// The commands that take an experiment elsewhere: to NVIDIA's tools, to nvcc, and into reports.
class HandOffs : public QObject {
 public:
  /// `parent` owns it, and has its dialogs.
  HandOffs(Session& session, const Actions& actions, QWidget* parent);

  /// The variant that the result pane shows, or null.
  void present(const VariantResult* variant);

  void sanitize();
  void profileTo(const QString& path);
  void exportProgramTo(const QString& path);
  /// `format` is json, csv or html.
  Result<void> exportResultTo(const QString& path, const QString& format) const;

 private:
  /// Empty if the user cancels, or names a file that is in use.
  QString choosePath(const QString& title, const QString& ending) const;
  void conclude(const Result<void>& outcome, const QString& path);

  Session& session_;
  const Actions& actions_;
  QWidget* window_;
  QString variant_;
  ToolClient tools_;
  CompileClient compiler_;
};

}  // namespace kernelpad::ui
