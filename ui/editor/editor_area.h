#pragma once

#include "ui/editor/document_tabs.h"
#include "ui/editor/find_bar.h"

namespace kernelpad::ui {

/// The tabs, the bars under them, and the commands that edit and fold the text.
class EditorArea : public QWidget {
 public:
  explicit EditorArea(Context& context);

  DocumentTabs& tabs() const { return *tabs_; }

 private:
  void addCommands(Context& context);
  void addLineCosts(Context& context);
  QWidget* makeConflictBar();
  void showConflict();

  Documents& documents_;
  DocumentTabs* tabs_;
  FindBar* find_;
  PlainLabel* conflict_;
  QWidget* conflictBar_;
};

}  // namespace kernelpad::ui
