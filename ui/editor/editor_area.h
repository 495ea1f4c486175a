#pragma once

#include "ui/editor/document_tabs.h"
#include "ui/editor/find_bar.h"
#include "ui/shell/actions.h"

namespace kernelpad::ui {

/// The tabs, the bars under them, and what the file and edit commands do.
class EditorArea : public QWidget {
 public:
  explicit EditorArea(const Actions& actions);

  DocumentTabs& tabs() const { return *tabs_; }

 private:
  void connectFileActions(const Actions& actions);
  void connectEditActions(const Actions& actions);
  void listRecentFiles(QMenu& menu);
  QWidget* makeConflictBar();
  void showConflict();

  DocumentTabs* tabs_;
  FindBar* find_;
  PlainLabel* conflict_;
  QWidget* conflictBar_;
};

}  // namespace kernelpad::ui
