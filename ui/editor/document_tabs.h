#pragma once

#include <QTabWidget>

#include "ui/kit/output_chooser.h"
#include "ui/state/draft_keeper.h"

namespace kernelpad::ui {

/// The open documents, of which there is always one. It asks before any text could be lost.
class DocumentTabs : public QTabWidget, public FileUser {
  Q_OBJECT

 public:
  DocumentTabs();

  /// Null only before the first is opened.
  Document* current() const;

  void createNew();
  /// Opens a copy of a file of kernels/.
  void openExample(const QString& fileName);
  /// Opens text that has no file yet.
  Document* openCopy(const QString& fileName, const QString& text) { return add(fileName, {text}); }
  /// Shows the tab that has the file, or opens one. Null, after saying why, if it cannot be read.
  Document* open(const QString& path);
  void chooseAndOpen();
  /// Opens the unsaved tabs of any window that ended without closing them.
  void recoverDrafts();
  /// Opens the files that the last window had when it closed, as far as they can still be read.
  void reopenFiles();
  /// The newest first.
  static QStringList recentFiles();
  static void forgetRecentFiles();

  /// Each is false if the user cancelled or the file could not be written.
  bool save(Document& document);
  bool saveAs(Document& document);
  bool closeDocument(Document& document);
  /// After true, the window must close: the drafts are gone, and the open files are noted.
  bool confirmClosingAll();

  /// Every tab's file, headers and data.
  void protectFiles(ProtectedFiles& files) const override;

 signals:
  void currentDocumentChanged(kernelpad::ui::Document* document);
  /// No tab will have this key again.
  void historyAbandoned(const QString& key);
  /// A sentence for the status bar.
  void notice(const QString& text);

 private:
  Document* add(const QString& name, const TextFile& file, const QString& historyKey = {},
                const std::shared_ptr<Draft>& draft = {});
  /// For a document that is closed for good.
  void release(const Document& document);
  QList<Document*> documents() const;
  void updateTitle(Document& document);
  bool write(Document& document, const QString& path);
  bool confirmClosing(Document& document);
  QString startFolder() const;

  DraftKeeper drafts_;
};

}  // namespace kernelpad::ui
