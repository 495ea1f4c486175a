#pragma once

#include <QObject>

#include "core/language/language_client.h"
#include "core/source/vocabulary.h"
#include "ui/state/text_document.h"

namespace kernelpad::ui {

class CodeEditor;

/// An editor's completions, call tips and help on hover. What Kernelpad knows itself comes at once,
/// and what clangd knows is added when it comes, if the caret is still there.
class Assistant : public QObject {
 public:
  /// It becomes a child of the editor.
  explicit Assistant(CodeEditor& editor);

  void setOwnTerms(const QList<Term>& terms) { ownTerms_ = terms; }
  /// The client must outlive this.
  void useClangd(LanguageClient& client, std::function<CodeQuestion(TextPosition)> questionAt);

  /// Lists the words that start as the one before the caret does.
  void complete() { offer(Offer::Asked); }
  QStringList completions() const;
  /// For the word at this byte, or empty.
  QString helpAt(long byte) const;
  /// Its type and declaration, later or never. They take the place of helpAt().
  void askForHelpAt(long byte, const std::function<void(const QString&)>& done);
  /// Empty while none is shown.
  QString callTip() const;
  /// Closes the list and the tip, also against answers that are still to come.
  void dismiss();
  /// Of the character there. False in a comment or a string, and true in a //> line.
  bool isCode(long byte) const;

 private:
  enum class Offer { Asked, WhileTyping };

  /// What clangd has said of the word that starts at one place.
  struct Known {
    long start = -1;
    /// The line up to that place, and what had been typed of the word.
    QByteArray before;
    QString typed;
    std::optional<Completions> completions;
  };

  long caret() const;
  void onTyped(int character);
  void offer(Offer how);
  void showList(Offer how);
  bool knowsWordAtCaret() const;
  void updateCallTip();
  void showCallTip(long place, const QString& tip, SourceSpan argument);
  void askForOverloads(long place, int argument, const QString& help);
  QByteArray bytes(long start, long end) const;
  QByteArray lineBefore(long byte) const;
  long wordStart(long byte) const;
  /// For a word that ends there. Absent in a comment, a string or a number.
  std::optional<TermPlace> placeAt(long byte) const;
  QList<Term> termsAt(TermPlace place) const;
  std::optional<Term> find(const QString& name, long byte) const;

  CodeEditor& editor_;
  QList<Term> ownTerms_;
  QString callTip_;
  /// Null if there is none.
  LanguageClient* clangd_ = nullptr;
  std::function<CodeQuestion(TextPosition)> questionAt_;
  Known known_;
  /// The place of the call that clangd was last asked about, and which argument of it.
  std::optional<std::pair<long, int>> askedCall_;
};

}  // namespace kernelpad::ui
