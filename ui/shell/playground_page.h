#pragma once

#include <QSplitter>

#include "ui/editor/editor_area.h"
#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

class AssemblyPane;
class BuffersPane;
class CountsPane;
class HandOffs;
class LaunchForm;
class OccupancyPane;
class OutputPane;
class Presentation;
class ProblemsPane;
class ResultPane;
class TargetsPane;
class WarpsPane;
class WarpTracer;

/// The editor with its panes, and what the run commands do.
class PlaygroundPage : public QWidget {
 public:
  PlaygroundPage(Session& session, const Actions& actions);

  DocumentTabs& tabs() const { return *tabs_; }

  QVariantList saveLayout() const;
  /// An empty layout is the default one.
  void restoreLayout(const QVariantList& layout);

  /// Leaves only the code, and one view beside it.
  void setPresenting(bool presenting);

 private:
  void connectTeaching();
  void showCosts(const VariantResult* variant);
  void placeAssembly(bool beside);
  void connectRunActions();
  void refresh();
  void followShowLines(const Document& document);
  void followCaret();
  void reveal(const QString& file, TextPosition position);
  void goToNextProblem();
  /// Tab indents in the editor, so it cannot lead out of it.
  void toggleFocus();

  Session& session_;
  const Actions& actions_;
  EditorArea* editors_;
  DocumentTabs* tabs_;
  ResultPane* result_;
  QTabWidget* panes_;
  ProblemsPane* problems_;
  OutputPane* output_;
  CountsPane* counts_;
  OccupancyPane* occupancy_;
  TargetsPane* targets_;
  LaunchForm* launch_;
  AssemblyPane* assembly_;
  BuffersPane* buffers_;
  HandOffs* handOffs_;
  WarpTracer* tracer_;
  WarpsPane* warps_;
  Presentation* presentation_ = nullptr;
  /// The layout to go back to. Empty unless presenting.
  QVariantList beforePresenting_;
  /// The buffers that the last run's `show` lines named.
  QStringList shown_;
  /// Holds the result, and under it the assembly while that is beside the code.
  QSplitter* beside_;
  QSplitter* across_;
  QSplitter* down_;
};

}  // namespace kernelpad::ui
