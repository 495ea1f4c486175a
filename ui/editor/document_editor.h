#pragma once

#include "ui/editor/code_editor.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

/// Shows a document, with its problems and the line that a warp is at, and edits it.
class DocumentEditor : public CodeEditor {
 public:
  /// The document must outlive it.
  explicit DocumentEditor(Document& document);

  Document& shown() const { return document_; }

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void takeText();
  void takeCompilation();
  void dimHostCode();
  void markProblems();

  Document& document_;
  /// A change is passing between the two, and must not come back.
  bool copying_ = false;
};

}  // namespace kernelpad::ui
