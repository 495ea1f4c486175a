#pragma once

#include "ui/editor/code_editor.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

class LanguageService;

/// Shows a document, with its problems and the line that a warp is at, and edits it.
class DocumentEditor : public CodeEditor {
 public:
  /// The document must outlive it.
  explicit DocumentEditor(Document& document);
  /// A second view of what `first` shows, with a caret of its own. That goes on speaking to the
  /// document for both.
  DocumentEditor(const DocumentEditor& first, LanguageService& language);

  Document& shown() const { return document_; }
  /// It must outlive this.
  void assistWith(LanguageService& language);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void takeText();
  void dimHostCode();
  void markProblems();

  Document& document_;
  bool isFirst_ = true;
  /// A change is passing between the two, and must not come back.
  bool copying_ = false;
};

}  // namespace kernelpad::ui
