#pragma once

#include "ui/editor/breakpoint_bar.h"
#include "ui/editor/document_tabs.h"

namespace kernelpad::ui {

class Debugger;

/// The editors' part in debugging: breakpoints in the margin, and values under the pointer.
class EditorDebugging : public QObject, private WindowPart {
 public:
  /// It becomes a child of the tabs. Its bar is for the caller to place.
  EditorDebugging(Context& context, DocumentTabs& tabs);

  QWidget* bar() const { return bar_; }

 private:
  void addCommands();
  void attach(DocumentEditor& editor);

  DocumentTabs& tabs_;
  Breakpoints& breakpoints_ = context_.get<Breakpoints>();
  Debugger& debugger_;
  BreakpointBar* bar_ = new BreakpointBar(breakpoints_);
};

}  // namespace kernelpad::ui
