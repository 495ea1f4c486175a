#pragma once

#include <QTabWidget>

#include "ui/editor/document_editor.h"
#include "ui/kit/output_chooser.h"
#include "ui/kit/window_part.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {

/// An editor for each open document, and the commands of the File menu. It asks before any text
/// could be lost.
class DocumentTabs : public QTabWidget, public FileUser, private WindowPart {
 public:
  explicit DocumentTabs(Context& context);

  /// Null only before the first document is opened.
  DocumentEditor* editor() const { return static_cast<DocumentEditor*>(currentWidget()); }
  /// Null for a document that is not open.
  DocumentEditor* editorOf(const Document& document) const;
  /// The document that Save and Save As are for, if that can be another than the current one.
  std::function<Document&()> edited = [this]() -> Document& { return documents_.current(); };
  /// Asked first by Close. True if it has closed a view that was in use in place of the tab.
  std::function<bool()> closesAnotherView = [] { return false; };
  /// Says why, if the file cannot be read.
  void open(const QString& path);

  /// Each is false if the user cancelled or the file could not be written.
  bool saveAs(Document& document);
  bool closeDocument(Document& document);
  /// After true, the window must close.
  bool confirmClosingAll();

  /// Every tab's file, headers and data.
  void protectFiles(ProtectedFiles& files) const override;

 private:
  void addCommands();
  void listRecentFiles(QMenu& menu);
  void addEditor(Document* document);
  bool save(Document& document);
  void saveAll();
  bool write(Document& document, const QString& path);
  bool confirmClosing(Document& document);
  QString startFolder() const;

  Documents& documents_ = context_.get<Documents>();
};

}  // namespace kernelpad::ui
