#pragma once

#include <QObject>

#include "core/model/diagnostic.h"
#include "core/storage/draft.h"

namespace kernelpad::ui {

/// A place as diagnostics count it: from 1, in lines and in characters (code points).
struct TextPosition {
  int line = 1;
  int column = 1;

  auto operator<=>(const TextPosition&) const = default;
};

/// A text, its caret, and the file that it is saved in. It needs no editor. One that shows it
/// reports what is typed, takes in all other changes, and keeps the steps to undo.
class TextDocument : public QObject {
  Q_OBJECT

 public:
  /// `name` is an absolute path, or a bare name for text that has no file yet.
  TextDocument(QString name, const TextFile& file, QString historyKey = {});

  const QByteArray& utf8() const { return text_; }
  QString text() const { return QString::fromUtf8(text_); }
  /// Rises with every change to the text or to a header.
  int revision() const { return revision_; }
  TextPosition positionAt(qsizetype byte) const;
  /// Each of these is one undo step. `edits` are in the order of the text.
  void setUtf8(const QByteArray& text);
  void setText(const QString& text) { setUtf8(text.toUtf8()); }
  void apply(const QList<Replacement>& edits);
  /// While it is on, all changes make one undo step.
  void joinEdits(bool on) { emit joiningChanged(on); }

  TextPosition caret() const { return caret_; }
  /// For an editor, whose caret has moved.
  void setCaret(TextPosition position);
  /// Also scrolls to it: so that `topLine` is the first in sight, if that is given.
  void moveCaretTo(TextPosition position, std::optional<int> topLine = {});
  /// Asks an editor to fold away the comment or block that starts on this line.
  void fold(int line) { emit foldWanted(line); }

  const QString& name() const { return name_; }
  /// What its runs are stored under: its name, unless it was given a key and has no file yet.
  const QString& historyKey() const { return historyKey_.isEmpty() ? name_ : historyKey_; }
  QString title() const;
  bool hasFile() const;
  const TextForm& form() const { return form_; }
  Result<void> saveAs(const QString& path);

  /// Of the course that it is a copy from, where its headers and data are; else empty.
  const QString& courseFolder() const { return courseFolder_; }
  void setCourseFolder(const QString& folder) { courseFolder_ = folder; }
  /// That folder, and those in the settings.
  QStringList includeFolders() const;

  /// How the file stands to what was last read or written.
  enum class OnDisk { Same, Changed, Gone };
  OnDisk onDisk() const { return onDisk_; }
  bool isModified() const { return text_ != unmodifiedText_; }
  /// Closing it would lose something.
  bool hasUnsavedText() const { return isModified() || overwrites_ || onDisk_ != OnDisk::Same; }
  /// Takes in a change to the file if nothing would be lost, and notices one to its headers.
  void checkDisk();
  /// Whether its last compile read that file.
  bool includes(const QString& path) const;
  /// For a header whose text has changed in its tab.
  void noteHeaderEdited();
  /// Undo brings the text before it back.
  Result<void> reload();
  /// Accepts that saving will replace what another program wrote.
  void keepOwnText();

  DraftContents draft() const {
    return {name_, {text(), form_}, savedDigest_, courseFolder_, historyKey_};
  }
  void restore(const DraftContents& draft);

 signals:
  /// The text or a header has changed.
  void edited();
  void joiningChanged(bool on);
  void caretMoved();
  void scrollWanted(kernelpad::ui::TextPosition caret, std::optional<int> topLine);
  void foldWanted(int line);
  void renamed(const QString& formerHistoryKey);
  /// hasUnsavedText() or onDisk() may have changed.
  void savingStateChanged();
  void reloaded();

 protected:
  void watchHeaders(const QList<FileStamp>& headers) { headers_ = headers; }

 private:
  void markSaved();
  void setOnDisk(OnDisk state);

  QByteArray text_;
  QByteArray unmodifiedText_;
  int revision_ = 0;
  TextPosition caret_;

  QString name_;
  QString historyKey_;
  QString courseFolder_;
  TextForm form_;
  FileStamp stamp_;
  /// Of the file as it was last read, written or accepted.
  QByteArray savedDigest_;
  OnDisk onDisk_ = OnDisk::Same;
  /// The user has seen that the file changed, and chose this text.
  bool overwrites_ = false;
  QList<FileStamp> headers_;
};

}  // namespace kernelpad::ui
