#pragma once

#include "ui/editor/document_tabs.h"
#include "ui/editor/find_bar.h"
#include "ui/kit/window_part.h"

namespace kernelpad::ui {

/// The tabs, the bars under them, and the commands that edit and fold the text.
class EditorArea : public QWidget, private WindowPart {
 public:
  explicit EditorArea(Context& context);

  DocumentTabs& tabs() const { return *tabs_; }

 private:
  void addCommands();
  void addLineCosts();
  QWidget* makeConflictBar();
  void showConflict();

  Documents& documents_ = context_.get<Documents>();
  DocumentTabs* tabs_ = new DocumentTabs(context_);
  FindBar* find_ = new FindBar;
  PlainLabel* conflict_ = new PlainLabel({}, Colour::Warning);
  QWidget* conflictBar_ = makeConflictBar();
};

}  // namespace kernelpad::ui
