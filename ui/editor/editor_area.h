#pragma once

#include "ui/editor/document_tabs.h"
#include "ui/editor/find_bar.h"
#include "ui/editor/split_view.h"
#include "ui/kit/window_part.h"

namespace kernelpad::ui {

/// The tabs, the second view beside them, the bars under them, and the commands that edit and fold
/// the text.
class EditorArea : public QWidget, private WindowPart {
 public:
  explicit EditorArea(Context& context);
  ~EditorArea() override;

  DocumentTabs& tabs() const { return *tabs_; }
  /// Of the two views, the one that had the focus last.
  DocumentEditor& activeEditor() const;

 private:
  void addCommands();
  void addLineCosts();
  void followFocus(const QWidget* focused);
  void reportCaret();
  QWidget* makeConflictBar();
  void showConflict();

  Documents& documents_ = context_.get<Documents>();
  DocumentTabs* tabs_ = new DocumentTabs(context_);
  SplitView* split_ = new SplitView(context_, *tabs_);
  bool splitIsActive_ = false;
  FindBar* find_ = new FindBar;
  PlainLabel* conflict_ = new PlainLabel({}, Colour::Warning);
  QWidget* conflictBar_ = makeConflictBar();
};

}  // namespace kernelpad::ui
