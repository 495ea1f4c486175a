#pragma once

#include "ui/editor/document_tabs.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {

/// A second editor beside the tabs, for another place in the file or for another open file. The
/// tabs alone decide what is compiled and run. It is hidden until it is opened.
class SplitView : public QWidget, private WindowPart {
 public:
  SplitView(Context& context, DocumentTabs& tabs);

  /// Null while it is closed.
  DocumentEditor* editor() const { return editor_; }
  /// Gives it the focus too.
  void open(Document& document);
  void dismiss();

  /// Told of each new editor.
  std::function<void(DocumentEditor&)> onOpened;

 private:
  void listFiles();

  DocumentTabs& tabs_;
  Documents& documents_ = context_.get<Documents>();
  QComboBox* files_ = nullptr;
  QAction* toggle_;
  /// A child of this.
  DocumentEditor* editor_ = nullptr;
};

}  // namespace kernelpad::ui
