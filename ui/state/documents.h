#pragma once

#include "ui/kit/workbench.h"
#include "ui/state/document.h"
#include "ui/state/draft_keeper.h"

namespace kernelpad::ui {

/// The open documents, and which is the current one. It asks the user nothing.
class Documents : public QObject {
  Q_OBJECT

 public:
  explicit Documents(Context& context);

  /// In the order of their tabs.
  const QList<Document*>& all() const { return all_; }
  /// An empty one that is not listed, until the first is opened.
  Document& current() const { return *current_; }
  void setCurrent(Document& document);
  void move(int from, int to) { all_.move(from, to); }

  /// Each of these makes it the current one.
  void createNew();
  /// Opens a copy of a file of kernels/.
  void openExample(const QString& fileName);
  /// Opens text that has no file yet.
  Document& openCopy(const QString& fileName, const QString& text) { return add(fileName, {text}); }
  /// Gives the document that has the file already, if there is one.
  Result<Document*> open(const QString& path);
  /// Likewise, but the current one stays. It also takes the name of one that has no file.
  Result<Document*> openBehind(const QString& path);
  /// The one that has the file, by whatever path; else null.
  Document* find(const QString& path) const;
  /// Opens the unsaved documents of any window that ended without closing them.
  void recoverDrafts();
  /// Opens the files that the last window had when it closed, as far as they can still be read.
  void reopenFiles();

  /// Moves the caret and the focus there. Another file than the current one is opened first.
  void reveal(const QString& file, TextPosition position);

  /// The caret of the editor's second view, while that is the one in use.
  const std::optional<TextPosition>& secondCaret() const { return secondCaret_; }
  void setSecondCaret(const std::optional<TextPosition>& position);
  /// Moves the caret and the focus, in the view that is in use.
  void goTo(TextPosition position);

  static Result<void> save(Document& document, const QString& path);
  /// Its unsaved text is lost. A new one takes the place of the last.
  void close(Document& document);
  /// For a window that is closing: the drafts go, and the open files are noted.
  void releaseAll();

  /// The newest first.
  static QStringList recentFiles();
  static void forgetRecentFiles();

 signals:
  void opened(kernelpad::ui::Document* document);
  void closed(kernelpad::ui::Document* document);
  /// No document will have this key again.
  void historyAbandoned(const QString& key);
  void renamed(const QString& formerHistoryKey, const QString& name);
  void currentChanged();
  void focusWanted();
  void secondCaretWanted(kernelpad::ui::TextPosition position);
  /// These four are of the current document.
  void edited();
  void compiled();
  void caretMoved();
  void programProblemsChanged();

 private:
  Document& add(const QString& name, const TextFile& file, const QString& historyKey = {},
                const std::shared_ptr<Draft>& draft = {});
  void release(const Document& document);

  Workbench& workbench_;
  Document blank_{{}, {}};
  /// Children of this.
  QList<Document*> all_;
  Document* current_ = &blank_;
  std::optional<TextPosition> secondCaret_;
  DraftKeeper drafts_;
};

}  // namespace kernelpad::ui
